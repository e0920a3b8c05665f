#include "Driver/Driver.h"

#include "Terms/Effects.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace refold;
using Outcome = Interpreter::Outcome;

void Job::notify(function_ref<void(RewriterBase::Listener &)> event) {
  if (!options.listener)
    return;
  std::lock_guard<std::mutex> lock(listening);
  event(*options.listener);
}

Driver::Driver(Job &job, MLIRContext *context)
    : job(job), shared(/*scope=*/nullptr),
      interpreter(context, job.options.settings, shared, job.callers) {
  if (job.options.observer)
    interpreter.tracer = job.options.observer->getTracer();
}

void Driver::push(Operation *op) {
  if (!job.rules.rootedAt(op->getName()).empty() &&
      (draft ? draft->created.contains(op) : !unreachable.contains(op)))
    worklist.push(op);
}

/// Finds the inner scopes, and the ops that some rule is rooted at.
void Driver::findRoots(Operation *parent, std::vector<Operation *> &roots) {
  for (Region &region : parent->getRegions()) {
    llvm::SmallPtrSet<Block *, 4> reachable;
    if (!region.empty() && !region.hasOneBlock())
      reachable.insert_range(llvm::depth_first(&region.front()));
    for (Block &block : region) {
      if (!reachable.empty() && !reachable.contains(&block)) {
        block.walk([&](Operation *op) { unreachable.insert(op); });
        continue;
      }
      for (Operation &op : block) {
        if (job.options.spared && op.getDialect() == job.options.spared)
          continue;
        budget.allowForOps(1);
        if (!job.rules.rootedAt(op.getName()).empty())
          roots.push_back(&op);
        if (op.getNumRegions() == 0)
          continue;
        if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
          innerScopes.push_back(&op);
        else
          findRoots(&op, roots);
      }
    }
  }
}

bool Driver::mayErase(Operation *op) const {
  if (!draft)
    return scope->isProperAncestor(op);
  auto isResult = [&](Value value) { return value.getDefiningOp() == op; };
  return draft->created.contains(op) &&
         llvm::none_of(draft->replacements,
                       [&](const Replacement &replacement) {
                         return llvm::any_of(replacement.values, isResult);
                       });
}

bool Driver::mayReplace(const Replacement &replacement) const {
  Operation *op = replacement.op;
  if (!draft)
    return scope->isProperAncestor(op) &&
           (op == interpreter.getAnchor() || !job.options.spared ||
            op->getDialect() != job.options.spared);
  // MLIR's walk driver lets a pattern erase only the op that it visits.
  return op == interpreter.getAnchor() ||
         (!draft->anchor && isRemovable(op) &&
          interpreter.getReplacements()[0].op == interpreter.getAnchor());
}

void Driver::eraseWithDeadProducers() {
  llvm::SmallSetVector<Operation *, 8> candidates;
  auto erase = [&](Operation *dead) {
    auto forget = [&](Operation *gone) {
      for (Value operand : gone->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && producer != dead &&
            (gone == dead || !dead->isAncestor(producer)))
          candidates.insert(producer);
      if (gone != dead)
        candidates.remove(gone);
      worklist.remove(gone);
      declined.remove(gone);
      unreachable.erase(gone);
      scopesAreStale |= gone->getNumRegions() != 0 && !innerScopes.empty();
      shared.forget(gone);
      interpreter.forget(gone);
      if (draft)
        draft->created.remove(gone);
      job.notify([&](auto &listener) { listener.notifyOperationErased(gone); });
    };
    if (dead->getNumRegions() == 0)
      forget(dead);
    else
      dead->walk(forget);
    dead->erase();
  };
  // A result that was never used leaves its replacement dead as well.
  for (Operation *fresh : interpreter.getCreated())
    if (fresh->use_empty() && fresh->hasTrait<OpTrait::ConstantLike>())
      candidates.insert(fresh);
  for (Operation *clone : interpreter.getClones())
    if (clone->use_empty())
      candidates.insert(clone);
  ArrayRef<Replacement> replacements = interpreter.getReplacements();
  for (const Replacement &replacement : replacements)
    for (Value value : replacement.values)
      if (value.use_empty() && value.getDefiningOp())
        candidates.insert(value.getDefiningOp());
  for (const Replacement &replacement : replacements)
    candidates.insert(replacement.op);
  while (!candidates.empty()) {
    Operation *candidate = candidates.pop_back_val();
    auto isReplaced = [&](const Replacement &replacement) {
      return replacement.op == candidate;
    };
    if (candidate->use_empty() &&
        (llvm::any_of(replacements, isReplaced) ||
         (mayErase(candidate) && isRemovable(candidate))))
      erase(candidate);
  }
}

void Driver::replace() {
  ArrayRef<Operation *> created = interpreter.getCreated();
  job.notify([&](RewriterBase::Listener &listener) {
    for (Operation *fresh : created)
      listener.notifyOperationInserted(fresh, {});
    for (const Replacement &replacement : interpreter.getReplacements())
      if (!replacement.values.empty())
        listener.notifyOperationReplaced(replacement.op, replacement.values);
  });
  for (const auto &[op, values] : interpreter.getReplacements()) {
    for (auto [from, to] : llvm::zip(op->getResults(), values)) {
      for (OpOperand &use : llvm::make_early_inc_range(from.getUses())) {
        use.set(to);
        push(use.getOwner());
        job.notify([&](auto &listener) {
          listener.notifyOperationModified(use.getOwner());
        });
      }
      shared.replace(from, to);
    }
  }
  for (Operation *fresh : llvm::reverse(created)) {
    push(fresh);
    scopesAreStale |= fresh->getNumRegions() != 0 && !innerScopes.empty();
  }
  hasChanged = true;
  if (!draft || interpreter.getAnchor() != draft->anchor)
    eraseWithDeadProducers();
}

/// Adds the rewrite that is about to take place to the draft.
void Driver::record(const Rule &rule) {
  Operation *anchor = interpreter.getAnchor();
  for (Operation *op : interpreter.getCreated())
    draft->created.push(op);
  if (draft->anchor) {
    for (auto [from, to] : llvm::zip(anchor->getResults(),
                                     interpreter.getReplacements()[0].values))
      for (Replacement &earlier : draft->replacements)
        llvm::replace(earlier.values, Value(from), to);
    return;
  }
  draft->anchor = anchor;
  draft->rule = &rule;
  draft->replacements.assign(interpreter.getReplacements());
  draft->hoisted.assign(interpreter.getHoisted());
  for (const Replacement &replacement : draft->replacements)
    for (OpOperand &use : replacement.op->getUses())
      borrowed.emplace_back(&use, use.get());
}

Outcome Driver::fire(const Rule &rule) {
  Outcome outcome = interpreter.build();
  if (outcome != Outcome::Applies)
    return outcome;
  if (!llvm::all_of(interpreter.getReplacements(),
                    [&](const Replacement &one) { return mayReplace(one); })) {
    interpreter.rollBack();
    return Outcome::Declines;
  }
  Operation *anchor = interpreter.getAnchor();
  if (failed(budget.spend(rule, interpreter.getCreated().size(),
                          anchor->getLoc()))) {
    interpreter.rollBack();
    return Outcome::Fails;
  }
  for (Observer *observer : job.observers)
    observer->willFire(rule, interpreter);
  if (draft)
    record(rule);
  interpreter.noteRewrite();
  replace();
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
        op->getContext()->executeAction<FireAction>(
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
  interpreter.forgetAll();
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

LogicalResult Driver::run(Operation *newScope) {
  scope = newScope;
  shared = SharedValues(scope);
  budget = {};
  scopesAreStale = false;
  worklist.clear();
  declined.clear();
  unreachable.clear();
  innerScopes.clear();
  interpreter.forgetWarnings();

  std::vector<Operation *> roots;
  findRoots(scope, roots);
  if (failed(sweep(roots)))
    return failure();
  // A guard may look further than a rewrite's users, so only a sweep in which
  // nothing fires proves that the work is done. Sweeps take turns in direction,
  // since an op may wait for earlier ones or for later ones.
  while (hasChanged && !isStopped()) {
    SmallVector<Operation *, 0> waiting = declined.take();
    std::reverse(waiting.begin(), waiting.end());
    if (failed(budget.spendSweep(scope->getLoc())) || failed(sweep(waiting)))
      return failure();
  }
  if (scopesAreStale) {
    innerScopes.clear();
    findRoots(scope, roots);
  }
  if (isStopped())
    innerScopes.clear();
  return success();
}

LogicalResult Driver::prepare(Operation *root, Draft &result) {
  draft = &result;
  interpreter.survey.isShortLived = true;
  shared.sharesConstants = !draft->seesReplacedOps;
  LogicalResult outcome = sweep(root);
  for (auto [use, value] : llvm::reverse(borrowed))
    use->set(value);
  // Other patterns change the IR without telling us.
  borrowed.clear();
  worklist.clear();
  declined.clear();
  if (draft->anchor)
    shared.clear();
  draft = nullptr;
  return outcome;
}

namespace {
/// Passes drivers on from scope to scope, with the forms of ops that they have
/// verified and the memory that they hold.
class DriverPool {
public:
  explicit DriverPool(Job &job) : job(job) {}
  LogicalResult rewriteScope(Operation *scope);

private:
  std::unique_ptr<Driver> take(MLIRContext *context) {
    std::lock_guard<std::mutex> lock(mutex);
    return idle.empty() ? std::make_unique<Driver>(job, context)
                        : idle.pop_back_val();
  }
  void giveBack(std::unique_ptr<Driver> driver) {
    std::lock_guard<std::mutex> lock(mutex);
    idle.push_back(std::move(driver));
  }

  Job &job;
  std::mutex mutex;
  SmallVector<std::unique_ptr<Driver>> idle;
};
} // namespace

LogicalResult DriverPool::rewriteScope(Operation *scope) {
  std::unique_ptr<Driver> driver = take(scope->getContext());
  if (failed(driver->run(scope)))
    return failure();
  std::vector<Operation *> inner = std::move(driver->innerScopes);
  giveBack(std::move(driver));

  auto rewriteInner = [&](Operation *op) { return rewriteScope(op); };
  // Whoever counts or watches firings needs them in a fixed order.
  MLIRContext *context = scope->getContext();
  if (job.options.firingsLeft || !job.observers.empty() ||
      context->hasActionHandler())
    return success(llvm::all_of(
        inner, [&](Operation *op) { return succeeded(rewriteInner(op)); }));
  return failableParallelForEach(context, inner, rewriteInner);
}

std::shared_ptr<const Callers> refold::lookUpCallers(Operation *module) {
  return std::make_shared<Callers>(module);
}

LogicalResult RuleSet::apply(Operation *target,
                             const ApplyOptions &options) const {
  if (failed(checkSettings(options.settings, target->getLoc())))
    return failure();
  if (options.spared && target->getDialect() == options.spared)
    return success();
  std::shared_ptr<const Callers> callers =
      options.callers ? options.callers : lookUpCallers(target);
  Job job{*this, options, *callers};
  RemarkReporter remarks;
  if (RemarkReporter::start(target))
    job.observers.push_back(&remarks);
  if (options.observer)
    job.observers.push_back(options.observer);
  if (failed(DriverPool(job).rewriteScope(target)))
    return failure();
  for (Observer *observer : job.observers)
    observer->didFinish(*this, target, options.settings);
  return success();
}
