// Argument checks that all natives share.

#include "Natives/Table.h"

using namespace mlir;
using namespace refold;

Call::Stop Call::stop(Status newStatus, const Twine &why) {
  if (stopped())
    return {};
  status = newStatus;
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

Ints Call::constants(Terms terms) {
  MutableArrayRef<int64_t> numbers = allocate<int64_t>(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    std::optional<int64_t> constant = terms[i].getConstant();
    if (!constant)
      decline("a value that must be a constant is known only at run time");
    numbers[i] = constant.value_or(0);
  }
  return numbers;
}

std::string refold::detail::describeMismatch(Attribute actual,
                                             StringRef expected) {
  expected.consume_front("mlir::");
  return ("expected " + expected + " but got " + show(actual)).str();
}

std::string refold::showTypes(TypeRange types) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(types, os);
  return text;
}

size_t refold::commonLength(Call &call, std::initializer_list<Terms> lists) {
  size_t length = 1;
  for (Terms list : lists) {
    if (list.size() == 1)
      continue;
    if (length != 1 && length != list.size()) {
      call.fail("the lists have " + Twine(length) + " and " +
                Twine(list.size()) + " items");
      return 0;
    }
    length = list.size();
  }
  return length;
}

bool refold::checkRuns(Call &call, size_t items, int64_t runs) {
  if (runs < 1 || items % runs != 0)
    call.fail(Twine(items) + " values cannot be cut into " + Twine(runs) +
              " equal runs");
  return !call.stopped();
}
