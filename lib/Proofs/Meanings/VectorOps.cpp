// The meaning of the `vector` ops that make or move lanes.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Index = SmallVector<int64_t>;

int64_t proofs::laneAt(Evaluator &e, ArrayRef<int64_t> index, Type type) {
  return index.empty() ? 0
                       : linearize(index, computeStrides(e.laneSizes(type)));
}

/// The result of `op`, lane by lane.
static Symbol tabulated(Evaluator &e, Operation *op,
                        function_ref<Lane(Index &)> laneOf) {
  Lanes result;
  for (Index &index : e.laneIndices(op->getResultTypes()[0]))
    result.push_back(laneOf(index));
  return result;
}

static Lane laneOf(Evaluator &e, Value vector, ArrayRef<int64_t> index) {
  return e.get(vector).lanes[laneAt(e, index, vector.getType())];
}

/// Which of the parts of a vector `position` names; poison if it names none.
static Lane partAt(Evaluator &e, ArrayRef<OpFoldResult> position, Type type) {
  Exprs index, sizes;
  Expr poison = e.truth(false);
  for (auto [lane, size] :
       llvm::zip(numberLanes(e, position), e.laneSizes(type))) {
    index.push_back(lane.value);
    sizes.push_back(e.integer(size));
    poison = either(poison, lane.poison);
  }
  return {e.linearize(index, sizes),
          either(poison, negated(e.inBounds(index, sizes)))};
}

static Symbol extract(Evaluator &e, vector::ExtractOp op) {
  const Lanes &source = e.get(op.getSource()).lanes;
  Lane part = partAt(e, op.getMixedPosition(), op.getSourceVectorType());
  size_t length = computeProduct(e.laneSizes(op.getType()));
  uint64_t known = 0;
  bool isKnown =
      part.value.is_numeral_u64(known) && known < source.size() / length;
  Lanes result;
  for (size_t lane = 0; lane < length; ++lane) {
    Lanes candidates;
    for (size_t i = lane; !isKnown && i < source.size(); i += length)
      candidates.push_back(source[i]);
    result.push_back(
        poisonedIf(part.poison, isKnown ? source[known * length + lane]
                                        : e.pick(candidates, part.value)));
  }
  return result;
}

static Symbol insert(Evaluator &e, vector::InsertOp op) {
  Lanes result = e.get(op.getDest()).lanes;
  const Lanes &value = e.get(op.getValueToStore()).lanes;
  Lane part = partAt(e, op.getMixedPosition(), op.getType());
  uint64_t known = 0;
  if (part.poison.is_false() && part.value.is_numeral_u64(known)) {
    llvm::copy(value, &result[known * value.size()]);
    return result;
  }
  for (auto [number, lane] : llvm::enumerate(result))
    lane = poisonedIf(part.poison,
                      select(part.value == e.z3.int_val(number / value.size()),
                             value[number % value.size()], lane));
  return result;
}

static Symbol shuffle(Evaluator &e, vector::ShuffleOp op) {
  const Lanes &first = e.get(op.getV1()).lanes,
              &second = e.get(op.getV2()).lanes;
  size_t length = op.getType().getNumElements() / op.getMask().size();
  Lanes result;
  for (int64_t row : op.getMask())
    for (size_t lane = row * length, i = 0; i < length; ++i, ++lane)
      result.push_back(
          row < 0 ? Lane(e.fresh(first[0].value.get_sort()), e.truth(true))
          : lane < first.size() ? first[lane]
                                : second[lane - first.size()]);
  return result;
}

/// On a little-endian machine.
static Symbol bitcast(Evaluator &e, vector::BitCastOp op) {
  Type from = op.getSourceVectorType().getElementType(),
       to = op.getType().getElementType();
  if (from.isIndex() || to.isIndex())
    return e.refuse(op, "of indices");
  unsigned width = e.widthOf(to);
  Lanes result;
  std::optional<Lane> pending;
  for (const Lane &lane : e.get(op.getSource()).lanes) {
    Expr bits = bitsOf(e, lane.value, from);
    pending = pending ? Lane(z3::concat(bits, pending->value),
                             either(pending->poison, lane.poison))
                      : Lane(bits, lane.poison);
    while (pending && pending->value.get_sort().bv_size() >= width) {
      Expr all = pending->value;
      unsigned size = all.get_sort().bv_size();
      result.emplace_back(
          encoded(e, size == width ? all : Expr(all.extract(width - 1, 0)), to),
          pending->poison);
      pending.reset();
      if (size > width)
        pending = Lane(all.extract(size - 1, width), lane.poison);
    }
  }
  return result;
}

static Index integersOf(ArrayAttr list) {
  return llvm::map_to_vector(list.getAsRange<IntegerAttr>(),
                             [](IntegerAttr item) { return item.getInt(); });
}

static Symbol insertSlice(Evaluator &e, vector::InsertStridedSliceOp op) {
  Lanes result = e.get(op.getDest()).lanes;
  for (auto [lane, index] :
       llvm::zip_equal(e.get(op.getValueToStore()).lanes,
                       e.laneIndices(op.getSourceVectorType()))) {
    Index place = integersOf(op.getOffsets());
    for (auto [position, step] :
         llvm::zip(llvm::reverse(place), llvm::reverse(index)))
      position += step;
    result[laneAt(e, place, op.getType())] = lane;
  }
  return result;
}

static Symbol maskBelow(Evaluator &e, Operation *op, const Lanes &ends) {
  return tabulated(e, op, [&](Index &index) {
    index.resize(ends.size());
    Lane lane = e.truth(true);
    for (auto [position, end] : llvm::zip_equal(index, ends))
      lane = {both(lane.value, e.integer(position) < asSigned(e, end.value)),
              either(lane.poison, end.poison)};
    return Lane(simplified(lane.value), lane.poison);
  });
}

static Symbols masked(Evaluator &e, vector::MaskOp op) {
  Operation *inner = op.getMaskableOp();
  if (op.hasPassthru() ||
      !isa_and_nonnull<VectorTransferOpInterface, vector::GatherOp,
                       vector::ReductionOp, vector::MultiDimReductionOp,
                       vector::ContractionOp>(inner))
    return {e.refuse(op, "with a passthru, or around such an op")};
  llvm::SaveAndRestore mask(e.now.mask, &e.get(op.getMask()).lanes);
  return e.call(*op.getMaskBlock(), {}, e.truth(true));
}

void proofs::addVectorMeanings(Meanings &meanings) {
  using namespace vector;
  meanings.add<ExtractOp>("static_position", extract);
  meanings.add<InsertOp>("static_position", insert);
  meanings.add<ShuffleOp>("mask", shuffle);
  meanings.add<BitCastOp>("", bitcast);
  meanings.add<InsertStridedSliceOp>("offsets strides", insertSlice);
  meanings.add<MaskOp>("", masked);
  meanings.add<ShapeCastOp>(
      "", [](Evaluator &e, ShapeCastOp op) { return e.get(op.getSource()); });
  meanings.add<FromElementsOp>("",
                               [](Evaluator &e, FromElementsOp op) -> Symbol {
                                 return scalarsOf(e, op.getElements());
                               });
  meanings.add<ToElementsOp>("", [](Evaluator &e, ToElementsOp op) {
    const Lanes &lanes = e.get(op.getSource()).lanes;
    return Symbols(lanes.begin(), lanes.end());
  });
  meanings.add<TransposeOp>("permutation", [](Evaluator &e, TransposeOp op) {
    Index inverse = invertPermutationVector(op.getPermutation());
    return tabulated(e, op, [&](Index &index) {
      return laneOf(e, op.getVector(), applyPermutation(index, inverse));
    });
  });
  meanings.add<BroadcastOp>("", [](Evaluator &e, BroadcastOp op) {
    Index sizes = e.laneSizes(op.getSourceType());
    return tabulated(e, op, [&](Index &index) {
      Index own{ArrayRef(index).take_back(sizes.size())};
      for (auto [position, size] : llvm::zip(own, sizes))
        position %= size;
      return laneOf(e, op.getSource(), own);
    });
  });
  meanings.add<ExtractStridedSliceOp>(
      "offsets sizes strides", [](Evaluator &e, ExtractStridedSliceOp op) {
        Index offsets = integersOf(op.getOffsets());
        return tabulated(e, op, [&](Index &index) {
          for (auto [position, offset] : llvm::zip(index, offsets))
            position += offset;
          return laneOf(e, op.getSource(), index);
        });
      });
  meanings.add<StepOp>("", [](Evaluator &e, StepOp op) {
    return tabulated(e, op, [&](Index &index) {
      return indexLane(e, op, e.integer(index[0]));
    });
  });
  meanings.add<CreateMaskOp>("", [](Evaluator &e, CreateMaskOp op) {
    return maskBelow(e, op, scalarsOf(e, op.getOperands()));
  });
  meanings.add<ConstantMaskOp>(
      "mask_dim_sizes", [](Evaluator &e, ConstantMaskOp op) {
        Lanes ends;
        ArrayRef<bool> isScalable = op.getVectorType().getScalableDims();
        for (auto [dim, size] : llvm::enumerate(op.getMaskDimSizes()))
          ends.emplace_back(e.integer(dim < isScalable.size() && isScalable[dim]
                                          ? size * e.options.vscale
                                          : size));
        return maskBelow(e, op, ends);
      });
}
