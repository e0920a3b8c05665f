#include "Integration/Session.h"
#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace refold;

#define GET_OP_CLASSES
#include "TransformOps.h.inc"
#define GET_OP_CLASSES
#include "TransformOps.cpp.inc"

static Session &sessionOf(transform::TransformState &state) {
  auto *session = state.getExtension<Session>();
  return session ? *session : state.addExtension<Session>();
}

static std::vector<std::string> strings(ArrayAttr array) {
  std::vector<std::string> result;
  if (array)
    for (StringRef item : array.getAsValueRange<StringAttr>())
      result.push_back(item.str());
  return result;
}

/// The op's own settings, overridden by those of the sequence's caller.
static DictionaryAttr settingsOf(DictionaryAttr own, const Session &session) {
  if (!own || !session.options.settings)
    return own ? own : session.options.settings;
  NamedAttrList merged(own);
  for (NamedAttribute setting : session.options.settings)
    merged.set(setting.getName(), setting.getValue());
  return merged.getDictionary(own.getContext());
}

/// The rules that `op` selects; empty after an error.
template <typename OpTy>
static std::optional<RuleSet> rulesOf(OpTy op, Session &session) {
  auto [entry, isNew] = session.loaded.try_emplace(op);
  if (!isNew)
    return entry->second;
  auto script = op.getLoc()->template findInstanceOf<FileLineColLoc>();
  StringRef folder =
      script ? llvm::sys::path::parent_path(script.getFilename()) : "";
  FailureOr<RuleSet> rules =
      RuleSet::load(strings(op.getRules()), op.getLoc(), folder);
  if (failed(rules) ||
      failed(rules->checkSettings(settingsOf(op.getSettingsAttr(), session),
                                  op.getLoc())))
    return std::nullopt;
  rules = rules->without(strings(op.getExcludeAttr()), op.getLoc(), folder);
  if (succeeded(rules))
    entry->second = rules->without(session.exclude, op.getLoc());
  return entry->second;
}

namespace {
/// Lets handles follow an op to any replacement that their types allow.
class HandleKeeper : public transform::TrackingListener {
public:
  HandleKeeper(transform::TransformState &state,
               transform::TransformOpInterface op)
      : TrackingListener(state, op,
                         {/*skipHandleFn=*/nullptr,
                          /*requireMatchingReplacementOpName=*/false,
                          /*skipCastOps=*/false}) {}

private:
  DiagnosedSilenceableFailure
  findReplacementOp(Operation *&result, Operation *op,
                    ValueRange newValues) const override {
    DiagnosedSilenceableFailure outcome =
        TrackingListener::findReplacementOp(result, op, newValues);
    SmallVector<Value> handles;
    (void)getTransformState().getHandlesForPayloadOp(
        op, handles, /*includeOutOfScope=*/true);
    for (Value handle : handles)
      if (outcome.succeeded())
        outcome =
            cast<transform::TransformHandleTypeInterface>(handle.getType())
                .checkPayload(handle.getLoc(), result);
    return outcome;
  }
};
} // namespace

/// The callers in the payload's root, for the next `count` targets of `op`.
static std::shared_ptr<const Callers>
callersFor(Operation *op, size_t count, Value targets,
           transform::TransformState &state) {
  Operation *root = state.getTopLevel();
  if (!root->hasTrait<OpTrait::SymbolTable>())
    return nullptr;
  Session::Lookup &last = sessionOf(state).lookups[op];
  auto payload = state.getPayloadOps(targets);
  if (last.targetsLeft < count || llvm::equal(payload, std::array{root})) {
    // A loop over many functions would be quadratic with a look-up for each.
    constexpr size_t fewFunctions = 64;
    size_t functions = llvm::range_size(root->getRegion(0).front());
    last = {lookUpCallers(root),
            std::max(llvm::range_size(payload),
                     functions > fewFunctions ? functions : 0)};
  }
  last.targetsLeft -= std::min(count, last.targetsLeft);
  return last.callers;
}

DiagnosedSilenceableFailure
ApplyRulesOp::apply(transform::TransformRewriter &,
                    transform::TransformResults &,
                    transform::TransformState &state) {
  Session &session = sessionOf(state);
  std::optional<RuleSet> rules = rulesOf(*this, session);
  if (!rules)
    return DiagnosedSilenceableFailure::definiteFailure();

  HandleKeeper listener(state, *this);
  ApplyOptions options = session.options;
  if (!session.isEmbedded)
    options.listener = &listener;
  // The running script may be part of its own target.
  options.spared = getOperation()->getDialect();
  options.settings = settingsOf(getSettingsAttr(), session);
  if (!options.callers)
    options.callers =
        callersFor(*this, llvm::range_size(state.getPayloadOps(getTarget())),
                   getTarget(), state);
  int64_t firingsLeft = getMaxFirings() ? getMaxFiringsAttr().getInt() : 0;
  if (getMaxFirings())
    options.firingsLeft = &firingsLeft;
  // This range leaves out a target that an earlier one's rewrite erased.
  for (Operation *target : state.getPayloadOps(getTarget()))
    if (failed(rules->apply(target, options)))
      return DiagnosedSilenceableFailure::definiteFailure();
  return DiagnosedSilenceableFailure::success();
}

void ApplyRulesOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  transform::onlyReadsHandle(getTargetMutable(), effects);
  transform::modifiesPayload(effects);
}

/// Makes the running `transform.apply_patterns` fail. A pattern cannot say so
/// itself, but the op does fail when a live handle loses its payload.
static void failApplyPatterns(transform::TransformState &state,
                              PatternRewriter &rewriter, Location location) {
  OpBuilder builder(location.getContext());
  Region script;
  Value handle =
      builder
          .createBlock(&script, {},
                       transform::AnyOpType::get(builder.getContext()),
                       location)
          ->getArgument(0);
  auto running =
      transform::MergeHandlesOp::create(builder, location, handle, UnitAttr());
  auto later =
      transform::MergeHandlesOp::create(builder, location, handle, UnitAttr());
  OwningOpRef<ModuleOp> owner = ModuleOp::create(location);
  owner->getBodyRegion().takeBody(script);

  Operation *payload = UnrealizedConversionCastOp::create(
      rewriter, location, TypeRange(), ValueRange());
  auto scope = state.make_region_scope(owner->getBodyRegion());
  if (succeeded(
          state.mapBlockArguments(cast<BlockArgument>(handle), {payload})))
    (void)state.applyTransform(running).silence();
  rewriter.replaceOp(payload, ValueRange());
  // This lets the state finish with the handle before the handle goes.
  (void)state.applyTransform(later).silence();
}

namespace {
/// Calls `report` on the first op that the driver visits.
struct ReportOnce : RewritePattern {
  ReportOnce(MLIRContext *context,
             std::function<void(PatternRewriter &)> report)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        report(std::move(report)) {}

  LogicalResult matchAndRewrite(Operation *,
                                PatternRewriter &rewriter) const override {
    if (auto pending = std::exchange(report, nullptr))
      pending(rewriter);
    return failure();
  }

  mutable std::function<void(PatternRewriter &)> report;
};
} // namespace

void ApplyRulePatternsOp::populatePatterns(RewritePatternSet &) {
  emitOpError("needs the state of a transform interpreter");
}

void ApplyRulePatternsOp::populatePatternsWithState(
    RewritePatternSet &patterns, transform::TransformState &state) {
  auto onError = [&state, location = getLoc()](PatternRewriter &rewriter) {
    failApplyPatterns(state, rewriter, location);
  };
  Session &session = sessionOf(state);
  auto owner = dyn_cast<transform::ApplyPatternsOp>((*this)->getParentOp());
  if (std::optional<RuleSet> rules = rulesOf(*this, session))
    rules->addTo(patterns, settingsOf(getSettingsAttr(), session), onError,
                 owner ? callersFor(*this, 1, owner.getTarget(), state)
                       : nullptr);
  else
    patterns.add<ReportOnce>(getContext(), onError);
}

namespace {
struct Extension : transform::TransformDialectExtension<Extension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Extension)

  void init() {
    declareGeneratedDialect<RefoldDialect>();
    registerTransformOps<ApplyRulesOp, ApplyRulePatternsOp>();
  }
};
} // namespace

void refold::registerTransformOps(DialectRegistry &registry) {
  registry.insert<RefoldDialect, transform::TransformDialect>();
  registry.addExtensions<Extension>();
}
