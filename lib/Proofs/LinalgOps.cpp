// The meaning of the `linalg` ops that only move elements.

#include "Proofs/Evaluator.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// A transpose or a broadcast.
static Symbol rearranged(Evaluator &e, linalg::LinalgOp op) {
  const Symbol &source = e.get(op.getDpsInputs()[0]),
               &init = e.get(op.getDpsInits()[0]);
  AffineMap map = op.getIndexingMapsArray()[0];
  auto project = [map](const Exprs &items) {
    Exprs result;
    for (unsigned i = 0; i < map.getNumResults(); ++i)
      result.push_back(items[map.getDimPosition(i)]);
    return result;
  };
  for (auto [actual, stated] : llvm::zip(source.sizes, project(init.sizes)))
    e.require(op, actual == stated, badSizes);
  return e.tensor(init.sizes, [source, project](const Exprs &index) {
    return source.at(project(index));
  });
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
         llvm::zip(inner, e.scalars(op.getMixedTiles()),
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

static Symbol pack(Evaluator &e, linalg::PackOp op) {
  const Symbol &source = e.get(op.getSource()), &init = e.get(op.getDest());
  Tiling tiling(e, op, source.sizes, init.sizes, bool(op.getPaddingValue()));
  Exprs padding =
      op.getPaddingValue() ? e.scalars(op.getPaddingValue()) : Exprs();
  return e.tensor(
      init.sizes, [&e, source, tiling, padding](const Exprs &index) {
        Exprs place = tiling.tiles;
        for (auto [dim, position] : llvm::zip(tiling.outer, index))
          place[dim] = position * tiling.tiles[dim];
        for (auto [dim, position] :
             llvm::zip(tiling.inner, llvm::drop_begin(index, place.size())))
          place[dim] = place[dim] + position;
        tiling.stateLaws(e, index);
        return padding.empty() ? source.at(place)
                               : ite(e.inBounds(place, source.sizes),
                                     source.at(place), padding[0]);
      });
}

static Symbol unpack(Evaluator &e, linalg::UnPackOp op) {
  const Symbol &source = e.get(op.getSource()), &init = e.get(op.getDest());
  Tiling tiling(e, op, init.sizes, source.sizes, /*mayOverhang=*/true);
  return e.tensor(init.sizes, [&e, source, tiling](const Exprs &index) {
    Exprs place;
    for (int64_t dim : tiling.outer)
      place.push_back(e.floorDiv(index[dim], tiling.tiles[dim]));
    for (int64_t dim : tiling.inner)
      place.push_back(index[dim] - e.floorDiv(index[dim], tiling.tiles[dim]) *
                                       tiling.tiles[dim]);
    tiling.stateLaws(e, place);
    return source.at(place);
  });
}

std::optional<Symbol> proofs::interpretLinalg(Evaluator &e, Operation *op) {
  if (isa<linalg::TransposeOp, linalg::BroadcastOp>(op)) {
    // The generic form can give these a region that computes.
    Block &body = op->getRegion(0).front();
    if (body.getTerminator()->getOperand(0) != body.getArgument(0))
      return std::nullopt;
    return rearranged(e, cast<linalg::LinalgOp>(op));
  }
  if (auto packing = dyn_cast<linalg::PackOp>(op))
    return pack(e, packing);
  if (auto unpacking = dyn_cast<linalg::UnPackOp>(op))
    return unpack(e, unpacking);
  return std::nullopt;
}
