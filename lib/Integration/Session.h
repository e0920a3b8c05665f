// What one run of the transform interpreter shares among refold's ops.

#ifndef REFOLD_INTEGRATION_SESSION_H
#define REFOLD_INTEGRATION_SESSION_H

#include "refold/RuleSet.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace refold {

class Session : public mlir::transform::TransformState::Extension {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Session)

  explicit Session(mlir::transform::TransformState &state) : Extension(state) {}

  /// What the caller of a named sequence adds to each op's own attributes.
  ApplyOptions options;
  llvm::ArrayRef<std::string> exclude;
  /// The script is one of ours, whose only handle is its target.
  bool isEmbedded = false;

  /// An op that runs on many targets loads its rules once.
  llvm::DenseMap<mlir::Operation *, std::optional<RuleSet>> loaded;

  /// It also looks up their callers once.
  struct Lookup {
    std::shared_ptr<const Callers> callers;
    size_t targetsLeft = 0;
  };
  llvm::DenseMap<mlir::Operation *, Lookup> lookups;
};

} // namespace refold

#endif // REFOLD_INTEGRATION_SESSION_H
