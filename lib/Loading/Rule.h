// A rule as the driver runs it: a straight list of steps over numbered slots.

#ifndef REFOLD_LOADING_RULE_H
#define REFOLD_LOADING_RULE_H

#include "refold/Native.h"

#include "mlir/IR/BuiltinOps.h"

#include <atomic>
#include <mutex>

namespace refold {

class NativeTable;

struct Step {
  enum class Code : uint8_t {
    // Steps that bind `output` or compare, without touching the IR.
    Producer,    ///< The op that defines inputs[0], which must be `name`.
    Operands,    ///< Group `group` of the operands of inputs[0].
    Results,     ///< Result `group` of inputs[0].
    ResultGroup, ///< Group `group` of the results of inputs[0].
    ResultTypes, ///< The types of that group.
    Attribute,   ///< The attribute of inputs[0] that `constant` names.
    TypeOfValues,
    TypeOfAttribute,
    Constant,
    Literals, ///< The result of `Ints` on a constant.
    Equal,
    Join, ///< All inputs as one list.
    Call,
    // Steps of the rewrite section only.
    Create,
    Replace,
  };

  /// How a pattern divides an op's operands or results.
  struct Group {
    unsigned index = 0, count = 1;
    /// The position of the one range among them; `count` if there is none.
    unsigned range = 0;
    bool isRange = true;
    /// The groups are those of the op's `operandSegmentSizes`.
    bool bySegments = false;
  };

  Code code;
  mlir::Location location;
  Kind kind = Kind::ValueRange;
  unsigned output = 0;
  llvm::SmallVector<unsigned, 5> inputs = {};
  Group group = {};
  std::optional<mlir::OperationName> name = {};
  /// For Create, an array with the names of the attributes.
  mlir::Attribute constant = {};
  std::vector<Term> literals = {};
  const Native *native = nullptr;
  bool isNegated = false;
  /// For Create, the inputs are operands, then attributes, then types.
  unsigned operandCount = 0;
  bool infersTypes = false;
  /// What is bound or compared, in the words of `refold explain`.
  std::string subject = {};
};

struct Rule {
  mlir::StringAttr name, equation;
  mlir::Location location;
  unsigned benefit = 0;
  /// Empty for a rule that is rooted at any op.
  std::optional<mlir::OperationName> root = {};
  /// The op that must define the root's first operand: a quick first test.
  std::optional<mlir::OperationName> firstProducer = {};
  /// The names that the rule gives to `Setting`, separated by spaces.
  std::string settings = {};
  bool handlesMask = false;
  /// Slot 0 holds the root.
  unsigned slotCount = 1;
  std::vector<Step> match = {}, rewrite = {};

  /// Set while `match` and `rewrite` are yet to be loaded.
  struct Deferred {
    std::function<std::shared_ptr<const std::vector<Rule>>()> load;
    std::once_flag once;
    std::shared_ptr<const std::vector<Rule>> loaded;
    /// The rule in `loaded`, which is quicker to ask than `once`.
    std::atomic<const Rule *> ready = nullptr;
  };
  std::shared_ptr<Deferred> deferred = {};

  bool allowsFirstProducer(std::optional<mlir::OperationName> actual) const {
    return !firstProducer || firstProducer == actual;
  }

  /// This rule with its steps. Null after an error.
  const Rule *withSteps() const;

  /// Starts an error that names this rule, about the step at `where`.
  mlir::InFlightDiagnostic emitError(mlir::Location where) const;
};

inline std::optional<mlir::OperationName> firstProducerOf(mlir::Operation *op) {
  mlir::Operation *producer =
      op->getNumOperands() ? op->getOperand(0).getDefiningOp() : nullptr;
  return producer ? std::optional(producer->getName()) : std::nullopt;
}

using RuleFile = std::vector<Rule>;

/// Checks every pattern of a compiled module and turns it into a rule.
llvm::FailureOr<RuleFile> translateRules(mlir::ModuleOp module,
                                         const NativeTable &natives);

/// The names of the root of a `pdl.pattern`, and of the op that must define its
/// first operand; empty for any op.
std::pair<llvm::StringRef, llvm::StringRef>
leadingOps(mlir::Operation *pattern);

/// The `settings` of the rule that a `pdl.pattern` becomes.
std::string settingsReadBy(mlir::Operation *pattern);

/// "; did you mean 'x'?" for the nearest of `candidates`, if one is near.
std::string suggest(llvm::StringRef typo,
                    llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace refold

#endif // REFOLD_LOADING_RULE_H
