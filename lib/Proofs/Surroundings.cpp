// What the code around a rewrite says about its operands and about memory.

#include "Proofs/Evaluator.h"

#include "Proofs/Meanings/Meanings.h"
#include "Proofs/Numbers.h"
#include "Support/Show.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

bool proofs::changesState(Operation *op) {
  if (hasNoEffects(op))
    return false;
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
      !isa<MemoryEffectOpInterface>(op)) {
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        if (changesState(&inner))
          return true;
    return false;
  }
  auto effects = getEffectsRecursively(op);
  return !effects || !llvm::all_of(*effects, [](const auto &effect) {
    return isa<MemoryEffects::Read>(effect.getEffect());
  });
}

bool Evaluator::runOnDemand(Operation *op) {
  auto [entry, isFirst] = demanded.try_emplace(op);
  if (!isFirst)
    return entry->second.has_value();
  // Each is a level of recursion.
  constexpr size_t opLimit = 2000;
  if (!options.looksInto(op) || (!op->hasTrait<OpTrait::ConstantLike>() &&
                                 (demanded.size() > opLimit ||
                                  mayBeGraphRegion(*op->getParentRegion())))) {
    hasSkippedOps = true;
    return false;
  }
  if (!findUnmodelled(op).empty())
    return false;
  llvm::SaveAndRestore outside(now, {&frames.front(), options.sideOf(op),
                                     truth(true), truth(true), now.memory});
  if (!hasNoEffects(op))
    now.memory = memoryBefore(op);
  get(op->getOperands());
  size_t assumedBefore = assumptions.size();
  bool wasSupported = unsupported.empty();
  run(op);
  if (wasSupported && !unsupported.empty() && op->getNumRegions() == 0 &&
      !isNew()) {
    approximated = std::exchange(unsupported, "");
    forgetAssumptionsFrom(assumedBefore);
    now.memory = Memory::unknown(*this, op->getName().getStringRef());
  }
  assume(now.passes);
  entry->second = now.memory;
  return true;
}

Memory Evaluator::memoryBefore(Operation *op) {
  auto unknownFrom = [&](const void *place, StringRef cause) {
    auto found = unknownMemories.find(place);
    if (found == unknownMemories.end())
      found =
          unknownMemories.emplace(place, Memory::unknown(*this, cause)).first;
    return found->second;
  };
  for (Operation *earlier = op->getPrevNode(); earlier;
       earlier = earlier->getPrevNode()) {
    if (!changesState(earlier))
      continue;
    if (earlier->getNumRegions() == 0 && runOnDemand(earlier))
      return *demanded[earlier];
    return unknownFrom(earlier, earlier->getName().getStringRef());
  }
  Operation *parent = op->getParentOp();
  Block *block = op->getBlock();
  if (block->isEntryBlock() && parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return unknownFrom(block, "");
  if (block->isEntryBlock() &&
      (isa<scf::IfOp, vector::MaskOp>(parent) || !changesState(parent)) &&
      !isa<linalg::LinalgOp>(parent))
    return memoryBefore(parent);
  return unknownFrom(block, parent->getName().getStringRef());
}

void Evaluator::assumeReached(Operation *op) {
  for (Operation *inner = op;
       inner->getParentOp() &&
       !inner->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>();
       inner = inner->getParentOp()) {
    Operation *parent = inner->getParentOp();
    if (auto branch = dyn_cast<scf::IfOp>(parent)) {
      Expr condition = defined(branch, get(branch.getCondition()).scalar());
      assume(inner->getBlock() == branch.thenBlock() ? condition
                                                     : negated(condition));
    }
  }
}

/// What the bounds of its loop say about `counter`. False if they are unknown.
static bool assumeLoopBounds(Evaluator &e, LoopLikeOpInterface loop,
                             size_t position, const Expr &counter) {
  auto lows = loop.getLoopLowerBounds(), highs = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  auto plain = dyn_cast<scf::ForOp>(*loop);
  if (!lows || !highs || !steps || (plain && plain.getUnsignedCmp()))
    return false;
  Expr low = e.number(loop, (*lows)[position]);
  Expr trip = e.fresh(e.z3.int_sort());
  e.assume(trip >= 0 && low <= counter &&
           counter < e.number(loop, (*highs)[position]) &&
           counter == low + trip * e.number(loop, (*steps)[position]));
  return true;
}

void Evaluator::describeInput(Value value, Symbol &input) {
  if (Operation *op = value.getDefiningOp()) {
    // It may be a view that reaches past its buffer.
    if (input.layout)
      input.layout->isBacked = fresh(z3.bool_sort());
    std::string unmodelled = findUnmodelled(op);
    approximated = unmodelled.empty() ? show(op->getName()) : unmodelled;
    return;
  }
  auto loop =
      dyn_cast<LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
  if (!loop)
    return;
  SmallVector<Value> counters =
      loop.getLoopInductionVars().value_or(SmallVector<Value>());
  const auto *counter = llvm::find(counters, value);
  if (counter == counters.end())
    return;
  input = input.scalar().value;
  if (!assumeLoopBounds(*this, loop, counter - counters.begin(),
                        asSigned(*this, input.scalar().value)))
    approximated = show(loop->getName());
}
