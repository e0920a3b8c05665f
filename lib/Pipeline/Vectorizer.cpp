#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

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

namespace {
/// Follows an index of a body as the vectorizer does, for any tile sizes.
class IndexReader {
public:
  explicit IndexReader(Block *body) : body(body) {}
  bool misleads(Value index, unsigned depth = 0);
  bool breaksOnColumn(tensor::ExtractOp read);

  /// Values that are about to be replaced.
  IRMapping replaced;

private:
  /// One bit for each loop. Loops past the 62nd share one.
  using Loops = uint64_t;
  static Loops loop(uint64_t dim) {
    return Loops(1) << std::min<uint64_t>(dim, 62);
  }
  /// The top bit: a loaded value is a vector even if it moves with no loop.
  static constexpr Loops loaded = Loops(1) << 63;
  static constexpr Loops everyLoop = ~Loops(0);
  static constexpr unsigned depthLimit = 64;

  bool isInside(Value value) const {
    return body->getParent()->isAncestor(value.getParentRegion());
  }
  Loops loopsOf(Value value, unsigned depth = 0);
  Loops loopsOfArgument(BlockArgument argument) const;

  Block *body;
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
  Loops loops = 0;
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
    Loops loops = loopsOf(part) & ~loaded;
    if ((seen & loops) != 0 || misleads(part, depth + 1))
      return true;
    seen |= loops;
  }
  return false;
}

/// The vectorizer builds invalid IR for a column of loads from one place, if an
/// index for that place is a vector.
bool IndexReader::breaksOnColumn(tensor::ExtractOp read) {
  SmallVector<int64_t> trips =
      cast<linalg::LinalgOp>(body->getParentOp()).getStaticLoopRanges();
  Loops moving = 0, used = 0, selecting = 0;
  for (auto [dim, count] : llvm::enumerate(trips))
    moving |= count == 1 ? 0 : loop(dim);
  if (llvm::popcount(moving) != 1 || trips.back() != 1)
    return false;
  ArrayRef<int64_t> sizes = read.getTensor().getType().getShape();
  for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
    used |= loopsOf(index);
    if (sizes[dim] != 1 || dim + 1 == sizes.size())
      selecting |= loopsOf(index);
  }
  return used != 0 && (selecting & moving) == 0;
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

bool refold::onlySeemsContiguous(Value index, Block *block,
                                 const Callers &callers) {
  Operation *op = index.getDefiningOp();
  Block *body =
      op && !summandsOf(op).empty() ? bodyAround(block, callers) : nullptr;
  return body && IndexReader(body).misleads(index);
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
           (read ? reader.breaksOnColumn(read) : !isVectorizable(*op));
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
  if (!hasClonedReads && isVectorizable(*anchor) &&
      llvm::none_of(rewrite.replacement, [](Value value) {
        return value.getType().isIntOrIndex() &&
               !value.getDefiningOp<tensor::ExtractOp>() &&
               !value.getDefiningOp<arith::SelectOp>();
      }))
    return "";
  reader = IndexReader(body);
  reader.replaced.map(anchor->getResults(), rewrite.replacement);
  bool isMisread = llvm::any_of(
      body->getOps<tensor::ExtractOp>(), [&](tensor::ExtractOp read) {
        return read != anchor && !read.getIndices().empty() &&
               reader.misleads(read.getIndices().back());
      });
  return isMisread && allOthers(isSoonVectorizable)
             ? "the vectorizer would take a gather for a contiguous load"
             : "";
}
