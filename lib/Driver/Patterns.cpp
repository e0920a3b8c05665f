// Offers a rule set to MLIR's own drivers, as one thin pattern for each root.
//
// A pattern follows its rewrite through the ops that it builds, and only then
// tells the rewriter, which sees one replacement.

#include "Driver/Driver.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/MapVector.h"

#include <atomic>

using namespace mlir;
using namespace refold;

namespace {
/// The state of one thread.
struct Worker {
  Worker(const RuleSet &rules, const ApplyOptions &options,
         const Callers &callers, MLIRContext *context)
      : job{rules, options, callers, {&remarks}}, driver(job, context) {}

  /// Rules may also loop with other patterns, which shows as more rewrites in a
  /// row than the size of their function explains.
  LogicalResult spend(const Draft &draft) {
    Operation *owner =
        draft.anchor->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
    if (std::exchange(scope, owner) != owner && owner) {
      budget = {};
      owner->walk([&](Operation *) { budget.allowForOps(1); });
    }
    return budget.spend(*draft.rule, /*opCount=*/0, draft.anchor->getLoc());
  }

  RemarkReporter remarks;
  Job job;
  Driver driver;
  Budget budget;
  Operation *scope = nullptr;
};

/// What the patterns of one set have in common, across threads.
class Shared {
public:
  Shared(RuleSet rules, DictionaryAttr settings,
         std::function<void(PatternRewriter &)> onError,
         std::shared_ptr<const Callers> callers)
      : rules(std::move(rules)), options{settings},
        callers(callers ? std::move(callers) : lookUpCallers(nullptr)),
        onError(std::move(onError)) {}

  /// Reports an error, after which the rules match nothing more.
  void fail(PatternRewriter &rewriter) {
    if (!hasFailed.exchange(true) && onError)
      onError(rewriter);
  }
  std::unique_ptr<Worker> borrow(MLIRContext *context) {
    std::lock_guard<std::mutex> lock(mutex);
    if (idle.empty())
      return std::make_unique<Worker>(rules, options, *callers, context);
    return idle.pop_back_val();
  }
  void giveBack(std::unique_ptr<Worker> worker) {
    std::lock_guard<std::mutex> lock(mutex);
    idle.push_back(std::move(worker));
  }

  const RuleSet rules;
  const ApplyOptions options;
  const std::shared_ptr<const Callers> callers;
  std::atomic<bool> hasFailed = false, hasSoundSettings = false;

private:
  const std::function<void(PatternRewriter &)> onError;
  std::mutex mutex;
  SmallVector<std::unique_ptr<Worker>> idle;
};

/// Dialect conversion replaces values only at its end. For its own lifetime,
/// this gives an op the operands that it will have then.
class CurrentOperands {
public:
  CurrentOperands(Operation *op, ConversionPatternRewriter *rewriter) {
    if (!rewriter)
      return;
    for (OpOperand &use : op->getOpOperands()) {
      Value current = rewriter->getRemappedValue(use.get());
      if (current && current != use.get() &&
          current.getType() == use.get().getType()) {
        original.emplace_back(&use, use.get());
        use.set(current);
      }
    }
  }
  CurrentOperands(const CurrentOperands &) = delete;
  CurrentOperands &operator=(const CurrentOperands &) = delete;
  ~CurrentOperands() {
    for (auto [use, value] : original)
      use->set(value);
  }

private:
  SmallVector<std::pair<OpOperand *, Value>> original;
};

class RulesAtRoot : public RewritePattern {
public:
  using RewritePattern::MatchAnyOpTypeTag;

  template <typename Root>
  RulesAtRoot(Root root, unsigned benefit, MLIRContext *context,
              std::shared_ptr<Shared> shared)
      : RewritePattern(root, benefit, context), shared(std::move(shared)) {
    setDebugName("refold");
    setHasBoundedRewriteRecursion();
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override;

private:
  std::shared_ptr<Shared> shared;
};
} // namespace

static void announce(Operation *op, OpBuilder::Listener &listener) {
  listener.notifyOperationInserted(op, {});
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      listener.notifyBlockInserted(&block, /*previous=*/nullptr, {});
      for (Operation &nested : block)
        announce(&nested, listener);
    }
  }
}

static void carryOut(Draft &draft, PatternRewriter &rewriter) {
  if (OpBuilder::Listener *listener = rewriter.getListener()) {
    // As if the last had moved first, so that each stood before the terminator.
    for (Operation *op : llvm::reverse(draft.hoisted)) {
      Block &body = draft.anchor->getRegion(0).front();
      listener->notifyOperationInserted(
          op, {&body, body.getTerminator()->getIterator()});
    }
    for (Operation *op : draft.created.items())
      if (!draft.created.contains(op->getParentOp()))
        announce(op, *listener);
  }
  for (const auto &[op, values] : llvm::reverse(draft.replacements)) {
    if (op != draft.anchor && !rewriter.canRecoverFromRewriteFailure()) {
      if (!values.empty())
        rewriter.replaceAllOpUsesWith(op, values);
    } else if (!values.empty()) {
      rewriter.replaceOp(op, values);
    } else if (op == draft.anchor) {
      rewriter.eraseOp(op);
    }
  }
}

LogicalResult RulesAtRoot::matchAndRewrite(Operation *op,
                                           PatternRewriter &rewriter) const {
  // Of MLIR's rewriters, only that of dialect conversion can recover.
  auto *conversion = rewriter.canRecoverFromRewriteFailure()
                         ? static_cast<ConversionPatternRewriter *>(&rewriter)
                         : nullptr;
  // A masked op goes together with its mask. The walk driver lets a pattern
  // erase only the op that it visits; conversion visits only illegal ones.
  if (shared->hasFailed ||
      (!conversion && isa_and_nonnull<vector::MaskOp>(op->getParentOp())))
    return failure();
  auto mask = dyn_cast<vector::MaskOp>(op);
  Operation *masked = mask ? mask.getMaskableOp() : nullptr;
  auto mayMatch = [producer = firstProducerOf(op)](const Rule *rule) {
    return rule->allowsFirstProducer(producer);
  };
  if (!conversion && !mask && shared->hasSoundSettings &&
      llvm::none_of(shared->rules.rootedAt(op->getName()), mayMatch))
    return failure();

  std::unique_ptr<Worker> worker = shared->borrow(getContext());
  Draft draft;
  draft.seesReplacedOps = conversion;
  bool isSound = shared->hasSoundSettings ||
                 succeeded(shared->rules.checkSettings(shared->options.settings,
                                                       op->getLoc()));
  if (isSound && !shared->hasSoundSettings)
    shared->hasSoundSettings = true;
  for (Operation *root : {masked, op}) {
    if (!root || !isSound || draft.anchor)
      continue;
    CurrentOperands operands(root, conversion);
    isSound = succeeded(worker->driver.prepare(root, draft)) &&
              (!draft.anchor || succeeded(worker->spend(draft)));
  }
  shared->giveBack(std::move(worker));
  if (!isSound)
    shared->fail(rewriter);
  if (!draft.anchor)
    return failure();
  carryOut(draft, rewriter);
  return success();
}

void RuleSet::addTo(RewritePatternSet &patterns, DictionaryAttr settings,
                    std::function<void(PatternRewriter &)> onError,
                    std::shared_ptr<const Callers> callers) const {
  auto shared = std::make_shared<Shared>(*this, settings, std::move(onError),
                                         std::move(callers));
  MLIRContext *context = patterns.getContext();
  llvm::MapVector<StringRef, unsigned> benefits;
  auto offer = [&](StringRef root, unsigned benefit) {
    benefits[root] = std::max(benefits[root], 1 + benefit);
  };
  bool coversAnyOp = false;
  for (const Rule *rule : getRules()) {
    coversAnyOp |= !rule->root;
    if (!rule->root)
      continue;
    offer(rule->root->getStringRef(), rootedAt(*rule->root).front()->benefit);
    if (rule->root->hasInterface<vector::MaskableOpInterface>())
      offer(vector::MaskOp::getOperationName(), rule->benefit);
  }
  for (auto [root, benefit] : benefits)
    patterns.add<RulesAtRoot>(root, benefit, context, shared);
  if (coversAnyOp)
    patterns.add<RulesAtRoot>(RulesAtRoot::MatchAnyOpTypeTag(), 1, context,
                              shared);
}
