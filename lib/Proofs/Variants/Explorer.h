// Proves rules on examples, and on variants that make them do something new.

#ifndef REFOLD_PROOFS_VARIANTS_EXPLORER_H
#define REFOLD_PROOFS_VARIANTS_EXPLORER_H

#include "Driver/Observer.h"
#include "Proofs/Prover.h"
#include "Proofs/Variants/Coverage.h"
#include "refold/RuleSet.h"

namespace refold::proofs {

/// The rewrite that `interpreter` has built.
Firing firingOf(const Interpreter &interpreter);

struct Finding {
  mlir::StringAttr rule;
  mlir::Location definition, place;
  Verdict verdict;
  /// For a variant that is not proved: its text and its settings.
  std::string variant = {};
};

struct Exploration {
  /// Their steps and numbers guide the search. If there is only one, examples
  /// are cut down to what it may match.
  std::vector<const Rule *> rules;
  std::function<mlir::LogicalResult(mlir::ModuleOp, const ApplyOptions &)>
      apply;
  /// Functions.
  std::vector<mlir::Operation *> examples;
  /// These are not varied.
  mlir::DictionaryAttr settings;
  uint64_t seed;
  /// It ends once so many variants in a row have brought nothing new.
  unsigned patience;
  /// Gets each program that has a firing to prove.
  std::function<void(llvm::StringRef)> show = {};

  std::vector<Finding> findings = {};
  std::set<Branch> reached = {};
  /// Some rule has emitted an error.
  bool hasFailed = false;
};

/// Fills in the results. Without a prover, it only shows the programs.
void explore(Exploration &exploration, Prover *prover);

/// While one exists, `explore` can keep the verifier quiet about variants that
/// it drops.
class VariantDiagnostics : mlir::ScopedDiagnosticHandler {
public:
  explicit VariantDiagnostics(mlir::MLIRContext *context);
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_VARIANTS_EXPLORER_H
