#include "Pipeline/IndexWidth.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

std::optional<unsigned> refold::statedIndexWidth(Operation *op) {
  for (; op; op = op->getParentOp()) {
    DataLayoutSpecInterface spec;
    if (auto module = dyn_cast<ModuleOp>(op))
      spec = module.getDataLayoutSpec();
    else if (auto owner = dyn_cast<DataLayoutOpInterface>(op))
      spec = owner.getDataLayoutSpec();
    if (!spec)
      continue;
    for (DataLayoutEntryInterface entry : spec.getSpecForType<IndexType>())
      if (auto bits = dyn_cast<IntegerAttr>(entry.getValue()))
        return std::max<unsigned>(bits.getValue().getLimitedValue(1024), 1);
  }
  return std::nullopt;
}

bool refold::isIndexCast(Operation *op) {
  return isa_and_nonnull<arith::IndexCastOp, arith::IndexCastUIOp>(op);
}

bool refold::isTruncatingIndexCast(Operation *op) {
  auto bits = [&](Value number) {
    Type type = getElementTypeOrSelf(number);
    return type.isIndex() ? statedIndexWidth(op).value_or(64)
                          : type.getIntOrFloatBitWidth();
  };
  return isIndexCast(op) && bits(op->getResult(0)) < bits(op->getOperand(0));
}
