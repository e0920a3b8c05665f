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

bool Call::allowsLength(int64_t length) {
  constexpr int64_t limit = 1 << 22;
  if (length < 0)
    fail("a list cannot have " + Twine(length) + " items");
  else if (length > limit)
    decline("a list cannot have more than " + Twine(limit) + " items");
  return !stopped();
}

Ints Call::constants(Terms terms) {
  MutableArrayRef<int64_t> numbers = allocate<int64_t>(terms.size());
  for (auto [number, term] : llvm::zip_equal(numbers, terms)) {
    std::optional<int64_t> constant = term.getConstant();
    if (!constant)
      decline("a value that must be a constant is known only at run time");
    number = constant.value_or(0);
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
