// Offers a rule set to MLIR's own drivers, as one thin pattern for each root.

#include "Driver/Budget.h"
#include "Driver/Observer.h"
#include "refold/RuleSet.h"

#include <atomic>
#include <mutex>

using namespace mlir;
using namespace refold;
using Outcome = Interpreter::Outcome;

namespace {
/// The state of one thread.
struct Worker {
  Worker(MLIRContext *context, DictionaryAttr settings)
      : interpreter(context, settings, /*shared=*/nullptr) {}

  /// The driver does not say where one op's rewriting ends, so a loop shows as
  /// more firings in a row than the size of their function explains.
  LogicalResult spend(const Rule &rule) {
    Operation *anchor = interpreter.getAnchor();
    Operation *owner =
        anchor->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
    if (std::exchange(scope, owner) != owner && owner) {
      budget = {};
      owner->walk([&](Operation *) { budget.allowForOps(1); });
    }
    return budget.spend(rule, interpreter.getCreated().size(),
                        anchor->getLoc());
  }

  Interpreter interpreter;
  Budget budget;
  Operation *scope = nullptr;
};

/// What the patterns of one set have in common, across threads.
class Shared {
public:
  Shared(RuleSet rules, DictionaryAttr settings,
         std::function<void(PatternRewriter &)> onError)
      : rules(std::move(rules)), onError(std::move(onError)),
        settings(settings) {}

  std::unique_ptr<Worker> borrow(MLIRContext *context) {
    std::lock_guard<std::mutex> lock(mutex);
    if (idle.empty())
      return std::make_unique<Worker>(context, settings);
    return idle.pop_back_val();
  }
  void giveBack(std::unique_ptr<Worker> worker) {
    std::lock_guard<std::mutex> lock(mutex);
    idle.push_back(std::move(worker));
  }

  const RuleSet rules;
  const std::function<void(PatternRewriter &)> onError;
  std::atomic<bool> hasFailed = false;

private:
  DictionaryAttr settings;
  std::mutex mutex;
  SmallVector<std::unique_ptr<Worker>> idle;
};

class RulesAtRoot : public RewritePattern {
public:
  using RewritePattern::MatchAnyOpTypeTag;

  template <typename Root>
  RulesAtRoot(Root root, unsigned benefit, MLIRContext *context,
              std::shared_ptr<Shared> shared)
      : RewritePattern(root, benefit, context), shared(std::move(shared)) {
    setDebugName("refold");
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override;

private:
  Outcome fire(const Rule &rule, Worker &worker,
               PatternRewriter &rewriter) const;

  std::shared_ptr<Shared> shared;
};
} // namespace

Outcome RulesAtRoot::fire(const Rule &rule, Worker &worker,
                          PatternRewriter &rewriter) const {
  Interpreter &interpreter = worker.interpreter;
  Outcome outcome = interpreter.build();
  if (outcome != Outcome::Applies)
    return outcome;
  Operation *anchor = interpreter.getAnchor();
  if (failed(worker.spend(rule))) {
    interpreter.rollBack();
    return Outcome::Fails;
  }
  RemarkReporter().willFire(rule, interpreter);
  if (OpBuilder::Listener *listener = rewriter.getListener())
    for (Operation *op : interpreter.getCreated())
      listener->notifyOperationInserted(op, {});
  if (interpreter.getReplacement().empty())
    rewriter.eraseOp(anchor);
  else
    rewriter.replaceOp(anchor, interpreter.getReplacement());
  return Outcome::Applies;
}

LogicalResult RulesAtRoot::matchAndRewrite(Operation *op,
                                           PatternRewriter &rewriter) const {
  if (shared->hasFailed)
    return failure();
  std::unique_ptr<Worker> worker = shared->borrow(getContext());
  // Other patterns change the IR without telling us.
  worker->interpreter.uses.clear();
  Outcome outcome = Outcome::Declines;
  std::optional<OperationName> producer = firstProducerOf(op);
  for (const Rule *rule : shared->rules.rootedAt(op->getName())) {
    if (!rule->allowsFirstProducer(producer))
      continue;
    outcome = worker->interpreter.match(*rule, op);
    if (outcome == Outcome::Applies)
      outcome = fire(*rule, *worker, rewriter);
    if (outcome != Outcome::Declines)
      break;
  }
  shared->giveBack(std::move(worker));
  if (outcome == Outcome::Fails && !shared->hasFailed.exchange(true) &&
      shared->onError)
    shared->onError(rewriter);
  return success(outcome == Outcome::Applies);
}

void RuleSet::addTo(RewritePatternSet &patterns, DictionaryAttr settings,
                    std::function<void(PatternRewriter &)> onError) const {
  auto shared = std::make_shared<Shared>(*this, settings, std::move(onError));
  MLIRContext *context = patterns.getContext();
  DenseSet<OperationName> roots;
  bool coversAnyOp = false;
  for (const Rule *rule : getRules()) {
    if (rule->root && roots.insert(*rule->root).second)
      patterns.add<RulesAtRoot>(rule->root->getStringRef(),
                                1 + rootedAt(*rule->root).front()->benefit,
                                context, shared);
    if (!rule->root && !std::exchange(coversAnyOp, true))
      patterns.add<RulesAtRoot>(RulesAtRoot::MatchAnyOpTypeTag(), 1, context,
                                shared);
  }
}
