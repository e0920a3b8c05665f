// How natives read their arguments.

#ifndef REFOLD_NATIVES_ARGUMENTS_H
#define REFOLD_NATIVES_ARGUMENTS_H

#include "Natives/Table.h"
#include "Support/Show.h"

namespace refold {

LLVM_ATTRIBUTE_NOINLINE inline Call::Stop refuseLengths(Call &call, size_t a,
                                                        size_t b) {
  return call.fail("the lists have " + llvm::Twine(a) + " and " +
                   llvm::Twine(b) + " items");
}

/// The length that `lists` share, where a list of one goes with any other.
/// Fails the call if they differ.
LLVM_ATTRIBUTE_ALWAYS_INLINE size_t
commonLength(Call &call, std::initializer_list<Terms> lists) {
  size_t length = 1;
  for (Terms list : lists) {
    if (list.size() == 1)
      continue;
    if (length != 1 && length != list.size())
      return refuseLengths(call, length, list.size());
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

/// The meaning of `name`, if it is one of `choices`.
template <typename T, size_t Size>
LLVM_ATTRIBUTE_ALWAYS_INLINE const T *lookUp(Keyword name,
                                             const Choice<T> (&choices)[Size]) {
  if (name.number)
    return &choices[*name.number].meaning;
  if (auto text = llvm::dyn_cast<mlir::StringAttr>(name.attribute))
    for (const Choice<T> &choice : choices)
      if (text == choice.name)
        return &choice.meaning;
  return nullptr;
}

template <typename T, size_t Size>
LLVM_ATTRIBUTE_NOINLINE Call::Stop
refuseKeyword(Call &call, Keyword name, const Choice<T> (&choices)[Size]) {
  std::string expected = "one of";
  for (const Choice<T> &choice : choices)
    expected += (" \"" + choice.name + "\"").str();
  return call.fail(detail::describeMismatch(name.attribute, expected));
}

template <auto Function, auto &Choices, typename Result, typename... Args,
          size_t... Numbers>
void addVariants(Native &row, Result (*)(Call &, Args...),
                 std::index_sequence<Numbers...>) {
  row.variants = {{Choices[Numbers].name,
                   [](Call &call, const Slot *slots, const int *positions) {
                     return detail::invoke<Function, Args...>(
                         call, slots, positions, Numbers,
                         std::index_sequence_for<Args...>());
                   }}...};
}

/// As `native`, for a function that looks its keyword up among `Choices`. If it
/// is always inlined, each variant has its choice built in.
template <auto Function, auto &Choices>
Native withKeywords(llvm::StringRef name, llvm::StringRef parameterNames,
                    llvm::StringRef description) {
  Native row = native<Function>(name, parameterNames, description);
  addVariants<Function, Choices>(
      row, Function, std::make_index_sequence<std::size(Choices)>());
  return row;
}

/// What follows `prefix` in a keyword that starts with it, or else nothing.
inline llvm::StringRef nameAfter(char prefix, Keyword keyword) {
  auto text = llvm::dyn_cast<mlir::StringAttr>(keyword.attribute);
  return text && text.getValue().starts_with(prefix)
             ? text.getValue().drop_front()
             : "";
}

/// A list of truth values, one for each of `items`.
template <typename Items, typename Test>
Terms testEach(Call &call, Items items, Test test) {
  return call.generate(items.size(),
                       [&](size_t i) { return Term::boolean(test(items[i])); });
}

} // namespace refold

#endif // REFOLD_NATIVES_ARGUMENTS_H
