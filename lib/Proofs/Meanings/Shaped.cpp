// What tensors and memrefs have in common: casts, reshapes, slices and access.

#include "Proofs/Laws.h"
#include "Proofs/Meanings/Meanings.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// Laws must name the factors as they stand in a product.
static void forEachCase(const Expr &number,
                        function_ref<void(const Expr &)> visit) {
  if (!number.is_ite())
    return visit(number);
  visit(number.arg(1));
  visit(number.arg(2));
}

Symbol proofs::listedTensor(Evaluator &e, ShapedType type,
                            const Lanes &elements) {
  Exprs sizes;
  for (int64_t size : type.getShape())
    sizes.push_back(e.integer(size));
  return e.flatTensor(sizes,
                      [&e, items = elements.empty()
                                       ? e.unknown(type.getElementType()).lanes
                                       : elements](const Expr &flat) {
                        return e.pick(items, flat);
                      });
}

/// Makes `layout` what `type` states. The stride of a unit dim is never used.
static void conform(Evaluator &e, Operation *op, const Exprs &sizes,
                    Layout &layout, MemRefType type) {
  auto fix = [&](Expr &actual, const Expr &stated, const Expr &matters) {
    e.require(op, implies(matters, actual == stated),
              "has a layout that does not fit");
    actual = stated;
  };
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isStatic(offset))
    fix(layout.offset, e.integer(offset), e.truth(true));
  for (auto [dim, stride] : llvm::enumerate(strides)) {
    if (type.getLayout().isIdentity())
      fix(layout.strides[dim], e.product(ArrayRef(sizes).drop_front(dim + 1)),
          sizes[dim] > 1);
    else if (ShapedType::isStatic(stride))
      fix(layout.strides[dim], e.integer(stride), sizes[dim] > 1);
  }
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
  bool hadRank = from.sizes.size() == sizes.size();
  // This holds of any tensor of that rank, but is known only of a ranked one.
  if (!hadRank)
    e.assume(implies(*from.rank == e.integer(type.getRank()) && e.isReached() &&
                         e.truth(!e.isNew()),
                     e.areSizes(sizes) && *from.count == e.product(sizes)));
  if (auto memory = dyn_cast<MemRefType>(to)) {
    if (!hadRank || !from.layout)
      return e.refuse(op, "from an unknown rank");
    result = e.shaped(sizes);
    result.layout = from.layout;
    conform(e, op, sizes, *result.layout, memory);
    return result;
  }
  result = e.flatTensor(sizes, from.atFlat);
  if (hadRank)
    result.at = from.at;
  return result;
}

Exprs proofs::collapsedSizes(Evaluator &e, const Exprs &source,
                             ArrayRef<ReassociationIndices> groups) {
  Exprs sizes;
  for (const ReassociationIndices &group : groups)
    sizes.push_back(
        e.product(ArrayRef(source).slice(group.front(), group.size())));
  return sizes;
}

Exprs proofs::expandedSizes(Evaluator &e, Operation *op, const Exprs &source,
                            ArrayRef<OpFoldResult> mixed,
                            ArrayRef<ReassociationIndices> groups) {
  Exprs sizes = e.numbers(op, mixed);
  e.require(op, e.areSizes(sizes), badSizes);
  for (auto [whole, parts] :
       llvm::zip(source, collapsedSizes(e, sizes, groups)))
    e.require(op, whole == parts, badSizes);
  return sizes;
}

Window::Window(Evaluator &e, OffsetSizeAndStrideOpInterface op,
               const Exprs &limits, llvm::SmallBitVector dropped)
    : offsets(e.numbers(op, op.getMixedOffsets())),
      sizes(e.numbers(op, op.getMixedSizes())),
      strides(e.numbers(op, op.getMixedStrides())),
      dropped(std::move(dropped)) {
  Expr isEmpty = e.truth(false);
  for (auto [offset, size, stride] : llvm::zip_equal(offsets, sizes, strides)) {
    isEmpty = either(isEmpty, size == 0);
    last.emplace_back(offset + e.times(simplified(size - 1), stride));
    forEachCase(stride, [&](const Expr &one) {
      e.assume(laws::stepsCoverStride(size - 1, one));
    });
  }
  e.require(op, e.areSizes(sizes), badSizes);
  // Where no step is taken nothing is read, so a new slice is let off these.
  for (auto [offset, stride, limit] : llvm::zip_equal(offsets, strides, limits))
    if (!e.isNew())
      e.require(op,
                0 <= offset && offset <= limit &&
                    max(stride, -stride) <= sizeLimit(e),
                outOfBounds);
  e.require(
      op, isEmpty || (e.inBounds(offsets, limits) && e.inBounds(last, limits)),
      outOfBounds);
}

Exprs Window::withoutDropped(const Exprs &items) const {
  Exprs kept;
  for (auto [dim, item] : llvm::enumerate(items))
    if (!dropped[dim])
      kept.push_back(item);
  return kept;
}

Exprs Window::placeOf(Evaluator &e, const Exprs &index) const {
  Exprs place = offsets;
  auto step = index.begin();
  for (size_t dim = 0; dim < place.size(); ++dim) {
    if (dropped[dim])
      continue;
    forEachCase(strides[dim], [&](const Expr &stride) {
      e.assume(laws::stepLiesBetween(*step, sizes[dim], stride));
    });
    place[dim] = place[dim] + e.times(*step++, strides[dim]);
  }
  return place;
}

static Expr distanceFromBase(const Layout &layout, const Exprs &index) {
  Expr distance = layout.offset;
  for (auto [position, stride] : llvm::zip_equal(index, layout.strides))
    distance = distance + position * stride;
  return expanded(distance);
}

Expr proofs::isAllocated(Evaluator &e, const Layout &layout,
                         const Exprs &index) {
  Expr length = callOf("length", {layout.base}, e.z3.int_sort());
  e.assume(length <= sizeLimit(e));
  return e.inBounds({distanceFromBase(layout, index)}, {length});
}

static Expr isWithin(Evaluator &e, const Symbol &shaped, const Exprs &index,
                     Bounds bounds) {
  Expr byDim = e.inBounds(index, shaped.sizes);
  return bounds == Bounds::ByDim
             ? byDim
             : either(byDim, e.inBounds({e.linearize(index, shaped.sizes)},
                                        {*shaped.count}));
}

/// The row-major position in a tensor, or the address in a memref. Requires
/// that the element be there.
static Access accessTo(Evaluator &e, Operation *op, const Symbol &shaped,
                       const Exprs &index, const Expr &isActive,
                       Bounds bounds) {
  e.require(op, given(isActive, isWithin(e, shaped, index, bounds)),
            outOfBounds);
  if (!shaped.layout)
    return {e.linearize(index, shaped.sizes), isActive};
  const Layout &layout = *shaped.layout;
  if (layout.stateLaws)
    layout.stateLaws(index);
  // A view that is backed needs no proof of this, but the old code attests it.
  Expr isHeld = isAllocated(e, layout, index);
  e.require(
      op, given(isActive, e.isNew() ? either(layout.isBacked, isHeld) : isHeld),
      outOfBounds);
  e.require(op, given(isActive, e.now.memory.isAlive(layout.base)),
            "may come after its buffer is freed");
  return {expanded(layout.base + distanceFromBase(layout, index)),
          both(e.isReached(), isActive)};
}

Lane proofs::readElement(Evaluator &e, Operation *op, Value source,
                         const Exprs &index, const Expr &isActive,
                         Bounds bounds) {
  const Symbol &symbol = e.get(source);
  Expr place = accessTo(e, op, symbol, index, isActive, bounds).address;
  if (symbol.layout)
    return e.now.memory.read(e, getElementTypeOrSelf(source), place).content;
  return bounds == Bounds::ByDim ? symbol.at(index) : symbol.atFlat(place);
}

Symbols proofs::writeElements(Evaluator &e, Operation *op, Value target,
                              ArrayRef<Write> writes) {
  const Symbol &symbol = e.get(target);
  std::vector<Access> places;
  Lanes values;
  for (const auto &[index, isActive, value] : writes) {
    places.push_back(accessTo(e, op, symbol, index, isActive, Bounds::ByDim));
    values.push_back(value);
  }
  if (symbol.layout) {
    Type type = getElementTypeOrSelf(target);
    e.writtenTypes.insert(type);
    e.now.memory = e.now.memory.written(type, places, values);
    return {};
  }
  return {
      e.flatTensor(symbol.sizes, [&symbol, places, values](const Expr &flat) {
        Lane result = symbol.atFlat(flat);
        for (auto [place, value] : llvm::zip_equal(places, values))
          result = select(place.hits(flat), value, result);
        return result;
      })};
}
