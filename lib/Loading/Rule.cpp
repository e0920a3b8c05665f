#include "Loading/Rule.h"

using namespace mlir;
using namespace refold;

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
