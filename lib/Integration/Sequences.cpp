// Runs the embedded transform scripts.

#include "Integration/Session.h"
#include "Loading/Embedded.h"
#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/Utils.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace refold;

/// All scripts as one module, parsed once for each context.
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
  OwningOpRef<ModuleOp> library;
  for (const EmbeddedFile &file : ArrayRef(embeddedFiles, embeddedFileCount)) {
    if (!StringRef(file.path).ends_with(".mlir"))
      continue;
    auto script = parseSourceString<ModuleOp>(
        file.text, context, ("transforms/" + StringRef(file.path)).str());
    if (!script)
      return nullptr;
    if (!library)
      library = std::move(script);
    else if (failed(transform::detail::mergeSymbolsInto(*library,
                                                        std::move(script))))
      return nullptr;
  }
  dialect->scripts = std::move(library);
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
        });
  }
  return emitError(target->getLoc())
         << "there is no sequence '" << name << "'" << suggest(name, names);
}
