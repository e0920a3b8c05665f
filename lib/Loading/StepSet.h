#ifndef REFOLD_LOADING_STEPSET_H
#define REFOLD_LOADING_STEPSET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Allocator.h"

namespace refold {

/// Some steps of a rule as bits, without the empty words at both ends. Whole
/// words can be compared with, or taken out of, the steps that are done.
struct StepSet {
  static constexpr unsigned wordSize = 64;
  static uint64_t bitOf(unsigned slot) {
    return uint64_t(1) << slot % wordSize;
  }
  /// For a list of words that starts at step 0.
  static void set(llvm::MutableArrayRef<uint64_t> all, size_t slot) {
    all[slot / wordSize] |= bitOf(slot);
  }
  static bool test(llvm::ArrayRef<uint64_t> all, size_t slot) {
    return all[slot / wordSize] & bitOf(slot);
  }
  /// The step for the lowest of `bits`.
  static size_t slotAt(size_t word, uint64_t bits) {
    return word * wordSize + llvm::countr_zero(bits);
  }

  StepSet() = default;
  StepSet(llvm::ArrayRef<int> slots, llvm::BumpPtrAllocator &storage) {
    if (slots.empty())
      return;
    firstWord = *llvm::min_element(slots) / wordSize;
    size_t count = *llvm::max_element(slots) / wordSize + 1 - firstWord;
    uint64_t *bits = storage.Allocate<uint64_t>(count);
    std::fill_n(bits, count, 0);
    for (int slot : slots)
      bits[slot / wordSize - firstWord] |= bitOf(slot);
    words = {bits, count};
  }

  bool contains(unsigned slot) const {
    size_t word = slot / wordSize - firstWord;
    return word < words.size() && (words[word] & bitOf(slot));
  }

  /// Whether some of these are among `all`, which starts at step 0.
  bool meets(llvm::ArrayRef<uint64_t> all) const {
    for (size_t i = 0; i < words.size(); ++i)
      if (words[i] & all[firstWord + i])
        return true;
    return false;
  }

  size_t firstWord = 0;
  llvm::ArrayRef<uint64_t> words;
};

} // namespace refold

#endif // REFOLD_LOADING_STEPSET_H
