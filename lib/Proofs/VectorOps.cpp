// The meaning of `vector` ops on values.

#include "Proofs/Evaluator.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Index = SmallVector<int64_t>;

std::vector<Index> proofs::laneIndices(Type type) {
  Index sizes = laneSizes(type), strides = computeStrides(sizes);
  std::vector<Index> indices;
  for (int64_t lane : llvm::seq(computeProduct(sizes)))
    indices.push_back(delinearize(lane, strides));
  return indices;
}

static int64_t laneAt(ArrayRef<int64_t> index, Type type) {
  return index.empty() ? 0 : linearize(index, computeStrides(laneSizes(type)));
}

/// The result of `op`, whose lane at an index is that of its first operand at
/// `sourceOf(index)`.
static Exprs moved(Evaluator &e, Operation *op,
                   function_ref<Index(const Index &)> sourceOf) {
  const Exprs &source = e.get(op->getOperand(0)).lanes;
  Exprs result;
  for (const Index &index : laneIndices(op->getResultTypes()[0]))
    result.push_back(source[laneAt(sourceOf(index), op->getOperandTypes()[0])]);
  return result;
}

/// Which of the parts of a vector `position` names.
static Expr partAt(Evaluator &e, Operation *op, ArrayRef<OpFoldResult> position,
                   Type type) {
  Exprs index = e.scalars(position), sizes;
  for (int64_t size :
       ArrayRef<int64_t>(laneSizes(type)).take_front(index.size()).vec())
    sizes.push_back(e.integer(size));
  e.require(op, e.inBounds(index, sizes), "is out of bounds");
  return e.linearize(index, sizes);
}

static Exprs extract(Evaluator &e, vector::ExtractOp op) {
  const Exprs &source = e.get(op.getSource()).lanes;
  Expr part = partAt(e, op, op.getMixedPosition(), op.getSourceVectorType());
  size_t length = computeProduct(laneSizes(op.getType()));
  if (uint64_t known = 0;
      part.is_numeral_u64(known) && known < source.size() / length)
    return {&source[known * length], &source[known * length] + length};
  Exprs result;
  for (size_t lane = 0; lane < length; ++lane) {
    Exprs candidates;
    for (size_t i = lane; i < source.size(); i += length)
      candidates.push_back(source[i]);
    result.push_back(e.pick(candidates, part));
  }
  return result;
}

static Exprs insert(Evaluator &e, vector::InsertOp op) {
  Exprs result = e.get(op.getDest()).lanes;
  const Exprs &value = e.get(op.getValueToStore()).lanes;
  Expr part = partAt(e, op, op.getMixedPosition(), op.getType());
  uint64_t known = 0;
  bool isKnown = part.is_numeral_u64(known);
  for (size_t lane = 0; lane < result.size(); ++lane) {
    uint64_t owner = lane / value.size();
    const Expr &written = value[lane % value.size()];
    if (!isKnown || owner == known)
      result[lane] =
          isKnown ? written
                  : ite(part == e.z3.int_val(owner), written, result[lane]);
  }
  return result;
}

static Exprs shuffle(Evaluator &e, vector::ShuffleOp op) {
  Exprs both = e.get(op.getV1()).lanes, result;
  llvm::append_range(both, e.get(op.getV2()).lanes);
  size_t length = op.getType().getNumElements() / op.getMask().size();
  for (int64_t row : op.getMask())
    for (size_t lane = 0; lane < length; ++lane)
      result.push_back(row < 0
                           ? e.poison(op.getType().getElementType()).scalar()
                           : both[row * length + lane]);
  return result;
}

/// On a little-endian machine.
static std::optional<Exprs> bitcast(Evaluator &e, vector::BitCastOp op) {
  Type from = op.getSourceVectorType().getElementType(),
       to = op.getType().getElementType();
  if (!from.isIntOrFloat() || !to.isIntOrFloat())
    return std::nullopt;
  unsigned width = to.getIntOrFloatBitWidth();
  Exprs result;
  std::optional<Expr> pending;
  for (const Expr &lane : e.get(op.getSource()).lanes) {
    pending = pending ? z3::concat(asBits(lane), *pending) : asBits(lane);
    while (pending && pending->get_sort().bv_size() >= width) {
      unsigned size = pending->get_sort().bv_size();
      result.push_back(fromBits(pending->extract(width - 1, 0)));
      pending = size > width ? std::optional(pending->extract(size - 1, width))
                             : std::nullopt;
    }
  }
  return result;
}

/// Each result takes in its lanes in row-major order, after the accumulator.
static std::optional<Exprs> reduce(Evaluator &e, CombiningKind kind,
                                   Value source, Value acc,
                                   function_ref<bool(size_t)> isReduced) {
  Type type = getElementTypeOrSelf(source);
  const Exprs &lanes = e.get(source).lanes;
  Exprs totals = e.get(acc).lanes;
  for (auto [lane, index] : llvm::enumerate(laneIndices(source.getType()))) {
    Index kept;
    for (auto [dim, position] : llvm::enumerate(index))
      if (!isReduced(dim))
        kept.push_back(position);
    Expr &total = totals[laneAt(kept, acc.getType())];
    std::optional<Expr> next =
        e.options.abstracted
            ? combiner(e, kind, type)(total, lanes[lane])
            : combineExactly(e, kind, type, total, lanes[lane]);
    if (!next)
      return std::nullopt;
    total = e.mask ? ite((*e.mask)[lane], *next, total) : *next;
  }
  return totals;
}

static std::optional<Exprs> interpretOne(Evaluator &e, Operation *op) {
  using Result = std::optional<Exprs>;
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case([&](vector::ExtractOp typed) { return extract(e, typed); })
      .Case([&](vector::InsertOp typed) { return insert(e, typed); })
      .Case([&](vector::ShuffleOp typed) { return shuffle(e, typed); })
      .Case([&](vector::BitCastOp typed) { return bitcast(e, typed); })
      .Case([&](vector::ShapeCastOp cast) {
        return e.get(cast.getSource()).lanes;
      })
      .Case([&](vector::FromElementsOp list) {
        return e.scalars(list.getElements());
      })
      .Case([&](vector::TransposeOp transpose) {
        Index inverse = invertPermutationVector(transpose.getPermutation());
        return moved(e, op, [&](const Index &index) {
          return applyPermutation(index, inverse);
        });
      })
      .Case([&](vector::BroadcastOp broadcast) {
        Index sizes = laneSizes(broadcast.getSourceType());
        return moved(e, op, [&](const Index &index) {
          Index own{ArrayRef(index).take_back(sizes.size())};
          for (auto [position, size] : llvm::zip(own, sizes))
            position %= size;
          return own;
        });
      })
      .Case([&](vector::ExtractStridedSliceOp slice) {
        return moved(e, op, [&](Index index) {
          for (auto [position, offset] : llvm::zip(index, slice.getOffsets()))
            position += cast<IntegerAttr>(offset).getInt();
          return index;
        });
      })
      .Case([&](vector::CreateMaskOp create) {
        Exprs ends = e.scalars(create.getOperands()), result;
        for (const Index &index : laneIndices(create.getType())) {
          Expr isOn = index.empty() ? ends[0] > 0 : e.truth(true);
          for (auto [position, end] : llvm::zip(index, ends))
            isOn = isOn && e.integer(position) < end;
          result.push_back(isOn.simplify());
        }
        return result;
      })
      .Case([&](vector::MultiDimReductionOp reduction) -> Result {
        if (reduction.getReductionDims().empty())
          return std::nullopt;
        return reduce(e, reduction.getKind(), reduction.getSource(),
                      reduction.getAcc(), [&](size_t dim) {
                        return reduction.isReducedDim(
                            static_cast<int64_t>(dim));
                      });
      })
      .Case([&](vector::ReductionOp reduction) -> Result {
        if (!reduction.getAcc())
          return std::nullopt;
        return reduce(e, reduction.getKind(), reduction.getVector(),
                      reduction.getAcc(), [](size_t) { return true; });
      })
      .Default(std::nullopt);
}

std::optional<Symbols> proofs::interpretVector(Evaluator &e, Operation *op) {
  auto masking = dyn_cast<vector::MaskOp>(op);
  if (!masking) {
    std::optional<Exprs> lanes = interpretOne(e, op);
    return lanes ? std::optional(Symbols{*lanes}) : std::nullopt;
  }
  Operation *masked = masking.getMaskableOp();
  if (!masked || masking.hasPassthru())
    return std::nullopt;
  e.mask = e.get(masking.getMask()).lanes;
  const Symbols *results = e.run(masked);
  e.mask.reset();
  return results ? std::optional(*results) : std::nullopt;
}
