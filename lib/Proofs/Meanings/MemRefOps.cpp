// The meaning of `memref` ops. A view is a base, an offset, sizes and strides.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// The result of `op`: a view into the allocation of `source`.
static Symbol view(Evaluator &e, Operation *op, const Symbol &source,
                   const Exprs &sizes, const Expr &offset,
                   const Exprs &strides) {
  Symbol result = e.shaped(sizes);
  result.layout = {source.layout->base, offset, strides,
                   source.layout->isBacked};
  return castTo(e, op, result, op->getResultTypes()[0]);
}

static Symbol subview(Evaluator &e, memref::SubViewOp op) {
  const Symbol &source = e.get(op.getSource());
  Window window(e, op, source.sizes, op.getDroppedDims());
  Expr offset = source.layout->offset;
  Exprs strides;
  for (auto [start, step, stride] : llvm::zip_equal(
           window.offsets, window.strides, source.layout->strides)) {
    offset = offset + start * stride;
    strides.push_back(simplified(step * stride));
  }
  Symbol result = view(e, op, source, window.withoutDropped(window.sizes),
                       simplified(offset), window.withoutDropped(strides));
  result.layout->stateLaws =
      [&e, window, inner = source.layout->stateLaws](const Exprs &index) {
        Exprs place = window.placeOf(e, index);
        if (inner)
          inner(place);
      };
  return result;
}

static Symbol expand(Evaluator &e, memref::ExpandShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  Exprs sizes =
      expandedSizes(e, op, source.sizes, op.getMixedOutputShape(), groups);
  Exprs strides(sizes.size(), e.integer(1));
  for (auto [group, whole] : llvm::zip(groups, source.layout->strides)) {
    Expr stride = whole;
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = stride;
      stride = simplified(stride * sizes[dim]);
    }
  }
  return view(e, op, source, sizes, source.layout->offset, strides);
}

static Symbol collapse(Evaluator &e, memref::CollapseShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  Exprs strides;
  for (ArrayRef<int64_t> group : groups) {
    while (group.size() > 1 && op.getSrcType().getDimSize(group.back()) == 1)
      group = group.drop_back();
    Expr stride = strides.emplace_back(source.layout->strides[group.back()]);
    for (int64_t dim : llvm::reverse(group)) {
      e.require(op,
                source.sizes[dim] <= 1 || *source.count == 0 ||
                    expanded(source.layout->strides[dim] - stride) == 0,
                "merges dims that are not contiguous");
      stride = stride * source.sizes[dim];
    }
  }
  return view(e, op, source, collapsedSizes(e, source.sizes, groups),
              source.layout->offset, strides);
}

static Symbol transpose(Evaluator &e, memref::TransposeOp op) {
  const Symbol &source = e.get(op.getIn());
  Exprs sizes, strides;
  for (unsigned dim : llvm::seq(op.getPermutation().getNumResults())) {
    unsigned from = op.getPermutation().getDimPosition(dim);
    sizes.push_back(source.sizes[from]);
    strides.push_back(source.layout->strides[from]);
  }
  return view(e, op, source, sizes, source.layout->offset, strides);
}

/// The allocation behind an unknown memref holds its first and last element.
static void assumeEndsAllocated(Evaluator &e, Value memory) {
  const Symbol &source = e.get(memory);
  if (!llvm::is_contained(llvm::make_first_range(e.inputs), memory))
    return;
  Exprs last;
  for (const Expr &size : source.sizes)
    last.push_back(simplified(size - 1));
  for (const Exprs &index : {Exprs(last.size(), e.integer(0)), last})
    e.assume(implies(source.layout->isBacked && *source.count > 0,
                     isAllocated(e, *source.layout, index)));
}

static Symbol reinterpret(Evaluator &e, memref::ReinterpretCastOp op) {
  const Symbol &source = e.get(op.getSource());
  if (!source.layout)
    return e.refuse(op, "from an unknown rank");
  assumeEndsAllocated(e, op.getSource());
  Exprs sizes = e.numbers(op, op.getMixedSizes());
  e.require(op, e.areSizes(sizes), badSizes);
  Symbol result =
      view(e, op, source, sizes, e.number(op, op.getMixedOffsets()[0]),
           e.numbers(op, op.getMixedStrides()));
  result.layout->isBacked = e.truth(false);
  return result;
}

static Symbols metadata(Evaluator &e, memref::ExtractStridedMetadataOp op) {
  const Symbol &source = e.get(op.getSource());
  assumeEndsAllocated(e, op.getSource());
  Symbols results = {e.shaped({})};
  results[0].layout = {source.layout->base, e.integer(0), {}, e.truth(false)};
  Type index = IndexType::get(op.getContext());
  for (const Exprs &numbers :
       {Exprs{source.layout->offset}, source.sizes, source.layout->strides})
    for (const Expr &number : numbers)
      results.emplace_back(wrapped(e, op, number, index));
  return results;
}

void proofs::addMemRefMeanings(Meanings &meanings) {
  using namespace memref;
  StringRef window = "static_offsets static_sizes static_strides";
  meanings.add<SubViewOp>(window, subview);
  meanings.add<ReinterpretCastOp>(window, reinterpret);
  meanings.add<ExpandShapeOp>("reassociation static_output_shape", expand);
  meanings.add<CollapseShapeOp>("reassociation", collapse);
  meanings.add<TransposeOp>("permutation", transpose);
  meanings.add<ExtractStridedMetadataOp>("", metadata);
  meanings.add<CastOp>("", [](Evaluator &e, CastOp op) {
    return castTo(e, op, e.get(op.getSource()), op.getType());
  });
  meanings.add<LoadOp>("nontemporal", [](Evaluator &e, LoadOp op) -> Symbol {
    return readElement(e, op, op.getMemRef(), e.numbers(op, op.getIndices()),
                       e.truth(true));
  });
  meanings.add<StoreOp>("nontemporal", [](Evaluator &e, StoreOp op) {
    return writeElements(e, op, op.getMemRef(),
                         Write{e.numbers(op, op.getIndices()), e.truth(true),
                               e.get(op.getValue()).scalar()});
  });
}
