// Runs the embedded transform scripts.

#include "Integration/Session.h"
#include "Loading/Embedded.h"
#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace refold;

/// The named sequences, parsed once for each context.
static ModuleOp embeddedScripts(MLIRContext *context) {
  auto *dialect = context->getOrLoadDialect<RefoldDialect>();
  std::lock_guard<std::recursive_mutex> lock(dialect->loading);
  if (dialect->scripts)
    return *dialect->scripts;
  if (!RegisteredOperationName::lookup("transform.refold.apply_rules",
                                       context)) {
    DialectRegistry registry;
    registerTransformOps(registry);
    context->appendDialectRegistry(registry);
  }
  dialect->scripts = parseSourceString<ModuleOp>(
      embeddedAt("refold.mlir")->text,
      ParserConfig(context, /*verifyAfterParse=*/false),
      "transforms/refold.mlir");
  return *dialect->scripts;
}

LogicalResult refold::applySequence(StringRef name, Operation *target,
                                    const ApplyOptions &options,
                                    ArrayRef<std::string> exclude) {
  ModuleOp scripts = embeddedScripts(target->getContext());
  if (!scripts)
    return failure();
  SmallVector<StringRef> names;
  for (auto sequence : scripts.getOps<transform::NamedSequenceOp>()) {
    if (names.emplace_back(sequence.getSymName()) != name)
      continue;
    return transform::applyTransforms(
        target, sequence, {},
        transform::TransformOptions().enableExpensiveChecks(false),
        /*enforceToplevelTransformOp=*/false,
        [&](transform::TransformState &state) {
          Session &session = state.addExtension<Session>();
          session.options = options;
          session.exclude = exclude;
          session.isEmbedded = true;
        });
  }
  return emitError(target->getLoc())
         << "there is no sequence '" << name << "'" << suggest(name, names);
}
