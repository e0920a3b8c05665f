// Conversions between attributes and lists.

#include "Natives/Arguments.h"
#include "Support/BitWidth.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using refold::detail::describeMismatch;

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
    return call.fail(describeMismatch(attribute, "integers"));
  };
  return llvm::TypeSwitch<Attribute, Terms>(attribute)
      .Case<DenseI64ArrayAttr, DenseI32ArrayAttr>([&](auto array) {
        auto numbers = array.asArrayRef();
        return call.generate(numbers.size(),
                             [&](size_t i) { return Term::index(numbers[i]); });
      })
      .Case([&](ArrayAttr array) {
        return call.generate(array.size(),
                             [&](size_t i) { return item(array[i]); });
      })
      .Case(
          [&](AffineMapAttr map) { return positionsOf(call, map.getValue()); })
      .Case([&](DenseIntElementsAttr dense) {
        return call.generate(
            call.allowsLength(dense.size()) ? dense.size() : 0,
            [&](size_t i) { return item(dense.getValues<Attribute>()[i]); });
      })
      .Case<arith::FastMathFlagsAttr, arith::IntegerOverflowFlagsAttr>(
          [&](auto flags) {
            return call.indices(static_cast<int64_t>(flags.getValue()));
          })
      .Default([&](Attribute) { return call.keep(Terms(item(attribute))); });
}

static Terms groups(Call &call, ArrayAttr reassociation) {
  return call.generate(reassociation.size(), [&](size_t i) -> Term {
    if (auto group = dyn_cast<ArrayAttr>(reassociation[i]))
      return Term::index(llvm::size(group));
    return call.fail(describeMismatch(reassociation, "an array of arrays"));
  });
}

static Term asItem(Call &, Attribute attribute) {
  return Term::item(attribute);
}

static Terms items(Call &call, ArrayAttr array) {
  return call.generate(array.size(),
                       [&](size_t i) { return Term::item(array[i]); });
}

static Attribute elementOf(Call &call, Attribute whole, int64_t position) {
  auto array = dyn_cast<ArrayAttr>(whole);
  auto dense = dyn_cast<DenseElementsAttr>(whole);
  if (!array && !dense)
    return call.fail(describeMismatch(whole, "an array or dense elements"));
  if (position < 0 || position >= (array ? llvm::size(array) : dense.size()))
    return call.decline("the attribute has no such element");
  return array ? array[position] : dense.getValues<Attribute>()[position];
}

static Attribute projection(Call &call, Ints numbers) {
  if (numbers.empty())
    return call.fail("a map needs its number of dims");
  int64_t rank = numbers.consume_front();
  if (!call.allowsLength(rank))
    return {};
  Builder builder(call.getContext());
  SmallVector<AffineExpr> results;
  for (int64_t dim : numbers) {
    if (dim < -1 || dim >= rank)
      return call.fail("position " + Twine(dim) + " is out of range for rank " +
                       Twine(rank));
    results.push_back(dim < 0 ? builder.getAffineConstantExpr(0)
                              : builder.getAffineDimExpr(dim));
  }
  return AffineMapAttr::get(
      AffineMap::get(rank, 0, results, call.getContext()));
}

/// `item` as an attribute. A number becomes one of the kind of `like`.
static Attribute oneAttribute(Call &call, Term item, Attribute like) {
  if (item.getItem())
    return item.getItem();
  if (Attribute own = constantAttribute(item); own && isa<UnitAttr>(like))
    return own;
  int64_t number = call.constants(item)[0];
  auto flags = [&](auto example, auto value) -> Attribute {
    if (!value)
      return call.fail(Twine(number) + " is no set of flags");
    return decltype(example)::get(call.getContext(), *value);
  };
  if (auto example = dyn_cast<arith::FastMathFlagsAttr>(like))
    return flags(example, arith::symbolizeFastMathFlags(number));
  if (auto example = dyn_cast<arith::IntegerOverflowFlagsAttr>(like))
    return flags(example, arith::symbolizeIntegerOverflowFlags(number));
  auto example = dyn_cast<IntegerAttr>(like);
  if (!example && !isa<UnitAttr>(like))
    return call.fail("a number cannot become an attribute like " + show(like));
  Type type = example ? example.getType() : call.typeOf(item);
  if (type.isInteger(1))
    return BoolAttr::get(call.getContext(), number != 0);
  unsigned width = storedBitWidth(type);
  return IntegerAttr::get(type, APInt(64, number).sextOrTrunc(width));
}

static Attribute asAttribute(Call &call, Terms list, Attribute like) {
  MLIRContext *context = call.getContext();
  if (isa<DenseI64ArrayAttr>(like))
    return call.denseArray(call.constants(list));
  if (isa<DenseI32ArrayAttr>(like))
    return DenseI32ArrayAttr::get(
        context, llvm::to_vector_of<int32_t>(call.constants(list)));
  if (isa<AffineMapAttr>(like))
    return projection(call, call.constants(list));
  if (auto array = dyn_cast<ArrayAttr>(like)) {
    Attribute first = array.empty() ? UnitAttr::get(context) : array[0];
    SmallVector<Attribute> elements = llvm::map_to_vector(
        list, [&](Term item) { return oneAttribute(call, item, first); });
    return call.stopped() ? ArrayAttr() : ArrayAttr::get(context, elements);
  }
  if (list.size() != 1)
    return refold::detail::refuseArgument(call, Kind::Value, list.size());
  return oneAttribute(call, list[0], like);
}

static Attribute compose(Call &call, AffineMapAttr outer, AffineMapAttr inner) {
  if (outer.getValue().getNumDims() != inner.getValue().getNumResults())
    return call.fail(show(outer) + " cannot take the results of " +
                     show(inner));
  return AffineMapAttr::get(outer.getValue().compose(inner.getValue()));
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
  using Role = Native::Role;
  return {
      "Attributes",
      {native<ints>("Ints", "attribute",
                    "The numbers in an integer, an array or dense elements, or "
                    "the bits of `arith`'s flags. For a permutation map, its "
                    "dims, with -1 for a broadcast.",
                    Role::Literal),
       native<groups>("Groups", "reassociation",
                      "The length of each group of a reshape."),
       native<asItem>("AsItem", "attribute",
                      "An attribute as an item, for lists to hold and `Equal` "
                      "to compare.",
                      Role::Literal),
       native<items>("Items", "array", "Each element of an array `AsItem`.",
                     Role::Literal),
       native<elementOf>("ElementOf", "whole, position",
                         "One element of an array or of dense elements. "
                         "Declines past the end."),
       native<asAttribute>(
           "AsAttribute", "list, like",
           "The inverse of `Ints` and `Items`, as an attribute of the same "
           "kind as `like`. For a map, the list starts with its number of "
           "dims. Like `unit`, one item or constant gives its own attribute."),
       native<compose>("Compose", "outer, inner",
                       "The affine map that applies `outer` to the results of "
                       "`inner`."),
       native<attributeOr>(
           "AttributeOr", "owner, name, otherwise",
           "An optional attribute or native property of an op."),
       native<setting>("Setting", "name, otherwise",
                       "An integer or truth value from the `settings` of the "
                       "script or pass.",
                       Role::Setting)}};
}
