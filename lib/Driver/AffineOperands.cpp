#include "Driver/AffineOperands.h"

#include "Pipeline/Callers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace {
/// A symbol is a valid dim too.
enum class Standing : uint8_t { Neither, Dim, Symbol };
} // namespace

static Standing standingOf(Value value) {
  if (affine::isValidSymbol(value))
    return Standing::Symbol;
  return affine::isValidDim(value) ? Standing::Dim : Standing::Neither;
}

static bool isAffine(Operation *op) {
  return isa_and_nonnull<affine::AffineDialect>(op->getDialect());
}

/// These take any index, but `affine.apply` takes no mere dim as a symbol.
static bool takesAnyIndex(Operation *op) {
  return isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp,
             affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp>(
      op);
}

static bool isSymbolOfApply(OpOperand &use) {
  auto apply = dyn_cast<affine::AffineApplyOp>(use.getOwner());
  return apply && use.getOperandNumber() >= apply.getMap().getNumDims();
}

bool refold::isValidIfAffine(Operation *op) {
  return !isAffine(op) ||
         (takesAnyIndex(op) &&
          llvm::none_of(op->getOpOperands(), [](OpOperand &use) {
            return isSymbolOfApply(use) &&
                   standingOf(use.get()) == Standing::Dim;
          }));
}

bool refold::AffineOperands::hasAffineOps(Operation *around) {
  auto [entry, isNew] = functions.try_emplace(around, false);
  if (isNew)
    around->walk<WalkOrder::PreOrder>(
        [&, &found = entry->second](Operation *op) {
          found |= isAffine(op);
          return op != around && op->hasTrait<OpTrait::IsIsolatedFromAbove>()
                     ? WalkResult::skip()
                     : WalkResult::advance();
        });
  return entry->second;
}

bool refold::AffineOperands::stayValid(Value from, Value to) {
  Operation *parent = from.getDefiningOp()->getParentOp();
  if (!from.getType().isIndex() || parent->hasTrait<OpTrait::AffineScope>())
    return true;
  // Asked late, since the answer takes a walk over all that leads to a value.
  std::optional<std::pair<Standing, Standing>> change;
  auto harms = [&](OpOperand &use) {
    if (!change)
      change.emplace(standingOf(from), standingOf(to));
    auto [before, after] = *change;
    if (after <= before)
      return after < before;
    // What was neither may become a dim, itself or through an `affine.apply`.
    return isSymbolOfApply(use) &&
           (use.get() != from || after != Standing::Symbol);
  };

  // A long search is spared wherever it could find nothing.
  constexpr size_t longSearch = 256;
  llvm::SmallSetVector<Value, 8> derived;
  derived.insert(from);
  for (size_t i = 0; i < derived.size(); ++i) {
    if (i == longSearch &&
        (!hasAffineOps(functionAround(from.getDefiningOp())) ||
         standingOf(from) == standingOf(to)))
      return true;
    for (OpOperand &use : derived[i].getUses()) {
      if (isAffine(use.getOwner()) && harms(use))
        return false;
      for (Value result : use.getOwner()->getResults())
        if (result.getType().isIndex())
          derived.insert(result);
    }
  }
  return true;
}
