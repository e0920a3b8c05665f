#include "refold-c/Refold.h"

#include "refold/Registration.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace refold;

static RefoldRuleSet own(FailureOr<RuleSet> rules) {
  return {failed(rules) ? nullptr : new RuleSet(std::move(*rules))};
}

static MlirLogicalResult withSettings(
    MlirOperation target, MlirAttribute settings,
    function_ref<LogicalResult(Operation *, const ApplyOptions &)> apply) {
  ApplyOptions options;
  options.settings = dyn_cast_or_null<DictionaryAttr>(unwrap(settings));
  if (unwrap(settings) && !options.settings)
    return wrap(LogicalResult(emitError(unwrap(target)->getLoc(),
                                        "the settings must be a dictionary")));
  return wrap(apply(unwrap(target), options));
}

RefoldRuleSet refoldRuleSetLoad(MlirContext context, intptr_t count,
                                const MlirStringRef *selectors) {
  std::vector<std::string> names;
  for (MlirStringRef selector : ArrayRef(selectors, count))
    names.emplace_back(unwrap(selector));
  return own(RuleSet::load(names, UnknownLoc::get(unwrap(context))));
}

RefoldRuleSet refoldRuleSetLoadCompiled(MlirContext context,
                                        MlirStringRef bytes) {
  return own(RuleSet::load({unwrap(bytes), "compiled rules"}, unwrap(context)));
}

void refoldRuleSetDestroy(RefoldRuleSet rules) {
  delete static_cast<RuleSet *>(rules.ptr);
}

MlirLogicalResult refoldRuleSetApply(RefoldRuleSet rules, MlirOperation target,
                                     MlirAttribute settings) {
  return withSettings(
      target, settings, [&](Operation *op, const ApplyOptions &options) {
        return static_cast<RuleSet *>(rules.ptr)->apply(op, options);
      });
}

MlirLogicalResult refoldApplySequence(MlirStringRef name, MlirOperation target,
                                      MlirAttribute settings) {
  return withSettings(target, settings,
                      [&](Operation *op, const ApplyOptions &options) {
                        return applySequence(unwrap(name), op, options);
                      });
}

void refoldRegisterTransformOps(MlirDialectRegistry registry) {
  registerTransformOps(*unwrap(registry));
}

void refoldRegisterPass() { registerRefoldPass(); }
