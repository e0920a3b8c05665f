// Runs one rule on one op.

#ifndef REFOLD_DRIVER_INTERPRETER_H
#define REFOLD_DRIVER_INTERPRETER_H

#include "Cost/UseAnalysis.h"
#include "Driver/AffineOperands.h"
#include "Loading/Rule.h"
#include "Pipeline/Survey.h"
#include "Terms/IRBuilder.h"
#include "Terms/Probe.h"
#include "Terms/Ranges.h"

namespace refold {

/// What a rule does to one op.
struct Replacement {
  mlir::Operation *op;
  /// Empty if the op is erased.
  llvm::SmallVector<mlir::Value> values = {};
};

/// The start and the length of a group of operands or results.
using Span = std::pair<unsigned, unsigned>;

/// Hears of each step that a rule runs.
class Tracer {
public:
  virtual ~Tracer() = default;
  virtual void willTry(const Rule &rule) = 0;
  /// `slots` has the inputs of `step`.
  virtual void didRun(const Step &step, const Slot *slots, Slot result) = 0;
};

class Interpreter final : Evaluator {
public:
  enum class Outcome : uint8_t { Applies, Declines, Fails };

  Interpreter(mlir::MLIRContext *context, mlir::DictionaryAttr settings,
              SharedValues &shared, const Callers &callers);

  /// Runs all steps of a rule, which plans its rewrite and leaves the IR
  /// alone. `Fails` comes with an error.
  Outcome match(const Rule &rule, mlir::Operation *root);
  /// After a match, builds the replacements but does not use them yet. Unless
  /// it applies, the IR is left as it was.
  Outcome build();

  /// The root, or the `vector.mask` around it.
  mlir::Operation *getAnchor() const { return anchor; }
  /// That of the anchor comes first, if there is one.
  llvm::ArrayRef<Replacement> getReplacements() const { return replacements; }
  bool replacesAnchorAlone() const {
    return replacements.size() == 1 && replacements[0].op == anchor;
  }
  llvm::ArrayRef<mlir::Operation *> getCreated() const {
    return builder.getCreated();
  }
  llvm::ArrayRef<mlir::Operation *> getClones() const {
    return builder.getClones();
  }
  llvm::ArrayRef<mlir::Operation *> getHoisted() const {
    return builder.getHoisted();
  }
  mlir::Block *getHoistedFrom() const { return builder.getHoistedFrom(); }
  mlir::DictionaryAttr getSettings() const { return call.settings; }
  void rollBack() { builder.rollBack(); }

  /// Makes `match` and `build` record why they decline.
  void recordReasons() { call.wantsReasons = true; }
  llvm::StringRef getReason() const { return call.reason; }
  bool hasStatedReason() const { return call.hasStatedReason; }
  /// The step that declined, or null if none ran.
  const Step *getLastStep() const { return lastStep; }

  /// To be called before the rewrite that was built takes place.
  void noteRewrite();
  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  /// Drops all that is known about the IR.
  void forgetAll();
  void forgetWarnings() { warned.clear(); }

  Survey survey;
  /// To be set before the first `match`.
  Tracer *tracer = nullptr;

private:
  /// A step that has other results to try if a later one declines.
  struct Choice {
    int slot;
    size_t matchedCount;
    /// For a `User` step, the next use to look at.
    mlir::OpOperand *nextUse;
  };
  /// A `Binder` step that is running.
  struct Binding {
    const Step *binder;
    size_t round = 0;
  };
  struct PlannedReplacement {
    const Step *step;
    mlir::Operation *op;
    Terms terms;
  };

  // In Interpreter.cpp: which steps run.
  void run();
  bool backtrack();
  /// Runs those that are not done, in order. False once the call has stopped.
  bool runAll(const StepSet &set);
  void outdate(const StepSet &set);
  bool isDone(unsigned slot) const { return StepSet::test(done, slot); }
  void setResult(unsigned slot, Slot result) {
    slots[slot] = result;
    StepSet::set(done, slot);
  }
  Slot invoke(const Step &step);
  Slot invokeBinder(const Step &step);
  Slot evaluateOther(const Step &step);
  Slot evaluateByCode(const Step &step);
  void countRound();
  Outcome conclude(const Step *faulty);
  Terms evaluate(Later argument) override;
  Terms evaluateAnew(Later argument) override;
  void assign(const Placeholders &placeholders, Terms values) override;
  int innermostBinder() const override {
    return static_cast<int>(bindings.back().binder - steps);
  }
  void assignEach(Terms variables, Terms values);
  Placeholders placeholdersAt(int slot) override;
  /// The `Term`s or `Type`s of all inputs as one list.
  template <typename T>
  llvm::ArrayRef<T> join(llvm::ArrayRef<int> inputs) {
    if (inputs.size() == 1)
      return slots[inputs[0]].list<T>();
    if (llvm::all_of(inputs, [&](int slot) { return slots[slot].size == 1; }))
      return call.generate<T>(inputs.size(), [&](size_t i) {
        return slots[inputs[i]].list<T>()[0];
      });
    size_t total = 0;
    for (int slot : inputs)
      total += slots[slot].size;
    llvm::ArrayRef<T> rest;
    return call.generate<T>(total, [&](size_t) {
      while (rest.empty())
        rest = slots[inputs.consume_front()].list<T>();
      return rest.consume_front();
    });
  }
  const Slot &input(const Step &step, unsigned position = 0) const {
    return slots[step.inputs[position]];
  }

  // In Match.cpp: the steps that inspect the IR.
  Slot inspect(const Step &step);
  Slot producer(const Step &step);
  Slot nextUser(const Step &step, Choice &choice);
  Slot operands(const Step &step);
  Slot results(const Step &step);
  Slot compare(const Step &step);
  Span span(const Step &step, unsigned total);
  std::optional<Span> segment(const Step &step, unsigned total);
  Call::Stop refuseGroup(const Step &step, unsigned total,
                         std::optional<Span> found);
  mlir::DenseI32ArrayAttr segmentsOf(const Step &step);
  /// Declines, and calls `why` only if someone will read it.
  Slot decline(llvm::function_ref<std::string()> why);

  // In Create.cpp: the steps that plan the rewrite.
  void takeTurn(Node &node, Effects effects) override;
  void orderEffects(const Step &step, Node &node);
  /// Makes `name` the `recentName`, or fails the call.
  bool lookUpComputed(mlir::Attribute name);
  Slot create(const Step &step);
  void planAttributes(const Step &step, Node &node);
  /// The same for an op with regions, an original or segments.
  void planAttributesAndParts(const Step &step, Node &node);
  Slot state(const Step &step);
  Slot replace(const Step &step);
  void choosePlace();

  // In Commit.cpp: building it, and the checks that it can be used.
  void checkReplacement(const Replacement &replacement, bool erases);
  void checkReach();
  void checkAgainstLaterPasses(Replacement &replacement);
  BuiltRewrite rewriteOf(const Replacement &replacement) const;

  UseAnalysis uses;
  AffineOperands affineOperands;
  Call call;
  Ranges ranges;
  IRBuilder builder;
  const Rule *rule = nullptr;
  const Program *program = nullptr;
  const Step *steps = nullptr, *lastStep = nullptr;
  /// Those of the program, or with a tracer `noPlainCalls`.
  const PlainCall *plainCalls = nullptr;
  std::vector<PlainCall> noPlainCalls;
  /// The step that may call `takeTurn` next.
  const Step *running = nullptr;
  mlir::Operation *anchor = nullptr;
  /// New ops go in front of this one.
  mlir::Operation *place = nullptr;

  std::vector<Slot> storage;
  /// Points into `storage`, behind the constants.
  Slot *slots = nullptr;
  /// A bit for each step whose slot is up to date.
  llvm::SmallVector<uint64_t, 16> done;
  /// A bit for each step that has planned a read or a write.
  llvm::SmallVector<uint64_t, 16> hasEffect;
  /// From the outermost inwards.
  llvm::SmallVector<Binding, 8> bindings;
  KnownEffects knownEffects;
  /// The last name that a rule computed, and whether all such ops are pure.
  std::pair<std::optional<mlir::OperationName>, bool> recentName;
  size_t rounds = 0;
  llvm::SmallVector<std::pair<Slot, size_t>, 0> saved;
  llvm::SmallVector<Choice, 2> choices;

  llvm::SmallVector<mlir::Operation *> matched;
  /// An op makes this attribute anew each time that it is asked for it.
  llvm::SmallDenseMap<mlir::Operation *, mlir::DenseI32ArrayAttr>
      knownOperandSegments;
  llvm::SmallVector<PlannedReplacement, 1> planned;
  llvm::SmallVector<Replacement, 1> replacements;
  /// Each op is warned about once, however many rules and sweeps see it.
  llvm::DenseSet<mlir::Operation *> warned;
};

} // namespace refold

#endif // REFOLD_DRIVER_INTERPRETER_H
