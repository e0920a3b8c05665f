// Proves that one firing of a rule keeps the meaning of the program.

#ifndef REFOLD_PROOFS_PROVER_H
#define REFOLD_PROOFS_PROVER_H

#include "mlir/IR/BuiltinOps.h"

#include <set>

namespace refold::proofs {

/// A rewrite whose new ops are built but not yet used.
struct Firing {
  /// Each op that goes, and the values for its results; none if it is erased.
  llvm::SmallVector<std::pair<mlir::Operation *, mlir::ValueRange>, 1> replaced;
  llvm::ArrayRef<mlir::Operation *> created;
  /// Ops that have been moved out of `hoistedFrom`.
  llvm::ArrayRef<mlir::Operation *> hoisted;
  mlir::Block *hoistedFrom;
  /// The user allows float add and mul in any order.
  bool reassociates;
  /// Converting an error shape aborts, where otherwise it is undefined.
  bool checksShapes;
};

/// From best to worst. A firing is `Dead` if it lies in a branch or a loop, and
/// the program is undefined wherever it gets there.
enum class Outcome : uint8_t {
  Proved,
  Dead,
  Bounded,
  Vacuous,
  Unsupported,
  Unknown,
  Refuted
};
llvm::StringRef spell(Outcome outcome);

struct Verdict {
  Outcome outcome;
  /// The counterexample, the bounds, or what has no meaning.
  std::string detail = {};
  /// For a counterexample: a module whose @main runs the new code on it.
  mlir::OwningOpRef<mlir::ModuleOp> reproducer = {};
};

class Prover {
public:
  Prover(unsigned secondsForEachFiring, bool buildsReproducers);
  ~Prover();
  Verdict prove(const Firing &firing);

  struct Session;

private:
  unsigned seconds;
  bool buildsReproducers;
  std::unique_ptr<Session> session;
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
