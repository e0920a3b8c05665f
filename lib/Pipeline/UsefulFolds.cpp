#include "Pipeline/UsefulFolds.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

static bool regroupsDims(Operation *op) {
  return isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op);
}

static Value behindRegrouping(Value tensor) {
  // Bounded, so that each view of a long chain costs a constant.
  constexpr int searchLimit = 32;
  for (int step = 0; step < searchLimit && regroupsDims(tensor.getDefiningOp());
       ++step)
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

bool refold::splitsFill(const BuiltRewrite &rewrite, const Source &source) {
  // One element of a fill folds to its value.
  if (isa<tensor::ExtractOp>(rewrite.root) || source.view.hasOneUse() ||
      !regroupsDims(source.view.getDefiningOp()))
    return false;
  return behindRegrouping(source.tensor).getDefiningOp<linalg::FillOp>();
}

bool refold::keepsCollapseAlive(const Source &source) {
  auto expand = source.view.getDefiningOp<tensor::ExpandShapeOp>();
  auto collapse = source.tensor.getDefiningOp<tensor::CollapseShapeOp>();
  if (!expand || !collapse)
    return false;
  RankedTensorType from = collapse.getSrcType(), to = expand.getResultType();
  auto hasUnknownLayout = [](Value origin) { return !origin.getDefiningOp(); };
  return (from == to || getReassociationIndicesForReshape(from, to)) &&
         isStridedWindow(collapse.getSrc(), hasUnknownLayout);
}

bool refold::keepsProducerInPlace(const Source &source) {
  if (!source.view.getDefiningOp<tensor::ExpandShapeOp>())
    return false;
  Value result = behindRegrouping(source.tensor);
  auto producer = result.getDefiningOp<linalg::LinalgOp>();
  if (!producer)
    return false;
  OpOperand *init =
      cast<DestinationStyleOpInterface>(*producer).getTiedOpOperand(
          cast<OpResult>(result));
  return !producer.payloadUsesValueFromOperand(init) &&
         !init->get().getDefiningOp<tensor::EmptyOp>();
}

bool refold::mayMergeWithUser(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  return isAliasingView(producer) || isCopyingView(producer) ||
         mayFuseWithUser(tensor) ||
         (producer && producer->getNumRegions() != 0);
}

bool refold::mayFuseWithUser(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  return producer && (isa<linalg::LinalgOp>(producer) ||
                      producer->hasTrait<OpTrait::Elementwise>());
}
