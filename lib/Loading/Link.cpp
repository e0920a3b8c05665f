#include "Loading/Link.h"

#include "Loading/Format.h"
#include "Loading/Outline.h"
#include "Loading/Rule.h"
#include "Natives/Table.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

using namespace mlir;
using namespace refold;

namespace {
/// The helpers of a module, and then those that stand in for natives.
class Helpers {
public:
  Helpers(ModuleOp module, StandIns standIns) : standIns(standIns) {
    collect(module, own);
  }
  pdl::PatternOp findOwn(StringRef name) const { return own.lookup(name); }
  pdl::PatternOp findStandIn(StringRef name) {
    if (standIns)
      collect(std::exchange(standIns, nullptr)(), stock);
    return stock.lookup(name);
  }

private:
  static void collect(ModuleOp module, llvm::StringMap<pdl::PatternOp> &into) {
    if (module)
      for (pdl::PatternOp pattern : module.getOps<pdl::PatternOp>())
        if (StringRef name = *pattern.getSymName();
            name.consume_back(bodySuffix))
          into[name] = pattern;
  }

  StandIns standIns;
  llvm::StringMap<pdl::PatternOp> own, stock;
};

/// One body, of a rule or of a helper at one of its calls.
struct Frame {
  Location locate(Operation &op) const {
    return site ? Location(site) : op.getLoc();
  }

  IRMapping values = {};
  ValueRange arguments = {};
  SmallVector<Value> results = {};
  /// Takes the place of every location, in a helper of the prelude.
  LocationAttr site = {};
  /// Collects the guards of a helper that runs only if its result is asked
  /// for. Without it they always run.
  SmallVector<Value> *guards = nullptr;
  /// Counts the guards of a call with `not`.
  unsigned *negations = nullptr;
  bool isStandIn = false;
  unsigned depth = 0;
};

class Linker {
public:
  Linker(pdl::PatternOp pattern, Helpers &helpers, const NativeTable &natives)
      : rule{pattern.getSymNameAttr(), {}, pattern.getLoc()}, helpers(helpers),
        natives(natives), builder(pattern.getContext()) {}

  LogicalResult link(pdl::PatternOp pattern);

private:
  using Key = SmallVector<const void *, 8>;
  using Variables = llvm::SmallSetVector<Value, 2>;

  LogicalResult expand(Block &body, Frame &frame);
  LogicalResult expandCall(Operation &call, Frame &frame);
  FailureOr<SmallVector<Value>> callHelper(pdl::PatternOp helper,
                                           Operation &call,
                                           ValueRange arguments, Frame &caller,
                                           bool isStandIn);
  SmallVector<Value> callNative(StringRef name, Operation &call,
                                ValueRange arguments, Frame &frame);
  /// Has `values` computed whenever the body of `frame` is.
  void demand(ValueRange values, Location location, Frame &frame);
  void copy(Operation &op, Frame &frame);
  Operation *emitCall(StringRef name, Location location, ValueRange arguments,
                      TypeRange types, bool isNegated = false);
  Variables freeIn(ValueRange values) const;
  void noteFree(Operation *op, Variables variables);
  void eraseUnused(Block &block);

  Rule rule;
  Helpers &helpers;
  const NativeTable &natives;
  OpBuilder builder;
  std::map<Key, SmallVector<Value>> shared;
  /// The `Variable`s that each value depends on and that nothing assigns to.
  DenseMap<Value, Variables> free;
  /// The ops that are there only for the natives that take them.
  llvm::DenseSet<Operation *> planned;
  size_t opCount = 0;
  /// The steps that may plan an effect, which no `op<>` of the prelude does.
  /// Each call of a helper with one is a call of its own.
  size_t effectCount = 0;
};
} // namespace

static void appendTo(SmallVectorImpl<const void *> &key, ValueRange values) {
  for (Value value : values)
    key.push_back(value.getAsOpaquePointer());
}

Linker::Variables Linker::freeIn(ValueRange values) const {
  Variables variables;
  for (Value value : values)
    if (auto found = free.find(value); found != free.end())
      variables.insert_range(found->second);
  return variables;
}

void Linker::noteFree(Operation *op, Variables variables) {
  ++opCount;
  if (op->getNumResults() != 0 && !variables.empty())
    free[op->getResult(0)] = std::move(variables);
}

Operation *Linker::emitCall(StringRef name, Location location,
                            ValueRange arguments, TypeRange types,
                            bool isNegated) {
  Operation *call;
  if (!isNegated && isa<pdl::RewriteOp>(builder.getBlock()->getParentOp()))
    call = pdl::ApplyNativeRewriteOp::create(builder, location, types, name,
                                             arguments);
  else
    call = pdl::ApplyNativeConstraintOp::create(builder, location, types, name,
                                                arguments, isNegated);
  noteFree(call, freeIn(arguments));
  return call;
}

SmallVector<Value> Linker::callNative(StringRef name, Operation &call,
                                      ValueRange arguments, Frame &frame) {
  const Native *native = natives.lookup(name);
  if (native && native->passing.size() != arguments.size())
    native = nullptr;
  bool isGuard = call.getNumResults() == 0;
  bool negates = isNegatedCall(&call);
  if (isGuard && frame.negations) {
    negates = !negates;
    ++*frame.negations;
  }
  SmallVector<Type> types(call.getResultTypes());
  if (isGuard && frame.guards)
    types.push_back(pdl::ValueType::get(call.getContext()));

  Key key = {native, negates ? this : nullptr};
  appendTo(key, arguments);
  for (Type type : types)
    key.push_back(type.getAsOpaquePointer());
  bool mayPlanEffect =
      native && (native->role == Native::Role::Effect ||
                 (!frame.site &&
                  llvm::is_contained(native->passing, Native::Passing::NewOp)));
  effectCount += mayPlanEffect;
  bool isShared = native && native->role != Native::Role::Variable &&
                  native->role != Native::Role::Rewrite &&
                  (native->role != Native::Role::Effect || !mayPlanEffect);
  if (auto found = shared.find(key); isShared && found != shared.end())
    return found->second;

  Operation *op = emitCall(name, frame.locate(call), arguments, types, negates);
  if (!native)
    return op->getResults();
  if (native->role == Native::Role::Define) {
    Operation *producer = arguments[0].getDefiningOp();
    if (frame.site && producer->getLoc() == frame.site)
      planned.insert(producer);
    noteFree(producer, freeIn(arguments));
  }
  Variables outer, inner, assigned;
  for (auto [argument, passing] : llvm::zip(arguments, native->passing)) {
    if (passing == Native::Passing::NewOp)
      planned.insert(argument.getDefiningOp());
    (passing == Native::Passing::Placeholders ? assigned
     : passing == Native::Passing::Later      ? inner
                                              : outer)
        .insert_range(freeIn(argument));
  }
  inner.set_subtract(assigned);
  outer.insert_range(inner);
  if (native->role == Native::Role::Variable && !types.empty())
    outer.insert(op->getResult(0));
  if (!types.empty())
    free.erase(op->getResult(0));
  noteFree(op, std::move(outer));
  return shared[key] = op->getResults();
}

FailureOr<SmallVector<Value>>
Linker::callHelper(pdl::PatternOp helper, Operation &call, ValueRange arguments,
                   Frame &caller, bool isStandIn) {
  Location location = caller.locate(call);
  constexpr size_t opLimit = 1 << 16, depthLimit = 256;
  if (++opCount > opLimit || caller.depth > depthLimit)
    return rule.emitError(location)
           << "its helpers nest over 256 deep, or add up to over 65536 steps";
  bool hasResults = call.getNumResults() != 0;
  Key key = {helper.getOperation()};
  appendTo(key, arguments);
  if (auto found = shared.find(key); found != shared.end() && hasResults)
    return found->second;

  SmallVector<Value> guards;
  unsigned negations = 0;
  size_t effectsBefore = effectCount;
  Frame frame;
  frame.arguments = arguments;
  frame.isStandIn = isStandIn;
  frame.depth = caller.depth + 1;
  frame.guards = hasResults ? &guards : caller.guards;
  frame.negations = isNegatedCall(&call) ? &negations
                    : hasResults         ? nullptr
                                         : caller.negations;
  frame.site = caller.site;
  bool isWord = isStandIn || helper->hasAttr(preludeAttrName);
  if (!frame.site && isWord)
    frame.site = isa<NameLoc>(location)
                     ? location
                     : NameLoc::get(builder.getStringAttr(
                                        withoutSuffixes(calleeOf(&call))),
                                    location);
  if (failed(expand(helper.getBodyRegion().front(), frame)))
    return failure();
  if (isNegatedCall(&call) &&
      (hasResults || negations != 1 || caller.negations))
    return rule.emitError(location)
           << "`not` applies to a single guard, which '"
           << withoutSuffixes(calleeOf(&call))
           << "' is not; only a condition has an opposite, as in `not "
              "Holds(...)`";
  if (frame.results.size() != call.getNumResults())
    return rule.emitError(location)
           << "'" << calleeOf(&call) << "' is declared with the wrong results";

  // A word of the prelude declines only if it is asked for, as a native does.
  // Any other guard always runs, unless it has to wait for a `Variable`.
  auto *waiting =
      std::stable_partition(guards.begin(), guards.end(), [&](Value guard) {
        return isWord || free.contains(guard);
      });
  demand(ArrayRef(waiting, guards.end()), location, caller);
  guards.erase(waiting, guards.end());
  for (Value &result : frame.results) {
    if (guards.empty())
      break;
    SmallVector<Value> steps = guards;
    steps.push_back(result);
    result = emitCall(afterCallName, location, steps, result.getType())
                 ->getResult(0);
  }
  // A helper that hands out a `Variable` gives a new one each time.
  Variables own = freeIn(frame.results);
  own.set_subtract(freeIn(arguments));
  if (own.empty() && effectCount == effectsBefore)
    shared[key] = frame.results;
  return frame.results;
}

LogicalResult Linker::expandCall(Operation &call, Frame &frame) {
  StringRef name = calleeOf(&call);
  Location location = frame.locate(call);
  if (name.starts_with(argumentPrefix) && frame.depth != 0) {
    if (frame.arguments.empty())
      return rule.emitError(location) << "this call has too few arguments";
    frame.values.map(call.getNumResults() ? call.getResult(0)
                                          : call.getOperand(0),
                     frame.arguments.front());
    frame.arguments = frame.arguments.drop_front();
    return success();
  }
  auto arguments = llvm::map_to_vector(call.getOperands(), [&](Value value) {
    return frame.values.lookup(value);
  });
  if (name.starts_with(resultPrefix)) {
    frame.results.append(arguments);
    return success();
  }

  name.consume_back(rewriteSuffix);
  name.consume_back(callSuffix);
  pdl::PatternOp helper = frame.isStandIn ? nullptr : helpers.findOwn(name);
  name.consume_back(ownSuffix);
  bool isStandIn = !helper && !natives.lookup(name);
  if (isStandIn)
    helper = helpers.findStandIn(name);
  FailureOr<SmallVector<Value>> results =
      helper ? callHelper(helper, call, arguments, frame, isStandIn)
             : callNative(name, call, arguments, frame);
  if (failed(results))
    return failure();

  for (auto [old, result] : llvm::zip(call.getResults(), *results)) {
    // Where an op is matched, a value is one operand and a range any number.
    bool isCast = old.getType() != result.getType() &&
                  llvm::any_of(old.getUsers(), llvm::IsaPred<pdl::OperationOp>);
    frame.values.map(
        old, isCast ? emitCall(afterCallName, location, result, old.getType())
                          ->getResult(0)
                    : result);
  }
  // A call whose result goes unused is there to decline, unless it belongs to
  // the spare copy that `mlir-pdll` makes of the body of a loop.
  bool isAsked = call.getNumResults() == 0 ||
                 (call.use_empty() && freeIn(*results).empty());
  // An op of the rewrite section keeps its turn, whichever helper builds it.
  bool buildsOp =
      helper && llvm::any_of(arguments, [&](Value argument) {
        Operation *op = argument.getDefiningOp();
        return planned.contains(op) && isa<pdl::RewriteOp>(op->getParentOp());
      });
  if (isAsked || (buildsOp && freeIn(*results).empty()))
    demand(*results, location, frame);
  return success();
}

void Linker::demand(ValueRange values, Location location, Frame &frame) {
  if (frame.guards)
    llvm::append_range(*frame.guards, values);
  else if (!values.empty())
    emitCall(afterCallName, location, values, {});
}

void Linker::copy(Operation &op, Frame &frame) {
  Key key;
  if (constantOf(&op) || isa<pdl::ResultOp, pdl::ResultsOp>(op)) {
    key = {op.getName().getAsOpaquePointer(),
           op.getAttrDictionary().getAsOpaquePointer(),
           op.getResult(0).getType().getAsOpaquePointer()};
    for (Value operand : op.getOperands())
      appendTo(key, frame.values.lookup(operand));
    if (auto found = shared.find(key); found != shared.end())
      return frame.values.map(op.getResult(0), found->second.front());
  }
  Operation *clone = builder.cloneWithoutRegions(op, frame.values);
  if (frame.site)
    clone->setLoc(frame.site);
  noteFree(clone, freeIn(clone->getOperands()));
  if (!key.empty())
    shared[key] = clone->getResults();
}

LogicalResult Linker::expand(Block &body, Frame &frame) {
  // The pattern around the body of a helper is no part of it.
  llvm::SmallPtrSet<Operation *, 4> wrapping;
  for (Operation &op : body) {
    if (frame.depth == 0 ||
        !(&op == &body.back() || calleeOf(&op).starts_with(argumentPrefix)))
      continue;
    Operation *standIn = op.getOperand(0).getDefiningOp();
    wrapping.insert_range(ArrayRef{&body.back(), standIn});
    for (Value elided : standIn->getOperands())
      wrapping.insert(elided.getDefiningOp());
  }
  for (Operation &op : body) {
    if (wrapping.contains(&op))
      continue;
    if (!calleeOf(&op).empty()) {
      if (failed(expandCall(op, frame)))
        return failure();
      continue;
    }
    copy(op, frame);
    if (op.getNumRegions() != 0 && !op.getRegion(0).empty()) {
      builder.createBlock(&builder.getBlock()->back().getRegion(0));
      return expand(op.getRegion(0).front(), frame);
    }
  }
  return success();
}

void Linker::eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (op.getNumRegions() != 0 && !op.getRegion(0).empty())
      eraseUnused(op.getRegion(0).front());
    if (op.getNumResults() != 0 && op.use_empty() &&
        (!isa<pdl::OperationOp>(op) || planned.contains(&op)))
      op.erase();
  }
}

LogicalResult Linker::link(pdl::PatternOp pattern) {
  Region unlinked;
  unlinked.takeBody(pattern.getBodyRegion());
  Block *body = builder.createBlock(&pattern.getBodyRegion());
  Frame frame;
  if (failed(expand(unlinked.front(), frame)))
    return failure();
  eraseUnused(*body);
  return success();
}

LogicalResult refold::link(ModuleOp module, const NativeTable &natives,
                           StandIns standIns) {
  Helpers helpers(module, standIns);
  SmallVector<pdl::PatternOp> bodies;
  for (pdl::PatternOp pattern : module.getOps<pdl::PatternOp>()) {
    if (pattern.getSymName()->ends_with(bodySuffix)) {
      bodies.push_back(pattern);
      continue;
    }
    pattern.setSymName(withoutSuffixes(*pattern.getSymName()));
    if (failed(Linker(pattern, helpers, natives).link(pattern)))
      return failure();
  }
  for (pdl::PatternOp body : bodies)
    body.erase();
  return success();
}
