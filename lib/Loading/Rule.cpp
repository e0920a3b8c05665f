#include "Loading/Rule.h"

#include "Loading/Format.h"
#include "Natives/Table.h"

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

const Native *refold::nativeCalledBy(Operation *op,
                                     const NativeTable &natives) {
  StringRef name = calleeOf(op);
  return name.empty() ? nullptr : natives.lookup(name);
}

static StringRef firstProducerIn(pdl::OperationOp root,
                                 const NativeTable &natives) {
  auto swapsOperands = [&](Operation *user) {
    const Native *native = nativeCalledBy(user, natives);
    return native && native->role == Native::Role::Commute;
  };
  if (root.getOperandValues().empty() ||
      llvm::any_of(root->getUsers(), swapsOperands))
    return "";
  auto first = root.getOperandValues()[0].getDefiningOp<pdl::ResultOp>();
  auto producer =
      first ? first.getParent().getDefiningOp<pdl::OperationOp>() : nullptr;
  return producer ? producer.getOpName().value_or("") : "";
}

Synopsis::Synopsis(Operation *pattern, const NativeTable &natives) {
  Value rootValue = cast<pdl::PatternOp>(pattern).getRewriter().getRoot();
  if (auto op =
          rootValue ? rootValue.getDefiningOp<pdl::OperationOp>() : nullptr) {
    root = op.getOpName().value_or("");
    firstProducer = firstProducerIn(op, natives);
  }
  SmallVector<StringRef> names;
  pattern->walk([&](pdl::AttributeOp literal) {
    auto name = dyn_cast_or_null<StringAttr>(literal.getValueAttr());
    if (name && llvm::any_of(literal->getUses(), [&](OpOperand &use) {
          const Native *native = nativeCalledBy(use.getOwner(), natives);
          return native && native->role == Native::Role::Setting &&
                 use.getOperandNumber() == 0;
        }))
      names.push_back(name);
  });
  settings = llvm::join(names, " ");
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
