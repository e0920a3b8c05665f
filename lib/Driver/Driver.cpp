// Applies a rule set until nothing changes.
//
// Unlike MLIR's greedy driver it neither folds nor simplifies: it visits the
// ops that some rule is rooted at, in program order, and follows each rewrite
// through the ops that it builds before it goes on.

#include "Driver/Budget.h"
#include "Driver/Observer.h"
#include "Driver/Worklist.h"
#include "Natives/Table.h"
#include "refold/RuleSet.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"

#include <mutex>

using namespace mlir;
using namespace refold;
using Outcome = Interpreter::Outcome;

namespace {
/// What the drivers of one `apply` have in common.
struct Job {
  const RuleSet &rules;
  const ApplyOptions &options;
  SmallVector<Observer *, 2> observers;
  std::mutex listening;

  void notify(function_ref<void(RewriterBase::Listener &)> event) {
    if (!options.listener)
      return;
    std::lock_guard<std::mutex> lock(listening);
    event(*options.listener);
  }
};

/// Rewrites the ops in one scope, but not those in isolated ops inside it.
class Driver {
public:
  Driver(Job &job, Operation *scope)
      : job(job), scope(scope), shared(scope),
        interpreter(scope->getContext(), job.options.settings, &shared) {}

  LogicalResult run();
  /// The isolated ops in the scope, once it has been rewritten.
  std::vector<Operation *> innerScopes;

private:
  void survey(Operation *parent, std::vector<Operation *> &roots);
  LogicalResult sweep(ArrayRef<Operation *> roots);
  void push(Operation *op);
  Outcome rewrite(Operation *op);
  Outcome fire(const Rule &rule);
  void replace(Operation *op, ValueRange with);
  void eraseWithDeadProducers(Operation *op);
  bool isStopped() const {
    return job.options.firingsLeft && *job.options.firingsLeft <= 0;
  }

  Job &job;
  Operation *scope;
  SharedValues shared;
  Interpreter interpreter;
  Budget budget;
  bool scopesAreStale = false;
  bool hasChanged = false;
  Worklist worklist;
  /// The ops that a rule may still rewrite after a change further away.
  Worklist declined;
  /// Such ops may use their own results, so rules would go in circles.
  DenseSet<Operation *> unreachable;
};
} // namespace

void Driver::push(Operation *op) {
  if (!job.rules.rootedAt(op->getName()).empty() && !unreachable.contains(op))
    worklist.push(op);
}

/// Finds the inner scopes, and the ops that some rule is rooted at.
void Driver::survey(Operation *parent, std::vector<Operation *> &roots) {
  for (Region &region : parent->getRegions()) {
    llvm::SmallPtrSet<Block *, 4> reachable;
    if (!region.empty())
      reachable.insert_range(llvm::depth_first(&region.front()));
    for (Block &block : region) {
      if (!reachable.contains(&block)) {
        block.walk([&](Operation *op) { unreachable.insert(op); });
        continue;
      }
      for (Operation &op : block) {
        budget.allowForOps(1);
        if (!job.rules.rootedAt(op.getName()).empty())
          roots.push_back(&op);
        if (op.getNumRegions() == 0)
          continue;
        if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
          innerScopes.push_back(&op);
        else
          survey(&op, roots);
      }
    }
  }
}

void Driver::eraseWithDeadProducers(Operation *op) {
  llvm::SmallSetVector<Operation *, 8> candidates;
  auto erase = [&](Operation *dead) {
    dead->walk([&](Operation *gone) {
      for (Value operand : gone->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && !dead->isAncestor(producer))
          candidates.insert(producer);
      if (gone != dead)
        candidates.remove(gone);
      worklist.remove(gone);
      declined.remove(gone);
      unreachable.erase(gone);
      scopesAreStale |= gone->getNumRegions() != 0 && !innerScopes.empty();
      shared.forget(gone);
      interpreter.uses.forget(gone);
      job.notify([&](auto &listener) { listener.notifyOperationErased(gone); });
    });
    dead->erase();
  };
  // A result that was never used leaves its replacement dead as well.
  for (Operation *fresh : interpreter.getCreated())
    if (fresh->use_empty() && fresh->hasTrait<OpTrait::ConstantLike>())
      candidates.insert(fresh);
  for (Value value : interpreter.getReplacement())
    if (value.use_empty() && value.getDefiningOp())
      candidates.insert(value.getDefiningOp());
  erase(op);
  while (!candidates.empty()) {
    Operation *candidate = candidates.pop_back_val();
    if (candidate->use_empty() && scope->isProperAncestor(candidate) &&
        (wouldOpBeTriviallyDead(candidate) || isPureWithoutSayingSo(candidate)))
      erase(candidate);
  }
}

void Driver::replace(Operation *op, ValueRange with) {
  ArrayRef<Operation *> created = interpreter.getCreated();
  job.notify([&](RewriterBase::Listener &listener) {
    for (Operation *fresh : created)
      listener.notifyOperationInserted(fresh, {});
    if (!with.empty())
      listener.notifyOperationReplaced(op, with);
  });
  for (auto [from, to] : llvm::zip(op->getResults(), with)) {
    for (OpOperand &use : llvm::make_early_inc_range(from.getUses())) {
      use.set(to);
      push(use.getOwner());
      job.notify([&](auto &listener) {
        listener.notifyOperationModified(use.getOwner());
      });
    }
    shared.replace(from, to);
  }
  for (Operation *fresh : llvm::reverse(created)) {
    push(fresh);
    scopesAreStale |= fresh->getNumRegions() != 0 && !innerScopes.empty();
  }
  hasChanged = true;
  eraseWithDeadProducers(op);
}

Outcome Driver::fire(const Rule &rule) {
  Outcome outcome = interpreter.build();
  if (outcome != Outcome::Applies)
    return outcome;
  Operation *anchor = interpreter.getAnchor();
  if (failed(budget.spend(rule, interpreter.getCreated().size(),
                          anchor->getLoc()))) {
    interpreter.rollBack();
    return Outcome::Fails;
  }
  for (Observer *observer : job.observers)
    observer->willFire(rule, interpreter);
  replace(anchor, interpreter.getReplacement());
  if (job.options.firingsLeft)
    --*job.options.firingsLeft;
  return Outcome::Applies;
}

Outcome Driver::rewrite(Operation *op) {
  std::optional<OperationName> producer = firstProducerOf(op);
  bool gotAnywhere = false;
  for (const Rule *rule : job.rules.rootedAt(op->getName())) {
    if (!rule->allowsFirstProducer(producer))
      continue;
    gotAnywhere = true;
    Outcome outcome = interpreter.match(*rule, op);
    if (outcome == Outcome::Applies) {
      outcome = Outcome::Declines;
      // The scope itself must stay, even if it is the mask around the op.
      if (interpreter.getAnchor() != scope)
        scope->getContext()->executeAction<FireAction>(
            [&] { outcome = fire(*rule); }, {op->getBlock()}, *rule);
    }
    if (outcome != Outcome::Declines)
      return outcome;
  }
  // Any other op comes back by itself if it gets a new operand.
  if (gotAnywhere)
    declined.push(op);
  return Outcome::Declines;
}

LogicalResult Driver::sweep(ArrayRef<Operation *> roots) {
  worklist.pushInOrder(roots);
  interpreter.uses.clear();
  hasChanged = false;
  size_t rootsLeft = worklist.height();
  while (!worklist.empty() && !isStopped()) {
    Operation *op = worklist.pop();
    if (worklist.height() < rootsLeft) {
      rootsLeft = worklist.height();
      budget.refill();
    }
    if (rewrite(op) == Outcome::Fails)
      return failure();
  }
  return success();
}

LogicalResult Driver::run() {
  std::vector<Operation *> roots;
  survey(scope, roots);
  if (failed(sweep(roots)))
    return failure();
  // A guard may look further than a rewrite's users, so only a sweep in which
  // nothing fires proves that the work is done.
  constexpr int sweepLimit = 64;
  for (int count = 1; hasChanged && !isStopped(); ++count) {
    if (count == sweepLimit)
      return budget.reportLoop(scope->getLoc());
    if (failed(sweep(declined.take())))
      return failure();
  }
  if (scopesAreStale) {
    innerScopes.clear();
    survey(scope, roots);
  }
  if (isStopped())
    innerScopes.clear();
  return success();
}

static LogicalResult rewriteScope(Job &job, Operation *scope) {
  std::vector<Operation *> inner;
  {
    Driver driver(job, scope);
    if (failed(driver.run()))
      return failure();
    inner = std::move(driver.innerScopes);
  }
  auto rewriteInner = [&](Operation *op) { return rewriteScope(job, op); };
  // Whoever counts or watches firings needs them in a fixed order.
  MLIRContext *context = scope->getContext();
  if (job.options.firingsLeft || !job.observers.empty() ||
      context->hasActionHandler())
    return success(llvm::all_of(
        inner, [&](Operation *op) { return succeeded(rewriteInner(op)); }));
  return failableParallelForEach(context, inner, rewriteInner);
}

LogicalResult RuleSet::apply(Operation *target,
                             const ApplyOptions &options) const {
  Job job{*this, options, {}, {}};
  RemarkReporter remarks;
  if (RemarkReporter::start(target))
    job.observers.push_back(&remarks);
  if (options.observer)
    job.observers.push_back(options.observer);
  if (failed(rewriteScope(job, target)))
    return failure();
  for (Observer *observer : job.observers)
    observer->didFinish(*this, target, options.settings);
  return success();
}
