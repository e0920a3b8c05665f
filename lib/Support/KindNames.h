#ifndef REFOLD_SUPPORT_KINDNAMES_H
#define REFOLD_SUPPORT_KINDNAMES_H

#include "llvm/ADT/StringRef.h"

namespace refold {

/// What PDLL calls each `Kind`.
inline constexpr llvm::StringLiteral kindNames[] = {
    "Attr", "Op", "Type", "TypeRange", "Value", "ValueRange"};

} // namespace refold

#endif // REFOLD_SUPPORT_KINDNAMES_H
