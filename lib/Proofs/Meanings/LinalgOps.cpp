// The meaning of `linalg` ops. The loops of one run in row-major order.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
/// An op that is a body and an indexing map for each operand.
class Structured {
public:
  Structured(Evaluator &e, linalg::LinalgOp op)
      : e(e), op(op), maps(op.getIndexingMapsArray()) {}
  Symbols run();

private:
  bool findRanges();
  Exprs indexOf(OpOperand &operand, const Exprs &point) const;
  /// Runs the body at `point`. `totals` stand for the elements of the inits,
  /// unless there are none.
  Symbols runBody(const Exprs &point, const Symbols &totals) const;
  /// Runs `visit` in a loop for each of `dims`, on what it last gave.
  Symbols
  nest(ArrayRef<unsigned> dims, const Exprs &point, const Symbols &state,
       const std::function<Symbols(const Exprs &, const Symbols &)> &visit)
      const;
  Symbols onTensors();

  Evaluator &e;
  mutable linalg::LinalgOp op;
  SmallVector<AffineMap> maps;
  Exprs ranges;
};
} // namespace

bool Structured::findRanges() {
  std::vector<std::optional<Expr>> found(op.getNumLoops());
  // The inits come first, since they give the sizes of the results.
  for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
    for (auto [expr, size] :
         llvm::zip(maps[operand.getOperandNumber()].getResults(),
                   e.get(operand.get()).sizes)) {
      auto dim = dyn_cast<AffineDimExpr>(expr);
      if (dim && found[dim.getPosition()])
        e.require(op, size == *found[dim.getPosition()], badSizes);
      else if (dim)
        found[dim.getPosition()] = size;
    }
  }
  for (const std::optional<Expr> &range : found)
    if (range)
      ranges.push_back(*range);
  return ranges.size() == found.size();
}

Exprs Structured::indexOf(OpOperand &operand, const Exprs &point) const {
  Exprs index;
  for (AffineExpr expr : maps[operand.getOperandNumber()].getResults())
    index.push_back(e.defined(
        op, evaluateAffine(e, op, expr, Lanes(point.begin(), point.end()))));
  return index;
}

Symbols Structured::runBody(const Exprs &point, const Symbols &totals) const {
  Symbols arguments;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    int64_t init = operand->getOperandNumber() - op.getNumDpsInputs();
    const Symbol &value = e.get(operand->get());
    if (init >= 0 && !totals.empty())
      arguments.push_back(totals[init]);
    else if (!value.rank)
      arguments.push_back(value);
    else if (value.at &&
             maps[operand->getOperandNumber()].isProjectedPermutation())
      arguments.emplace_back(value.at(indexOf(*operand, point)));
    else
      arguments.emplace_back(readElement(
          e, op, operand->get(), indexOf(*operand, point), e.truth(true)));
  }
  llvm::SaveAndRestore iteration(e.now.iteration, point);
  return e.call(*op.getBlock(), arguments, e.truth(true));
}

Symbols Structured::nest(
    ArrayRef<unsigned> dims, const Exprs &point, const Symbols &state,
    const std::function<Symbols(const Exprs &, const Symbols &)> &visit) const {
  if (dims.empty())
    return visit(point, state);
  SmallVector<Type> types;
  for (Type result : op->getResultTypes())
    types.push_back(getElementTypeOrSelf(result));
  return e.repeat({ranges[dims.front()], types, state,
                   [&](const Expr &trip, const Symbols &carried) {
                     Exprs inner = point;
                     inner[dims.front()] = trip;
                     return nest(dims.drop_front(), inner, carried, visit);
                   },
                   /*hasEffects=*/types.empty()});
}

/// Each element of a result is a loop nest over the dims that its map lacks.
Symbols Structured::onTensors() {
  OpOperand &firstInit = *op.getDpsInitOperand(0);
  AffineMap map = maps[firstInit.getOperandNumber()];
  SmallVector<unsigned> reduced;
  for (unsigned dim : llvm::seq(map.getNumDims()))
    if (!map.isFunctionOfDim(dim))
      reduced.push_back(dim);
  for (AffineMap other :
       ArrayRef(maps).drop_front(firstInit.getOperandNumber()))
    if (!other.isProjectedPermutation() ||
        getUnusedDimsBitVector(other) != getUnusedDimsBitVector(map))
      return {
          e.refuse(op, "whose results do not each take the same dims once")};

  auto self = std::make_shared<Structured>(*this);
  e.forEach(ranges, [self, isReduced = !reduced.empty()](const Exprs &point) {
    Symbols totals;
    for (Type type :
         isReduced ? TypeRange(self->op->getResultTypes()) : TypeRange())
      totals.push_back(self->e.unknown(getElementTypeOrSelf(type)));
    self->runBody(point, totals);
  });
  Symbols results;
  for (auto [number, init] : llvm::enumerate(op.getDpsInitsMutable())) {
    AffineMap own = maps[init.getOperandNumber()];
    results.push_back(
        e.computed(e.get(init.get()).sizes, [self, own, reduced,
                                             number](const Exprs &index) {
          Exprs point(own.getNumDims(), self->e.integer(0));
          for (auto [result, position] : llvm::enumerate(index))
            point[own.getDimPosition(result)] = position;
          Symbols start;
          for (OpOperand &each : self->op.getDpsInitsMutable())
            start.emplace_back(
                self->e.get(each.get()).at(self->indexOf(each, point)));
          return self
              ->nest(reduced, point, start,
                     [&](const Exprs &at, const Symbols &totals) {
                       return self->runBody(at, totals);
                     })[number]
              .scalar();
        }));
  }
  return results;
}

Symbols Structured::run() {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
      llvm::any_of(maps, [](AffineMap map) { return map.getNumSymbols(); }) ||
      op.getNumDpsInits() == 0 || !findRanges())
    return {e.refuse(op, "on vectors, or with a loop that no operand sizes")};
  for (AffineMap map : ArrayRef(maps).take_back(op.getNumDpsInits()))
    for (auto [dim, iterator] : llvm::enumerate(op.getIteratorTypesArray()))
      if (iterator == utils::IteratorType::parallel &&
          !map.getResultPosition(getAffineDimExpr(dim, op.getContext())))
        return {e.refuse(op, "that may write an element twice in parallel")};
  if (op.hasPureTensorSemantics())
    return onTensors();
  if (op->getNumResults() != 0)
    return {e.refuse(op, "on both tensors and memrefs")};
  return nest(llvm::to_vector(llvm::seq(op.getNumLoops())), ranges, {},
              [&](const Exprs &point, const Symbols &) {
                Symbols yielded = runBody(point, {});
                for (auto [init, value] :
                     llvm::zip(op.getDpsInitsMutable(), yielded))
                  writeElements(e, op, init.get(),
                                Write{indexOf(init, point), e.truth(true),
                                      value.scalar()});
                return Symbols();
              });
}

static Symbol loopIndex(Evaluator &e, linalg::IndexOp op) {
  if (!e.now.iteration.empty())
    return indexLane(e, op, e.now.iteration[op.getDim()]);
  // The rewrite is in the body, on any iteration.
  auto parent = cast<linalg::LinalgOp>(op->getParentOp());
  int64_t depth = 0;
  for (Operation *outer = parent; outer; outer = outer->getParentOp())
    ++depth;
  Expr index =
      callOf("iteration", {e.integer(depth), e.z3.int_val(op.getDim())},
             e.z3.int_sort());
  int64_t range = parent.getStaticLoopRanges()[op.getDim()];
  e.assume(0 <= index && fitsSigned(index + 1, e.options.indexWidth));
  if (ShapedType::isStatic(range))
    e.assume(implies(e.integer(range) > 0, index < e.integer(range)));
  else
    e.approximated = "the range of linalg.index";
  return indexLane(e, op, index);
}

namespace {
/// How `linalg.pack` and `unpack` relate a plain tensor to a packed one.
struct Tiling {
  template <typename OpTy>
  Tiling(Evaluator &e, OpTy op, const Exprs &plain, const Exprs &packed,
         bool mayOverhang)
      : outer(op.getOuterDimsPerm()), inner(op.getInnerDimsPos()),
        tiles(plain.size(), e.integer(1)), sizes(packed) {
    if (outer.empty())
      outer = llvm::to_vector(llvm::seq<int64_t>(llvm::size(plain)));
    for (auto [dim, tile, size] :
         llvm::zip(inner, e.numbers(op, op.getMixedTiles()),
                   llvm::drop_begin(packed, plain.size()))) {
      e.require(op, tile > 0 && tile == size, badSizes);
      tiles[dim] = size;
    }
    for (auto [dim, count] : llvm::zip(outer, packed)) {
      Expr spare = count * tiles[dim] - plain[dim];
      e.require(op, mayOverhang ? 0 <= spare && spare < tiles[dim] : spare == 0,
                badSizes);
    }
  }

  /// A tile and a place in it are a row-major index.
  void stateLaws(Evaluator &e, const Exprs &packedIndex) const {
    for (auto [position, dim] : llvm::enumerate(inner)) {
      size_t tile = llvm::find(outer, dim) - outer.begin();
      e.stateIndexLaws(
          {packedIndex[tile], packedIndex[outer.size() + position]},
          {sizes[tile], tiles[dim]});
    }
  }

  SmallVector<int64_t> outer, inner;
  Exprs tiles, sizes;
};
} // namespace

static bool isOnLikeTensors(Operation *op) {
  return op->getNumResults() == 1 &&
         isa<TensorType>(op->getOperandTypes()[0]) &&
         getElementTypeOrSelf(op->getOperand(0)) ==
             getElementTypeOrSelf(op->getResult(0));
}

static Symbol pack(Evaluator &e, linalg::PackOp op) {
  if (!isOnLikeTensors(op))
    return e.refuse(op, "on anything but tensors of one element type");
  const Symbol &source = e.get(op.getSource()), &init = e.get(op.getDest());
  Tiling tiling(e, op, source.sizes, init.sizes, bool(op.getPaddingValue()));
  Lanes padding =
      op.getPaddingValue() ? e.get(op.getPaddingValue()).lanes : Lanes();
  return e.tensor(
      init.sizes, [&e, &source, tiling, padding](const Exprs &index) {
        Exprs place = tiling.tiles;
        for (auto [dim, position] : llvm::zip(tiling.outer, index))
          place[dim] = position * tiling.tiles[dim];
        for (auto [dim, position] :
             llvm::zip(tiling.inner, llvm::drop_begin(index, place.size())))
          place[dim] = place[dim] + position;
        tiling.stateLaws(e, index);
        return padding.empty() ? source.at(place)
                               : select(e.inBounds(place, source.sizes),
                                        source.at(place), padding[0]);
      });
}

static Symbol unpack(Evaluator &e, linalg::UnPackOp op) {
  if (!isOnLikeTensors(op))
    return e.refuse(op, "on anything but tensors of one element type");
  const Symbol &source = e.get(op.getSource()), &init = e.get(op.getDest());
  Tiling tiling(e, op, init.sizes, source.sizes, /*mayOverhang=*/true);
  return e.tensor(init.sizes, [&e, &source, tiling](const Exprs &index) {
    Exprs place;
    for (int64_t dim : tiling.outer)
      place.push_back(e.floorDiv(index[dim], tiling.tiles[dim]));
    for (int64_t dim : tiling.inner)
      place.emplace_back(index[dim] -
                         e.floorDiv(index[dim], tiling.tiles[dim]) *
                             tiling.tiles[dim]);
    tiling.stateLaws(e, place);
    return source.at(place);
  });
}

void proofs::addLinalgMeanings(Meanings &meanings) {
  // The maps and the body say all that these attributes do.
  meanings.add(
      structuredOps,
      "indexing_maps iterator_types doc permutation dimensions strides "
      "dilations cast kind linalg.memoized_indexing_maps",
      [](Evaluator &e, Operation *op) {
        return Structured(e, cast<linalg::LinalgOp>(op)).run();
      });
  meanings.add<linalg::IndexOp>("dim", loopIndex);
  StringRef tiling = "outer_dims_perm inner_dims_pos static_inner_tiles";
  meanings.add<linalg::PackOp>(tiling, pack);
  meanings.add<linalg::UnPackOp>(tiling, unpack);
}
