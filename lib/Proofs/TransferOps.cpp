// The meaning of vector reads and writes. Memory is the same for the old and
// the new code, which stand at the same place.

#include "Proofs/Evaluator.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static Expr load(Evaluator &e, Operation *op, const Symbol &memory,
                 const Exprs &index, const Expr &isActive) {
  Expr address = memory.layout[1];
  for (auto [position, stride] :
       llvm::zip(index, llvm::drop_begin(memory.layout, 2)))
    address = address + position * stride;
  address = address.simplify();
  e.require(op,
            implies(isActive, e.inBounds(index, memory.sizes) &&
                                  e.inBounds({address}, {memory.layout[0]})),
            "is out of bounds");
  return memory.atFlat(address);
}

/// For each lane of a transfer: its index in the source, and whether it is
/// moved.
static std::vector<std::pair<Exprs, Expr>>
lanesOf(Evaluator &e, VectorTransferOpInterface op) {
  const Exprs &limits = e.get(op.getBase()).sizes;
  Exprs start = e.scalars(op.getIndices());
  std::optional<Exprs> mask = op.getMask() ? e.get(op.getMask()).lanes : e.mask;
  AffineMap map = op.getPermutationMap();
  SmallVector<int64_t> sizes = laneSizes(op.getVectorType());

  std::vector<std::pair<Exprs, Expr>> lanes;
  for (const SmallVector<int64_t> &lane : laneIndices(op.getVectorType())) {
    Exprs index = start;
    Expr isMoved = e.truth(true);
    int64_t maskLane = 0;
    for (size_t dim = 0; dim < index.size(); ++dim) {
      std::optional<unsigned> along =
          map.getResultPosition(getAffineDimExpr(dim, op->getContext()));
      if (along) {
        index[dim] = (index[dim] + e.integer(lane[*along])).simplify();
        maskLane = maskLane * sizes[*along] + lane[*along];
      }
      e.require(op, index[dim] >= 0 && e.fitsIndex(index[dim]),
                "is out of bounds");
      if (!along || op.isDimInBounds(*along))
        e.require(op, index[dim] < limits[dim], "is out of bounds");
      else
        isMoved = isMoved && index[dim] < limits[dim];
    }
    e.stateIndexLaws(index, limits);
    lanes.emplace_back(
        index, (mask ? isMoved && (*mask)[maskLane] : isMoved).simplify());
  }
  return lanes;
}

static Symbol transfer(Evaluator &e, VectorTransferOpInterface op) {
  const Symbol &base = e.get(op.getBase());
  std::vector<std::pair<Exprs, Expr>> lanes = lanesOf(e, op);
  if (auto write = dyn_cast<vector::TransferWriteOp>(*op))
    return e.flatTensor(base.sizes, [&e, base, lanes,
                                     value = e.get(write.getValueToStore())](
                                        const Expr &flat) {
      Expr result = base.atFlat(flat);
      for (auto [lane, written] : llvm::zip_equal(lanes, value.lanes))
        result = ite(lane.second && flat == e.linearize(lane.first, base.sizes),
                     written, result);
      return result;
    });
  Symbol result;
  for (const auto &[index, isMoved] : lanes) {
    Expr element = base.layout.empty() ? base.at(index)
                                       : load(e, op, base, index, isMoved);
    result.lanes.push_back(
        isMoved.is_true()
            ? element
            : ite(isMoved, element,
                  e.scalar(cast<vector::TransferReadOp>(*op).getPadding())));
  }
  return result;
}

std::optional<Symbols> proofs::interpretTransfer(Evaluator &e, Operation *op) {
  if (auto typed = dyn_cast<VectorTransferOpInterface>(op)) {
    auto tensor = dyn_cast<RankedTensorType>(typed.getShapedType());
    bool isKnown = tensor ? !tensor.getEncoding()
                          : isa<vector::TransferReadOp>(op) &&
                                !e.get(typed.getBase()).layout.empty();
    if (!isKnown || typed.getShapedType().getElementType() !=
                        typed.getVectorType().getElementType())
      return std::nullopt;
    return Symbols{transfer(e, typed)};
  }
  if (!isa<vector::LoadOp, memref::ExtractStridedMetadataOp,
           memref::ReinterpretCastOp>(op))
    return std::nullopt;
  const Symbol &memory = e.get(op->getOperand(0));
  if (memory.layout.empty())
    return std::nullopt;

  if (auto read = dyn_cast<vector::LoadOp>(op)) {
    Symbol result;
    for (const SmallVector<int64_t> &lane : laneIndices(read.getType())) {
      Exprs index = e.scalars(read.getIndices());
      for (auto [position, step] :
           llvm::zip(llvm::reverse(index), llvm::reverse(lane)))
        position = position + e.integer(step);
      result.lanes.push_back(load(e, op, memory, index, e.truth(true)));
    }
    return Symbols{result};
  }
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    Symbol view = e.flatTensor(e.scalars(cast.getMixedSizes()), memory.atFlat);
    view.layout = {memory.layout[0], e.scalars(cast.getMixedOffsets())[0]};
    llvm::append_range(view.layout, e.scalars(cast.getMixedStrides()));
    return Symbols{view};
  }
  Symbols metadata = {e.flatTensor({}, memory.atFlat), memory.layout[1]};
  metadata[0].layout = {memory.layout[0], e.integer(0)};
  llvm::append_range(metadata, memory.sizes);
  llvm::append_range(metadata, llvm::drop_begin(memory.layout, 2));
  return metadata;
}
