#include "Pipeline/IndexReader.h"

#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace refold;

/// Any longer chain of ops counts as misleading.
static constexpr unsigned depthLimit = 64;

/// Whether fusion may move `op` into one that runs several of its loops as one.
static bool isReadAlongDiagonal(Operation *op) {
  // Bounded, so that each op of a long chain costs a constant.
  constexpr int searchLimit = 64;
  for (int step = 0; op->hasOneUse(); ++step) {
    if (step == searchLimit)
      return true;
    OpOperand &use = *op->use_begin();
    op = use.getOwner();
    if (auto consumer = dyn_cast<linalg::LinalgOp>(op)) {
      if (!consumer.getMatchingIndexingMap(&use).isProjectedPermutation(
              /*allowZeroInResults=*/true))
        return true;
    } else if (!isAliasingView(op) && !op->hasTrait<OpTrait::Elementwise>()) {
      break;
    }
  }
  return false;
}

IndexReader::IndexReader(Block *body)
    : body(body), mixesLoops(isReadAlongDiagonal(body->getParentOp())) {}

IndexReader::Loops IndexReader::loopsOfArgument(BlockArgument argument) const {
  auto structured = dyn_cast<linalg::LinalgOp>(body->getParentOp());
  if (argument.getOwner() == body &&
      isa<tensor::GenerateOp>(body->getParentOp()))
    return loop(argument.getArgNumber());
  if (argument.getOwner() != body || !structured ||
      argument.getArgNumber() >= structured.getNumDpsInputs())
    return everyLoop;
  Loops loops = loaded | input;
  for (AffineExpr result :
       structured.getIndexingMapsArray()[argument.getArgNumber()].getResults())
    result.walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        loops |= loop(dim.getPosition());
    });
  return loops;
}

IndexReader::Loops IndexReader::loopsOf(Value value, unsigned depth) {
  value = replaced.lookupOrDefault(value);
  if (!isInside(value))
    return 0;
  Operation *op = value.getDefiningOp();
  if (!op)
    return loopsOfArgument(cast<BlockArgument>(value));
  if (auto counter = dyn_cast<linalg::IndexOp>(op))
    return loop(counter.getDim());
  if (depth == depthLimit || op->getNumRegions() != 0)
    return everyLoop;
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Loops loops = isa<tensor::ExtractOp>(op) ? loaded : 0;
  for (Value operand : op->getOperands())
    loops |= loopsOf(operand, depth + 1);
  return known[value] = loops;
}

/// The parts of which `op` is, or may be canonicalized to, a sum.
static SmallVector<Value, 2> summandsOf(Operation *op) {
  SmallVector<Value, 2> parts;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    AffineMap map = apply.getMap();
    map.getResult(0).walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        parts.push_back(op->getOperand(dim.getPosition()));
      if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        parts.push_back(
            op->getOperand(map.getNumDims() + symbol.getPosition()));
    });
  } else if (isa<arith::AddIOp>(op)) {
    parts = op->getOperands();
  } else if (isa<arith::SubIOp, arith::MulIOp, arith::DivUIOp>(op)) {
    // The other operand may turn out to be neutral.
    parts = {op->getOperand(0)};
  }
  return parts;
}

bool IndexReader::misleads(Value index, unsigned depth) {
  index = replaced.lookupOrDefault(index);
  Operation *op = index.getDefiningOp();
  if (!op || !isInside(index) || !visited.insert(index).second)
    return false;
  if (depth == depthLimit)
    return true;
  Loops seen = 0;
  for (Value part : summandsOf(op)) {
    Loops loops = loopsOf(part) & ~(loaded | input);
    if ((mixesLoops ? seen != 0 && loops != 0 : (seen & loops) != 0) ||
        misleads(part, depth + 1))
      return true;
    seen |= loops;
  }
  return false;
}

/// The vectorizer builds invalid IR for a column of loads from one place, if an
/// index for that place is a vector. The loops along which that may happen,
/// or `surely` does.
IndexReader::Loops IndexReader::brokenColumns(tensor::ExtractOp read,
                                              bool surely) {
  SmallVector<int64_t> trips =
      cast<linalg::LinalgOp>(body->getParentOp()).getStaticLoopRanges();
  if (trips.empty())
    return 0;
  Loops moving = 0, used = 0, selecting = 0;
  for (auto [dim, count] : llvm::enumerate(trips))
    moving |= count == 1 ? 0 : loop(dim);
  ArrayRef<int64_t> sizes = read.getTensor().getType().getShape();
  for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
    used |= loopsOf(index);
    if (sizes[dim] != 1 || dim + 1 == sizes.size())
      selecting |= loopsOf(index);
  }
  // Tiling makes a column of any op, and leaves only a loaded index a vector.
  bool isColumn = llvm::popcount(moving) == 1 && trips.back() == 1;
  if ((isColumn && !surely ? used : used & loaded) == 0 ||
      (selecting & input) != 0)
    return 0;
  return moving & ~selecting & ~loop(trips.size() - 1);
}

bool IndexReader::breaksOnColumn(tensor::ExtractOp read,
                                 tensor::ExtractOp old) {
  Loops broken = brokenColumns(read, /*surely=*/false);
  return broken != 0 &&
         (!old || (broken & ~brokenColumns(old, /*surely=*/true)) != 0);
}

bool IndexReader::mayCount(Value index, unsigned depth) const {
  constexpr unsigned searchLimit = 8;
  index = replaced.lookupOrDefault(index);
  Operation *op = index.getDefiningOp();
  if (!op)
    return index.getParentBlock() == body &&
           !isa<linalg::LinalgOp>(body->getParentOp());
  if (!isInside(index))
    return false;
  if (auto counter = dyn_cast<linalg::IndexOp>(op))
    return counter.getDim() + 1 ==
           counter->getParentOfType<linalg::LinalgOp>().getNumLoops();
  return depth == searchLimit || llvm::any_of(summandsOf(op), [&](Value part) {
           return mayCount(part, depth + 1);
         });
}

SmallVector<tensor::ExtractOp> refold::readsIndexedBy(Value value) {
  SmallVector<tensor::ExtractOp> reads;
  llvm::SmallMapVector<Value, unsigned, 8> sums;
  sums.try_emplace(value, 0);
  for (size_t i = 0; i < sums.size(); ++i) {
    auto [sum, depth] = sums.begin()[i];
    for (Operation *user : sum.getUsers()) {
      if (auto read = dyn_cast<tensor::ExtractOp>(user))
        reads.push_back(read);
      else if (depth < depthLimit && llvm::is_contained(summandsOf(user), sum))
        sums.try_emplace(user->getResult(0), depth + 1);
    }
  }
  return reads;
}
