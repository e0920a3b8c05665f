// When each step runs: always, or only once a native asks for it.

#include "Loading/Translator.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;
using Passing = Native::Passing;

namespace {
class Scheduler {
public:
  explicit Scheduler(Program &program)
      : program(program), steps(program.steps), repeats(steps.size()),
        alwaysRuns(steps.size()), isReached(steps.size()),
        effectful(llvm::divideCeil(steps.size(), StepSet::wordSize)) {}

  void findScope(int binder);
  void noteEffect(int slot);
  void findOwnEffects(int binder, ArrayRef<int> builders);
  SmallVector<int> findBuilders(ArrayRef<int> demanded) const;
  void findOrder(ArrayRef<int> demanded);
  void findNeeds(int slot);

private:
  /// All steps that `starts` lead to, through the inputs that `follows` takes.
  template <typename Filter>
  SmallVector<int> reach(ArrayRef<int> starts, Filter follows);
  SmallVector<int> inputsPassedAs(int slot, Passing passing) const;
  bool mayPlanEffect(int slot) const { return StepSet::test(effectful, slot); }
  llvm::BitVector findCompanions(int binder, ArrayRef<int> builders);
  /// Adds the `candidates` that depend on what is `found`, through such inputs.
  template <typename Filter>
  void addDependents(SmallVectorImpl<int> &found,
                     MutableArrayRef<int> candidates, Filter follows);

  Program &program;
  std::vector<Step> &steps;
  llvm::BitVector repeats, alwaysRuns, isReached;
  /// A bit for each step so far that may plan an effect.
  SmallVector<uint64_t> effectful;
};
} // namespace

static bool anyInput(const Step &, size_t, int) { return true; }

template <typename Filter>
SmallVector<int> Scheduler::reach(ArrayRef<int> starts, Filter follows) {
  SmallVector<int> reached;
  auto add = [&](int slot) {
    if (slot > 0 && !isReached[slot]) {
      isReached.set(slot);
      reached.push_back(slot);
    }
  };
  llvm::for_each(starts, add);
  for (size_t i = 0; i < reached.size(); ++i) {
    const Step &step = steps[reached[i]];
    for (auto [position, input] : llvm::enumerate(step.inputs))
      if (input > 0 && follows(step, position, input))
        add(input);
  }
  for (int slot : reached)
    isReached.reset(slot);
  return reached;
}

SmallVector<int> Scheduler::inputsPassedAs(int slot, Passing passing) const {
  SmallVector<int> inputs;
  for (auto [input, own] :
       llvm::zip(steps[slot].inputs, steps[slot].native->passing))
    if (own == passing)
      inputs.push_back(input);
  return inputs;
}

template <typename Filter>
void Scheduler::addDependents(SmallVectorImpl<int> &found,
                              MutableArrayRef<int> candidates, Filter follows) {
  for (int slot : found)
    isReached.set(slot);
  llvm::sort(candidates);
  for (int slot : candidates) {
    const Step &step = steps[slot];
    auto isFound = [&](auto input) {
      return input.value() > 0 && isReached[input.value()] &&
             follows(step, input.index(), input.value());
    };
    if (isReached[slot] || llvm::none_of(llvm::enumerate(step.inputs), isFound))
      continue;
    isReached.set(slot);
    found.push_back(slot);
  }
  for (int slot : found)
    isReached.reset(slot);
}

/// The `Variable` steps that a binder assigns to, and those among the steps it
/// asks for that depend on them.
void Scheduler::findScope(int binder) {
  SmallVector<int> placeholders =
      reach(inputsPassedAs(binder, Passing::Placeholders),
            [](const Step &step, size_t, int) {
              return step.code != Code::Variable;
            });
  SmallVector<int> variables =
      llvm::filter_to_vector(placeholders, [&](int slot) {
        return steps[slot].code == Code::Variable;
      });
  if (variables.empty())
    return;
  llvm::SetVector<int> found(llvm::from_range, variables);
  for (int variable : variables) {
    // An inner binder of the same variable hides it from its own body.
    auto sees = [&](const Step &step, size_t position, int input) {
      return input >= variable &&
             !(step.scope.contains(variable) &&
               !step.outdated.contains(variable) && step.defers(position));
    };
    SmallVector<int> asked =
                         reach(inputsPassedAs(binder, Passing::Later), sees),
                     dependents = {variable};
    addDependents(dependents, asked, sees);
    found.insert_range(dependents);
  }
  auto scope = found.takeVector();
  steps[binder].outdated = {ArrayRef(scope).drop_front(variables.size()),
                            program.storage};
  // A list of the variables must not outlive them.
  addDependents(scope, placeholders, anyInput);
  for (int slot : scope)
    repeats.set(slot);
  steps[binder].scope = {scope, program.storage};
}

/// A binder counts for the steps that it repeats, which an outer one may share.
void Scheduler::noteEffect(int slot) {
  const Step &step = steps[slot];
  bool plansOne = step.native
                      ? step.native->role == Native::Role::Effect
                      : step.code == Code::Create && !step.creation.isPure;
  if (step.code == Code::Binder ? step.outdated.meets(effectful) : plansOne)
    StepSet::set(effectful, slot);
}

/// Whether building the result of `step` may build its input `position`.
static bool handsOn(const Step &step, size_t position) {
  if (step.code == Code::After)
    return position + 1 == step.inputs.size();
  if (!step.native)
    return step.code != Code::ResultTypes && step.code != Code::TypeOfValues;
  std::optional<Kind> result = step.native->result;
  return step.code != Code::Variable && result != Kind::Type &&
         result != Kind::TypeRange &&
         (result || step.native->role == Native::Role::Rewrite);
}

/// The steps that have ops built, apart from those in a loop.
SmallVector<int> Scheduler::findBuilders(ArrayRef<int> demanded) const {
  return llvm::filter_to_vector(demanded, [&](int slot) {
    if (slot <= 0 || repeats[slot])
      return false;
    const Step &step = steps[slot];
    return step.native
               ? step.native->role == Native::Role::Rewrite
               : llvm::is_contained({Code::Create, Code::State, Code::Replace},
                                    step.code);
  });
}

/// The other steps that may run when `binder` does: all but those for which a
/// native would have to ask in its place.
llvm::BitVector Scheduler::findCompanions(int binder, ArrayRef<int> builders) {
  SmallVector<int> candidates = reach(builders, anyInput),
                   dependents = {binder};
  addDependents(dependents, candidates, anyInput);
  llvm::BitVector leadsToBinder(steps.size()), companions(steps.size());
  for (int slot : dependents)
    leadsToBinder.set(slot);
  auto isAlternative = [&](const Step &step, size_t position, int input) {
    return step.code == Code::Call && step.defers(position) &&
           !leadsToBinder[input] &&
           llvm::any_of(llvm::enumerate(step.inputs), [&](auto other) {
             return step.defers(other.index()) && other.value() > 0 &&
                    leadsToBinder[other.value()];
           });
  };
  for (int slot : reach(builders, std::not_fn(isAlternative)))
    companions[slot] = slot != binder;
  return companions;
}

/// Goes by the text of the rule, so that a guard, or the order in which steps
/// are asked for, cannot change how often an effect takes place.
void Scheduler::findOwnEffects(int binder, ArrayRef<int> builders) {
  const StepSet &scope = steps[binder].scope;
  SmallVector<int> body = inputsPassedAs(binder, Passing::Later);
  SmallVector<int> asked =
      reach(body, [](const Step &step, size_t position, int) {
        return handsOn(step, position);
      });
  llvm::erase_if(asked, [&](int slot) { return scope.contains(slot); });
  if (llvm::none_of(asked, [&](int slot) { return mayPlanEffect(slot); }))
    return;
  // Two binders with one body, of which one runs, are two forms of one loop.
  llvm::BitVector runsBeside = findCompanions(binder, builders);
  llvm::BitVector isUsedOutside(steps.size());
  for (int slot :
       reach(builders, [&](const Step &step, size_t position, int input) {
         return handsOn(step, position) &&
                !(step.code == Code::Binder && step.defers(position) &&
                  llvm::is_contained(body, input) &&
                  !runsBeside[&step - steps.data()]);
       }))
    isUsedOutside.set(slot);

  SmallVector<int> own = llvm::filter_to_vector(asked, [&](int slot) {
    return mayPlanEffect(slot) && !isUsedOutside[slot];
  });
  llvm::erase_if(asked,
                 [&](int slot) { return steps[slot].code == Code::Variable; });
  addDependents(own, asked, anyInput);
  steps[binder].ownEffects = {own, program.storage};
  for (int slot : own)
    repeats.set(slot);
}

void Scheduler::findOrder(ArrayRef<int> demanded) {
  // An op in the body of a loop is stated there, and not in front of it.
  SmallVector<int> starts(demanded);
  llvm::erase_if(starts, [&](int slot) {
    return slot > 0 && steps[slot].code == Code::Create && repeats[slot];
  });
  SmallVector<int> order =
      reach(starts, [](const Step &step, size_t position, int) {
        return !step.defers(position);
      });
  for (int slot : order)
    alwaysRuns.set(slot);
  program.always = {order, program.storage};
}

void Scheduler::findNeeds(int slot) {
  if (slot <= 0 || !steps[slot].needs.words.empty())
    return;
  steps[slot].needs = {reach(slot,
                             [&](const Step &step, size_t position, int input) {
                               return !step.defers(position) &&
                                      (!alwaysRuns[input] || repeats[input]);
                             }),
                       program.storage};
}

const Step *refold::schedule(Program &program, ArrayRef<int> demanded) {
  std::vector<Step> &steps = program.steps;
  // A native asks for steps by recursion.
  constexpr unsigned depthLimit = 1024;
  std::vector<unsigned> depths(steps.size());
  Scheduler scheduler(program);
  for (auto [slot, step] : llvm::enumerate(steps)) {
    for (auto [position, input] : llvm::enumerate(step.inputs))
      if (input > 0)
        depths[slot] =
            std::max(depths[slot], depths[input] + step.defers(position));
    if (depths[slot] > depthLimit)
      return &step;
    if (step.code == Code::Binder)
      scheduler.findScope(static_cast<int>(slot));
    scheduler.noteEffect(static_cast<int>(slot));
  }
  SmallVector<int> builders = scheduler.findBuilders(demanded);
  for (auto [slot, step] : llvm::enumerate(steps))
    if (step.code == Code::Binder)
      scheduler.findOwnEffects(static_cast<int>(slot), builders);
  scheduler.findOrder(demanded);
  for (const Step &step : steps)
    for (auto [position, input] : llvm::enumerate(step.inputs))
      if (step.defers(position))
        scheduler.findNeeds(input);
  return nullptr;
}
