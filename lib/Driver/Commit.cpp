// Builds a planned rewrite, and checks that it can be used.

#include "Driver/Interpreter.h"
#include "Pipeline/AliasFolds.h"
#include "Pipeline/FaultyFolds.h"
#include "Pipeline/LateReads.h"
#include "Pipeline/Lifetimes.h"
#include "Pipeline/PartialTransfers.h"
#include "Pipeline/Vectorizer.h"
#include "Support/Show.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace refold;

BuiltRewrite Interpreter::rewriteOf(const Replacement &replacement) const {
  return {replacement.op == anchor ? slots[0].op() : replacement.op,
          replacement.op, matched, getCreated(), replacement.values};
}

void Interpreter::checkReplacement(const Replacement &replacement,
                                   bool erases) {
  Operation *old = replacement.op;
  auto isReplaced = [&](Operation *user) {
    return llvm::any_of(replacements, [&](const Replacement &other) {
      return other.op->isAncestor(user);
    });
  };
  TypeRange types = ValueRange(replacement.values);
  if (old->hasTrait<OpTrait::IsTerminator>() || isa<SymbolOpInterface>(old))
    call.fail("a terminator or a symbol cannot be replaced or erased");
  else if (erases && !llvm::all_of(old->getUsers(), isReplaced))
    call.stop(old == anchor ? Call::Status::Failed : Call::Status::Declined,
              "the op cannot be erased, because its results are used");
  else if (!erases && !llvm::equal(types, old->getResultTypes()))
    call.fail("the replacement has the types (" + showTypes(types) +
              ") but the op has (" + showTypes(old->getResultTypes()) + ")");

  auto goesWithIt = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (old->getNumRegions() == 0)
      return op == old;
    return old->isAncestor(op ? op : value.getParentBlock()->getParentOp());
  };
  auto usesIt = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), goesWithIt);
  };
  auto isReplacedByIt = [&](const Replacement &other) {
    return llvm::any_of(other.values, goesWithIt);
  };
  // Most ops have one user, which is far quicker to look at than all new ops.
  bool hasOnlyOldUser =
      old->getNumRegions() == 0 && old->hasOneUse() &&
      !llvm::is_contained(builder.getCreated(), *old->user_begin());
  if (llvm::none_of(replacements, isReplacedByIt) &&
      (hasOnlyOldUser || llvm::none_of(builder.getCreated(), usesIt)))
    return;
  // The op's own operands may lead back to it in a graph region, and where the
  // rule has looked at its users or its body.
  call.stop(mayBeGraphRegion(*old->getParentRegion()) ||
                    call.sight != Call::Sight::Operands
                ? Call::Status::Declined
                : Call::Status::Failed,
            "the replacement uses a value of the op that it replaces");
}

void Interpreter::checkReach() {
  // Asking which of two ops comes first may renumber their whole block.
  DominanceInfo dominance;
  auto reaches = [&](Value value, Operation *user) {
    return call.sight == Call::Sight::Users
               ? dominance.properlyDominates(value, user)
               : value.getParentRegion()->isAncestor(user->getParentRegion());
  };
  for (Operation *op : builder.getCreated()) {
    if (!llvm::all_of(op->getOperands(),
                      [&](Value operand) { return reaches(operand, op); }))
      call.decline("a new op would use a value that is out of its reach");
    if (place != anchor && !hasNoEffects(op))
      call.decline("an op with an effect would move in front of the root");
  }
  for (const Replacement &replacement : replacements)
    for (Value value : replacement.values)
      if (!reaches(value, replacement.op))
        call.decline("the replacement is out of reach");
}

/// An equal value is not enough: the verifier, the vectorizer and bufferization
/// each ask more of it.
void Interpreter::checkAgainstLaterPasses(Replacement &replacement) {
  BuiltRewrite rewrite = rewriteOf(replacement);
  bool hasClones = !builder.getClones().empty();
  for (auto [from, to] :
       llvm::zip(replacement.op->getResults(), replacement.values)) {
    if (isMisreadInPlaceOf(from, to, survey.callers)) {
      // Stock MLIR could no longer drop a write of what was read.
      if (survey.weighsCost && isa<vector::TransferReadOp>(rewrite.root))
        call.decline("cost: the vector would have to be disguised");
      else
        to = builder.disguise(to);
    }
    if (call.stopped())
      return;
    if (!affineOperands.stayValid(from, to))
      call.decline("an affine op could not take the new index");
  }
  if (hasClones && !llvm::all_of(builder.getCreated(), isValidIfAffine))
    call.decline("an affine op of the region would not be valid here");
  if (call.stopped())
    return;
  rewrite.created = builder.getCreated();
  StringRef objection = vectorizerObjectionTo(rewrite, hasClones);
  if (survey.callers.isAmidShapeCalls(replacement.op) &&
      rewrite.lowersShapeOp())
    objection = "a shape crosses a call; stock MLIR can inline and fold it "
                "only as it is";
  if (objection.empty() && survey.weighsCost && turnsLoadIntoGather(rewrite))
    objection = "cost: the vectorizer would gather where it now loads";
  if (objection.empty())
    objection = aliasFoldObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = partialTransferObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = lateReadObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = lifetimeObjectionTo(rewrite, survey);
  if (!objection.empty())
    call.decline(objection);
}

Interpreter::Outcome Interpreter::build() {
  builder.begin(place);
  replacements.clear();
  const Step *last = planned.front().step;
  if (call.writeCount != 0) {
    SmallVector<Term> used = call.statements;
    for (const PlannedReplacement &plan : planned)
      llvm::append_range(used, plan.terms);
    builder.buildEffects(used);
  }
  if (!call.statements.empty())
    builder.build(call.statements);
  for (const PlannedReplacement &plan : planned) {
    last = call.stopped() ? last : plan.step;
    replacements.push_back({plan.op, builder.build(plan.terms)});
  }
  for (auto [plan, replacement] : llvm::zip_equal(planned, replacements)) {
    if (call.stopped())
      break;
    last = plan.step;
    checkReplacement(replacement, /*erases=*/plan.step->inputs.size() == 1);
  }
  if (call.copiesEffects && !call.stopped() &&
      llvm::all_of(builder.getClones(), hasNoEffects))
    call.fail("the effects of the body would be lost, because the replacement "
              "does not use their copy; see `Together`");
  if (call.sight != Call::Sight::Operands && !call.stopped())
    checkReach();
  for (Replacement &replacement : replacements)
    if (!call.stopped())
      checkAgainstLaterPasses(replacement);
  // An op of a body may ask for a certain parent, as `linalg.index` does.
  for (Operation *clone : builder.getClones())
    if (!isArithmetic(clone))
      builder.verified(clone);
  if (!call.stopped())
    return Outcome::Applies;
  builder.rollBack();
  lastStep = last;
  const Step *source = builder.getFaultySource();
  return conclude(source ? source : last);
}

void Interpreter::noteRewrite() {
  // A survey follows reads and views, but no write that a copied body holds.
  if (replacesAnchorAlone() &&
      (anchor->getNumRegions() == 0 || builder.getClones().empty()))
    survey.noteRewrite(rewriteOf(replacements[0]));
  else
    survey.clear();
}
