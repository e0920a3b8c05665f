// refold's transform ops, named sequences and pass, for a compiler of your own.

#ifndef REFOLD_REGISTRATION_H
#define REFOLD_REGISTRATION_H

#include "refold/RuleSet.h"

namespace mlir {
class Pass;
} // namespace mlir

namespace refold {

/// Adds `transform.refold.apply_rules` and
/// `transform.apply_patterns.refold.rules`.
void registerTransformOps(mlir::DialectRegistry &registry);

/// Runs one of the embedded named sequences, such as "refold_optimize", without
/// the rules that `exclude` selects.
mlir::LogicalResult applySequence(llvm::StringRef name, mlir::Operation *target,
                                  const ApplyOptions &options = {},
                                  llvm::ArrayRef<std::string> exclude = {});

/// Reads settings that are written as `name=value`.
llvm::FailureOr<mlir::DictionaryAttr>
parseSettings(llvm::ArrayRef<std::string> assignments, mlir::Location from);

/// The `refold` pass, which by default runs `refold_optimize`.
std::unique_ptr<mlir::Pass> createRefoldPass();
void registerRefoldPass();

} // namespace refold

#endif // REFOLD_REGISTRATION_H
