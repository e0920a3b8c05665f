#include "Proofs/Variants/Coverage.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// The first traits of a step tell which of these it has taken.
static ArrayRef<StringLiteral> sidesOf(const Step &step) {
  static constexpr StringLiteral either[] = {"the first side of `Either`",
                                             "the second side of `Either`"},
                                 body[] = {"the body of this loop"};
  StringRef name = step.native ? step.native->name : "";
  if (name == "Either")
    return either;
  return llvm::is_contained({"Map", "Fold", "Tree"}, name)
             ? body
             : ArrayRef<StringLiteral>();
}

/// Calls `visit` with each branch of `step` that its file spells out, unlike
/// one in a helper of the prelude.
static void forEachBranch(const Program &program, const Step &step,
                          function_ref<void(size_t, Branch)> visit) {
  const Place &place = step.place;
  if (!place.quote.empty() || sidesOf(step).empty())
    return;
  std::string arguments;
  for (int slot : step.inputs) {
    const Step *input = slot < 0 ? nullptr : &program.steps[slot];
    if (input && input->native && input->place.line == place.line &&
        input->place.file == place.file)
      arguments +=
          input->place.quote.empty() ? input->native->name : input->place.quote;
    arguments += ',';
  }
  for (auto [number, side] : llvm::enumerate(sidesOf(step)))
    visit(number, {place.file, place.line, place.column, side, arguments});
}

std::set<Branch> proofs::branchesOf(const Rule &rule) {
  std::set<Branch> branches;
  if (const Program *program = rule.getProgram())
    for (const Step &step : program->steps)
      forEachBranch(*program, step, [&](size_t, Branch branch) {
        branches.insert(std::move(branch));
      });
  return branches;
}

void Coverage::willTry(const Rule &newRule) {
  rule = &newRule;
  traits.assign(rule->getProgram()->steps.size(), 0);
}

/// Lengths and numbers each fall into a few classes.
static unsigned classOf(int64_t number) {
  return number < 0 ? 0 : number <= 4 ? number + 1 : 6;
}

static uint64_t traitsOf(Terms terms) {
  constexpr size_t lookedAt = 16;
  uint64_t bits = uint64_t(1) << classOf(llvm::size(terms));
  for (Term term : terms.take_front(lookedAt))
    bits |= uint64_t(1) << (term.isLiteral() ? 8 + classOf(std::min<int64_t>(
                                                       *term.getConstant(), 2))
                            : term.getNode() ? 14
                                             : 15);
  return bits;
}

void Coverage::didRun(const Step &step, const Slot *slots, Slot result) {
  uint64_t &bits = traits[&step - rule->getProgram()->steps.data()];
  if (bits == 0)
    wentFurther |= tried.insert(&step).second;
  bits |= 4;
  if (step.native &&
      (step.kind == Kind::Value || step.kind == Kind::ValueRange))
    bits |= traitsOf(result.terms()) << 8;
  size_t sides = sidesOf(step).size();
  Terms first = sides ? slots[step.inputs[0]].terms() : Terms();
  if (sides == 2)
    bits |= first[0].is(0) ? 2 : 1;
  else if (sides == 1)
    bits |= uint64_t(first.size() > (step.native->name == "Tree")) |
            traitsOf(first) << 32;
}

bool Coverage::noteFiring() {
  added.clear();
  for (auto [step, bits] : llvm::zip_equal(rule->getProgram()->steps, traits)) {
    if (bits == 0)
      continue;
    uint64_t &known = fired[{&step, machine}];
    if (bits & ~known)
      added.emplace_back(&step, bits & ~known);
    known |= bits;
  }
  return !added.empty();
}

void Coverage::forgetFiring() {
  for (auto [step, bits] : added)
    fired[{step, machine}] &= ~bits;
}

void Coverage::noteProof() {
  for (auto [step, bits] : llvm::zip_equal(rule->getProgram()->steps, traits))
    if (bits & 3)
      forEachBranch(*rule->getProgram(), step,
                    [&](size_t number, Branch branch) {
                      if (bits >> number & 1)
                        reached.insert(std::move(branch));
                    });
}
