// A `!shape.shape` or `!shape.size` is a payload and a flag that it is valid.
// These natives take such a value apart and put one together. Between rules it
// stands in the IR as one of
//
//   from_extent_tensor(payload), index_to_size(payload), a constant
//   error: the meet of [] and [0], or of 0 and 1
//   arith.select valid, <one of the first line>, error

#include "Natives/Arguments.h"

#include "mlir/Dialect/Shape/IR/Shape.h"

using namespace mlir;
using namespace refold;

namespace {
struct Parts {
  Term payload, valid;
};
} // namespace

static bool canBeInvalid(Type type) {
  return isa<shape::ShapeType, shape::SizeType>(type);
}

/// The payload of a value in one of the forms that are always valid.
static std::optional<Term> plainPayload(Call &call, Term term) {
  if (!canBeInvalid(call.typeOf(term)))
    return term;
  StringRef name = producerName(term);
  if (name == "shape.from_extent_tensor" || name == "shape.index_to_size")
    return producerOperands(term)[0];
  if (name != "shape.const_size" && name != "shape.const_shape")
    return std::nullopt;
  auto value = dyn_cast_or_null<TypedAttr>(constantAttribute(term));
  auto extents = dyn_cast_or_null<ElementsAttr>(value);
  if (!value || (extents && extents.getShapedType().getRank() != 1))
    return std::nullopt;
  return call.constant(value);
}

static bool isError(Call &call, Term term) {
  if (producerName(term) != "shape.meet")
    return false;
  auto isSmallConstant = [&](Term operand, int64_t size) {
    std::optional<Term> payload = plainPayload(call, operand);
    if (!payload || !canBeInvalid(call.typeOf(operand)))
      return false;
    auto extents = dyn_cast<ShapedType>(call.typeOf(*payload));
    return extents ? extents.getShape() == Ints(size) : payload->is(size);
  };
  SmallVector<Term, 4> operands = producerOperands(term);
  return isSmallConstant(operands[0], 0) && isSmallConstant(operands[1], 1);
}

static std::optional<Parts> takeApart(Call &call, Term term) {
  if (std::optional<Term> payload = plainPayload(call, term))
    return Parts{*payload, Term::boolean(true)};
  SmallVector<Term, 4> operands = producerOperands(term);
  if (isError(call, term))
    return Parts{*plainPayload(call, operands[0]), Term::boolean(false)};
  if (producerName(term) == "arith.select" && isError(call, operands[2]))
    if (std::optional<Term> payload = plainPayload(call, operands[1]))
      return Parts{*payload, operands[0]};
  return std::nullopt;
}

template <Term Parts::*Part>
static Terms partOf(Call &call, Terms values) {
  return call.generate(values.size(), [&](size_t i) -> Term {
    if (std::optional<Parts> parts = takeApart(call, values[i]))
      return (*parts).*Part;
    return call.decline("it is not known what the shape or size is made of");
  });
}

static Terms isOpen(Call &call, Terms values) {
  return testEach(call, values, [&](Term value) {
    return takeApart(call, value).has_value();
  });
}

static Term compose(Call &call, Term payload, Term valid, Type type) {
  bool isSize = isa<shape::SizeType>(type);
  auto plain = [&](Term content) {
    return call.op(isSize ? "shape.index_to_size" : "shape.from_extent_tensor",
                   type, content);
  };
  if (valid.is(1))
    return plain(payload);
  auto constant = [&](int64_t size) {
    return plain(isSize ? Term::index(size)
                        : call.constant(Builder(call.getContext())
                                            .getIndexTensorAttr(
                                                SmallVector<int64_t>(size))));
  };
  Term error = call.op("shape.meet", type, {constant(0), constant(1)});
  return call.select(valid, plain(payload), error);
}

static Terms withValidity(Call &call, Terms payloads, Terms valid, Terms like) {
  return call.generate(
      commonLength(call, {payloads, valid, like}), [&](size_t i) {
        Type type = call.typeOf(itemOf(like, i));
        return canBeInvalid(type)
                   ? compose(call, itemOf(payloads, i), itemOf(valid, i), type)
                   : itemOf(payloads, i);
      });
}

NativeGroup refold::shapeNatives() {
  return {
      "Shapes and sizes",
      {native<partOf<&Parts::payload>>(
           "Payload", "values",
           "The extent tensor of each shape, the index of each size, and any "
           "other value as it is. Arbitrary for an error. Declines unless "
           "`IsOpen`."),
       native<partOf<&Parts::valid>>("Valid", "values",
                                     "Whether each value is no error. Declines "
                                     "unless `IsOpen`."),
       native<isOpen>("IsOpen", "values",
                      "Whether each value has the form that `Wrap` gives."),
       native<withValidity>(
           "WithValidity", "payloads, valid, like",
           "The inverse of `Payload` and `Valid` where `like` is a shape or a "
           "size, and elsewhere the payload.")}};
}
