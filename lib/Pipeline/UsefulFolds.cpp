#include "Pipeline/UsefulFolds.h"

#include "Pipeline/Search.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

static bool regroupsDims(Operation *op) {
  return isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op);
}

/// Whether `--canonicalize` would fill one buffer twice: it gives each reshape
/// of a `linalg.fill` a fill of its own.
static bool splitsFill(const BuiltRewrite &rewrite, const UsedTensor &source) {
  // One element of a fill folds to its value.
  if (isa<tensor::ExtractOp>(rewrite.root) || source.view.hasOneUse() ||
      !regroupsDims(source.view.getDefiningOp()))
    return false;
  Value origin = skipBack(source.tensor, regroupsDims);
  return !origin || origin.getDefiningOp<linalg::FillOp>();
}

/// Whether the source is a `collapse_shape` that takes a copy, and that
/// `--canonicalize` would cancel against the view.
static bool keepsCollapseAlive(const UsedTensor &source) {
  auto expand = source.view.getDefiningOp<tensor::ExpandShapeOp>();
  // Stock MLIR first makes one of two expands.
  auto inner = source.tensor.getDefiningOp<tensor::ExpandShapeOp>();
  auto collapse = (inner ? inner.getSrc() : source.tensor)
                      .getDefiningOp<tensor::CollapseShapeOp>();
  if (!expand || !collapse)
    return false;
  RankedTensorType from = collapse.getSrcType(), to = expand.getResultType();
  auto hasUnknownLayout = [](Value origin) { return !origin.getDefiningOp(); };
  return (from == to || getReassociationIndicesForReshape(from, to)) &&
         isStridedWindow(collapse.getSrc(), hasUnknownLayout);
}

/// Whether the view is a cast that shows stock MLIR that a pad adds nothing.
static bool keepsIdlePadAlive(const UsedTensor &source) {
  auto pad = source.tensor.getDefiningOp<tensor::PadOp>();
  return pad && source.view.getDefiningOp<tensor::CastOp>() &&
         pad.getSourceType().hasStaticShape() &&
         source.view.getType() == pad.getSourceType();
}

/// Whether the source is computed in place, and fusion with the view would give
/// it a buffer of its own.
static bool keepsProducerInPlace(const UsedTensor &source) {
  if (!source.view.getDefiningOp<tensor::ExpandShapeOp>())
    return false;
  Value result = skipBack(source.tensor, regroupsDims);
  if (!result)
    return true;
  auto producer = result.getDefiningOp<linalg::LinalgOp>();
  if (!producer)
    return false;
  OpOperand *init =
      cast<DestinationStyleOpInterface>(*producer).getTiedOpOperand(
          cast<OpResult>(result));
  return !producer.payloadUsesValueFromOperand(init) &&
         !init->get().getDefiningOp<tensor::EmptyOp>();
}

/// Whether the view is a linalg op that stays for a dynamic expand. Left alone
/// the two may be fused, and the old buffer then be kept for the sake of a
/// size.
static bool leavesViewToExpand(const UsedTensor &source) {
  Value view = source.view;
  return view.getDefiningOp<linalg::LinalgOp>() && view.hasNUses(2) &&
         !cast<ShapedType>(view.getType()).hasStaticShape() &&
         llvm::any_of(view.getUsers(), llvm::IsaPred<tensor::ExpandShapeOp>);
}

/// Whether the view may take out again what was inserted, and the read could
/// not go on to that part: it may be empty, and a linalg body takes no branch.
static bool keepsInsertAlive(const BuiltRewrite &rewrite,
                             const UsedTensor &source) {
  if (!source.view.getDefiningOp<tensor::ExtractSliceOp>() ||
      !isInLinalgBody(rewrite.anchor))
    return false;
  Value origin = skipBack(source.tensor, isAliasingView);
  auto insert =
      origin ? origin.getDefiningOp<tensor::InsertSliceOp>() : nullptr;
  return insert && !insert.getSourceType().hasStaticShape();
}

/// Whether the view may undo a copy that another function makes. A read could
/// skip only one of the two.
static bool keepsForeignCopyAlive(const UsedTensor &source,
                                  const Callers &callers) {
  return permutes(source.view.getDefiningOp()) &&
         callers.mayComeFrom(Origin::Permutation, source.tensor);
}

/// Whether fusion or a fold may merge the op that gives `tensor` with its user.
static bool mayMergeWithUser(Value tensor) {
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

bool refold::keepsExpandFromFusing(const BuiltRewrite &rewrite,
                                   const UsedTensor &source, Survey &survey) {
  return source.view.getDefiningOp<tensor::ExpandShapeOp>() &&
         mayFuseWithUser(source.tensor) &&
         !survey.losesAllReaders(source.view, rewrite.root);
}

bool refold::spoilsUsefulFold(const BuiltRewrite &rewrite,
                              const UsedTensor &source, Survey &survey) {
  if (!source.skipped)
    return false;
  if (splitsFill(rewrite, source))
    return true;
  return survey.weighsCost &&
         (keepsCollapseAlive(source) || keepsIdlePadAlive(source) ||
          keepsProducerInPlace(source) || leavesViewToExpand(source) ||
          keepsInsertAlive(rewrite, source) ||
          keepsForeignCopyAlive(source, survey.callers) ||
          (mayMergeWithUser(source.tensor) &&
           !survey.losesAllReaders(source.view, rewrite.root)));
}
