// Applies a rule set until nothing changes.
//
// Unlike MLIR's greedy driver it neither folds nor simplifies: it visits the
// ops that some rule is rooted at, in program order, and follows each rewrite
// through the ops that it builds before it goes on.

#ifndef REFOLD_DRIVER_DRIVER_H
#define REFOLD_DRIVER_DRIVER_H

#include "Driver/Budget.h"
#include "Driver/Observer.h"
#include "Driver/Worklist.h"
#include "refold/RuleSet.h"

#include <mutex>

namespace refold {

/// What the drivers of one `apply` have in common.
struct Job {
  const RuleSet &rules;
  const ApplyOptions &options;
  const Callers &callers;
  llvm::SmallVector<Observer *, 2> observers = {};
  std::mutex listening = {};

  void notify(llvm::function_ref<void(mlir::RewriterBase::Listener &)> event);
};

/// All that follows from rewriting one op, for another driver to carry out.
struct Draft {
  /// Null if no rule applies. It is still in place, with all its uses.
  mlir::Operation *anchor = nullptr;
  /// That of the anchor, then those of ops that only lose their uses.
  llvm::SmallVector<Replacement, 1> replacements;
  const Rule *rule = nullptr;
  Worklist created;
  /// The ops that were moved out of the anchor's region.
  llvm::SmallVector<mlir::Operation *> hoisted;
  /// The driver leaves ops in place that it has replaced.
  bool seesReplacedOps = false;
};

class Driver {
public:
  using Outcome = Interpreter::Outcome;

  /// A driver either runs on scopes or prepares drafts.
  Driver(Job &job, mlir::MLIRContext *context);

  /// Rewrites the ops in a scope, but not those in isolated ops inside it.
  mlir::LogicalResult run(mlir::Operation *newScope);
  /// Rewrites `root` and the ops that this builds, and changes no other op.
  /// Even after a failure, `result` is valid.
  mlir::LogicalResult prepare(mlir::Operation *root, Draft &result);

  /// The isolated ops in the scope, once it has been rewritten.
  std::vector<mlir::Operation *> innerScopes;

private:
  void findRoots(mlir::Operation *parent,
                 std::vector<mlir::Operation *> &roots);
  mlir::LogicalResult sweep(llvm::ArrayRef<mlir::Operation *> roots);
  void push(mlir::Operation *op);
  Outcome rewrite(mlir::Operation *op);
  Outcome fire(const Rule &rule);
  bool mayReplace(const Replacement &replacement) const;
  void replace();
  void record(const Rule &rule);
  void eraseWithDeadProducers();
  bool mayErase(mlir::Operation *op) const;
  bool isStopped() const {
    return job.options.firingsLeft && *job.options.firingsLeft <= 0;
  }

  Job &job;
  mlir::Operation *scope = nullptr;
  SharedValues shared;
  Interpreter interpreter;
  Budget budget;
  bool scopesAreStale = false;
  bool hasChanged = false;
  Worklist worklist;
  /// The ops that a rule may still rewrite after a change further away.
  Worklist declined;
  /// Such ops may use their own results, so rules would go in circles.
  llvm::DenseSet<mlir::Operation *> unreachable;

  Draft *draft = nullptr;
  /// The uses that the draft's replacements have for the while.
  llvm::SmallVector<std::pair<mlir::OpOperand *, mlir::Value>> borrowed;
};

} // namespace refold

#endif // REFOLD_DRIVER_DRIVER_H
