#include "Pipeline/Vectorizer.h"

#include "Pipeline/IndexReader.h"
#include "Pipeline/LateReads.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace refold;

/// Most ops that hold others are functions, which the first test rules out.
static bool isLinalgOp(Operation *op) {
  return op->getNumOperands() != 0 && isa<linalg::LinalgOp>(op);
}

bool refold::isInLinalgBody(Operation *op) {
  Operation *parent = op->getParentOp();
  return parent && isLinalgOp(parent);
}

static bool isVectorizable(Operation &op) {
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return VectorType::isValidElementType(read.getType());
  if (isa<linalg::IndexOp, linalg::YieldOp, affine::AffineApplyOp>(op))
    return true;
  return (isa<arith::ConstantOp>(op) ||
          OpTrait::hasElementwiseMappableTraits(&op)) &&
         llvm::all_of(op.getOperandTypes(), VectorType::isValidElementType) &&
         llvm::all_of(op.getResultTypes(), VectorType::isValidElementType);
}

/// A size that stands in the way is soon folded or hoisted, and a call inlined.
static bool isSoonVectorizable(Operation &op) {
  return isVectorizable(op) || isa<tensor::DimOp>(op) ||
         (isa<CallOpInterface>(op) && op.getNumResults() != 0);
}

bool refold::isVectorizableBody(Block &block) {
  return llvm::all_of(block.without_terminator(), isSoonVectorizable);
}

bool refold::isInVectorizableBody(Operation *op) {
  return isInLinalgBody(op) && isVectorizableBody(*op->getBlock());
}

/// Whether the vectorizer may make a load of a read, and then get it wrong: of
/// bits it reads packed ones, and with a mask it needs a dim for each loop.
static bool mayBeFaultyLoad(ValueRange operands, const IndexReader &reader) {
  auto type = dyn_cast<TensorType>(operands.front().getType());
  if (!type || operands.size() == 1)
    return false;
  Type element = type.getElementType();
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 8;
  auto structured = dyn_cast<linalg::LinalgOp>(reader.getBody()->getParentOp());
  return (bits < 8 || !llvm::isPowerOf2_32(bits) ||
          (structured && operands.size() - 1 < structured.getNumLoops())) &&
         reader.mayCount(operands.back());
}

/// The block around `block` that is, or may become, a linalg body; or null.
static Block *bodyAround(Block *block, const Callers &callers) {
  bool isInLoop = false;
  for (; block; block = block->getParentOp()->getBlock()) {
    Operation *owner = block->getParentOp();
    // The vectorizer takes no body with a loop in it.
    if (isa<FunctionOpInterface>(owner))
      return !isInLoop && callers.mayRunInLinalgBody(owner) ? block : nullptr;
    isInLoop |= isa<LoopLikeOpInterface>(owner);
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
  return body && (!isa<tensor::GenerateOp>(body->getParentOp()) ||
                  mayMoveIntoLinalgBody(body->getParentOp(), callers));
}

bool refold::mustStayGather(ValueRange operands, Operation *root, Block *block,
                            const Callers &callers) {
  Block *body = bodyAround(block, callers);
  if (!body)
    return false;
  IndexReader reader(body);
  // Where the root is such a load, the fault is not ours.
  return reader.misleads(operands.back()) ||
         (mayBeFaultyLoad(operands, reader) &&
          !(isa<tensor::ExtractOp>(root) &&
            mayBeFaultyLoad(root->getOperands(), reader)));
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
  return !hasFewerDims(old) &&
         IndexReader(body).mayCount(old.getIndices().back()) &&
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
           (reader.misleads(read.getIndices().back()) ||
            (mayBeFaultyLoad(read->getOperands(), reader) &&
             !mayBeFaultyLoad(read->getOperands(), IndexReader(body))));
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
