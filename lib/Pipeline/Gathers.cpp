#include "Pipeline/Gathers.h"

#include "Pipeline/Search.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

bool refold::mayGatherFromStrides(const BuiltRewrite &rewrite, Value tensor,
                                  Survey &survey) {
  if (!mayEndInLinalgBody(rewrite.anchor->getBlock(), survey.callers))
    return false;
  return isStridedWindow(tensor, [&](Value origin) {
    if (!origin.getDefiningOp<tensor::EmptyOp>())
      return survey.callers.mayComeFrom(Origin::StridedWindow, origin);
    // `--eliminate-empty-tensors` computes a tensor where it is inserted.
    auto goesAway = [&](Operation *op) {
      return isa<tensor::InsertSliceOp>(op) && op->getOperand(0) == tensor;
    };
    return survey.buffersAround(rewrite).versionsOf(tensor).insertions >
           llvm::count_if(rewrite.matched, goesAway);
  });
}

bool refold::mayBecomeGather(OpOperand &use, const Callers &callers) {
  Operation *user = use.getOwner();
  if (isa<tensor::ExtractOp>(user))
    return mayEndInLinalgBody(user->getBlock(), callers);
  return callers.mayLeadTo(Fate::Gathered, use);
}

namespace {
/// How the buffer of a tensor is used, in order of danger.
enum class Gathering : uint8_t { Never, Possibly, Surely };
} // namespace

static Gathering gatheringFrom(const BuiltRewrite &rewrite, Value tensor,
                               Survey &survey) {
  bool isPossible = false;
  auto gathers = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    isPossible |= mayBecomeGather(use, survey.callers);
    if (classify(use) >= TensorUse::Alias)
      reached.insert_range(heirsOf(use));
    return isa<vector::GatherOp, vector::ScatterOp>(user);
  };
  std::optional<bool> found = findUse(tensor, gathers);
  if (!found) {
    const Buffers::Group &versions =
        survey.buffersAround(rewrite).versionsOf(tensor);
    found = versions.hasFragileUser;
    isPossible |= versions.mayBeGathered;
  }
  if (*found)
    return Gathering::Surely;
  return isPossible ? Gathering::Possibly : Gathering::Never;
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
