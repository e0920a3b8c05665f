#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace refold;

bool refold::isInLinalgBody(Operation *op) {
  Operation *parent = op->getParentOp();
  return parent && !isa<FunctionOpInterface>(parent) &&
         isa<linalg::LinalgOp>(parent);
}

static bool isVectorizable(Operation &op) {
  if (isa<tensor::ExtractOp, linalg::IndexOp, linalg::YieldOp,
          affine::AffineApplyOp>(op))
    return true;
  return (isa<arith::ConstantOp>(op) ||
          OpTrait::hasElementwiseMappableTraits(&op)) &&
         llvm::all_of(op.getOperandTypes(), VectorType::isValidElementType) &&
         llvm::all_of(op.getResultTypes(), VectorType::isValidElementType);
}

/// A size that stands in the way is soon folded or hoisted.
static bool isSoonVectorizable(Operation &op) {
  return isVectorizable(op) || isa<tensor::DimOp>(op);
}

bool refold::isInVectorizableBody(Operation *op) {
  return isInLinalgBody(op) &&
         llvm::all_of(*op->getBlock(), isSoonVectorizable);
}

/// Whether fusion may move `op` into one that runs several of its loops as one.
static bool isReadAlongDiagonal(Operation *op) {
  // Bounded, so that each op of a long chain costs a constant.
  constexpr int searchLimit = 8;
  for (int step = 0; step < searchLimit && op->hasOneUse(); ++step) {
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

namespace {
/// Follows an index of a body as the vectorizer does, for any tile sizes.
class IndexReader {
public:
  explicit IndexReader(Block *body)
      : body(body), mixesLoops(isReadAlongDiagonal(body->getParentOp())) {}
  bool misleads(Value index, unsigned depth = 0);
  bool movesWith(Value index, unsigned dim) {
    return (loopsOf(index) & loop(dim)) != 0;
  }
  bool breaksOnColumn(tensor::ExtractOp read, tensor::ExtractOp old);

  /// Values that are about to be replaced.
  IRMapping replaced;

private:
  /// One bit for each loop. Loops past the 61st share one.
  using Loops = uint64_t;
  static Loops loop(uint64_t dim) {
    return Loops(1) << std::min<uint64_t>(dim, 61);
  }
  /// Two more bits. A loaded value is a vector even if it moves with no loop.
  /// One that comes from an input of the op is even taken to move.
  static constexpr Loops loaded = Loops(1) << 63, input = Loops(1) << 62;
  static constexpr Loops everyLoop = ~Loops(0);
  static constexpr unsigned depthLimit = 64;

  bool isInside(Value value) const {
    return body->getParent()->isAncestor(value.getParentRegion());
  }
  Loops loopsOf(Value value, unsigned depth = 0);
  Loops loopsOfArgument(BlockArgument argument) const;

  Loops brokenColumns(tensor::ExtractOp read, bool surely);

  Block *body;
  bool mixesLoops;
  DenseMap<Value, Loops> known;
  DenseSet<Value> visited;
};
} // namespace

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

/// Whether `index` may be the last counter plus something, as that of a load
/// is.
static bool mayCount(Value index, Block *body, unsigned depth = 0) {
  constexpr unsigned depthLimit = 8;
  Operation *op = index.getDefiningOp();
  if (!op)
    return index.getParentBlock() == body &&
           !isa<linalg::LinalgOp>(body->getParentOp());
  if (!body->getParent()->isAncestor(op->getParentRegion()))
    return false;
  if (auto counter = dyn_cast<linalg::IndexOp>(op))
    return counter.getDim() + 1 ==
           counter->getParentOfType<linalg::LinalgOp>().getNumLoops();
  return depth == depthLimit || llvm::any_of(summandsOf(op), [&](Value part) {
           return mayCount(part, body, depth + 1);
         });
}

/// Whether the vectorizer may make a load of a read, and then get it wrong: of
/// bits it reads packed ones, and with a mask it needs a dim for each loop.
static bool mayBeFaultyLoad(ValueRange operands, Block *body) {
  auto type = dyn_cast<TensorType>(operands.front().getType());
  if (!type || operands.size() == 1)
    return false;
  Type element = type.getElementType();
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 8;
  auto structured = dyn_cast<linalg::LinalgOp>(body->getParentOp());
  return (bits < 8 || !llvm::isPowerOf2_32(bits) ||
          (structured && operands.size() - 1 < structured.getNumLoops())) &&
         mayCount(operands.back(), body);
}

/// The block around `block` that is, or may become, a linalg body; or null.
static Block *bodyAround(Block *block, const Callers &callers) {
  for (; block; block = block->getParentOp()->getBlock()) {
    Operation *owner = block->getParentOp();
    if (isa<FunctionOpInterface>(owner))
      return callers.mayRunInLinalgBody(owner) ? block : nullptr;
    if (owner->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return nullptr;
    // Stock MLIR can turn a `tensor.generate` into a `linalg.generic`.
    if (isa<linalg::LinalgOp, tensor::GenerateOp>(owner))
      return block;
  }
  return nullptr;
}

bool refold::mayEndInLinalgBody(Block *block, const Callers &callers) {
  Block *body = bodyAround(block, callers);
  return body && !isa<tensor::GenerateOp>(body->getParentOp());
}

bool refold::mustStayGather(ValueRange operands, Operation *root, Block *block,
                            const Callers &callers) {
  Block *body = bodyAround(block, callers);
  if (!body)
    return false;
  // Where the root is such a load, the fault is not ours.
  return IndexReader(body).misleads(operands.back()) ||
         (mayBeFaultyLoad(operands, body) &&
          !(isa<tensor::ExtractOp>(root) &&
            mayBeFaultyLoad(root->getOperands(), body)));
}

/// The reads whose last index is a sum with `value` in it.
static SmallVector<tensor::ExtractOp> readsIndexedBy(Value value) {
  // Any longer sum counts as misleading already.
  constexpr unsigned depthLimit = 64;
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

bool refold::turnsLoadIntoGather(const BuiltRewrite &rewrite) {
  auto old = dyn_cast<tensor::ExtractOp>(rewrite.anchor);
  if (!old || old.getIndices().empty() || !isInLinalgBody(old) ||
      !rewrite.skipsOnly(isAliasingView))
    return false;
  Block *body = old->getBlock();
  auto structured = cast<linalg::LinalgOp>(body->getParentOp());
  auto hasFewerDims = [&](Operation *op) {
    auto read = dyn_cast<tensor::ExtractOp>(op);
    return read && !read.getIndices().empty() &&
           read.getIndices().size() < structured.getNumLoops() &&
           IndexReader(body).movesWith(read.getIndices().back(),
                                       structured.getNumLoops() - 1);
  };
  return !hasFewerDims(old) && mayCount(old.getIndices().back(), body) &&
         llvm::any_of(rewrite.created, hasFewerDims) &&
         isInVectorizableBody(old);
}

StringRef refold::vectorizerObjectionTo(const BuiltRewrite &rewrite,
                                        bool hasClones) {
  Operation *anchor = rewrite.anchor;
  if (!isInLinalgBody(anchor))
    return "";
  Block *body = anchor->getBlock();
  llvm::SmallPtrSet<Operation *, 16> created(llvm::from_range, rewrite.created);
  auto allOthers = [&](auto holds) {
    return llvm::all_of(*body, [&](Operation &op) {
      return &op == anchor || created.contains(&op) || holds(op);
    });
  };
  IndexReader reader(body);
  auto stopsVectorizer = [&](Operation *op) {
    auto read = dyn_cast<tensor::ExtractOp>(op);
    return op->getBlock() == body &&
           (read ? reader.breaksOnColumn(read,
                                         dyn_cast<tensor::ExtractOp>(anchor))
                 : !isVectorizable(*op));
  };
  if (llvm::any_of(rewrite.created, stopsVectorizer))
    return isVectorizable(*anchor) && allOthers(isSoonVectorizable)
               ? "the linalg body could no longer be vectorized"
               : "";

  // The builder has seen to its own reads. Others are at risk if their index
  // changes, or if the root was what kept the vectorizer away.
  bool hasClonedReads =
      hasClones && llvm::any_of(rewrite.created, [&](Operation *op) {
        auto read = dyn_cast<tensor::ExtractOp>(op);
        return read && !read.getIndices().empty() &&
               reader.misleads(read.getIndices().back());
      });
  reader = IndexReader(body);
  reader.replaced.map(anchor->getResults(), rewrite.replacement);
  auto misleads = [&](tensor::ExtractOp read) {
    return read != anchor && read->getBlock() == body &&
           !read.getIndices().empty() &&
           reader.misleads(read.getIndices().back());
  };
  auto changesIndex = [&](auto change) {
    auto [from, to] = change;
    return from.getType().isIndex() &&
           !isa_and_nonnull<tensor::ExtractOp, arith::SelectOp>(
               to.getDefiningOp()) &&
           llvm::any_of(readsIndexedBy(from), misleads);
  };
  bool isMisread =
      hasClonedReads ||
      (isVectorizable(*anchor)
           ? llvm::any_of(llvm::zip(anchor->getResults(), rewrite.replacement),
                          changesIndex)
           : llvm::any_of(body->getOps<tensor::ExtractOp>(), misleads));
  return isMisread && allOthers(isSoonVectorizable)
             ? "the vectorizer would take a gather for a contiguous load"
             : "";
}
