#include "Commands.h"

#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace refold;

FailureOr<RuleSet> Request::loadRules() const {
  FailureOr<RuleSet> loaded = RuleSet::load(
      rules.empty() ? Library(commandLine).packFiles() : rules, commandLine);
  if (failed(loaded) || failed(loaded->checkSettings(settings, commandLine)))
    return failure();
  return loaded->without(exclude, commandLine);
}

OwningOpRef<ModuleOp> Request::parseInput() const {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!file) {
    emitError(commandLine) << "cannot read '" << input
                           << "': " << file.getError().message();
    return nullptr;
  }
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  return parseSourceString<ModuleOp>(text, commandLine.getContext(), input);
}

LogicalResult Request::rewrite(ModuleOp module, Observer &observer) const {
  ApplyOptions options;
  options.settings = settings;
  options.observer = &observer;
  if (rules.empty())
    return applySequence(sequence, module, options, exclude);
  FailureOr<RuleSet> loaded = loadRules();
  return failed(loaded) ? failure() : loaded->apply(module, options);
}
