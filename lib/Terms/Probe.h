// Asks MLIR about a planned op, on a stand-in that is no part of the program.

#ifndef REFOLD_TERMS_PROBE_H
#define REFOLD_TERMS_PROBE_H

#include "refold/Term.h"

namespace refold {

/// Adds the result types that the op infers for itself, or says why it cannot.
std::string inferResultTypes(const Planner &planner, const Node &node,
                             llvm::SmallVectorImpl<mlir::Type> &types);

enum class Effects : uint8_t { None, Reads, Writes };
/// The most that the op may do to memory. Any unknown effect is a write.
Effects effectsOf(const Planner &planner, const Node &node);

/// The result of the op for `operands`, if `arith.constant` can hold it.
mlir::TypedAttr foldOnConstants(const Planner &planner, const Node &node,
                                llvm::ArrayRef<mlir::Attribute> operands);

} // namespace refold

#endif // REFOLD_TERMS_PROBE_H
