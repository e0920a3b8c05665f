#include "Cost/UseAnalysis.h"

#include "Pipeline/TensorUses.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

static constexpr int64_t unbounded = UseAnalysis::unbounded;

static int64_t times(int64_t a, int64_t b) {
  return static_cast<int64_t>(
      std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(a, b), unbounded));
}

static int64_t product(ArrayRef<int64_t> sizes, int64_t dynamicSize) {
  int64_t total = 1;
  for (int64_t size : sizes)
    total = times(total, ShapedType::isDynamic(size) ? dynamicSize : size);
  return total;
}

int64_t refold::copiedElements(Value view) {
  if (auto insert = view.getDefiningOp<tensor::InsertSliceOp>())
    view = insert.getSource();
  auto type = dyn_cast<RankedTensorType>(view.getType());
  return type ? product(type.getShape(), /*dynamicSize=*/32) : 0;
}

/// The tensor whose buffer the result of `op` shares, or null.
static Value aliasedBy(Operation *op) {
  if (isAliasingView(op))
    return op->getOperand(0);
  auto view = dyn_cast_or_null<ViewLikeOpInterface>(op);
  return view && isTensor(view.getViewSource()) && isTensor(view.getViewDest())
             ? view.getViewSource()
             : Value();
}

/// The tensors whose elements a view hands on.
static SmallVector<Value> sourcesOf(Operation *view) {
  if (Value source = aliasedBy(view))
    return {source};
  if (!isCopyingView(view) ||
      isa<tensor::FromElementsOp, tensor::SplatOp>(view))
    return {};
  SmallVector<Value> sources;
  if (isa<tensor::ConcatOp>(view))
    sources = view->getOperands();
  else if (isa<tensor::InsertSliceOp>(view))
    sources = view->getOperands().take_front(2);
  else if (!isa<tensor::GenerateOp>(view))
    sources = {view->getOperand(0)};
  if (isa<tensor::GenerateOp, tensor::PadOp>(view))
    view->walk(
        [&](tensor::ExtractOp read) { sources.push_back(read.getTensor()); });
  return sources;
}

Value UseAnalysis::copyBehind(Value tensor) {
  // Bounded, so that each read of a long chain costs a constant.
  constexpr int searchLimit = 64;
  Value merged;
  for (int step = 0; step < searchLimit; ++step) {
    Operation *view = tensor.getDefiningOp();
    Value source = aliasedBy(view);
    // A rule that asks about an op of its own is about to skip it.
    if (!source)
      return isCopyingView(view) || (step == 0 && view && isTensor(tensor) &&
                                     isMemoryEffectFree(view))
                 ? tensor
                 : Value();
    // Merging the dims of a slice with gaps takes a copy.
    if (isa<tensor::CollapseShapeOp, tensor::ReshapeOp>(view))
      merged = tensor;
    if (merged && leavesGaps(view))
      return merged;
    tensor = source;
  }
  return {};
}

/// How often the regions of `op` run each time it does.
static int64_t tripCount(Operation *op) {
  if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return 1;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return product(structured.getStaticLoopRanges(), unbounded);
  if (isa<tensor::GenerateOp, tensor::PadOp>(op))
    return product(cast<ShapedType>(op->getResultTypes()[0]).getShape(),
                   unbounded);
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop)
    return unbounded;
  auto lows = loop.getLoopLowerBounds(), highs = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  if (!lows || !highs || !steps)
    return unbounded;
  int64_t total = 1;
  for (auto bounds : llvm::zip(*lows, *highs, *steps)) {
    auto known = getConstantIntValues(
        {std::get<0>(bounds), std::get<1>(bounds), std::get<2>(bounds)});
    int64_t span = 0;
    if (!known || (*known)[2] <= 0 ||
        llvm::SubOverflow((*known)[1], (*known)[0], span))
      return unbounded;
    total = times(
        total, llvm::divideCeilSigned(std::max<int64_t>(span, 0), (*known)[2]));
  }
  return total;
}

/// How often `user` runs each time `value` is computed.
static int64_t frequency(Operation *user, Value value) {
  int64_t count = 1;
  for (; user->getParentRegion() != value.getParentRegion();
       user = user->getParentOp()) {
    if (!user->getBlock()->isEntryBlock())
      return unbounded;
    count = times(count, tripCount(user->getParentOp()));
  }
  // A branch may loop back to another block.
  return user->getBlock() == value.getParentBlock() ? count : unbounded;
}

/// Fills `cache[start]` from the entries of the values that it `dependsOn`,
/// without recursion. A cycle, which only a graph region can hold, is
/// unbounded.
static int64_t evaluate(DenseMap<Value, int64_t> &cache, Value start,
                        function_ref<SmallVector<Value>(Value)> dependsOn,
                        function_ref<int64_t(Value)> compute) {
  SmallVector<std::pair<Value, bool>> stack = {{start, false}};
  while (!stack.empty()) {
    auto [value, isReady] = stack.pop_back_val();
    if (isReady) {
      int64_t result = std::min(compute(value), unbounded);
      cache[value] = result;
    } else if (cache.try_emplace(value, unbounded).second) {
      stack.emplace_back(value, true);
      for (Value next : dependsOn(value))
        stack.emplace_back(next, false);
    }
  }
  return cache[start];
}

static bool handsOn(Operation *user, Value tensor) {
  return user->getNumResults() == 1 &&
         (isa<tensor::ConcatOp>(user) ||
          llvm::is_contained(sourcesOf(user), tensor));
}

int64_t UseAnalysis::reads(Value tensor) {
  auto views = [](Value value) {
    SmallVector<Value> results;
    for (Operation *user : value.getUsers())
      if (handsOn(user, value))
        results.push_back(user->getResult(0));
    return results;
  };
  return evaluate(readCounts, tensor, views, [&](Value value) {
    int64_t total = 0;
    for (Operation *user : value.getUsers()) {
      if (isa<tensor::DimOp>(user))
        continue;
      int64_t each = isa<tensor::ExtractOp>(user) ? 1 : unbounded;
      if (handsOn(user, value))
        each = readCounts.lookup(user->getResult(0));
      total = std::min(total + times(each, frequency(user, value)), unbounded);
    }
    return total;
  });
}

/// By how much `index` grows with the counter of a loop's `body`, if by a
/// constant.
static std::optional<int> slopeOf(Value index, Region &body, int &stepsLeft) {
  if (!body.isAncestor(index.getParentRegion()))
    return 0;
  Operation *op = index.getDefiningOp();
  if (!op || !isArithmetic(op) || stepsLeft-- <= 0)
    return index == body.getArgument(0) ? std::optional(1) : std::nullopt;
  int total = 0;
  for (OpOperand &use : op->getOpOperands()) {
    std::optional<int> slope = slopeOf(use.get(), body, stepsLeft);
    if (!slope || (*slope != 0 && !isa<arith::AddIOp, arith::SubIOp>(op)))
      return std::nullopt;
    total += isa<arith::SubIOp>(op) && use.getOperandNumber() == 1 ? -*slope
                                                                   : *slope;
  }
  return total;
}

bool UseAnalysis::isSweptOnce(Value tensor) {
  auto readers = llvm::make_filter_range(
      tensor.getUsers(), std::not_fn(llvm::IsaPred<tensor::DimOp>));
  if (!llvm::hasSingleElement(readers))
    return false;
  auto read = dyn_cast<tensor::ExtractOp>(*readers.begin());
  if (!read || read.getIndices().size() != 1)
    return false;
  Operation *loop = read->getParentOp();
  while (isa<scf::IfOp>(loop))
    loop = loop->getParentOp();
  int stepsLeft = 32;
  bool hasOneCounter =
      isa<scf::ForOp>(loop) || (isa<tensor::GenerateOp>(loop) &&
                                loop->getRegion(0).getNumArguments() == 1);
  return hasOneCounter &&
         tensor.getParentRegion()->isAncestor(loop->getParentRegion()) &&
         frequency(loop, tensor) == 1 &&
         slopeOf(read.getIndices()[0], loop->getRegion(0), stepsLeft)
                 .value_or(0) != 0;
}

static bool computesShape(Operation *op) {
  return op && isa_and_nonnull<shape::ShapeDialect>(op->getDialect()) &&
         !isa<shape::ShapeOfOp>(op);
}

/// As `sourcesOf`, and through the ops that the shape rules turn into reads.
static SmallVector<Value> readThrough(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isa_and_nonnull<arith::IndexCastOp>(op) || computesShape(op))
    return op->getOperands();
  SmallVector<Value> sources = sourcesOf(op);
  if (isa_and_nonnull<tensor::GenerateOp, tensor::PadOp>(op))
    op->walk(
        [&](shape::GetExtentOp read) { sources.push_back(read.getShape()); });
  return sources;
}

int64_t UseAnalysis::branches(Value tensor) {
  return evaluate(branchCounts, tensor, readThrough, [&](Value value) {
    Operation *op = value.getDefiningOp();
    int64_t total = isa_and_nonnull<tensor::PadOp, linalg::PackOp>(op);
    // A body that has taken in others has no reads left to count.
    if (isa_and_nonnull<tensor::GenerateOp, tensor::PadOp>(op))
      op->getRegion(0).walk([&](Operation *inner) {
        total += !inner->hasTrait<OpTrait::IsTerminator>();
      });
    for (Value source : readThrough(value))
      total = std::min(total + branchCounts.lookup(source), unbounded);
    return std::max<int64_t>(total, 1);
  });
}

int64_t UseAnalysis::tests(Value tensor) {
  return evaluate(testCounts, tensor, readThrough, [&](Value value) {
    Operation *op = value.getDefiningOp();
    int64_t deepest = 0;
    for (Value source : readThrough(value))
      deepest = std::max(deepest, testCounts.lookup(source));
    if (isa_and_nonnull<tensor::ConcatOp>(op))
      return deepest + llvm::Log2_64_Ceil(op->getNumOperands());
    return deepest + isa_and_nonnull<tensor::PadOp, tensor::InsertSliceOp,
                                     linalg::PackOp>(op);
  });
}

/// Whether more than `limit` steps lead away from `start`. `follow` adds the
/// values that are one step from a value, with null for a step that ends there,
/// and need add no more than it is told.
static bool spreadsBeyond(
    Value start, size_t limit,
    function_ref<void(Value, size_t, SmallVectorImpl<Value> &)> follow) {
  SmallVector<Value, 32> reached = {start};
  for (size_t i = 0; i < reached.size() && reached.size() <= limit + 1; ++i)
    if (reached[i])
      follow(reached[i], limit + 2, reached);
  return reached.size() > limit + 1;
}

bool UseAnalysis::isCrowded(Value view, size_t limit) {
  auto towardsSources = [](Value value, size_t, SmallVectorImpl<Value> &steps) {
    if (auto list = value.getDefiningOp<tensor::FromElementsOp>())
      steps.append(list.getNumOperands(), Value());
    llvm::append_range(steps, readThrough(value));
  };
  auto towardsReaders = [](Value value, size_t enough,
                           SmallVectorImpl<Value> &steps) {
    for (Operation *user : value.getUsers()) {
      if (steps.size() >= enough)
        return;
      steps.push_back(handsOn(user, value) ? user->getResult(0) : Value());
    }
  };
  // A view goes with its only user, which pays for the step.
  return !view.hasOneUse() && spreadsBeyond(view, limit, towardsSources) &&
         spreadsBeyond(view, limit, towardsReaders);
}

bool UseAnalysis::isVectorizable(Operation *op) {
  if (!isInLinalgBody(op))
    return false;
  auto [entry, isNew] = vectorizable.try_emplace(op->getParentOp());
  if (isNew)
    entry->second = isInVectorizableBody(op);
  return entry->second;
}

void UseAnalysis::forget(Operation *op) {
  vectorizable.erase(op);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
    for (auto *counts : {&readCounts, &branchCounts, &testCounts})
      counts->erase(result);
}

void UseAnalysis::clear() {
  readCounts.clear();
  branchCounts.clear();
  testCounts.clear();
  vectorizable.clear();
}
