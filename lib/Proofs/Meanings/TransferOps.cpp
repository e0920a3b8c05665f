// The meaning of the `vector` ops that read and write tensors and memory.

#include "Proofs/Meanings/Meanings.h"

#include "Support/Show.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
/// For each lane of a vector: its index in the base, and whether it is moved.
struct Move {
  Value base;
  VectorType type;
  Bounds bounds;
  std::vector<std::pair<Exprs, Expr>> lanes = {};
};
} // namespace

/// Whether each lane of `operand` and of the `vector.mask` around `op` is on.
static Expr isOn(Evaluator &e, Operation *op, Value operand, size_t lane) {
  Expr on = operand ? e.defined(op, e.get(operand).lanes[lane]) : e.truth(true);
  return e.now.mask ? both(on, e.defined(op, (*e.now.mask)[lane])) : on;
}

static Move transferOf(Evaluator &e, VectorTransferOpInterface op) {
  Move move{op.getBase(), op.getVectorType(), Bounds::ByDim};
  const Exprs &limits = e.get(op.getBase()).sizes;
  Exprs start = e.numbers(op, op.getIndices());
  SmallVector<int64_t> sizes = e.laneSizes(move.type);
  SmallVector<std::optional<unsigned>> vectorDims;
  Expr startsWell = e.truth(true);
  for (auto [dim, position] : llvm::enumerate(start)) {
    vectorDims.push_back(op.getPermutationMap().getResultPosition(
        getAffineDimExpr(dim, op->getContext())));
    std::optional<unsigned> along = vectorDims[dim];
    Expr isNear = !along ? Expr(position < limits[dim])
                  : op.isDimInBounds(*along)
                      ? Expr(position <= limits[dim])
                      : fitsSigned(position + e.integer(sizes[*along] - 1),
                                   e.options.indexWidth);
    startsWell = both(startsWell, position >= 0 && isNear);
  }
  // A new transfer whose mask is all off moves nothing, and is let off this.
  if (!e.isNew())
    e.require(op, startsWell, outOfBounds);
  for (const SmallVector<int64_t> &lane : e.laneIndices(move.type)) {
    Exprs index = start;
    Expr isInside = e.truth(true), keepsPromise = startsWell;
    int64_t maskLane = 0;
    for (auto [position, limit, along] :
         llvm::zip_equal(index, limits, vectorDims)) {
      if (!along)
        continue;
      position = simplified(position + e.integer(lane[*along]));
      maskLane = maskLane * sizes[*along] + lane[*along];
      Expr &condition = op.isDimInBounds(*along) ? keepsPromise : isInside;
      condition = both(condition, position < limit);
    }
    Expr on = isOn(e, op, op.getMask(), maskLane);
    e.require(op, given(on, keepsPromise), outOfBounds);
    move.lanes.emplace_back(index, simplified(both(on, isInside)));
  }
  return move;
}

/// What a lane out of bounds does is up to the target, and so is undefined.
template <typename Op>
static Move runOf(Evaluator &e, Op op, Value mask = {}) {
  Move move{op.getBase(), op.getVectorType(), Bounds::ByDim};
  Exprs start = e.numbers(op, op.getIndices());
  const Symbol &base = e.get(op.getBase());
  if (move.type.getNumElements() > 1 && base.layout && !start.empty())
    e.require(op, base.layout->strides.back() == 1, "needs a unit stride");
  if (move.type.getRank() > llvm::size(start) && move.type.getNumElements() > 1)
    e.refuse(op, "with more dims than its memref");
  for (auto [number, lane] : llvm::enumerate(e.laneIndices(move.type))) {
    Exprs index = start;
    for (auto [position, step] :
         llvm::zip(llvm::reverse(index), llvm::reverse(lane)))
      position = simplified(position + e.integer(step));
    move.lanes.emplace_back(index, isOn(e, op, mask, number));
  }
  return move;
}

/// The vectorizer gives offsets that run on into later rows.
static Move gatherOf(Evaluator &e, vector::GatherOp op) {
  Exprs start = e.numbers(op, op.getOffsets());
  auto memory = dyn_cast<MemRefType>(op.getBaseType());
  bool isRowMajor =
      start.size() > 1 && (!memory || memory.getLayout().isIdentity());
  Move move{op.getBase(), op.getVectorType(),
            isRowMajor ? Bounds::Whole : Bounds::ByDim};
  const Symbol &base = e.get(op.getBase());
  if (start.empty()) {
    e.refuse(op, "from rank 0");
    return move;
  }
  if (base.layout && !simplified(base.layout->strides.back() == 1).is_true())
    e.refuse(op, "from a strided row");
  for (auto [number, offset] : llvm::enumerate(e.get(op.getIndices()).lanes)) {
    Expr on = isOn(e, op, op.getMask(), number);
    e.require(op, given(on, negated(offset.poison)), "is undefined on poison");
    Exprs index = start;
    index.back() = simplified(index.back() + asSigned(e, offset.value));
    move.lanes.emplace_back(index, on);
  }
  return move;
}

/// LLVM packs the bits of a vector of `i1` or `i24`, and pads those of an
/// array.
static bool isLaidOutAlike(Evaluator &e, Operation *op, const Move &move) {
  Type element = move.type.getElementType();
  unsigned width = e.widthOf(element);
  if (element != getElementTypeOrSelf(move.base) || width < 8 ||
      !llvm::isPowerOf2_32(width))
    e.refuse(op, "of " + show(move.type) + " in " + show(move.base.getType()));
  return e.unsupported.empty();
}

/// `otherwise` is a scalar or a vector for the lanes that are not moved.
static Symbol read(Evaluator &e, Operation *op, const Move &move,
                   Value otherwise = {}) {
  Lanes result;
  if (!isLaidOutAlike(e, op, move))
    return result;
  for (const auto &[index, isMoved] : move.lanes) {
    if (e.isLate())
      return e.refuse(op, "is out of time");
    Lane lane = readElement(e, op, move.base, index, isMoved, move.bounds);
    if (!isMoved.is_true()) {
      const Lanes &rest = e.get(otherwise).lanes;
      lane = select(isMoved, lane, rest[result.size() % rest.size()]);
    }
    result.push_back(lane);
  }
  return result;
}

static Symbols write(Evaluator &e, Operation *op, const Move &move,
                     Value vector) {
  if (!isLaidOutAlike(e, op, move))
    return {};
  std::vector<Write> writes;
  for (auto [lane, value] : llvm::zip_equal(move.lanes, e.get(vector).lanes))
    writes.push_back({lane.first, lane.second, value});
  return writeElements(e, op, move.base, writes);
}

void proofs::addTransferMeanings(Meanings &meanings) {
  using namespace vector;
  StringRef transfer = "permutation_map in_bounds";
  meanings.add<TransferReadOp>(transfer, [](Evaluator &e, TransferReadOp op) {
    return read(e, op, transferOf(e, op), op.getPadding());
  });
  meanings.add<TransferWriteOp>(transfer, [](Evaluator &e, TransferWriteOp op) {
    return write(e, op, transferOf(e, op), op.getValueToStore());
  });
  meanings.add<LoadOp>("nontemporal", [](Evaluator &e, LoadOp op) {
    return read(e, op, runOf(e, op));
  });
  meanings.add<StoreOp>("nontemporal", [](Evaluator &e, StoreOp op) {
    return write(e, op, runOf(e, op), op.getValueToStore());
  });
  meanings.add<MaskedLoadOp>("", [](Evaluator &e, MaskedLoadOp op) {
    return read(e, op, runOf(e, op, op.getMask()), op.getPassThru());
  });
  meanings.add<MaskedStoreOp>("", [](Evaluator &e, MaskedStoreOp op) {
    return write(e, op, runOf(e, op, op.getMask()), op.getValueToStore());
  });
  meanings.add<GatherOp>("", [](Evaluator &e, GatherOp op) {
    return read(e, op, gatherOf(e, op), op.getPassThru());
  });
}
