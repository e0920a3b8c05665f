// Questions about types, and new types.

#include "Natives/Table.h"
#include "Pipeline/IndexWidth.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace refold;

static Type typeOf(Call &call, Term value) { return call.typeOf(value); }

static Type elementType(Call &call, Term value) {
  return getElementTypeOrSelf(call.typeOf(value));
}

static std::optional<bool> hasTrait(Type type, StringRef trait) {
  using Test = bool (*)(Type);
  Test test =
      llvm::StringSwitch<Test>(trait)
          .Case("index", [](Type t) { return t.isIndex(); })
          .Case("integer", [](Type t) { return t.isSignlessInteger(); })
          .Case("float", [](Type t) { return isa<FloatType>(t); })
          .Case("tensor", [](Type t) { return isa<TensorType>(t); })
          .Case("memref", [](Type t) { return isa<BaseMemRefType>(t); })
          .Case("vector", [](Type t) { return isa<VectorType>(t); })
          .Case("ranked",
                [](Type t) {
                  return isa<RankedTensorType, MemRefType, VectorType>(t);
                })
          .Case("encoded",
                [](Type t) {
                  return isa<RankedTensorType>(t) &&
                         cast<RankedTensorType>(t).getEncoding();
                })
          .Case("scalable",
                [](Type t) {
                  return isa<VectorType>(t) && cast<VectorType>(t).isScalable();
                })
          .Default(nullptr);
  return test ? std::optional(test(type)) : std::nullopt;
}

static Term is(Call &call, Type type, Attribute what) {
  if (auto other = dyn_cast<TypeAttr>(what))
    return Term::boolean(type == other.getValue());
  auto trait = dyn_cast<StringAttr>(what);
  if (std::optional<bool> answer =
          hasTrait(type, trait ? trait.getValue() : ""))
    return Term::boolean(*answer);
  return call.fail(refold::detail::describeMismatch(
      what, "a type or one of \"index\", \"integer\", \"float\", \"tensor\", "
            "\"memref\", \"vector\", \"ranked\", \"encoded\" and "
            "\"scalable\""));
}

static Guard sameType(Call &call, Type a, Type b) {
  return a == b ? Guard() : call.decline("the types differ");
}

static Ints staticSizes(Call &call, Term value) {
  auto shaped = dyn_cast<ShapedType>(call.typeOf(value));
  if (shaped && !shaped.hasRank())
    return call.decline("the rank is unknown");
  return shaped ? shaped.getShape() : Ints();
}

static Terms sizes(Call &call, Term value) {
  Ints shape = staticSizes(call, value);
  return call.generate(shape.size(), [&](size_t i) {
    return ShapedType::isDynamic(shape[i])
               ? call.dim(value, Term::index(static_cast<int64_t>(i)))
               : Term::index(shape[i]);
  });
}

static Term rank(Call &call, Term value) {
  Type type = call.typeOf(value);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || shaped.hasRank())
    return Term::index(shaped ? shaped.getRank() : 0);
  return call.op(isa<TensorType>(type) ? "tensor.rank" : "memref.rank",
                 IndexType::get(call.getContext()), value);
}

static Terms scalableDims(Call &call, VectorType type) {
  return call.generate(type.getRank(), [&](size_t i) {
    return Term::boolean(type.getScalableDims()[i]);
  });
}

static int64_t bitWidth(Call &call, Type type) {
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  if (!type.isIntOrFloat())
    return call.decline("the type is no number");
  return type.getIntOrFloatBitWidth();
}

static int64_t indexWidth(Call &, Operation *op, int64_t otherwise) {
  std::optional<unsigned> stated = statedIndexWidth(op);
  return stated ? *stated : otherwise;
}

static Type integerType(Call &call, int64_t width) {
  if (width < 1 || width > IntegerType::kMaxWidth)
    return call.fail("no integer type has " + Twine(width) + " bits");
  return IntegerType::get(call.getContext(), width);
}

static Type vectorType(Call &call, Ints shape, Type element) {
  if (!VectorType::isValidElementType(element) ||
      llvm::any_of(shape, [](int64_t size) { return size < 1; }))
    return call.decline("no vector has these sizes and elements");
  return VectorType::get(shape, element);
}

NativeGroup refold::typeNatives() {
  return {
      "Types",
      {native<typeOf>("TypeOf", "value", "The type of a value."),
       native<elementType>("ElementType", "value",
                           "The type of a value's elements, or of a scalar."),
       native<is>("Is", "subject, what",
                  "Whether a type is the given type, or is `\"index\"`, "
                  "`\"integer\"` (signless), `\"float\"`, `\"tensor\"`, "
                  "`\"memref\"`, `\"vector\"`, `\"ranked\"`, "
                  "`\"encoded\"` or `\"scalable\"`."),
       native<sameType>("SameType", "a, b",
                        "Declines unless the types are equal."),
       native<rank>("Rank", "value", "The number of dims; 0 for a scalar."),
       native<sizes>("Sizes", "value",
                     "The size of each dim, static or dynamic. Declines an "
                     "unknown rank."),
       native<staticSizes>("StaticSizes", "value",
                           "The sizes that the type states, with a negative "
                           "number for each `?`."),
       native<scalableDims>("ScalableDims", "vector",
                            "Whether each dim of a vector type is scalable."),
       native<bitWidth>("BitWidth", "scalar",
                        "The bits in a number type; 64 for `index`."),
       native<indexWidth>("IndexWidth", "subject, otherwise",
                          "The bits in an `index`, if the DLTI description "
                          "around an op says."),
       native<integerType>("IntegerType", "width", "A signless integer type."),
       native<vectorType>("VectorType", "sizes, element",
                          "A fixed-size vector type.")}};
}
