#include "Loading/Rule.h"

#include "Loading/Format.h"
#include "Natives/Table.h"

using namespace mlir;
using namespace refold;

Place::Place(Location location) {
  if (auto named = dyn_cast<NameLoc>(location)) {
    quote = named.getName();
    location = named.getChildLoc();
  }
  if (auto start = dyn_cast<FileLineColLoc>(location)) {
    file = start.getFilename();
    line = start.getLine();
    column = start.getColumn();
  }
}

Location Place::in(MLIRContext *context) const {
  return FileLineColLoc::get(context, file, line, column);
}

void Program::findPlainCalls() {
  plainCalls.resize(steps.size());
  for (auto [step, plain] : llvm::zip_equal(steps, plainCalls)) {
    if (step.code != Step::Code::Call || step.isNegated ||
        step.native->role >= Native::Role::Effect)
      continue;
    plain = {step.variant < 0 ? step.native->function
                              : step.native->variants[step.variant].function,
             ArrayRef(step.inputs).copy(storage).data()};
  }
}

InFlightDiagnostic Rule::emitError(Location where) const {
  auto own = location->findInstanceOf<FileLineColLoc>();
  auto step = where->findInstanceOf<FileLineColLoc>();
  // A step outside the rule's own text comes from a helper.
  bool isInside = own && step && own.getFilename() == step.getFilename() &&
                  own.getLine() <= step.getLine();
  InFlightDiagnostic error = mlir::emitError(isInside ? step
                                             : own    ? own
                                                      : location);
  if (!isInside && step)
    error.attachNote(Location(step)) << "in this helper";
  error << "rule '" << name.getValue() << "': ";
  return error;
}

const Program *Rule::getProgram() const {
  if (!deferred)
    return program.get();
  if (const Program *ready = deferred->ready)
    return ready;
  std::call_once(deferred->once, [&] {
    deferred->loaded = deferred->load(*this);
    deferred->ready = deferred->loaded.get();
  });
  return deferred->ready;
}

const Native *refold::nativeCalledBy(Operation *op,
                                     const NativeTable &natives) {
  StringRef name = calleeOf(op);
  return name.empty() ? nullptr : natives.lookup(name);
}

std::string refold::suggest(StringRef typo, ArrayRef<StringRef> candidates) {
  std::pair<size_t, StringRef> best(std::max<size_t>(typo.size() / 3, 2) + 1,
                                    "");
  for (StringRef candidate : candidates)
    best =
        std::min(best, {typo.edit_distance_insensitive(candidate), candidate});
  if (best.second.empty() || best.second == typo)
    return "";
  return ("; did you mean '" + best.second + "'?").str();
}
