// Proves that one firing of a rule keeps the meaning of the program.

#ifndef REFOLD_PROOFS_PROVER_H
#define REFOLD_PROOFS_PROVER_H

#include "mlir/IR/BuiltinOps.h"

#include <set>

namespace refold::proofs {

/// A rewrite whose new ops are built but not yet used.
struct Firing {
  mlir::Operation *replaced;
  llvm::ArrayRef<mlir::Operation *> created;
  mlir::ValueRange replacement;
  /// The user allows float add and mul in any order.
  bool reassociates;
};

/// From best to worst.
enum class Outcome : uint8_t { Proved, Vacuous, Unsupported, Unknown, Refuted };
llvm::StringRef spell(Outcome outcome);

struct Verdict {
  Outcome outcome;
  /// The counterexample, or the op that has no meaning.
  std::string detail = {};
  /// The ways in which a proof is narrower than "for every input".
  std::set<std::string> limits = {};
  /// For a counterexample: a module whose @main runs the new code on it.
  mlir::OwningOpRef<mlir::ModuleOp> reproducer = {};
};

class Prover {
public:
  Prover(unsigned secondsForEachGoal, bool buildsReproducers);
  ~Prover();
  Verdict prove(const Firing &firing);

private:
  class Attempt;
  struct State;
  std::unique_ptr<State> state;
};

/// A reproducer as text that `mlir-runner` runs. It aborts on a read out of
/// bounds.
llvm::FailureOr<std::string> lowerForRunner(mlir::ModuleOp reproducer);

/// Prints what each `vector.print` of `function` prints by the meanings that
/// proofs use, so that these can be tested against running it.
mlir::LogicalResult printByMeaning(mlir::Block &function,
                                   llvm::raw_ostream &os);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_PROVER_H
