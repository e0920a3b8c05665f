// Natives that decide which steps of a rule run, and how often.

#include "Natives/Arguments.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static Terms variable(Call &call, Types types) {
  Node *node = call.plan(Node::Form::Variable, types, {});
  return call.generate(types.size(), [&](size_t i) { return Term(node, i); });
}

static Terms either(Call &call, int64_t condition, Later ifTrue,
                    Later ifFalse) {
  return call.evaluator->evaluate(condition ? ifTrue : ifFalse);
}

static Terms map(Call &call, Terms list, Placeholders item, Later result) {
  SmallVector<Term, 16> results;
  for (size_t i = 0; i < list.size(); ++i) {
    call.evaluator->assign(item, list.slice(i, 1));
    Terms part = call.evaluator->evaluateAnew(result);
    if (list.size() == 1)
      return part;
    if (!call.allowsLength(llvm::size(results) + llvm::size(part)))
      return {};
    for (Term term : part)
      results.push_back(term);
  }
  return call.keep<Term>(results);
}

/// `terms`, of which none can be built without all others and `earlier`.
static Terms sequence(Call &call, Terms terms, Terms earlier) {
  auto isValue = [](Term term) { return !term.isEffect() && !term.getItem(); };
  SmallVector<Term> operands = llvm::filter_to_vector(terms, isValue);
  auto types = llvm::map_to_vector(
      operands, [&](Term term) { return call.typeOf(term); });
  for (Term term : llvm::concat<const Term>(earlier, terms))
    if (term.getNode())
      operands.push_back(term);
  Node *node = call.plan(Node::Form::Sequence, types, operands);
  unsigned next = 0;
  return call.generate(terms.size(), [&](size_t i) {
    if (terms[i].getItem())
      return terms[i];
    return isValue(terms[i]) ? Term(node, next++) : Term::effectOf(node);
  });
}

static Terms fold(Call &call, Terms list, Placeholders item,
                  Placeholders carried, Terms initial, Later next) {
  Terms state = initial;
  // As in a loop, a round writes even if the next ignores what it gives.
  SmallVector<Term, 0> written;
  for (size_t i = 0; i < list.size() && !call.stopped(); ++i) {
    call.evaluator->assign(item, list.slice(i, 1));
    call.evaluator->assign(carried, state);
    unsigned writesBefore = call.writeCount;
    state = call.evaluator->evaluateAnew(next);
    if (call.writeCount != writesBefore && i + 1 < list.size())
      llvm::append_range(written, state);
  }
  return written.empty() ? state : sequence(call, state, written);
}

static Terms tree(Call &call, Terms values, int64_t length, Placeholders a,
                  Placeholders b, Later joined) {
  if (length < 1 || values.size() % length != 0)
    return call.fail(Twine(values.size()) +
                     " values cannot be cut into runs of " + Twine(length));
  auto join = [&](auto &self, Terms run) -> Terms {
    size_t half = run.size() / 2;
    if (half == 0 || call.stopped())
      return run;
    Terms later = self(self, run.drop_front(half));
    Terms earlier = self(self, run.take_front(half));
    call.evaluator->assign(a, later);
    call.evaluator->assign(b, earlier);
    return call.evaluator->evaluateAnew(joined);
  };
  SmallVector<Term> results;
  for (; !values.empty() && call.allowsLength(llvm::size(results));
       values = values.drop_front(length))
    llvm::append_range(results, join(join, values.take_front(length)));
  return call.keep<Term>(results);
}

NativeGroup refold::controlNatives() {
  return {
      "Choosing and repeating",
      {native<either>("Either", "condition, ifTrue, ifFalse",
                      "One of two lists, by a constant condition. The other is "
                      "not computed, so it cannot decline."),
       native<variable>("Variable", "of",
                        "Fresh placeholders of these types, for `Map`, `Fold`, "
                        "`Tree` or `Region`.",
                        Native::Role::Variable),
       native<map>("Map", "list, item, result",
                   "`result` with each item of `list` in turn for the "
                   "`Variable` `item`, all in one list."),
       native<fold>("Fold", "list, item, carried, initial, next",
                    "Starts the `Variable` `carried` as the list `initial`, "
                    "sets it to `next` for each `item` of `list`, and gives "
                    "the last. Using it builds the writes of every round."),
       native<tree>("Tree", "values, length, later, earlier, joined",
                    "Joins each run of `length` values in a balanced tree. "
                    "`joined` joins the `Variable`s for two halves.")}};
}
