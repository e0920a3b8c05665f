// The meaning of `tensor` ops.

#include "Proofs/Evaluator.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static constexpr StringLiteral outOfBounds = "is out of bounds";

Symbol proofs::listedTensor(Evaluator &e, ShapedType type,
                            const Exprs &elements) {
  Exprs sizes;
  for (int64_t size : type.getShape())
    sizes.push_back(e.integer(size));
  Exprs items = elements.empty()
                    ? Exprs{e.fresh(e.sortOf(type.getElementType()))}
                    : elements;
  return e.flatTensor(
      sizes, [&e, items](const Expr &flat) { return e.pick(items, flat); });
}

Symbol proofs::castTo(Evaluator &e, Operation *op, const Symbol &from,
                      Type to) {
  auto type = dyn_cast<ShapedType>(to);
  Symbol result = from;
  result.valid.reset();
  if (!type || !type.hasRank())
    return result;
  e.require(op, *from.rank == e.integer(type.getRank()), badSizes);
  Exprs sizes;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    sizes.push_back(from.sizeAt(e.integer(static_cast<int64_t>(dim))));
    if (ShapedType::isStatic(size)) {
      e.require(op, sizes.back() == e.integer(size), badSizes);
      sizes.back() = e.integer(size);
    }
  }
  result = e.flatTensor(sizes, from.atFlat);
  if (from.sizes.size() == sizes.size())
    result.at = from.at;
  else
    e.require(op, e.areSizes(sizes), badSizes);
  return result;
}

/// The sizes of the result of `op`, with `dynamic` for each `?`.
static Exprs sizesFrom(Evaluator &e, Operation *op, ValueRange dynamic) {
  Exprs sizes = e.scalars(
      getMixedValues(cast<ShapedType>(op->getResultTypes()[0]).getShape(),
                     dynamic, op->getContext()));
  e.require(op, e.areSizes(sizes), badSizes);
  return sizes;
}

static Symbol expand(Evaluator &e, tensor::ExpandShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  Exprs sizes = e.scalars(op.getMixedOutputShape());
  e.require(op, e.areSizes(sizes), badSizes);
  for (auto [group, whole] :
       llvm::zip(op.getReassociationIndices(), source.sizes))
    e.require(op,
              whole ==
                  e.product({&sizes[group.front()], &sizes[group.back()] + 1}),
              badSizes);
  return e.flatTensor(sizes, source.atFlat);
}

static Symbol collapse(Evaluator &e, tensor::CollapseShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  Exprs sizes;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    sizes.push_back(e.product(
        {&source.sizes[group.front()], &source.sizes[group.back()] + 1}));
  return e.flatTensor(sizes, source.atFlat);
}

static Symbol reshape(Evaluator &e, tensor::ReshapeOp op) {
  const Symbol &source = e.get(op.getSource()), &shape = e.get(op.getShape());
  auto sizeAt = [&e, shape,
                 index = IndexType::get(op.getContext())](const Expr &dim) {
    return castInteger(e, shape.at({dim}), index);
  };
  auto type = dyn_cast<RankedTensorType>(op.getType());
  Exprs sizes;
  for (int64_t dim : llvm::seq(type ? type.getRank() : 0))
    sizes.push_back(sizeAt(e.integer(dim)));
  Symbol result = e.flatTensor(sizes, source.atFlat);
  if (!type) {
    result.rank = shape.sizes[0];
    result.sizeAt = sizeAt;
  } else if (isa<RankedTensorType>(op.getSource().getType())) {
    e.require(op,
              e.areSizes(sizes) && e.product(sizes) == e.product(source.sizes),
              badSizes);
  }
  return result;
}

namespace {
/// The part of a tensor that a slice op names.
struct Window {
  Window(Evaluator &e, OffsetSizeAndStrideOpInterface op, const Exprs &limits,
         ShapedType part)
      : offsets(e.scalars(op.getMixedOffsets())),
        sizes(e.scalars(op.getMixedSizes())),
        strides(e.scalars(op.getMixedStrides())),
        dropped(
            *computeRankReductionMask(op.getStaticSizes(), part.getShape())) {
    Expr isEmpty = e.truth(false);
    for (auto [offset, size, stride] :
         llvm::zip_equal(offsets, sizes, strides)) {
      isEmpty = isEmpty || size == 0;
      last.push_back(offset + (size - 1) * stride);
      e.assume(implies(size == 1, (size - 1) * stride == 0) &&
               implies(size > 1, ite(stride >= 0, (size - 1) * stride >= stride,
                                     (size - 1) * stride <= stride)));
    }
    // Nothing is read at the offsets of an empty slice, so new ones may lie
    // anywhere.
    if (!e.options.created.contains(op))
      for (auto [offset, stride, limit] :
           llvm::zip_equal(offsets, strides, limits))
        e.require(op,
                  0 <= offset && offset <= limit &&
                      max(stride, -stride) <= e.integer(Evaluator::sizeLimit),
                  outOfBounds);
    e.require(op, e.areSizes(sizes), badSizes);
    e.require(op,
              isEmpty ||
                  (e.inBounds(offsets, limits) && e.inBounds(last, limits)),
              outOfBounds);
  }

  Exprs withoutDropped(const Exprs &items) const {
    Exprs kept;
    for (auto [dim, item] : llvm::enumerate(items))
      if (!dropped.contains(dim))
        kept.push_back(item);
    return kept;
  }

  Exprs offsets, sizes, strides, last;
  llvm::SmallDenseSet<unsigned> dropped;
};
} // namespace

/// For a `window` of the slice `inner`. Measured in the source of that, an
/// offset or a stride can be huge only where no step is taken. It could then
/// wrap, which is beyond Z3.
static void limitNestedSteps(Evaluator &e, tensor::ExtractSliceOp inner,
                             const Window &window) {
  llvm::SmallBitVector dropped = inner.getDroppedDims();
  size_t dim = 0;
  for (auto [position, stride] :
       llvm::enumerate(e.scalars(inner.getMixedStrides()))) {
    if (dropped[position])
      continue;
    for (const Expr &factor : {window.offsets[dim], window.strides[dim]}) {
      if (stride.is_numeral() && factor.is_numeral())
        continue;
      Expr limit = e.integer(Evaluator::sizeLimit);
      e.limits.insert(
          "nested offsets and strides that multiply to at most 2^60");
      e.assume(-limit <= factor * stride && factor * stride <= limit);
    }
    ++dim;
  }
}

static Symbol extractSlice(Evaluator &e, tensor::ExtractSliceOp op) {
  const Symbol &source = e.get(op.getSource());
  Window window(e, op, source.sizes, op.getType());
  // Only a slice of one element can have a longer stride. Multiplied out it
  // could wrap, which does no harm but is beyond Z3.
  if (op.getSource().getDefiningOp<tensor::ExpandShapeOp>() &&
      !e.options.created.contains(op)) {
    for (auto [dim, stride] : llvm::enumerate(window.strides)) {
      if (!stride.is_numeral())
        e.limits.insert("dynamic strides no longer than their dim");
      for (size_t end = dim + 1; end <= source.sizes.size(); ++end) {
        Expr tail = e.product(
            {source.sizes.data() + dim + 1, source.sizes.data() + end});
        Expr whole = source.sizes[dim] * tail,
             skipped = window.offsets[dim] * tail;
        e.assume(0 <= skipped && skipped <= whole);
        if (!stride.is_numeral())
          e.assume(-whole <= stride * tail && stride * tail <= whole);
      }
    }
  }
  if (auto inner = op.getSource().getDefiningOp<tensor::ExtractSliceOp>();
      inner && !e.options.created.contains(op)) {
    limitNestedSteps(e, inner, window);
    // This states the law below for both ends.
    source.at(window.offsets);
    source.at(window.last);
  }
  return e.tensor(window.withoutDropped(window.sizes), [&e, source, window](
                                                           const Exprs &index) {
    Exprs place = window.offsets;
    auto step = index.begin();
    for (size_t dim = 0; dim < place.size(); ++dim) {
      if (window.dropped.contains(dim))
        continue;
      // A law that Z3 does not find: a step lies between the first and the
      // last.
      Expr moved = *step * window.strides[dim],
           span = (window.sizes[dim] - 1) * window.strides[dim];
      e.assume(implies(e.inBounds({*step++}, {window.sizes[dim]}),
                       (0 <= moved && moved <= span) ||
                           (span <= moved && moved <= 0)));
      place[dim] = place[dim] + moved;
    }
    return source.at(place);
  });
}

static Symbol insertSlice(Evaluator &e, tensor::InsertSliceOp op) {
  const Symbol &part = e.get(op.getSource()), &rest = e.get(op.getDest());
  Window window(e, op, rest.sizes, op.getSourceType());
  for (auto [actual, stated] :
       llvm::zip(part.sizes, window.withoutDropped(window.sizes)))
    e.require(op, actual == stated, badSizes);
  for (auto [size, stride] : llvm::zip(window.sizes, window.strides))
    e.require(op, size <= 1 || stride != 0, "writes an element twice");
  return e.tensor(rest.sizes, [&e, part, rest, window](const Exprs &index) {
    Exprs steps;
    Expr isOnGrid = e.truth(true);
    for (auto [position, offset, stride] :
         llvm::zip_equal(index, window.offsets, window.strides)) {
      steps.push_back(e.floorDiv(position - offset,
                                 ite(stride == 0, e.integer(1), stride)));
      isOnGrid = isOnGrid && offset + e.times(steps.back(), stride) == position;
    }
    return ite(isOnGrid && e.inBounds(steps, window.sizes),
               part.at(window.withoutDropped(steps)), rest.at(index));
  });
}

static Expr yieldAt(Evaluator &e, Operation *op, const Exprs &index,
                    const Expr &condition) {
  return e
      .call(op->getRegion(0).front(), Symbols(index.begin(), index.end()),
            condition)[0]
      .scalar();
}

static Symbol pad(Evaluator &e, tensor::PadOp op) {
  const Symbol &source = e.get(op.getSource());
  Exprs low = e.scalars(op.getMixedLowPad()), sizes;
  for (auto [before, size, after] :
       llvm::zip_equal(low, source.sizes, e.scalars(op.getMixedHighPad()))) {
    e.require(op, before >= 0 && after >= 0, badSizes);
    sizes.push_back(before + size + after);
  }
  e.require(op, e.areSizes(sizes), badSizes);
  return e.tensor(sizes, [&e, op, source, low, sizes](const Exprs &index) {
    Exprs inner;
    for (auto [position, before] : llvm::zip_equal(index, low))
      inner.push_back(position - before);
    Expr isInside = e.inBounds(inner, source.sizes);
    return ite(isInside, source.at(inner),
               yieldAt(e, op, index, !isInside && e.inBounds(index, sizes)));
  });
}

static Symbol generate(Evaluator &e, tensor::GenerateOp op) {
  Exprs sizes = sizesFrom(e, op, op.getDynamicExtents()), anywhere;
  auto at = [&e, op, sizes](const Exprs &index) {
    return yieldAt(e, op, index, e.inBounds(index, sizes));
  };
  // The body runs for every element, whether or not that is read.
  std::generate_n(std::back_inserter(anywhere), sizes.size(),
                  [&] { return e.fresh(e.z3.int_sort()); });
  at(anywhere);
  return e.tensor(sizes, at);
}

static Symbol concat(Evaluator &e, tensor::ConcatOp op) {
  size_t axis = op.getDim();
  Symbols parts;
  for (Value input : op.getInputs())
    parts.push_back(e.get(input));
  Exprs sizes = parts[0].sizes;
  for (const Symbol &part : llvm::drop_begin(parts))
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if (dim == axis)
        sizes[dim] = sizes[dim] + part.sizes[dim];
      else
        e.require(op, part.sizes[dim] == sizes[dim], badSizes);
  e.require(op, e.areSizes(sizes), badSizes);
  return e.tensor(sizes, [parts, axis](Exprs index) {
    Expr result = parts[0].at(index);
    for (size_t i = 1; i < parts.size(); ++i) {
      index[axis] = index[axis] - parts[i - 1].sizes[axis];
      result = ite(index[axis] >= 0, parts[i].at(index), result);
    }
    return result;
  });
}

static std::optional<Symbol> interpretOne(Evaluator &e, Operation *op) {
  using Result = std::optional<Symbol>;
  auto with = [&e](auto *meaning) {
    return [&e, meaning](auto typed) { return meaning(e, typed); };
  };
  auto checked = [&](Value tensor, ValueRange indices) {
    Exprs index = e.scalars(indices);
    e.require(op, e.inBounds(index, e.get(tensor).sizes), outOfBounds);
    return index;
  };
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case([&](tensor::ExtractOp read) -> Symbol {
        return e.get(read.getTensor())
            .at(checked(read.getTensor(), read.getIndices()));
      })
      .Case([&](tensor::InsertOp write) {
        const Symbol &rest = e.get(write.getDest());
        Expr place = e.linearize(checked(write.getDest(), write.getIndices()),
                                 rest.sizes);
        return e.flatTensor(
            rest.sizes, [rest, place, value = e.scalar(write.getScalar())](
                            const Expr &flat) {
              return ite(flat == place, value, rest.atFlat(flat));
            });
      })
      .Case<tensor::DimOp, memref::DimOp>([&](auto dim) -> Symbol {
        const Symbol &source = e.get(dim.getSource());
        e.require(op, e.inBounds(e.scalars(dim.getIndex()), {*source.rank}),
                  outOfBounds);
        return source.sizeAt(e.scalar(dim.getIndex()));
      })
      .Case<tensor::RankOp, memref::RankOp>(
          [&](auto) -> Symbol { return *e.get(op->getOperand(0)).rank; })
      .Case([&](tensor::CastOp cast) { return e.get(cast.getSource()); })
      .Case<tensor::EmptyOp, bufferization::AllocTensorOp>([&](auto fresh) {
        if (auto copy = dyn_cast<bufferization::AllocTensorOp>(op);
            copy && copy.getCopy())
          return e.get(copy.getCopy());
        Symbol content = e.unknown(
            UnrankedTensorType::get(fresh.getType().getElementType()));
        return e.flatTensor(sizesFrom(e, op, fresh.getDynamicSizes()),
                            content.atFlat);
      })
      .Case([&](tensor::SplatOp splat) {
        return e.flatTensor(sizesFrom(e, op, splat.getDynamicSizes()),
                            [value = e.scalar(splat.getInput())](const Expr &) {
                              return value;
                            });
      })
      .Case([&](tensor::FromElementsOp list) {
        return listedTensor(e, list.getType(), e.scalars(list.getElements()));
      })
      .Case<tensor::ExpandShapeOp>(with(expand))
      .Case<tensor::CollapseShapeOp>(with(collapse))
      .Case<tensor::ReshapeOp>(with(reshape))
      .Case<tensor::ExtractSliceOp>(with(extractSlice))
      .Case<tensor::InsertSliceOp>(with(insertSlice))
      .Case<tensor::PadOp>(with(pad))
      .Case<tensor::GenerateOp>(with(generate))
      .Case<tensor::ConcatOp>(with(concat))
      .Default([&](Operation *) { return interpretLinalg(e, op); });
}

std::optional<Symbols> proofs::interpretTensor(Evaluator &e, Operation *op) {
  // An encoding may mean anything, and elements must be scalars.
  auto isForeign = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor &&
           (tensor.getEncoding() || isa<ShapedType>(tensor.getElementType()));
  };
  if (op->getNumResults() != 1 ||
      (!isa<tensor::DimOp>(op) &&
       (llvm::any_of(op->getOperandTypes(), isForeign) ||
        isForeign(op->getResultTypes()[0]))))
    return std::nullopt;
  std::optional<Symbol> result = interpretOne(e, op);
  if (!result)
    return std::nullopt;
  // Every size that the result type states must be the true one.
  return Symbols{result->atFlat
                     ? castTo(e, op, *result, op->getResultTypes()[0])
                     : *result};
}
