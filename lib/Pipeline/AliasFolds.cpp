#include "Pipeline/AliasFolds.h"

#include "Pipeline/Search.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

static bool reshapes(Operation *op) {
  return isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                         tensor::ReshapeOp>(op);
}

namespace {
/// The reshape, or else the origin, whose memref will be that of a tensor or
/// hold it.
struct Shaping {
  /// `ifUnknown` is for an origin that lies too far back, or behind a choice.
  Shaping(Value tensor, function_ref<bool()> ifUnknown,
          unsigned limit = shortWalk) {
    shaped = followBack(
        tensor,
        [&](Value later) {
          Operation *op = later.getDefiningOp();
          isSliced |= isa_and_nonnull<tensor::ExtractSliceOp>(op);
          return reshapes(op) ? Value() : predecessorOf(later);
        },
        limit);
    if (shaped)
      expand = shaped.getDefiningOp<tensor::ExpandShapeOp>();
    mayHideExpand = (!shaped || isChosen(shaped)) && ifUnknown();
  }

  Shaping(Value tensor, const BuiltRewrite &rewrite, Survey &survey)
      : Shaping(
            tensor,
            [&] {
              // The survey knows nothing of what the rewrite has built.
              return llvm::any_of(rewrite.sources(),
                                  [&](const UsedTensor &source) {
                                    return survey.buffersAround(rewrite)
                                        .versionsOf(source.tensor)
                                        .hasExpand;
                                  });
            },
            survey.isShortLived ? longWalk : shortWalk) {
    mayHideExpand |=
        shaped && survey.callers.mayComeFrom(Origin::Expand, shaped);
  }

  /// A misfolded read may be right by chance, but only on the same reshape.
  bool isLike(Shaping other) {
    return expand && other.expand && isSliced == other.isSliced &&
           expand.getReassociation() == other.expand.getReassociation() &&
           expand.getType() == other.expand.getType();
  }

  Value shaped;
  tensor::ExpandShapeOp expand;
  bool isSliced = false;
  bool mayHideExpand = false;
};
} // namespace

/// Whether `read` would go wrong on such a buffer.
static bool isMisfolded(vector::TransferReadOp read, Shaping shaping) {
  tensor::ExpandShapeOp expand = shaping.expand;
  ArrayRef<int64_t> lanes = read.getVectorType().getShape();
  if (!expand)
    return shaping.mayHideExpand;
  // Lowering turns other maps into minor identities, of another rank.
  if (shaping.isSliced || !read.getPermutationMap().isMinorIdentity())
    return true;
  // From the inside, up to the first dim of the source that was split. An n-D
  // read may have been cut into rows by then, so its rank is no protection.
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  for (size_t inner = 0; inner < lanes.size() && inner < groups.size();
       ++inner) {
    const ReassociationIndices &group = groups[groups.size() - 1 - inner];
    if (group.size() == 1)
      continue;
    size_t dim = lanes.size() - 1 - inner;
    return !read.isDimInBounds(dim) ||
           llvm::any_of(lanes.take_front(dim),
                        [](int64_t n) { return n != 1; });
  }
  return false;
}

/// Whether `--canonicalize` makes one expand of `collapse` behind `tensor`.
static bool mergesIntoExpand(Value tensor, tensor::CollapseShapeOp collapse) {
  auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>();
  return expand &&
         collapse.getResultType().getRank() > expand.getSrcType().getRank();
}

static bool mayBecomeExpand(Value tensor) {
  if (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    tensor = cast.getSource();
  auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>();
  return collapse && mergesIntoExpand(collapse.getSrc(), collapse);
}

/// Whether `op` is a slice that keeps one unit dim and drops another. Stock
/// MLIR tells which by their strides, unless they lie side by side with the
/// stride 1.
static bool leavesUnitDimsInDoubt(Operation *op) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice || slice.getType().getRank() == slice.getSourceType().getRank() ||
      !llvm::is_contained(slice.getType().getShape(), 1))
    return false;
  ArrayRef<int64_t> sizes = slice.getStaticSizes();
  size_t first = llvm::find(sizes, 1) - sizes.begin();
  size_t count = llvm::count(sizes, 1);
  auto isOne = [](int64_t number) { return number == 1; };
  return !llvm::all_of(sizes.slice(first, count), isOne) ||
         !llvm::all_of(slice.getStaticStrides().slice(first, count), isOne);
}

/// Whether `op` is such a slice, or would be if stock MLIR found a size to
/// be 1.
static bool mayLeaveUnitDimsInDoubt(Operation *op) {
  if (leavesUnitDimsInDoubt(op))
    return true;
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice || slice.getType().getRank() == slice.getSourceType().getRank() ||
      slice.getType().hasStaticShape())
    return false;
  for (auto [size, stride] :
       llvm::zip(slice.getStaticSizes(), slice.getStaticStrides()))
    if ((ShapedType::isDynamic(size) || size == 1) && stride != 1)
      return true;
  return false;
}

bool refold::isRightOnlyOnCopy(Operation *op, bool mayHideExpand) {
  if (auto read = dyn_cast<vector::TransferReadOp>(op))
    return isMisfolded(
               read, Shaping(read.getBase(), [&] { return mayHideExpand; })) ||
           mayBecomeExpand(read.getBase());
  if (isa<vector::GatherOp, vector::ScatterOp>(op))
    return isStridedWindow(op->getOperand(0), llvm::IsaPred<BlockArgument>);
  if (isa<tensor::ExtractOp>(op))
    return isInLinalgBody(op) && isStridedWindow(op->getOperand(0));
  return mayLeaveUnitDimsInDoubt(op);
}

static bool mayFoldToConstant(Value view, const Callers &callers) {
  // A loop of one trip leaves its first value in place of the carried one.
  Value origin = followBack(view, predecessorOf);
  return !origin || isChosen(origin) ||
         origin.getDefiningOp<arith::ConstantOp>() ||
         callers.mayComeFrom(Origin::Constant, origin);
}

/// Whether some read of `from` or of its heirs goes wrong only on `to`.
static bool exposesUser(Value from, Value to, const BuiltRewrite &rewrite,
                        Survey &survey) {
  if (survey.rulesOut(&Buffers::Group::mayBeReadAsVector, from))
    return false;
  Shaping shaping(to, rewrite, survey);
  if (!shaping.expand && !shaping.mayHideExpand)
    return false;
  Shaping old(from, [] { return false; });
  bool isAlike = shaping.isLike(old);
  if (isAlike && !mayFoldToConstant(old.expand, survey.callers))
    return false;
  llvm::SmallDenseSet<Value, 8> sliced;
  auto goesWrong = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    Shaping seen = shaping;
    seen.isSliced |=
        isa<tensor::ExtractSliceOp>(user) || sliced.contains(use.get());
    if (auto read = dyn_cast<vector::TransferReadOp>(user))
      return isMisfolded(read, seen) && (!isAlike || read.hasOutOfBoundsDim());
    if (classify(use) >= TensorUse::Alias && !reshapes(user)) {
      reached.insert_range(heirsOf(use));
      if (seen.isSliced)
        sliced.insert_range(heirsOf(use));
    }
    return !isAlike && survey.callers.mayLeadTo(Fate::ReadAsVector, use);
  };
  return survey.findsUse(rewrite, from, &Buffers::Group::mayBeReadAsVector,
                         goesWrong);
}

/// Whether `to` and a `collapse_shape` of `from` would fold into one
/// `expand_shape` that a vector is read from.
static bool mergesIntoReadExpand(Value from, Value to) {
  return !isAliasingView(from.getDefiningOp()) &&
         llvm::any_of(from.getUsers(), [&](Operation *user) {
           auto collapse = dyn_cast<tensor::CollapseShapeOp>(user);
           return collapse && mergesIntoExpand(to, collapse) &&
                  llvm::any_of(user->getUsers(),
                               llvm::IsaPred<vector::TransferReadOp>);
         });
}

/// Whether the root is a slice whose strides may settle such a doubt for a
/// later one.
static bool leadsToDoubtfulSlice(const BuiltRewrite &rewrite, Survey &survey) {
  auto isInDoubt = [](OpOperand &use, Reached &reached) {
    if (classify(use) >= TensorUse::Alias && !isAliasingView(use.getOwner()))
      reached.insert_range(heirsOf(use));
    return mayLeaveUnitDimsInDoubt(use.getOwner());
  };
  return isa<tensor::ExtractSliceOp>(rewrite.anchor) &&
         survey.findsUse(rewrite, rewrite.anchor->getResult(0),
                         &Buffers::Group::hasFragileUser, isInDoubt);
}

/// Whether the root is a `collapse_shape` in front of a misfolded read. Its
/// indices go on through each one, so it may be right by chance only with
/// these very ones.
static bool leadsToMisfoldedRead(const BuiltRewrite &rewrite, Survey &survey) {
  auto goesWrong = [&](OpOperand &use, Reached &reached) {
    if (auto read = dyn_cast<vector::TransferReadOp>(use.getOwner()))
      return isMisfolded(read, Shaping(use.get(), [] { return true; }));
    if (classify(use) >= TensorUse::Alias)
      reached.insert_range(heirsOf(use));
    return survey.callers.mayLeadTo(Fate::Misfolded, use);
  };
  return isa<tensor::CollapseShapeOp>(rewrite.anchor) &&
         !survey.rulesOut(&Buffers::Group::mayBeReadAsVector,
                          rewrite.anchor->getResult(0)) &&
         survey.findsUse(rewrite, rewrite.anchor->getResult(0),
                         &Buffers::Group::hasFragileUser, goesWrong);
}

/// `--fold-memref-alias-ops` moves a read through an `expand_shape` as if each
/// of its dims were one of the source.
static bool exposesReadOfExpand(const BuiltRewrite &rewrite, Survey &survey) {
  auto isNewlyMisfolded = [&](Operation *op) {
    auto read = dyn_cast<vector::TransferReadOp>(op);
    if (!read || !isTensor(read.getBase()) ||
        llvm::is_contained(rewrite.anchor->getOperands(), read.getBase()))
      return false;
    // Stock MLIR takes a read through expands too, on to any that is hidden.
    return isMisfolded(read,
                       rewrite.skipsOnly(llvm::IsaPred<tensor::ExpandShapeOp>)
                           ? Shaping(read.getBase(), [] { return false; })
                           : Shaping(read.getBase(), rewrite, survey));
  };
  auto exposesOldRead = [&](auto change) {
    auto [from, to] = change;
    return isTensor(to) && (mergesIntoReadExpand(from, to) ||
                            exposesUser(from, to, rewrite, survey));
  };
  return leadsToMisfoldedRead(rewrite, survey) ||
         llvm::any_of(rewrite.created, isNewlyMisfolded) ||
         llvm::any_of(
             llvm::zip(rewrite.anchor->getResults(), rewrite.replacement),
             exposesOldRead);
}

StringRef refold::aliasFoldObjectionTo(const BuiltRewrite &rewrite,
                                       Survey &survey) {
  if (rewrite.onlyReadsScalars())
    return "";
  if (llvm::any_of(rewrite.created, leavesUnitDimsInDoubt) ||
      (llvm::any_of(rewrite.created, mayLeaveUnitDimsInDoubt) &&
       !mayLeaveUnitDimsInDoubt(rewrite.root)) ||
      leadsToDoubtfulSlice(rewrite, survey))
    return "stock MLIR could mistake which unit dims are dropped";
  if (exposesReadOfExpand(rewrite, survey))
    return "stock MLIR would fold a vector read of an expand_shape wrongly";
  return "";
}
