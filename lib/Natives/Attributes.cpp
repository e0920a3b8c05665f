// Conversions between attributes and lists.

#include "Natives/Table.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static std::optional<Term> integerOf(Attribute attribute) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer || !integer.getValue().isSignedIntN(64))
    return std::nullopt;
  if (integer.getType().isInteger(1))
    return Term::boolean(!integer.getValue().isZero());
  if (integer.getType().isUnsignedInteger())
    return Term::index(
        static_cast<int64_t>(integer.getValue().getLimitedValue()));
  return Term::index(integer.getValue().getSExtValue());
}

static Terms positionsOf(Call &call, AffineMap map) {
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return call.decline("the map is no projected permutation");
  return call.generate(map.getNumResults(), [&](size_t i) {
    auto dim = dyn_cast<AffineDimExpr>(map.getResult(i));
    return Term::index(dim ? static_cast<int64_t>(dim.getPosition()) : -1);
  });
}

static Terms ints(Call &call, Attribute attribute) {
  auto item = [&](Attribute element) -> Term {
    if (std::optional<Term> integer = integerOf(element))
      return *integer;
    return call.fail(refold::detail::describeMismatch(attribute, "integers"));
  };
  if (auto array = dyn_cast<DenseI64ArrayAttr>(attribute))
    return call.indices(array.asArrayRef());
  if (auto array = dyn_cast<DenseI32ArrayAttr>(attribute))
    return call.indices(llvm::to_vector_of<int64_t>(array.asArrayRef()));
  if (auto array = dyn_cast<ArrayAttr>(attribute))
    return call.generate(array.size(),
                         [&](size_t i) { return item(array[i]); });
  if (auto map = dyn_cast<AffineMapAttr>(attribute))
    return positionsOf(call, map.getValue());
  if (auto dense = dyn_cast<DenseIntElementsAttr>(attribute)) {
    if (!call.allowsLength(dense.size()))
      return {};
    return call.generate(dense.size(), [&](size_t i) {
      return item(dense.getValues<Attribute>()[i]);
    });
  }
  return call.keep(Terms(item(attribute)));
}

static Terms groups(Call &call, ArrayAttr reassociation) {
  return call.generate(reassociation.size(), [&](size_t i) -> Term {
    if (auto group = dyn_cast<ArrayAttr>(reassociation[i]))
      return Term::index(llvm::size(group));
    return call.fail(
        refold::detail::describeMismatch(reassociation, "an array of arrays"));
  });
}

static Terms mixed(Call &call, DenseI64ArrayAttr statics, Terms dynamics) {
  Ints numbers = statics.asArrayRef();
  int64_t markers = llvm::count(numbers, ShapedType::kDynamic);
  if (markers != llvm::size(dynamics))
    return call.fail("the attribute has " + Twine(markers) +
                     " dynamic entries but there are " +
                     Twine(dynamics.size()) + " values");
  return call.generate(numbers.size(), [&](size_t i) {
    return ShapedType::isDynamic(numbers[i]) ? dynamics.consume_front()
                                             : Term::index(numbers[i]);
  });
}

/// Only a literal counts as static, as verifiers check static entries against
/// bounds that the original op did not have to keep in code that never runs.
/// The least index stands for a `?` in an attribute, so it has to be an
/// operand.
static bool isStatic(Term item) {
  return item.isLiteral() && ShapedType::isStatic(*item.getConstant());
}

static Attribute staticPart(Call &call, Terms list) {
  return DenseI64ArrayAttr::get(
      call.getContext(), llvm::map_to_vector(list, [](Term item) {
        return isStatic(item) ? *item.getConstant() : ShapedType::kDynamic;
      }));
}

static Terms dynamicPart(Call &call, Terms list) {
  return call.keep<Term>(llvm::filter_to_vector(list, std::not_fn(isStatic)));
}

static Attribute denseArray(Call &call, Ints numbers) {
  return DenseI64ArrayAttr::get(call.getContext(), numbers);
}

static Attribute intArray(Call &call, Ints numbers) {
  return Builder(call.getContext()).getI64ArrayAttr(numbers);
}

static Attribute boolArray(Call &call, Ints truths) {
  return Builder(call.getContext())
      .getBoolArrayAttr(SmallVector<bool>(truths.begin(), truths.end()));
}

static Attribute reassociation(Call &call, Ints lengths) {
  Builder builder(call.getContext());
  SmallVector<Attribute> result;
  int64_t start = 0;
  for (int64_t length : lengths) {
    if (!call.allowsLength(length) || !call.allowsLength(start + length))
      return {};
    result.push_back(builder.getI64ArrayAttr(
        llvm::to_vector(llvm::seq(start, start + length))));
    start += length;
  }
  return builder.getArrayAttr(result);
}

static Attribute projection(Call &call, int64_t rank, Ints dims) {
  if (!call.allowsLength(rank))
    return {};
  Builder builder(call.getContext());
  SmallVector<AffineExpr> results;
  for (int64_t dim : dims) {
    if (dim < -1 || dim >= rank)
      return call.fail("position " + Twine(dim) + " is out of range for rank " +
                       Twine(rank));
    results.push_back(dim < 0 ? builder.getAffineConstantExpr(0)
                              : builder.getAffineDimExpr(dim));
  }
  return AffineMapAttr::get(
      AffineMap::get(rank, 0, results, call.getContext()));
}

static Attribute attributeOr(Call &, Operation *op, StringAttr name,
                             Attribute otherwise) {
  if (Attribute attribute = op->getAttr(name))
    return attribute;
  auto properties =
      dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  Attribute property = properties ? properties.get(name) : Attribute();
  return property ? property : otherwise;
}

static Attribute producerAttribute(Call &call, Term value, StringAttr name) {
  Operation *op = value.getValue() ? value.getValue().getDefiningOp() : nullptr;
  Attribute attribute = op ? op->getAttr(name) : Attribute();
  if (!attribute)
    call.decline("the value comes from no op with that attribute");
  return attribute;
}

static Term isAmong(Call &, Attribute attribute, ArrayAttr choices) {
  return Term::boolean(llvm::is_contained(choices, attribute));
}

static Term setting(Call &call, StringAttr name, Term otherwise) {
  Attribute value = call.settings ? call.settings.get(name) : Attribute();
  if (!value)
    return otherwise;
  if (std::optional<Term> integer = integerOf(value))
    return *integer;
  return call.fail("the setting '" + name.getValue() +
                   "' must be an integer or a truth value");
}

NativeGroup refold::attributeNatives() {
  return {
      "Attributes",
      {native<ints>(
           "Ints", "attribute",
           "The numbers in an integer, an array or dense elements. "
           "For a permutation map, its dims, with -1 for a broadcast."),
       native<groups>("Groups", "reassociation",
                      "The length of each group of a reshape."),
       native<mixed>("Mixed", "statics, dynamics",
                     "One list from an op's static entries and the operands "
                     "that fill its dynamic ones."),
       native<staticPart>("StaticPart", "list",
                          "The attribute that `Mixed` would read `list` from."),
       native<dynamicPart>("DynamicPart", "list",
                           "The operands that go with `StaticPart`."),
       native<denseArray>("DenseArray", "numbers",
                          "Constants as an `array<i64>`."),
       native<intArray>("IntArray", "numbers",
                        "Constants as an array of `i64` attributes."),
       native<boolArray>("BoolArray", "truths",
                         "Constants as an array of `true` and `false`."),
       native<reassociation>("Reassociation", "groups",
                             "The inverse of `Groups`."),
       native<projection>("Projection", "rank, dims",
                          "The affine map that picks `dims` out of `rank`; -1 "
                          "broadcasts."),
       native<attributeOr>(
           "AttributeOr", "owner, name, otherwise",
           "An optional attribute or native property of an op."),
       native<producerAttribute>("ProducerAttribute", "value, name",
                                 "An attribute of the op that computes a "
                                 "value. Declines if it has none."),
       native<isAmong>("IsAmong", "attribute, choices",
                       "Whether the array `choices` holds `attribute`."),
       native<setting>("Setting", "name, otherwise",
                       "An integer or truth value from the `settings` of the "
                       "script or pass.")}};
}
