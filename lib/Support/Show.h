// IR as text, for messages.

#ifndef REFOLD_SUPPORT_SHOW_H
#define REFOLD_SUPPORT_SHOW_H

#include "mlir/IR/TypeRange.h"

namespace refold {

/// The text that MLIR prints for `printable`.
template <typename T>
std::string show(const T &printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

inline std::string showTypes(mlir::TypeRange types) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(types, os);
  return text;
}

} // namespace refold

#endif // REFOLD_SUPPORT_SHOW_H
