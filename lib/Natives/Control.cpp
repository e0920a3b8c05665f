// Natives for what PDL cannot match or build: regions and masks.

#include "Natives/IRBuilder.h"
#include "Natives/Table.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace refold;

static bool checkChoices(Call &call, Terms conditions, Terms values) {
  if (values.empty())
    call.decline("there is nothing to choose from");
  else if (conditions.size() != values.size())
    call.fail("there are " + Twine(conditions.size()) + " conditions for " +
              Twine(values.size()) + " values");
  return !call.stopped();
}

static Term bisect(Call &call, Terms conditions, Terms values) {
  if (!checkChoices(call, conditions, values))
    return {};
  size_t half = values.size() / 2;
  if (half == 0)
    return values[0];
  return call.choose(
      Opcode::If, conditions[half - 1],
      bisect(call, conditions.take_front(half), values.take_front(half)),
      bisect(call, conditions.drop_front(half), values.drop_front(half)));
}

template <Opcode Code>
static Term firstOf(Call &call, Terms conditions, Terms values) {
  if (!checkChoices(call, conditions, values))
    return {};
  Term result = values.back();
  for (size_t i = values.size() - 1; i-- > 0;)
    result = call.choose(Code, conditions[i], values[i], result);
  return result;
}

static Terms variables(Call &call, Terms like) {
  return call.generate(like.size(), [&](size_t i) {
    return call.variable(call.typeOf(like[i]));
  });
}

static Term variable(Call &call, Type type) { return call.variable(type); }

static bool checkVariables(Call &call, Terms terms) {
  for (Term term : terms)
    if (!term.getNode() || term.getNode()->opcode != Opcode::Variable)
      call.fail("expected a `Variable`");
  return !call.stopped();
}

static Terms loop(Call &call, Term count, Term counter, Terms carried,
                  Terms initial, Terms next) {
  if (carried.size() != initial.size() || carried.size() != next.size())
    return call.fail("the carried, initial and next values differ in number");
  if (!checkVariables(call, counter) || !checkVariables(call, carried))
    return {};
  for (auto [variable, first, later] : llvm::zip_equal(carried, initial, next))
    if (call.typeOf(variable) != call.typeOf(first) ||
        call.typeOf(variable) != call.typeOf(later))
      return call.decline(
          "the carried, initial and next values differ in type");
  return call.loop(count, counter, carried, initial, next);
}

static Term tabulate(Call &call, Term count, Term counter, Term element) {
  if (!checkVariables(call, counter))
    return {};
  if (!TensorType::isValidElementType(call.typeOf(element)))
    return call.decline("no tensor has such elements");
  return call.tabulate(count, counter, element);
}

static Term balancedTree(Call &call, Terms values, Terms pair, Term joined) {
  size_t half = values.size() / 2;
  if (half == 0)
    return values[0];
  return call.substitute(
      joined, pair,
      {balancedTree(call, values.drop_front(half), pair, joined),
       balancedTree(call, values.take_front(half), pair, joined)})[0];
}

static Terms tree(Call &call, Terms values, int64_t length, Term a, Term b,
                  Term joined) {
  if (!checkVariables(call, {a, b}) || !checkRuns(call, values.size(), length))
    return {};
  return call.generate(values.size() / length, [&](size_t run) {
    return balancedTree(call, values.slice(run * length, length), {a, b},
                        joined);
  });
}

static Terms substitute(Call &call, Terms values, Term hole, Term content) {
  if (!checkVariables(call, hole))
    return {};
  if (call.typeOf(hole) != call.typeOf(content))
    return call.fail("the content does not have the type of the variable");
  return call.substitute(values, hole, content);
}

bool refold::isPureWithoutSayingSo(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name == "shape.meet" || name == "shape.is_broadcastable";
}

/// The one block of `op`, or null once the call has stopped.
static Block *bodyOf(Call &call, Operation *op) {
  if (op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() &&
      op->getRegion(0).front().mightHaveTerminator())
    return &op->getRegion(0).front();
  call.decline("the op does not have exactly one block");
  return nullptr;
}

static Terms inlineBody(Call &call, Operation *op, Terms arguments) {
  Block *body = bodyOf(call, op);
  if (!body)
    return {};
  if (!llvm::equal(body->getArgumentTypes(), arguments,
                   [&](Type a, Term b) { return a == call.typeOf(b); }))
    return call.fail("the arguments do not fit the region");
  auto isHarmless = [](Operation &inner) {
    return isMemoryEffectFree(&inner) || isPureWithoutSayingSo(&inner);
  };
  if (!llvm::all_of(body->without_terminator(), isHarmless))
    return call.decline("the region touches memory");
  return call.inlineRegion(op, arguments);
}

static Terms bodyArguments(Call &call, Operation *op) {
  Block *body = bodyOf(call, op);
  return body ? call.values(body->getArguments()) : Terms();
}

static bool passesThrough(Call &call, Operation *op) {
  Block *body = bodyOf(call, op);
  return body && body->getNumArguments() != 0 &&
         llvm::hasSingleElement(*body) &&
         llvm::equal(body->getTerminator()->getOperands(),
                     body->getArguments().take_front());
}

static bool ignoresArguments(Call &call, Operation *op) {
  Block *body = bodyOf(call, op);
  return body && llvm::all_of(body->getArguments(), [](Value argument) {
           return argument.use_empty();
         });
}

static Terms unwrap(Call &call, Operation *op) {
  Block *body = bodyOf(call, op);
  if (!body)
    return {};
  if (body->getNumArguments() != 0)
    return call.decline("the region has arguments");
  call.builder->hoist(*body);
  return call.values(body->getTerminator()->getOperands());
}

static Guard assertThat(Call &call, Term condition, StringAttr message) {
  if (condition.is(1))
    return {};
  IRBuilder &builder = *call.builder;
  for (Operation *op = builder.getAnchor(); op; op = op->getParentOp())
    if (op->getName().getStringRef() == "memref.generic_atomic_rmw")
      return call.decline("no op with an effect may stand here");
  builder.create(builder.lookUp("cf.assert"), builder.build(condition), {},
                 NamedAttribute("msg", message));
  return {};
}

static Terms maskOf(Call &call, Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent || parent->getName().getStringRef() != "vector.mask")
    return {};
  if (parent->getNumOperands() != 1)
    return call.decline("the mask has a pass-through value");
  return call.values(parent->getOperands());
}

static Terms maskAround(Call &call, Term value) {
  Operation *op = value.getValue() ? value.getValue().getDefiningOp() : nullptr;
  return op ? maskOf(call, op) : Terms();
}

static Terms masked(Call &call, Operation *op, Terms mask) {
  if (mask.empty())
    return call.values(op->getResults());
  IRBuilder &builder = *call.builder;
  if (!llvm::is_contained(builder.getCreated(), op) || !op->use_empty())
    return call.fail("only a new op that is not yet used can be masked");
  auto body = [&](Block &block) {
    op->moveBefore(&block, block.end());
    return SmallVector<Value>(op->getResults());
  };
  Operation *wrapper = builder.createWithBodies(
      "vector.mask", "vector.yield", builder.build(mask), op->getResultTypes(),
      {}, {body});
  return wrapper ? call.values(wrapper->getResults()) : Terms();
}

static Native with(bool Native::*flag, Native row) {
  row.*flag = true;
  return row;
}

NativeGroup refold::controlNatives() {
  return {
      "Regions and masks",
      {native<firstOf<Opcode::Select>>(
           "SelectFirst", "conditions, values",
           "The first value whose condition is true, or else the last."),
       native<firstOf<Opcode::If>>(
           "IfFirst", "conditions, values",
           "As `SelectFirst`, computing only the value that is chosen."),
       native<bisect>("Bisect", "conditions, values",
                      "As `IfFirst` in fewer tests, where no false condition "
                      "follows a true one."),
       with(&Native::isUnique,
            native<variable>("Variable", "of",
                             "A fresh placeholder of a type, for `Loop`, "
                             "`Tabulate` or `Substitute`.")),
       with(&Native::isUnique,
            native<variables>("Variables", "like",
                              "A `Variable` with the type of each value.")),
       with(&Native::isRewrite,
            native<substitute>(
                "Substitute", "values, variable, content",
                "The values, with `content` in place of a `Variable`. It lets "
                "natives compute on an op that the rewrite builds.")),
       native<loop>("Loop", "count, counter, carried, initial, next",
                    "Starts `carried` at `initial` and sets it to `next` for "
                    "each `counter` below `count`. Unrolled for a constant "
                    "count of up to 256, else an `scf.for`."),
       native<tabulate>("Tabulate", "count, counter, element",
                        "The 1-D tensor of `element` for each `counter` below "
                        "`count`. Unrolled like `Loop`."),
       native<inlineBody>("Inline", "owner, arguments",
                          "What the op's region yields for `arguments`. "
                          "Declines a region that touches memory."),
       native<bodyArguments>("BodyArguments", "owner",
                             "The arguments of the op's region, to ask for "
                             "their types."),
       native<passesThrough>(
           "PassesThrough", "owner",
           "Whether the op's region only yields its first argument."),
       native<ignoresArguments>(
           "IgnoresArguments", "owner",
           "Whether the op's region uses none of its arguments."),
       native<tree>("Tree", "values, length, a, b, joined",
                    "Joins each run of `length` values in a balanced tree. "
                    "`joined` joins the `Variable`s `a` and `b`."),
       native<maskAround>("MaskAround", "value",
                          "The mask of the `vector.mask` in which a value is "
                          "computed, or an empty list."),
       native<maskOf>("MaskOf", "masked",
                      "The mask of the `vector.mask` around an op, or an empty "
                      "list. Only a rule that calls this on its root matches a "
                      "masked op, and it then replaces the `vector.mask`."),
       with(&Native::isRewrite,
            native<masked>("Masked", "created, mask",
                           "Puts a new op into a `vector.mask`, unless `mask` "
                           "is empty, and gives its results.")),
       with(&Native::isRewrite,
            native<unwrap>("Unwrap", "owner",
                           "Moves the body of an op in front of it, and gives "
                           "what it yields.")),
       with(&Native::isRewrite,
            native<assertThat>("Assert", "condition, message",
                               "A `cf.assert`, unless the condition is known "
                               "to be true."))}};
}
