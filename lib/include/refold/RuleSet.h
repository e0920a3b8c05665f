// Loading rules and applying them.

#ifndef REFOLD_RULESET_H
#define REFOLD_RULESET_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>

namespace refold {

struct Rule;
class Callers;
class Observer;

/// What the functions of `module` hand each other, for rules that run on a part
/// of it. No other thread may change the module meanwhile; any thread may use
/// the result.
std::shared_ptr<const Callers> lookUpCallers(mlir::Operation *module);

struct ApplyOptions {
  /// What the native `Setting` reads.
  mlir::DictionaryAttr settings;
  /// If set, counts the firings down and stops rewriting at 0.
  int64_t *firingsLeft = nullptr;
  /// Hears of every change, one call at a time, from any thread.
  mlir::RewriterBase::Listener *listener = nullptr;
  Observer *observer = nullptr;
  /// Ops of this dialect stay as they are, with all that they hold.
  mlir::Dialect *spared = nullptr;
  /// Those of a module around the target. By default the target is searched.
  std::shared_ptr<const Callers> callers = {};
};

/// Rules for one context, which must outlive them. Copies are cheap, and any
/// number of threads may apply the same set. A function that fails has
/// emitted an error.
class RuleSet {
public:
  /// A selector is a family, a file of it, a rule's name, or the path of a
  /// `.pdll` or `.mlirbc` file, relative to `baseFolder`. Errors with no place
  /// of their own are reported at `from`.
  static llvm::FailureOr<RuleSet> load(llvm::ArrayRef<std::string> selectors,
                                       mlir::Location from,
                                       llvm::StringRef baseFolder = "");
  /// Loads what `refold compile` wrote. The bytes are not needed afterwards.
  static llvm::FailureOr<RuleSet> load(llvm::MemoryBufferRef compiled,
                                       mlir::MLIRContext *context);

  static llvm::FailureOr<RuleSet>
  load(const unsigned char *compiled, size_t size, mlir::MLIRContext *context) {
    return load(
        llvm::MemoryBufferRef({reinterpret_cast<const char *>(compiled), size},
                              "embedded rules"),
        context);
  }

  /// These rules, then those of `other`.
  RuleSet merged(const RuleSet &other) const;
  /// Just `rule`, which is one of these.
  RuleSet only(const Rule *rule) const;
  /// These rules, less those that the selectors, as of `load`, stand for. The
  /// name of a rule here is a selector too.
  llvm::FailureOr<RuleSet> without(llvm::ArrayRef<std::string> selectors,
                                   mlir::Location from,
                                   llvm::StringRef baseFolder = "") const;

  /// Fails on a setting that no rule here or in the pack reads, or that is no
  /// integer or truth value. `apply` and `addTo` check this too.
  mlir::LogicalResult checkSettings(mlir::DictionaryAttr settings,
                                    mlir::Location from) const;

  /// Rewrites the ops nested in `target` until no rule applies. The IR is valid
  /// even after a failure.
  mlir::LogicalResult apply(mlir::Operation *target,
                            const ApplyOptions &options = {}) const;

  /// Adds the rules to patterns for one of MLIR's own drivers. A faulty rule
  /// emits an error and calls `onError`; then the set matches nothing more.
  /// With `callers`, as in `ApplyOptions`, the patterns serve only that module.
  void addTo(mlir::RewritePatternSet &patterns,
             mlir::DictionaryAttr settings = {},
             std::function<void(mlir::PatternRewriter &)> onError = {},
             std::shared_ptr<const Callers> callers = {}) const;

  /// Every rule, in the order it was selected.
  llvm::ArrayRef<const Rule *> getRules() const;
  /// The rules to try on an op, best first.
  llvm::ArrayRef<const Rule *> rootedAt(mlir::OperationName name) const;

private:
  struct Impl;
  using Owners = std::vector<std::shared_ptr<const std::vector<Rule>>>;
  RuleSet(Owners owners, llvm::ArrayRef<const Rule *> rules);

  std::shared_ptr<const Impl> impl;
};

} // namespace refold

#endif // REFOLD_RULESET_H
