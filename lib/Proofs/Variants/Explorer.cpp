#include "Proofs/Variants/Explorer.h"

#include "Proofs/Variants/Variation.h"
#include "Support/Show.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static thread_local bool isQuiet = false;

VariantDiagnostics::VariantDiagnostics(MLIRContext *context)
    : ScopedDiagnosticHandler(context, [](Diagnostic &diagnostic) {
        return success(isQuiet ||
                       diagnostic.getSeverity() != DiagnosticSeverity::Error);
      }) {}

Firing proofs::firingOf(const Interpreter &interpreter) {
  DictionaryAttr settings = interpreter.getSettings();
  auto isOn = [&](StringRef name) {
    auto flag = settings ? settings.getAs<IntegerAttr>(name) : nullptr;
    return flag && !flag.getValue().isZero();
  };
  Firing firing{{},
                interpreter.getCreated(),
                interpreter.getHoisted(),
                interpreter.getHoistedFrom(),
                isOn("reassociate"),
                isOn("checked")};
  for (const auto &[op, values] : interpreter.getReplacements())
    firing.replaced.emplace_back(op, values);
  return firing;
}

namespace {
/// Equal for firings that differ in nothing that a proof would look at.
class Fingerprint {
public:
  explicit Fingerprint(const Firing &firing)
      : hash(llvm::hash_combine(firing.reassociates, firing.checksShapes)) {
    for (auto [op, values] : firing.replaced) {
      add(op);
      for (Operation *outer = op->getParentOp(); outer;
           outer = outer->getParentOp())
        if (isa<ModuleOp>(outer))
          hash = hash_combine(hash, outer->getAttrDictionary());
        else if (!isa<func::FuncOp>(outer))
          add(outer);
      for (Operation *earlier = op; earlier; earlier = earlier->getPrevNode())
        if (!isMemoryEffectFree(earlier))
          add(earlier);
      for (Value value : values)
        add(value);
    }
    for (Operation *op : firing.created)
      add(op);
    while (!pending.empty())
      add(pending.pop_back_val());
  }
  llvm::hash_code hash;

private:
  void add(Value value) {
    auto [entry, isNew] = numbers.try_emplace(value, numbers.size());
    hash = hash_combine(hash, entry->second, value.getType());
    if (isNew && value.getDefiningOp())
      pending.push_back(value.getDefiningOp());
  }
  void add(Operation *whole) {
    whole->walk([&](Operation *op) {
      if (!seen.insert(op).second)
        return;
      hash = hash_combine(hash, op->getName(), op->getAttrDictionary(),
                          op->hashProperties());
      for (Value value :
           llvm::concat<Value>(op->getOperands(), op->getResults()))
        add(value);
    });
  }

  DenseMap<Value, unsigned> numbers;
  DenseSet<Operation *> seen;
  SmallVector<Operation *> pending;
};

class Explorer : Observer {
public:
  Explorer(Exploration &job, Prover *prover);
  void run();

private:
  struct Trial {
    OwningOpRef<ModuleOp> program;
    DictionaryAttr settings;
  };

  Tracer *getTracer() override { return &coverage; }
  void willFire(const Rule &rule, const Interpreter &interpreter) override;
  std::vector<DictionaryAttr> everySetting(MLIRContext *context);
  std::vector<OwningOpRef<ModuleOp>> programsOf(func::FuncOp example) const;
  /// Applies the rules, and keeps the trial if it has shown something new.
  void attempt(Trial trial);
  std::string describeTrial() const;
  bool isSettled() const { return failures >= 3; }

  Exploration &job;
  Prover *prover;
  Dice dice;
  Coverage coverage;
  /// Trials that have fired in a new way, and others that have come closer.
  std::vector<Trial> firing, promising;
  DenseSet<llvm::hash_code> examined;

  const Trial *current = nullptr;
  bool isExample = true, hasFired = false, isNovel = false;
  /// So many variants are proved even if they show nothing new.
  unsigned plainOnesLeft;
  unsigned failures = 0;
};
} // namespace

static Sizes numbersIn(ArrayRef<const Rule *> rules) {
  std::set<int64_t> numbers;
  for (const Program *program :
       llvm::map_range(rules, std::mem_fn(&Rule::getProgram))) {
    if (!program)
      continue;
    for (auto [slot, kind] :
         llvm::zip(program->constants, program->constantKinds)) {
      if (kind == Kind::Attr && slot.attribute())
        slot.attribute().walk([&](IntegerAttr number) {
          numbers.insert(number.getValue().sextOrTrunc(64).getSExtValue());
        });
      for (Term term : kind == Kind::ValueRange ? slot.terms() : Terms())
        if (term.isLiteral())
          numbers.insert(*term.getConstant());
    }
  }
  // The dice have the small ones anyway, and add one to a hint.
  std::erase_if(numbers, [](int64_t number) {
    return (-1 <= number && number <= 4) || number == INT64_MIN ||
           number == INT64_MAX;
  });
  return {numbers.begin(), numbers.end()};
}

Explorer::Explorer(Exploration &job, Prover *prover)
    : job(job), prover(prover), dice(job.seed, numbersIn(job.rules)),
      plainOnesLeft(job.patience / 8) {}

std::vector<DictionaryAttr> Explorer::everySetting(MLIRContext *context) {
  constexpr size_t limit = 64;
  Builder builder(context);
  std::set<StringRef> names;
  for (const Rule *rule : job.rules)
    for (StringRef name : llvm::split(rule->settings, ' '))
      if (!name.empty() && !(job.settings && job.settings.contains(name)))
        names.insert(name);
  std::vector<DictionaryAttr> all = {
      job.settings ? job.settings : builder.getDictionaryAttr({})};
  for (StringRef name : names) {
    // Leaving a setting out gives its default.
    Sizes values = name == "register_bits" ? Sizes{128, 512} : Sizes{1};
    if (!llvm::is_contained(
            {"register_bits", "reassociate", "weigh_cost", "checked"}, name))
      values.append({0, 2});
    for (DictionaryAttr others : ArrayRef(all).take_front(limit).vec()) {
      for (int64_t value : values) {
        NamedAttrList list(others);
        list.set(name, builder.getI64IntegerAttr(value));
        all.push_back(list.getDictionary(context));
      }
    }
  }
  return all;
}

std::vector<OwningOpRef<ModuleOp>>
Explorer::programsOf(func::FuncOp example) const {
  std::vector<OwningOpRef<ModuleOp>> programs;
  const Rule &rule = *job.rules.front();
  if (job.rules.size() > 1 || !rule.root) {
    programs.push_back(programOf(example));
    return programs;
  }
  example.getBody().walk([&](Operation *op) {
    if (op->getName() == *rule.root &&
        rule.allowsFirstProducer(firstProducerOf(op)))
      programs.push_back(programOf(example, op));
  });
  return programs;
}

std::string Explorer::describeTrial() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (!current->settings.empty()) {
    os << "// --settings=";
    llvm::interleave(
        current->settings, os,
        [&](NamedAttribute setting) {
          os << setting.getName().getValue() << '=';
          setting.getValue().print(os, /*elideType=*/true);
        },
        ",");
    os << '\n';
  }
  current->program.get()->print(os, OpPrintingFlags().assumeVerified());
  return StringRef(text).rtrim().str();
}

void Explorer::willFire(const Rule &rule, const Interpreter &interpreter) {
  Firing firing = firingOf(interpreter);
  bool isNew = coverage.noteFiring();

  if (isSettled() || (!isNew && !isExample && plainOnesLeft == 0))
    return;
  if (!examined.insert(hash_combine(Fingerprint(firing).hash, &rule)).second &&
      !isNew)
    return;
  plainOnesLeft -= !isNew && !isExample;
  if (job.show)
    job.show(describeTrial());
  Verdict verdict = prover ? prover->prove(firing) : Verdict{Outcome::Proved};
  // Such a variant says nothing, so another must show its traits.
  if (verdict.outcome == Outcome::Vacuous || verdict.outcome == Outcome::Dead)
    return coverage.forgetFiring();
  coverage.noteProof();
  hasFired = true;
  isNovel |= isNew;
  failures += verdict.outcome == Outcome::Refuted
                  ? 3
                  : verdict.outcome == Outcome::Unknown;
  bool isProved = verdict.outcome == Outcome::Proved;
  job.findings.push_back({rule.name, rule.location,
                          interpreter.getAnchor()->getLoc(), std::move(verdict),
                          isProved ? "" : describeTrial()});
}

void Explorer::attempt(Trial trial) {
  current = &trial;
  hasFired = isNovel = false;
  auto bits = trial.settings.getAs<IntegerAttr>("register_bits");
  coverage.machine = bits ? bits.getValue().getSExtValue() : 0;
  int64_t firingsLeft = isExample ? 256 : 16;
  OwningOpRef<ModuleOp> rewritten = trial.program->clone();
  // One error is enough, but a wrong result matters more, so the search goes
  // on.
  llvm::SaveAndRestore quiet(isQuiet, job.hasFailed);
  // Rules that would go on for ever run into the driver's budget.
  if (failed(job.apply(*rewritten,
                       {trial.settings, &firingsLeft, nullptr, this})) ||
      (firingsLeft == 0 && !job.hasFailed &&
       failed(job.apply(*rewritten, {trial.settings})))) {
    emitError(UnknownLoc::get(rewritten->getContext()))
        << "that was in this variant:\n"
        << describeTrial();
    job.hasFailed = true;
    return;
  }
  bool isCloser = coverage.hasGoneFurther();
  if (isNovel || (isExample && hasFired))
    firing.push_back(std::move(trial));
  else if (isCloser || isExample)
    promising.push_back(std::move(trial));
  isNovel |= isCloser;
}

void Explorer::run() {
  if (job.examples.empty())
    return;
  std::vector<DictionaryAttr> settings =
      everySetting(job.examples.front()->getContext());
  for (Operation *example : job.examples)
    for (const OwningOpRef<ModuleOp> &program :
         programsOf(cast<func::FuncOp>(example)))
      for (DictionaryAttr one : settings)
        if (!isSettled())
          attempt({program.get().clone(), one});

  isExample = false;
  unsigned idle = 0;
  for (unsigned total = 0;
       total < 16 * job.patience && idle < job.patience && !isSettled();
       ++total) {
    std::vector<Trial> &pool =
        promising.empty() || (!firing.empty() && dice.percent(75)) ? firing
                                                                   : promising;
    if (pool.empty())
      break;
    const Trial &parent = pool[dice.below(pool.size())];
    Trial trial{nullptr,
                dice.percent(50) ? parent.settings : dice.oneOf(settings)};
    {
      llvm::SaveAndRestore quiet(isQuiet, true);
      trial.program = variantOf(parent.program.get(), dice);
    }
    isNovel = false;
    if (trial.program)
      attempt(std::move(trial));
    idle = isNovel ? 0 : idle + 1;
  }
  job.reached = std::move(coverage.reached);
}

void proofs::explore(Exploration &exploration, Prover *prover) {
  Explorer(exploration, prover).run();
}
