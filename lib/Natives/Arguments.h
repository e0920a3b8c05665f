// How natives read their arguments.

#ifndef REFOLD_NATIVES_ARGUMENTS_H
#define REFOLD_NATIVES_ARGUMENTS_H

#include "Natives/Table.h"
#include "Support/Show.h"

namespace refold {

/// The length that `lists` share, where a list of one goes with any other.
/// Fails the call if they differ.
inline size_t commonLength(Call &call, std::initializer_list<Terms> lists) {
  size_t length = 1;
  for (Terms list : lists) {
    if (list.size() == 1)
      continue;
    if (length != 1 && length != list.size())
      return call.fail("the lists have " + llvm::Twine(length) + " and " +
                       llvm::Twine(list.size()) + " items");
    length = list.size();
  }
  return length;
}

/// Item `position` of `list`, where a list of one repeats for ever.
inline Term itemOf(Terms list, size_t position) {
  return list[list.size() == 1 ? 0 : position];
}

/// One of the strings that an argument may be, and what it selects.
template <typename T>
struct Choice {
  llvm::StringLiteral name;
  T meaning;
};

/// The meaning of `name`. Fails the call if it is none of `choices`.
template <typename T, size_t Size>
T choose(Call &call, mlir::Attribute name, const Choice<T> (&choices)[Size]) {
  auto text = llvm::dyn_cast<mlir::StringAttr>(name);
  llvm::StringRef wanted = text ? text.getValue() : "";
  for (const Choice<T> &choice : choices)
    if (wanted.size() == choice.name.size() && wanted[0] == choice.name[0] &&
        wanted == choice.name)
      return choice.meaning;
  std::string expected = "one of";
  for (const Choice<T> &choice : choices)
    expected += (" \"" + choice.name + "\"").str();
  return call.fail(detail::describeMismatch(name, expected));
}

/// A list of truth values, one for each of `items`.
template <typename Items, typename Test>
Terms testEach(Call &call, Items items, Test test) {
  return call.generate(items.size(),
                       [&](size_t i) { return Term::boolean(test(items[i])); });
}

} // namespace refold

#endif // REFOLD_NATIVES_ARGUMENTS_H
