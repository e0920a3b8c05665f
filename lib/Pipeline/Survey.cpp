#include "Pipeline/Survey.h"

#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

Buffers &Survey::buffersAround(const BuiltRewrite &rewrite) {
  if (buffers)
    return *buffers;
  return buffers.emplace(functionAround(rewrite.anchor), callers,
                         rewrite.created);
}

bool Survey::isOnlyRead(Value tensor) {
  if (onlyRead.contains(tensor))
    return true;
  SmallVector<Value> views = {tensor};
  for (size_t i = 0; i < views.size(); ++i) {
    for (OpOperand &use : views[i].getUses()) {
      Operation *user = use.getOwner();
      if (isa<tensor::ExtractOp>(user))
        continue;
      TensorUse kind = classify(use);
      if (kind == TensorUse::Alias && isAliasingView(user))
        views.push_back(user->getResult(0));
      else if (kind == TensorUse::Write || !memorySharedBy(user).empty() ||
               (kind == TensorUse::Alias ? !heirsOf(use).empty()
                                         : mayBeIdleCopy(use)))
        return false;
    }
  }
  onlyRead.insert_range(
      ArrayRef(views).take_front(isShortLived ? 1 : views.size()));
  return true;
}

bool Survey::isUnchanging(Value tensor) {
  if (unchanging.contains(tensor))
    return true;
  Operation *view = tensor.getDefiningOp();
  if (!isAliasingView(view) || !unchanging.contains(view->getOperand(0))) {
    Value origin = stripAliasingViews(tensor);
    if (!unchanging.contains(origin) &&
        (!ownsBuffer(origin) || callers.mayComeFrom(Origin::Memref, origin) ||
         callers.mayComeFrom(Origin::Twin, origin) || !isOnlyRead(origin)))
      return false;
    // All of the way, so that a long chain is walked once.
    for (Value next = tensor; next != origin && unchanging.insert(next).second;)
      next = next.getDefiningOp()->getOperand(0);
    unchanging.insert(origin);
  }
  unchanging.insert(tensor);
  return true;
}

bool Survey::losesAllReaders(Value view, Operation *root) {
  Block *block = root->getBlock();
  auto [answer, isNew] =
      readersLeave[view].try_emplace({root->getName(), block});
  if (isNew) {
    answer->second = llvm::all_of(view.getUses(), [&](OpOperand &use) {
      Operation *user = use.getOwner();
      return classify(use) == TensorUse::Size ||
             (user->getName() == root->getName() &&
              (user->getBlock() == block || !isInVectorizableBody(user)));
    });
  }
  return answer->second;
}

void Survey::noteRewrite(const BuiltRewrite &rewrite) {
  if (buffers)
    buffers->replace(rewrite.anchor, rewrite.created, rewrite.replacement);
}

void Survey::forget(Operation *op) {
  if (buffers)
    buffers->forget(op);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
    unchanging.erase(result);
    onlyRead.erase(result);
    eager.erase(result);
    readersLeave.erase(result);
  }
}

void Survey::clear() {
  buffers.reset();
  unchanging.clear();
  onlyRead.clear();
  eager.clear();
  readersLeave.clear();
}
