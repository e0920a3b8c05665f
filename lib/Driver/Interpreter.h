// Runs one rule on one op.

#ifndef REFOLD_DRIVER_INTERPRETER_H
#define REFOLD_DRIVER_INTERPRETER_H

#include "Driver/AffineOperands.h"
#include "Loading/Rule.h"
#include "Natives/IRBuilder.h"
#include "Natives/UseAnalysis.h"
#include "Pipeline/Survey.h"

namespace refold {

class Interpreter {
public:
  enum class Outcome : uint8_t { Applies, Declines, Fails };

  Interpreter(mlir::MLIRContext *context, mlir::DictionaryAttr settings,
              SharedValues &shared, const Callers &callers);

  /// Matches without touching the IR. `Fails` comes with an error.
  Outcome match(const Rule &rule, mlir::Operation *root);
  /// After a match, builds the replacement but does not use it yet. Unless it
  /// applies, the IR is left as it was.
  Outcome build();

  /// The op to replace: the root, or the `vector.mask` around it.
  mlir::Operation *getAnchor() const { return anchor; }
  llvm::ArrayRef<mlir::Value> getReplacement() const { return replacement; }
  llvm::ArrayRef<mlir::Operation *> getCreated() const {
    return builder.getCreated();
  }
  llvm::ArrayRef<mlir::Operation *> getHoisted() const {
    return builder.getHoisted();
  }
  BuiltRewrite getRewrite() const {
    return {slots[0].op(), anchor, matched, getCreated(), replacement};
  }
  mlir::DictionaryAttr getSettings() const { return call.settings; }
  void rollBack() { builder.rollBack(); }

  /// Makes `match` and `build` record why they decline.
  void recordReasons() { call.wantsReasons = true; }
  llvm::StringRef getReason() const { return call.reason; }
  /// The step that declined, or null if none ran.
  const Step *getLastStep() const { return lastStep; }

  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  /// Drops all that is known about the IR.
  void forgetAll();

  Survey survey;

private:
  Outcome run(llvm::ArrayRef<Step> steps);
  Slot evaluate(const Step &step);
  Slot producer(const Step &step);
  Slot operands(const Step &step);
  Slot results(const Step &step);
  Slot compare(const Step &step);
  Slot invoke(const Step &step);
  Slot create(const Step &step);
  Slot replace(const Step &step);
  void checkAgainstLaterPasses();
  std::pair<unsigned, unsigned> span(const Step &step, unsigned total,
                                     llvm::StringRef noun);
  Slot join(llvm::ArrayRef<unsigned> inputs, bool ofTypes);
  /// Declines, and calls `why` only if someone will read it.
  Slot decline(llvm::function_ref<std::string()> why);
  const Slot &input(const Step &step, unsigned position = 0) const {
    return slots[step.inputs[position]];
  }

  UseAnalysis uses;
  AffineOperands affineOperands;
  Call call;
  IRBuilder builder;
  const Rule *rule = nullptr;
  const Step *lastStep = nullptr;
  mlir::Operation *anchor = nullptr;
  std::vector<Slot> slots;
  llvm::SmallVector<mlir::Operation *> matched;
  llvm::SmallDenseMap<mlir::Operation *, llvm::ArrayRef<int32_t>> segmentSizes;
  llvm::SmallVector<mlir::Value> replacement;
  /// Each op is warned about once, however many rules and sweeps see it.
  llvm::DenseSet<mlir::Operation *> warned;
};

} // namespace refold

#endif // REFOLD_DRIVER_INTERPRETER_H
