#include "Loading/Migration.h"

#include "Loading/Format.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"

using namespace mlir;
using namespace refold;

LogicalResult refold::migrate(ModuleOp module, unsigned version,
                              const NativeTable &natives, StandIns standIns) {
  if (version == formatVersion)
    return success();
  // Version 1 took as many operands as an op has groups for one of each, and
  // called natives that are helpers now.
  module.walk([](pdl::OperationOp op) {
    op->setAttr(byGroupsAttrName, UnitAttr::get(op.getContext()));
  });
  return link(module, natives, standIns);
}
