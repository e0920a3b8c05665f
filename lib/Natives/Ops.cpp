// Natives that plan ops.

#include "Natives/Arguments.h"
#include "Terms/EffectOrder.h"
#include "Terms/Sharing.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;

static Terms newOp(Call &call, NewOp op) { return call.resultsOf(op.node); }

static Terms together(Call &call, Terms terms, Terms others) {
  auto isEffect = std::mem_fn(&Term::isEffect);
  if (call.writeCount == 0 && llvm::none_of(terms, isEffect) &&
      llvm::none_of(others, isEffect))
    return terms;
  SmallVector<Term> operands =
      llvm::filter_to_vector(terms, std::not_fn(isEffect));
  auto types = llvm::map_to_vector(
      operands, [&](Term term) { return call.typeOf(term); });
  llvm::copy_if(llvm::concat<const Term>(others, terms),
                std::back_inserter(operands),
                [](Term term) { return term.getNode(); });
  return call.resultsOf(call.plan(Node::Form::Sequence, types, operands));
}

static Terms afterShared(Call &call, Term value, Terms left, Terms right) {
  auto shared = llvm::map_to_vector(neededByBoth(left, right), Term::effectOf);
  return call.keep<Term>(call.after(value, shared));
}

static OpPart region(Call &call, Placeholders variables, Later yielded) {
  Terms typed = variables.variables
                    ? *variables.variables
                    : call.evaluator->evaluate({variables.slot});
  // Fresh ones, so that no other region can take over what is built here.
  Node *arguments = call.plan(
      Node::Form::Variable,
      call.generate<Type>(typed.size(),
                          [&](size_t i) { return call.typeOf(typed[i]); }),
      {});
  call.evaluator->assign(variables, call.generate(typed.size(), [&](size_t i) {
    return Term(arguments, i);
  }));

  llvm::SaveAndRestore deeper(call.regionDepth, call.regionDepth + 1);
  SmallVector<Term> outside = std::exchange(call.statements, {});
  unsigned earlierWrites = call.writeCount;
  Terms results = call.evaluator->evaluateAnew(yielded);
  SmallVector<Term> contents =
      std::exchange(call.statements, std::move(outside));
  llvm::append_range(contents, results);
  int step = call.evaluator->innermostBinder();
  // A region that uses no result of its one copy is there for the effects.
  Node *last = call.getLastPlanned();
  if (contents.empty() && call.writeCount == earlierWrites + 1 &&
      last->form == Node::Form::Copy && last->turn &&
      last->turn->isWithin(step))
    contents.push_back(Term::effectOf(last));
  PlannedRegion planned{arguments, call.keep<Term>(contents), step};
  return {{Slot::RegionPart, call.keep<PlannedRegion>(planned).data()}};
}

static OpPart like(Call &, Operation *original) {
  return {{Slot::OriginalPart, original}};
}

static Terms dim(Call &call, Terms shaped, Terms positions) {
  size_t size = commonLength(call, {shaped, positions});
  return call.generate(size, [&](size_t i) -> Term {
    Type type = call.typeOf(itemOf(shaped, i));
    if (!isa<TensorType, BaseMemRefType>(type))
      return call.decline("the value is neither a tensor nor a memref");
    return call.dim(itemOf(shaped, i), itemOf(positions, i));
  });
}

static Terms reifiedSizes(Call &call, Term value) {
  auto type = dyn_cast<RankedTensorType>(call.typeOf(value));
  if (!type ||
      !isa_and_nonnull<ReifyRankedShapedTypeOpInterface>(value.getDefiningOp()))
    return call.decline("the op does not tell its sizes");
  // Some ops take the ranks of their operands for granted, and crash.
  if (llvm::any_of(value.getDefiningOp()->getOperandTypes(),
                   llvm::IsaPred<UnrankedTensorType, UnrankedMemRefType>))
    return call.decline("an operand has no rank");
  return call.generate(type.getRank(), [&](size_t i) {
    if (!type.isDynamicDim(i))
      return Term::index(type.getDimSize(i));
    Node *size = call.plan(Node::Form::Size, call.getIndexType(), value);
    size->number = i;
    return Term(size);
  });
}

static Guard assertThat(Call &call, Term condition, StringAttr message) {
  if (condition.is(1))
    return {};
  for (Operation *op = call.getSite(); op; op = op->getParentOp())
    if (op->getName().getStringRef() == "memref.generic_atomic_rmw")
      return call.decline("no op with an effect may stand here");
  Node *node = call.plan(Node::Form::Op, {}, condition);
  node->name = "cf.assert";
  node->attributes = call.keep<NamedAttribute>(NamedAttribute("msg", message));
  call.evaluator->takeTurn(*node, Effects::Reads);
  call.statements.push_back(Term::effectOf(node));
  return {};
}

NativeGroup refold::opNatives() {
  return {
      "Building ops",
      {native<newOp>("New", "planned",
                     "The results of an `op<>` that is built and not matched, "
                     "and only if they are used. An op with none gives one "
                     "item, which a replacement or a `Region` can list."),
       native<together>(
           "Together", "terms, others",
           "The values among `terms`, or one item if there are none. "
           "Using any builds all writes behind both lists."),
       native<afterShared>("AfterShared", "value, a, b",
                           "`value`, built after the ops that both lists need. "
                           "As the condition of a branch, it keeps them from "
                           "being built on each side."),
       native<region>("Region", "arguments, yielded",
                      "A region for an `op<>`, in the place of an attribute: "
                      "one block that takes the `Variable`s `arguments`."),
       native<like>("Like", "original",
                    "For an `op<>`, in the place of an attribute: all "
                    "attributes of `original` that it does not set itself, and "
                    "the name if it has none."),
       native<dim>("Dim", "shaped, positions",
                   "A size of a tensor or memref, at any position."),
       native<reifiedSizes>("ReifiedSizes", "result",
                            "The sizes of a tensor, as its op computes them "
                            "from its operands. Declines an op that cannot."),
       native<assertThat>("Assert", "condition, message",
                          "A `cf.assert`, unless the condition is the constant "
                          "true.",
                          Native::Role::Rewrite)}};
}
