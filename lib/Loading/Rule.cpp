#include "Loading/Rule.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "llvm/ADT/StringExtras.h"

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

const Rule *Rule::withSteps() const {
  if (!deferred)
    return this;
  if (const Rule *rule = deferred->ready)
    return rule;
  std::call_once(deferred->once, [&] {
    deferred->loaded = deferred->load();
    deferred->ready = deferred->loaded ? deferred->loaded->data() : nullptr;
  });
  return deferred->ready;
}

std::pair<StringRef, StringRef> refold::leadingOps(Operation *pattern) {
  Value rootValue = cast<pdl::PatternOp>(pattern).getRewriter().getRoot();
  auto root = rootValue ? rootValue.getDefiningOp<pdl::OperationOp>() : nullptr;
  if (!root)
    return {};
  auto first = root.getOperandValues().empty()
                   ? nullptr
                   : root.getOperandValues()[0].getDefiningOp<pdl::ResultOp>();
  auto producer =
      first ? first.getParent().getDefiningOp<pdl::OperationOp>() : nullptr;
  return {root.getOpName().value_or(""),
          producer ? producer.getOpName().value_or("") : ""};
}

std::string refold::settingsReadBy(Operation *pattern) {
  SmallVector<StringRef> names;
  for (auto call :
       cast<pdl::PatternOp>(pattern).getOps<pdl::ApplyNativeConstraintOp>()) {
    if (call.getName() != "Setting" || call.getArgs().empty())
      continue;
    auto literal = call.getArgs()[0].getDefiningOp<pdl::AttributeOp>();
    if (auto name = dyn_cast_or_null<StringAttr>(
            literal ? literal.getValueAttr() : nullptr))
      names.push_back(name);
  }
  return llvm::join(names, " ");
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
