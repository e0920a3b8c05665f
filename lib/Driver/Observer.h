// Ways to watch rules at work.

#ifndef REFOLD_DRIVER_OBSERVER_H
#define REFOLD_DRIVER_OBSERVER_H

#include "Driver/Interpreter.h"

#include "mlir/IR/Action.h"

namespace refold {

class RuleSet;

/// With an observer, the driver uses one thread.
class Observer {
public:
  virtual ~Observer() = default;
  virtual Tracer *getTracer() { return nullptr; }
  /// The replacement is built, and the op that it replaces is still there.
  virtual void willFire(const Rule &, const Interpreter &) {}
  /// No rule of `rules` applies in `target` any more.
  virtual void didFinish(const RuleSet &, mlir::Operation * /*target*/,
                         mlir::DictionaryAttr /*settings*/) {}
};

/// One firing, for MLIR's debug counters, action logs and breakpoints.
class FireAction : public mlir::tracing::ActionImpl<FireAction> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FireAction)
  static constexpr llvm::StringLiteral tag = "refold-rule";

  FireAction(llvm::ArrayRef<mlir::IRUnit> units, const Rule &rule)
      : ActionImpl(units), rule(rule) {}
  void print(llvm::raw_ostream &os) const override {
    os << '`' << tag << "` " << rule.name.getValue();
  }

private:
  const Rule &rule;
};

/// Reports through MLIR's remark engine: each firing as a "passed" remark, and
/// the number of firings of each rule as an "analysis" remark.
class RemarkReporter : public Observer {
public:
  /// Announces a run, and says whether anyone is listening.
  static bool start(mlir::Operation *target);
  void willFire(const Rule &rule, const Interpreter &firing) override;
  void didFinish(const RuleSet &rules, mlir::Operation *target,
                 mlir::DictionaryAttr settings) override;

private:
  llvm::DenseMap<const Rule *, int64_t> counts;
};

} // namespace refold

#endif // REFOLD_DRIVER_OBSERVER_H
