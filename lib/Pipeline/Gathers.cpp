#include "Pipeline/Gathers.h"

#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace refold;

bool refold::mayGatherFromStrides(const BuiltRewrite &rewrite, Value tensor,
                                  Survey &survey) {
  if (!mayEndInLinalgBody(rewrite.anchor->getBlock(), survey.callers))
    return false;
  return isStridedWindow(tensor, [&](Value origin) {
    if (!origin.getDefiningOp<tensor::EmptyOp>())
      return survey.callers.mayBeStrided(origin);
    // `--eliminate-empty-tensors` computes a tensor where it is inserted.
    auto goesAway = [&](Operation *op) {
      return isa<tensor::InsertSliceOp>(op) && op->getOperand(0) == tensor;
    };
    return survey.buffersAround(rewrite).versionsOf(tensor).insertions >
           llvm::count_if(rewrite.matched, goesAway);
  });
}

namespace {
/// How the buffer of a tensor is used, in order of danger.
enum class Gathering : uint8_t { Never, Possibly, Surely };
} // namespace

static Gathering gatheringFrom(const BuiltRewrite &rewrite, Value tensor,
                               Survey &survey) {
  // For a long chain, one survey is quicker than a search from each op.
  int usesLeft = 64;
  Gathering found = Gathering::Never;
  llvm::SmallSetVector<Value, 8> heirs;
  heirs.insert(tensor);
  for (size_t i = 0; i < heirs.size(); ++i) {
    for (OpOperand &use : heirs[i].getUses()) {
      Operation *user = use.getOwner();
      if (isa<vector::GatherOp, vector::ScatterOp>(user))
        return Gathering::Surely;
      if (--usesLeft == 0)
        return survey.buffersAround(rewrite).versionsOf(tensor).hasFragileUser
                   ? Gathering::Surely
                   : found;
      if (isa<CallOpInterface>(user) ||
          (isa<tensor::ExtractOp>(user) &&
           mayEndInLinalgBody(user->getBlock(), survey.callers)))
        found = Gathering::Possibly;
      if (classify(use) >= TensorUse::Alias)
        heirs.insert_range(heirsOf(use));
    }
  }
  return found;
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
      return survey.callers.mayBeStrided(origin) ||
             (gathering == Gathering::Surely && isa<BlockArgument>(origin));
    };
    return gathering != Gathering::Never &&
           isStridedWindow(to, isStridedOrigin);
  };
  return llvm::any_of(
      llvm::zip(rewrite.anchor->getResults(), rewrite.replacement), uncovers);
}
