// Asks MLIR about a planned op, on a stand-in that is no part of the program.

#ifndef REFOLD_TERMS_PROBE_H
#define REFOLD_TERMS_PROBE_H

#include "refold/Term.h"

#include <map>

namespace refold {

/// Adds the result types that the op infers for itself, or says why it cannot.
std::string inferResultTypes(const Planner &planner, const Node &node,
                             llvm::SmallVectorImpl<mlir::Type> &types);

/// What planned ops do to memory. Each form of op is probed once.
class KnownEffects {
public:
  Effects of(const Planner &planner, const Node &node, bool takesMemref);

private:
  llvm::StringMap<std::map<llvm::SmallVector<const void *, 16>, Effects>>
      byName;
};

/// The result of the op for `operands`, if `arith.constant` can hold it.
mlir::TypedAttr foldOnConstants(const Planner &planner, const Node &node,
                                llvm::ArrayRef<mlir::Attribute> operands);

} // namespace refold

#endif // REFOLD_TERMS_PROBE_H
