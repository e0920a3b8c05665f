// Natives that read vectors from memrefs and tensors.

#include "Natives/Table.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace refold;

/// A `memref.collapse_shape` would need a pass of its own to reach LLVM.
static Terms loadRuns(Call &call, Term memory, Terms start, Ints sizes,
                      Ints offsets, int64_t width) {
  auto type = dyn_cast<MemRefType>(call.typeOf(memory));
  int64_t rank = llvm::size(sizes);
  if (!type || rank < 1 || rank > type.getRank() || width < 1 ||
      llvm::size(start) != type.getRank() ||
      !type.getElementType().isIntOrIndexOrFloat())
    return call.decline("the value is no memref of numbers that holds the box");
  SmallVector<int64_t> strides;
  int64_t offset = 0, length = 1;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return call.decline("the memref has no strides");
  for (auto [size, stride] :
       llvm::zip(llvm::reverse(sizes), llvm::reverse(strides))) {
    if ((size != 1 && stride != length) ||
        llvm::MulOverflow(length, size, length))
      return call.decline("the elements are not contiguous in memory");
  }

  Type index = IndexType::get(call.getContext());
  auto base = MemRefType::get({}, type.getElementType(), AffineMap(),
                              type.getMemorySpace());
  SmallVector<Type> types(2 * type.getRank() + 2, index);
  types[0] = base;
  Terms metadata = call.ops("memref.extract_strided_metadata", types, memory);
  auto orDynamic = [&](int64_t number, Term dynamic) {
    return ShapedType::isDynamic(number) ? dynamic : Term::index(number);
  };
  Term first = orDynamic(offset, metadata[1]);
  for (auto [position, stride, dynamic] :
       llvm::zip_equal(start, strides, metadata.take_back(start.size())))
    first = call.add(first, call.mul(position, orDynamic(stride, dynamic)));

  MLIRContext *context = call.getContext();
  auto array = [&](int64_t number) {
    return DenseI64ArrayAttr::get(context, number);
  };
  Term flat = call.op(
      "memref.reinterpret_cast",
      MemRefType::get(length, type.getElementType(),
                      StridedLayoutAttr::get(context, ShapedType::kDynamic, 1),
                      type.getMemorySpace()),
      {metadata[0], first},
      {{"static_offsets", array(ShapedType::kDynamic)},
       {"static_sizes", array(length)},
       {"static_strides", array(1)},
       {"operandSegmentSizes", DenseI32ArrayAttr::get(context, {1, 1, 0, 0})}});
  return call.generate(offsets.size(), [&](size_t i) -> Term {
    if (offsets[i] < 0 || offsets[i] > length - width)
      return call.fail("offset " + Twine(offsets[i]) + " is out of range");
    return call.op("vector.load", VectorType::get(width, type.getElementType()),
                   {flat, Term::index(offsets[i])});
  });
}

static Term readBox(Call &call, Term tensor, Terms start, VectorType box,
                    ArrayAttr inBounds) {
  MLIRContext *context = call.getContext();
  SmallVector<Term> operands = {tensor};
  llvm::append_range(operands, start);
  operands.push_back(call.op("ub.poison", box.getElementType(), {}));
  auto rank = static_cast<int32_t>(start.size());
  return call.op(
      "vector.transfer_read", box, operands,
      {{"permutation_map",
        AffineMapAttr::get(AffineMap::getMultiDimIdentityMap(rank, context))},
       {"in_bounds", inBounds},
       {"operandSegmentSizes",
        DenseI32ArrayAttr::get(context, {1, rank, 1, 0})}});
}

NativeGroup refold::memoryNatives() {
  return {"Memory",
          {native<loadRuns>(
               "LoadRuns", "memory, start, sizes, offsets, width",
               "Loads `width` elements at each row-major offset in the box of "
               "`sizes` at `start`, where the root stands. Declines unless the "
               "box is contiguous."),
           native<readBox>("ReadBox", "tensor, start, box, inBounds",
                           "The vector of type `box` at `start`, with poison "
                           "past the end of the tensor.")}};
}
