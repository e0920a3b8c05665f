// Natives that plan vector ops, and leave out those that would do nothing.

#include "Natives/Table.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static VectorType vectorTypeOf(Call &call, Term value) {
  auto type = dyn_cast<VectorType>(call.typeOf(value));
  if (!type)
    call.decline("the value is no vector");
  return type;
}

static NamedAttribute arrayAttribute(Call &call, StringRef name, Ints numbers) {
  return {name, DenseI64ArrayAttr::get(call.getContext(), numbers)};
}

/// Whether a fixed-size vector of `sizes` holds exactly `count` elements.
static bool holdsExactly(Ints sizes, int64_t count) {
  for (int64_t size : sizes) {
    if (size < 1 || count % size != 0)
      return false;
    count /= size;
  }
  return count == 1;
}

std::optional<Term> refold::splatAs(Call &call, Term vector, VectorType type) {
  if (auto splat =
          dyn_cast_or_null<SplatElementsAttr>(constantAttribute(vector)))
    return call.constant(splat.resizeSplat(type));
  if (producerName(vector) == "vector.broadcast" &&
      !isa<VectorType>(call.typeOf(producerOperands(vector)[0])))
    return call.op("vector.broadcast", type, producerOperands(vector));
  return std::nullopt;
}

Term refold::shapeCast(Call &call, Term vector, Ints sizes) {
  auto from = dyn_cast<VectorType>(call.typeOf(vector));
  if (from ? from.getShape() == sizes : sizes.empty())
    return vector;
  if (!from) {
    Type scalar = call.typeOf(vector);
    if (!VectorType::isValidElementType(scalar) || !holdsExactly(sizes, 1))
      return call.fail("the sizes do not fit " + show(scalar));
    return call.op("vector.broadcast", VectorType::get(sizes, scalar), vector);
  }
  if (from.isScalable())
    return call.decline("the vector is scalable");
  if (!holdsExactly(sizes, from.getNumElements()))
    return call.fail("the sizes do not fit " + show(from));
  if (sizes.empty())
    return extractAt(call, vector, SmallVector<Term>(from.getRank()));
  auto type = VectorType::get(sizes, from.getElementType());
  if (std::optional<Term> splat = splatAs(call, vector, type))
    return *splat;
  if (producerName(vector) == "vector.shape_cast")
    vector = producerOperands(vector)[0];
  return type == call.typeOf(vector)
             ? vector
             : call.op("vector.shape_cast", type, vector);
}

static Terms shapeCasts(Call &call, Terms vectors, Ints sizes) {
  return call.generate(vectors.size(), [&](size_t i) {
    return shapeCast(call, vectors[i], sizes);
  });
}

static Term transpose(Call &call, Term vector, Ints permutation) {
  auto from = dyn_cast<VectorType>(call.typeOf(vector));
  int64_t rank = from ? from.getRank() : 0;
  if (llvm::size(permutation) != rank ||
      llvm::any_of(permutation,
                   [&](int64_t d) { return d < 0 || d >= rank; }) ||
      !isPermutationVector(permutation))
    return call.fail("expected a permutation of " + Twine(rank) + " dims");
  if (llvm::is_sorted(permutation))
    return vector;
  SmallVector<int64_t> sizes = applyPermutation(from.getShape(), permutation);
  auto isWide = [&](int64_t dim) { return from.getDimSize(dim) != 1; };
  if (!from.isScalable() &&
      llvm::is_sorted(llvm::filter_to_vector(permutation, isWide)))
    return shapeCast(call, vector, sizes);
  Type type =
      VectorType::get(sizes, from.getElementType(),
                      applyPermutation(from.getScalableDims(), permutation));
  return call.op("vector.transpose", type, vector,
                 arrayAttribute(call, "permutation", permutation));
}

static Terms transposes(Call &call, Terms vectors, Ints permutation) {
  return call.generate(vectors.size(), [&](size_t i) {
    return transpose(call, vectors[i], permutation);
  });
}

static Term broadcast(Call &call, Term value, Type type) {
  if (call.typeOf(value) == type)
    return value;
  auto vector = dyn_cast<VectorType>(type);
  Attribute scalar = constantAttribute(value);
  if (vector && call.typeOf(value) == vector.getElementType() &&
      isa_and_nonnull<IntegerAttr, FloatAttr>(scalar))
    return call.constant(DenseElementsAttr::get(vector, scalar));
  return call.op("vector.broadcast", type, value);
}

Term refold::extractAt(Call &call, Term vector, Terms position) {
  if (position.empty() && !isa<VectorType>(call.typeOf(vector)))
    return vector;
  VectorType from = vectorTypeOf(call, vector);
  if (!from || (position.empty() && from.getRank() != 0))
    return vector;
  size_t depth = position.size();
  if (depth > from.getShape().size())
    return call.fail("the position is too long for " + show(from));
  SmallVector<Term> operands = {vector};
  SmallVector<int64_t> statics;
  for (auto [index, size] : llvm::zip(position, from.getShape())) {
    std::optional<int64_t> constant = index.getConstant();
    if (constant && (*constant < 0 || *constant >= size))
      return call.decline("the position is out of range");
    statics.push_back(constant.value_or(ShapedType::kDynamic));
    if (!constant)
      operands.push_back(index);
  }
  Type type = from.getElementType();
  if (depth < from.getShape().size())
    type = VectorType::get(from.getShape().drop_front(depth), type,
                           from.getScalableDims().drop_front(depth));
  return call.op("vector.extract", type, operands,
                 arrayAttribute(call, "static_position", statics));
}

/// LLVM can index only the last dim at run time, so others choose among rows.
static Term extractAnywhere(Call &call, Term vector, Terms position) {
  auto type = dyn_cast<VectorType>(call.typeOf(vector));
  if (!type || type.getRank() < 2 || llvm::size(position) > type.getRank())
    return extractAt(call, vector, position);
  Terms outer = position.take_front(type.getRank() - 1);
  auto isDynamic = [](Term index) { return !index.getConstant(); };
  if (llvm::none_of(outer, isDynamic))
    return extractAt(call, vector, position);

  constexpr int64_t rowLimit = 256;
  int64_t rows = 1;
  for (auto [dim, index] : llvm::enumerate(outer)) {
    rows *= isDynamic(index) ? std::min(type.getDimSize(dim), rowLimit + 1) : 1;
    if (rows > rowLimit || type.getScalableDims()[dim])
      return call.decline("there are too many rows to choose from");
  }
  size_t dim = llvm::find_if(outer, isDynamic) - outer.begin();
  SmallVector<Term> fixed(outer);
  Term chosen;
  for (int64_t row = 0; row < type.getDimSize(dim); ++row) {
    fixed[dim] = Term::index(row);
    Term candidate = extractAnywhere(call, vector, fixed);
    Term isThis = call.binary(Opcode::Equal, outer[dim], fixed[dim]);
    chosen = row ? call.choose(Opcode::Select, isThis, candidate, chosen)
                 : candidate;
  }
  return extractAt(call, chosen, position.drop_front(outer.size()));
}

static Terms extract(Call &call, Term vector, Terms positions, int64_t depth) {
  if (depth < 0 || (depth ? positions.size() % depth : positions.size()) != 0)
    return call.fail(Twine(positions.size()) + " indices do not fit depth " +
                     Twine(depth));
  return call.generate(depth ? positions.size() / depth : 1, [&](size_t i) {
    return extractAnywhere(call, vector, positions.slice(i * depth, depth));
  });
}

static Terms rows(Call &call, Terms vectors, int64_t depth) {
  SmallVector<Term> result;
  for (Term vector : vectors) {
    VectorType type = vectorTypeOf(call, vector);
    if (!type)
      return {};
    if (depth < 0 || depth > type.getRank())
      return call.fail("depth " + Twine(depth) + " is out of range for " +
                       show(type));
    if (llvm::is_contained(type.getScalableDims().take_front(depth), true))
      return call.decline("the number of rows is scalable");
    Ints sizes = type.getShape().take_front(depth);
    if (!call.allowsLength(computeProduct(sizes)))
      return {};
    SmallVector<int64_t> strides = computeStrides(sizes);
    Term first = result.emplace_back(
        extractAt(call, vector, SmallVector<Term>(sizes.size())));
    // The others differ only in their position.
    for (int64_t row : llvm::seq<int64_t>(1, computeProduct(sizes))) {
      NamedAttribute position = first.getNode()->attributes[0];
      position.setValue(
          DenseI64ArrayAttr::get(call.getContext(), delinearize(row, strides)));
      result.push_back(
          call.op("vector.extract", call.typeOf(first), vector, position));
    }
  }
  return call.keep<Term>(result);
}

Term refold::stackRows(Call &call, Terms parts, Type type) {
  auto to = dyn_cast<VectorType>(type);
  if (parts.size() == 1 && call.typeOf(parts[0]) == type)
    return parts[0];
  if (parts.size() == 1 && !to)
    return extractAt(call, parts[0], Term::index(0));
  if (parts.empty() || !to)
    return call.fail("the rows do not make up a " + show(type));
  auto row = dyn_cast<VectorType>(call.typeOf(parts[0]));
  if (!row)
    return call.op("vector.from_elements", type, parts);
  Ints sizes = to.getShape().drop_back(std::min(row.getRank(), to.getRank()));
  if (!holdsExactly(sizes, llvm::size(parts)))
    return call.fail("the rows do not make up a " + show(type));
  SmallVector<int64_t> strides = computeStrides(sizes);
  Term result = call.op("ub.poison", type, {});
  for (auto [position, part] : llvm::enumerate(parts))
    result = call.op(
        "vector.insert", type, {part, result},
        arrayAttribute(call, "static_position",
                       delinearize(static_cast<int64_t>(position), strides)));
  return result;
}

static Term constantVector(Call &call, Ints numbers, VectorType type) {
  if (!type.getElementType().isSignlessInteger() || type.isScalable() ||
      type.getNumElements() != llvm::size(numbers))
    return call.fail("the numbers do not make up a " + show(type));
  return call.constant(DenseElementsAttr::get(
      type, llvm::map_to_vector(numbers, [&](int64_t number) {
        return APInt(64, number).sextOrTrunc(type.getElementTypeBitWidth());
      })));
}

NativeGroup refold::vectorNatives() {
  return {
      "Vectors",
      {native<shapeCasts>(
           "ShapeCast", "vectors, sizes",
           "Each vector with new sizes, where no sizes mean a "
           "scalar. Two casts become one, and a splat needs none."),
       native<transposes>("Transpose", "vectors, permutation",
                          "Each vector with its dims reordered: a shape cast "
                          "if only unit dims move."),
       native<broadcast>("Broadcast", "value, to",
                         "A `vector.broadcast`, if one is needed."),
       native<constantVector>("ConstantVector", "numbers, of",
                              "A constant of an integer vector type, from its "
                              "lanes in row-major order."),
       native<extract>("Extract", "vector, positions, depth",
                       "A row or element for every `depth` indices. A dynamic "
                       "index on an outer dim selects among at most 256 rows."),
       native<rows>("Rows", "vectors, depth",
                    "Everything at `depth` indices, in row-major order."),
       native<stackRows>(
           "Stack", "rows, to",
           "The inverse of `Rows`. For a scalar type, the first lane "
           "of one row.")}};
}
