// Natives that decide which steps of a rule run, and how often.

#include "Natives/Arguments.h"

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

static Terms fold(Call &call, Terms list, Placeholders item,
                  Placeholders carried, Terms initial, Later next) {
  Terms state = initial;
  for (size_t i = 0; i < list.size() && !call.stopped(); ++i) {
    call.evaluator->assign(item, list.slice(i, 1));
    call.evaluator->assign(carried, state);
    state = call.evaluator->evaluateAnew(next);
  }
  return state;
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
                    "the last."),
       native<tree>("Tree", "values, length, later, earlier, joined",
                    "Joins each run of `length` values in a balanced tree. "
                    "`joined` joins the `Variable`s for two halves.")}};
}
