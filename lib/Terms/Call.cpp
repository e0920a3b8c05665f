// Argument checks that all natives share.

#include "Support/Show.h"
#include "refold/Native.h"

using namespace mlir;
using namespace refold;

StringRef refold::spell(Kind kind) {
  static constexpr StringLiteral names[] = {"Attr",      "Op",    "Type",
                                            "TypeRange", "Value", "ValueRange"};
  return names[llvm::to_underlying(kind)];
}

Call::Stop Call::stop(Status newStatus, const Twine &why) {
  if (stopped())
    return {};
  status = newStatus;
  hasStatedReason = false;
  if (wantsReasons || status != Status::Declined)
    reason = why.str();
  return {};
}

bool Call::refuseLength(int64_t length) {
  if (length < 0)
    return fail("a list cannot have " + Twine(length) + " items");
  return decline("a list cannot have more than " + Twine(lengthLimit) +
                 " items");
}

/// An integer constant of any type that fits 64 bits, read with its sign.
static std::optional<int64_t> integerOf(Term term) {
  if (std::optional<int64_t> number = term.getConstant())
    return number;
  auto integer = dyn_cast_or_null<IntegerAttr>(constantAttribute(term));
  if (!integer || !integer.getType().isSignlessInteger())
    return std::nullopt;
  return integer.getValue().trySExtValue();
}

Ints Call::constants(Terms terms) {
  return generate<int64_t>(terms.size(), [&](size_t i) -> int64_t {
    if (terms[i].isLiteral())
      return *terms[i].getConstant();
    if (std::optional<int64_t> number = integerOf(terms[i]))
      return *number;
    return decline("a value that must be a constant is known only at run time");
  });
}

Call::Stop refold::detail::refuseArgument(Call &call, Kind kind, size_t size) {
  if (kind == Kind::Attr)
    return call.fail("a `Region` or a `Like` can only be given to an `op<>`");
  if (kind == Kind::Op)
    return call.fail(size == Slot::PlannedOp
                         ? "expected a matched op but got a new one"
                         : "expected a new `op<>` but got a matched op");
  return call.fail("expected one " + spell(kind) + " but got a list of " +
                   Twine(size));
}

std::string refold::detail::describeMismatch(Attribute actual,
                                             StringRef expected) {
  expected.consume_front("mlir::");
  return ("expected " + expected + " but got " + show(actual)).str();
}
