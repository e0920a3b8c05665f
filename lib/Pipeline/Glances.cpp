#include "Pipeline/Glances.h"

#include "Pipeline/Memrefs.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace refold;

/// How many ops a glance takes in.
static constexpr int searchLimit = 32;

/// Whether nothing is written between the two.
static bool isQuietBetween(Operation *view, Operation *reader) {
  Operation *op = view;
  for (int step = 0; op && op != reader && step < searchLimit; ++step) {
    if (op != view && !isArithmetic(op) && !isa<tensor::ExtractOp>(op) &&
        (op->getNumRegions() != 0 || !memoryChangedBy(op).empty() ||
         llvm::any_of(op->getOpOperands(), [](OpOperand &use) {
           return isTensor(use.get()) && classify(use) == TensorUse::Write;
         })))
      return false;
    op = op->getNextNode();
  }
  return op == reader;
}

/// Whether `tensor` is no version of a slice.
static bool isNoSlice(Value tensor) {
  for (int step = 0; tensor && step < searchLimit; ++step) {
    if (tensor.getDefiningOp<tensor::ExtractSliceOp>())
      return false;
    tensor = predecessorOf(tensor);
  }
  return !tensor;
}

/// Whether no `insert_slice` may have put the source back where it came from.
static bool isNotPutBack(const Source &source) {
  auto mayPutBack = [&](OpOperand &use) {
    return &use != source.skipped && (isa<tensor::InsertSliceOp>(use.getOwner())
                                          ? use.getOperandNumber() == 0
                                          : classify(use) == TensorUse::Alias);
  };
  Value tensor = source.tensor;
  return isNoSlice(tensor) || (!isAliasingView(tensor.getDefiningOp()) &&
                               !tensor.hasNUsesOrMore(searchLimit) &&
                               llvm::none_of(tensor.getUses(), mayPutBack));
}

/// Whether no tensor but its own views can share the buffer of `origin`.
static bool ownsBuffer(Value origin) {
  Operation *op = origin.getDefiningOp();
  if (!op)
    return origin.getParentBlock()->isEntryBlock() &&
           isa<FunctionOpInterface>(origin.getParentBlock()->getParentOp());
  return (isCopyingView(op) || op->hasTrait<OpTrait::ConstantLike>()) &&
         llvm::none_of(op->getOpOperands(), [](OpOperand &use) {
           return isTensor(use.get()) &&
                  (classify(use) > TensorUse::Read || mayBeIdleCopy(use));
         });
}

/// Whether `--cse` may merge the copy `view` with another one of `tensor`.
static bool mayHaveEqualCopy(Operation *view, Value tensor) {
  int step = 0;
  return llvm::any_of(tensor.getUsers(), [&](Operation *user) {
    return ++step > searchLimit ||
           (user != view && user->getName() == view->getName());
  });
}

bool refold::followsItsViewClosely(Operation *reader, const Source &source) {
  Operation *view = source.view.getDefiningOp();
  return source.view.hasOneUse() && isQuietBetween(view, reader) &&
         isNotPutBack(source) &&
         (isAliasingView(view) || !mayHaveEqualCopy(view, source.tensor));
}

bool refold::isOnlyReadNearby(const Source &source) {
  Operation *view = source.view.getDefiningOp();
  auto isNearbyRead = [&](Operation *user) {
    return isa<tensor::ExtractOp>(user) && isQuietBetween(view, user);
  };
  return llvm::all_of(view->getUsers(), isNearbyRead) && isNotPutBack(source);
}

bool refold::hasLaterTwin(Operation *reader, const Source &source) {
  auto isScalarRead = [&](Operation *op) {
    return op != reader && isa<tensor::ExtractOp>(op) && !op->use_empty();
  };
  auto first = source.view.user_begin();
  if (!source.skipped || source.view.hasOneUse() ||
      !ownsBuffer(source.tensor) ||
      !isScalarRead(*first == reader ? *std::next(first) : *first))
    return false;
  Operation *op = reader;
  for (int step = 0; op && step < searchLimit; ++step, op = op->getNextNode())
    if (isScalarRead(op) && op->getOperand(0) == source.tensor)
      return true;
  return false;
}

bool UnchangingTensors::isOnlyRead(Value tensor) {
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
  onlyRead.insert_range(views);
  return true;
}

bool UnchangingTensors::contains(Value tensor) {
  if (unchanging.contains(tensor))
    return true;
  Operation *view = tensor.getDefiningOp();
  if (!isAliasingView(view) || !unchanging.contains(view->getOperand(0))) {
    Value origin = stripAliasingViews(tensor);
    if (!unchanging.contains(origin) &&
        (!ownsBuffer(origin) || callers.mayBeLent(origin) ||
         !isOnlyRead(origin)))
      return false;
    // All of the way, so that a long chain is walked once.
    for (Value next = tensor; next != origin && unchanging.insert(next).second;)
      next = next.getDefiningOp()->getOperand(0);
    unchanging.insert(origin);
  }
  unchanging.insert(tensor);
  return true;
}

void UnchangingTensors::forget(Value tensor) {
  unchanging.erase(tensor);
  onlyRead.erase(tensor);
}

void UnchangingTensors::clear() {
  unchanging.clear();
  onlyRead.clear();
}
