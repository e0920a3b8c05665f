// Argument checks that all natives share.

#include "Support/KindNames.h"
#include "Support/Show.h"
#include "refold/Native.h"

using namespace mlir;
using namespace refold;

StringRef refold::spell(Kind kind) {
  return kindNames[llvm::to_underlying(kind)];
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

int64_t Call::constantOfOp(Term term) {
  std::optional<int64_t> number = term.getConstant();
  auto integer = dyn_cast_or_null<IntegerAttr>(constantAttribute(term));
  if (!number && integer && integer.getType().isSignlessInteger())
    number = integer.getValue().trySExtValue();
  if (number)
    return *number;
  return decline("a value that must be a constant is known only at run time");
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
