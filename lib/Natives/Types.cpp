// Questions about types, and new types.

#include "Natives/Arguments.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;

static Types typesOf(Call &call, Terms values) {
  return call.generate<Type>(values.size(),
                             [&](size_t i) { return call.typeOf(values[i]); });
}

static Type scalarOf(Call &, Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getElementType() : getElementTypeOrSelf(type);
}

using TypeTest = bool (*)(Type);
static constexpr Choice<TypeTest> typeTests[] = {
    {"vector", [](Type t) { return isa<VectorType>(t); }},
    {"tensor", [](Type t) { return isa<TensorType>(t); }},
    {"encoded",
     [](Type t) {
       auto tensor = dyn_cast<RankedTensorType>(t);
       return tensor && tensor.getEncoding();
     }},
    {"scalable",
     [](Type t) {
       auto vector = dyn_cast<VectorType>(t);
       return vector && vector.isScalable();
     }},
    {"unranked",
     [](Type t) { return isa<UnrankedTensorType, UnrankedMemRefType>(t); }},
    {"ranked",
     [](Type t) { return isa<RankedTensorType, MemRefType, VectorType>(t); }},
    {"memref", [](Type t) { return isa<BaseMemRefType>(t); }},
    {"strided",
     [](Type t) {
       auto memory = dyn_cast<MemRefType>(t);
       return memory && memory.isStrided();
     }},
    {"index", [](Type t) { return t.isIndex(); }},
    {"integer", [](Type t) { return t.isSignlessInteger(); }},
    {"float", [](Type t) { return isa<FloatType>(t); }}};

LLVM_ATTRIBUTE_ALWAYS_INLINE static Terms is(Call &call, Types types,
                                             Keyword what) {
  if (auto other = what.number ? nullptr : dyn_cast<TypeAttr>(what.attribute))
    return testEach(call, types, [wanted = other.getValue()](Type type) {
      return type == wanted;
    });
  if (const TypeTest *test = lookUp(what, typeTests))
    return testEach(call, types, *test);
  StringRef name = nameAfter('!', what);
  if (name.empty())
    return refuseKeyword(call, what, typeTests);
  return testEach(call, types, [&](Type type) {
    return type.getAbstractType().getName() == name;
  });
}

static bool isSameType(Call &, Types a, Types b) { return a == b; }

static Ints sizesOf(Call &call, Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getShape();
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.getShape();
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped && !shaped.hasRank())
    return call.decline("the rank is unknown");
  return shaped ? shaped.getShape() : Ints();
}

static Terms layoutOf(Call &call, Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return testEach(call, vector.getScalableDims(),
                    [](bool flag) { return flag; });
  auto memory = dyn_cast<MemRefType>(type);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!memory || failed(memory.getStridesAndOffset(strides, offset)))
    return call.decline("the type is neither a vector nor a strided memref");
  strides.insert(strides.begin(), offset);
  return call.indices(strides);
}

static int64_t bitWidth(Call &call, Type type) {
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  if (!type.isIntOrFloat())
    return call.decline("the type is no number");
  return type.getIntOrFloatBitWidth();
}

static Type integerType(Call &call, int64_t width) {
  if (width < 1 || width > IntegerType::kMaxWidth)
    return call.fail("no integer type has " + Twine(width) + " bits");
  return IntegerType::get(call.getContext(), width);
}

static Type vectorType(Call &call, Ints sizes, Type element, Ints layout) {
  if (!layout.empty() && layout.size() != sizes.size())
    return call.fail("each dim of a vector is scalable or not");
  if (!VectorType::isValidElementType(element) ||
      llvm::any_of(sizes, [](int64_t size) { return size < 1; }))
    return call.decline("no vector has these sizes and elements");
  if (llvm::all_of(layout, [](int64_t isScalable) { return !isScalable; }))
    return call.vectorType(sizes, element);
  return VectorType::get(sizes, element,
                         SmallVector<bool>(layout.begin(), layout.end()));
}

static Type memrefType(Call &call, BaseMemRefType like, Ints sizes,
                       Type element, Ints layout) {
  if (!BaseMemRefType::isValidElementType(element))
    return call.decline("no memref has such elements");
  if (!like.hasRank())
    return UnrankedMemRefType::get(element, like.getMemorySpace());
  if (layout.empty())
    return MemRefType::get(sizes, element, AffineMap(), like.getMemorySpace());
  if (layout.size() != sizes.size() + 1)
    return call.fail("a memref has an offset, and a stride for each dim");
  return MemRefType::get(
      sizes, element,
      StridedLayoutAttr::get(call.getContext(), layout[0], layout.drop_front()),
      like.getMemorySpace());
}

static Type shapedType(Call &call, Type like, Ints sizes, Type element,
                       Ints layout) {
  if (isa<VectorType>(like))
    return vectorType(call, sizes, element, layout);
  if (!llvm::all_of(sizes, [](int64_t size) {
        return size >= 0 || ShapedType::isDynamic(size);
      }))
    return call.decline("a size is negative");
  if (auto memory = dyn_cast<BaseMemRefType>(like))
    return memrefType(call, memory, sizes, element, layout);
  auto tensor = dyn_cast<TensorType>(like);
  if (!tensor)
    return element;
  if (!TensorType::isValidElementType(element))
    return call.decline("no tensor has such elements");
  if (!tensor.hasRank())
    return UnrankedTensorType::get(element);
  Attribute encoding = cast<RankedTensorType>(tensor).getEncoding();
  if (encoding && tensor.getRank() != llvm::size(sizes))
    return call.decline("the encoding is for another rank");
  return RankedTensorType::get(sizes, element, encoding);
}

NativeGroup refold::typeNatives() {
  return {
      "Types",
      {native<typesOf>("TypesOf", "values", "The type of each value."),
       native<scalarOf>("ScalarOf", "shaped",
                        "The type of a type's elements, or a scalar type."),
       withKeywords<is, typeTests>(
           "Is", "subjects, what",
           "Whether each type is the given type, has a name such as "
           "`\"!builtin.complex\"`, or is `\"index\"`, `\"integer\"` "
           "(signless), `\"float\"`, `\"tensor\"`, `\"memref\"`, "
           "`\"vector\"`, `\"ranked\"`, `\"unranked\"`, `\"encoded\"`, "
           "`\"strided\"` or `\"scalable\"`."),
       native<isSameType>("IsSameType", "a, b",
                          "Whether two types, or lists of them, are equal."),
       native<sizesOf>(
           "SizesOf", "shaped",
           "The sizes that a type states, with `Dynamic()` for "
           "each `?`. None for a scalar; declines an unknown rank."),
       native<layoutOf>("LayoutOf", "shaped",
                        "For a vector type, whether each dim is scalable. For "
                        "a memref type, its offset and then its strides."),
       native<bitWidth>("BitWidth", "scalar",
                        "The bits in a number type; 64 for `index`."),
       native<integerType>("IntegerType", "width", "A signless integer type."),
       native<shapedType>(
           "ShapedType", "like, sizes, element, layout",
           "A vector, tensor or memref type as `like` is one, or else "
           "`element`. `layout` is as in `LayoutOf`, or empty for none.")}};
}
