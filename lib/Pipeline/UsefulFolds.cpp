#include "Pipeline/UsefulFolds.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

static bool regroupsDims(Operation *op) {
  return isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op);
}

bool refold::splitsFill(const BuiltRewrite &rewrite, const Source &source) {
  // One element of a fill folds to its value.
  if (isa<tensor::ExtractOp>(rewrite.root) || source.view.hasOneUse() ||
      !regroupsDims(source.view.getDefiningOp()))
    return false;
  // Bounded, so that each view of a long chain costs a constant.
  constexpr int searchLimit = 32;
  Operation *op = source.tensor.getDefiningOp();
  for (int step = 0; step < searchLimit && regroupsDims(op); ++step)
    op = op->getOperand(0).getDefiningOp();
  return isa_and_nonnull<linalg::FillOp>(op);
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
  if (!source.view.getDefiningOp<tensor::ExpandShapeOp>() ||
      !mayFuseWithUser(source.tensor))
    return false;
  Value init = predecessorOf(source.tensor);
  return init && !isa_and_nonnull<tensor::EmptyOp, linalg::FillOp>(
                     init.getDefiningOp());
}

bool refold::mayMergeWithUser(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  return isAliasingView(producer) || isCopyingView(producer) ||
         mayFuseWithUser(tensor) || (producer && producer->getNumRegions() != 0);
}

bool refold::mayFuseWithUser(Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  return producer && (isa<linalg::LinalgOp>(producer) ||
                      producer->hasTrait<OpTrait::Elementwise>());
}
