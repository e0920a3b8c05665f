// When each step runs: always, or only once a native asks for it.

#include "Loading/Translator.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;

/// The `Variable` steps whose placeholders a binder is given.
static SmallVector<int, 0> variablesOf(const Program &program,
                                       const Step &binder) {
  llvm::SmallSetVector<int, 8> reached;
  for (auto [position, input] : llvm::enumerate(binder.inputs))
    if (binder.native->passing[position] == Native::Passing::Placeholders)
      reached.insert(input);
  SmallVector<int, 0> variables;
  for (size_t i = 0; i < reached.size(); ++i) {
    if (reached[i] < 0)
      continue;
    const Step &step = program.steps[reached[i]];
    if (step.code == Code::Variable)
      variables.push_back(reached[i]);
    else
      reached.insert_range(step.inputs);
  }
  return variables;
}

/// Adds the steps that depend on the variables of a binder and that it asks for.
static void addOutdated(const Program &program, int slot, Step &binder) {
  int first = *llvm::min_element(binder.scope);
  llvm::BitVector depends(slot - first), isAsked(slot - first);
  for (int variable : binder.scope)
    depends.set(variable - first);
  for (int other = first + 1; other < slot; ++other)
    for (int input : program.steps[other].inputs)
      if (input >= first && depends[input - first])
        depends.set(other - first);

  auto ask = [&](int input) {
    if (input >= first && depends[input - first])
      isAsked.set(input - first);
  };
  for (auto [position, input] : llvm::enumerate(binder.inputs))
    if (binder.native->passing[position] == Native::Passing::Later)
      ask(input);
  for (int other = slot - 1; other > first; --other) {
    if (!isAsked[other - first] ||
        llvm::is_contained(ArrayRef(binder.scope).take_front(binder.variableCount),
                           other))
      continue;
    binder.scope.push_back(other);
    llvm::for_each(program.steps[other].inputs, ask);
  }
}

const Step *refold::schedule(Program &program, ArrayRef<int> demanded) {
  std::vector<Step> &steps = program.steps;
  auto count = static_cast<int>(steps.size());
  // Steps are asked for by recursion.
  constexpr unsigned depthLimit = 4096;
  std::vector<unsigned> depths(count);
  llvm::BitVector repeats(count), alwaysRuns(count);
  for (int slot = 0; slot < count; ++slot) {
    Step &step = steps[slot];
    for (int input : step.inputs)
      if (input >= 0)
        depths[slot] = std::max(depths[slot], depths[input] + 1);
    if (step.code == Code::Binder) {
      step.scope = variablesOf(program, step);
      step.variableCount = step.scope.size();
      if (!step.scope.empty())
        addOutdated(program, slot, step);
      for (int other : step.scope)
        repeats.set(other);
    }
    if (depths[slot] > depthLimit)
      return &step;
  }

  for (int slot : demanded)
    // An op in the body of a loop is stated there, and not in front of it.
    if (slot >= 0 && !(steps[slot].code == Code::Create && repeats[slot]))
      alwaysRuns.set(slot);
  for (int slot = count - 1; slot > 0; --slot)
    for (auto [position, input] : llvm::enumerate(steps[slot].inputs))
      if (alwaysRuns[slot] && input > 0 && !steps[slot].defers(position))
        alwaysRuns.set(input);
  for (int slot = 1; slot < count; ++slot) {
    if (alwaysRuns[slot])
      program.order.push_back(slot);
    for (auto [position, input] : llvm::enumerate(steps[slot].inputs))
      if (input > 0 && !steps[slot].defers(position) &&
          (!alwaysRuns[input] || repeats[input]))
        steps[slot].pending.push_back(input);
  }
  return nullptr;
}
