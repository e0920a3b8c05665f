#include "Pipeline/Gathers.h"

#include "Pipeline/Search.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

/// `--eliminate-empty-tensors` computes a tensor where it is inserted. Whether
/// that may happen to `tensor`, a version of `empty`.
static bool mayBeComputedInSlice(Value tensor, Value empty,
                                 const BuiltRewrite &rewrite, Survey &survey) {
  auto goesAway = [&](Operation *op) {
    return isa<tensor::InsertSliceOp>(op) && op->getOperand(0) == tensor;
  };
  // The linalg ops that share an empty tensor each get a buffer of their own.
  Value first = followBack(tensor, [&](Value later) {
    Value earlier = predecessorOf(later);
    return earlier == empty && later.getDefiningOp<linalg::LinalgOp>()
               ? Value()
               : earlier;
  });
  auto inserts = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    if (classify(use) >= TensorUse::Alias)
      reached.insert_range(heirsOf(use));
    else if (mayBeIdleCopy(use))
      reached.insert_range(user->getResults());
    return isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(user) &&
           use.getOperandNumber() == 0;
  };
  if (!survey.hasBuffers() && first && findUse(first, inserts) == false)
    return false;
  return survey.buffersAround(rewrite).versionsOf(tensor).insertions >
         llvm::count_if(rewrite.matched, goesAway);
}

bool refold::mayGatherFromStrides(const BuiltRewrite &rewrite, Value tensor,
                                  Survey &survey) {
  if (!mayEndInLinalgBody(rewrite.anchor->getBlock(), survey.callers))
    return false;
  return isStridedWindow(tensor, [&](Value origin) {
    return origin.getDefiningOp<tensor::EmptyOp>()
               ? mayBeComputedInSlice(tensor, origin, rewrite, survey)
               : survey.callers.mayComeFrom(Origin::StridedWindow, origin);
  });
}

bool refold::mayBecomeGather(OpOperand &use, const Callers &callers) {
  Operation *user = use.getOwner();
  if (isa<tensor::ExtractOp>(user))
    return mayEndInLinalgBody(user->getBlock(), callers);
  return isa<vector::GatherOp, vector::ScatterOp>(user) ||
         callers.mayLeadTo(Fate::Gathered, use);
}

namespace {
/// How the buffer of a tensor is used, in order of danger.
enum class Gathering : uint8_t { Never, Possibly, Surely };
} // namespace

static Gathering gatheringFrom(const BuiltRewrite &rewrite, Value tensor,
                               Survey &survey) {
  if (survey.rulesOut(&Buffers::Group::mayBeGathered, tensor))
    return Gathering::Never;
  auto finds = [&](bool Buffers::Group::*flag, auto test) {
    return survey.findsUse(rewrite, tensor, flag,
                           [&](OpOperand &use, Reached &reached) {
                             if (classify(use) >= TensorUse::Alias)
                               reached.insert_range(heirsOf(use));
                             return test(use);
                           });
  };
  if (finds(&Buffers::Group::hasFragileUser, [](OpOperand &use) {
        return isa<vector::GatherOp, vector::ScatterOp>(use.getOwner());
      }))
    return Gathering::Surely;
  return finds(&Buffers::Group::mayBeGathered,
               [&](OpOperand &use) {
                 return mayBecomeGather(use, survey.callers);
               })
             ? Gathering::Possibly
             : Gathering::Never;
}

bool refold::uncoversStridesToGather(const BuiltRewrite &rewrite,
                                     Survey &survey) {
  auto uncovers = [&](auto change) {
    auto [from, to] = change;
    if (!isTensor(from))
      return false;
    // Slices alone hide no copy, and differ only in which unit dims they drop.
    if (rewrite.skipsOnly(llvm::IsaPred<tensor::ExtractSliceOp>) &&
        !mayDropLastDim(to.getDefiningOp()))
      return false;
    Gathering gathering = gatheringFrom(rewrite, from, survey);
    // By default, bufferization knows no layout for an argument.
    auto isStridedOrigin = [&](Value origin) {
      return survey.callers.mayComeFrom(Origin::StridedWindow, origin) ||
             (gathering == Gathering::Surely && isa<BlockArgument>(origin));
    };
    return gathering != Gathering::Never &&
           isStridedWindow(to, isStridedOrigin);
  };
  return llvm::any_of(
      llvm::zip(rewrite.anchor->getResults(), rewrite.replacement), uncovers);
}
