// A rule as the driver runs it: a list of steps over numbered slots.

#ifndef REFOLD_LOADING_RULE_H
#define REFOLD_LOADING_RULE_H

#include "Loading/StepSet.h"
#include "refold/Native.h"

#include "mlir/IR/BuiltinOps.h"

#include <atomic>
#include <mutex>

namespace refold {

class NativeTable;

/// Where a rule states a step. It needs no context, and so is cheap to load.
struct Place {
  Place() = default;
  explicit Place(mlir::Location location);
  mlir::Location in(mlir::MLIRContext *context) const;

  /// The text of a guard, or the name of the prelude's helper that has the
  /// step.
  llvm::StringRef quote;
  llvm::StringRef file;
  unsigned line = 0, column = 0;
};

/// Step `i` puts its result into slot `i`. Constants have negative slots.
struct Step {
  enum class Code : uint8_t {
    Call,     ///< The `native`.
    Variable, ///< A `Call` that gives placeholders.
    Binder,   ///< A `Call` that assigns to placeholders.
    After,    ///< The last input, once the others are computed.
    Join,     ///< All inputs as one list.
    Create,   ///< Plans the op `name`.
    State,    ///< Has the ops of inputs[0] built in turn, if they have effects.
    Replace,  ///< The op inputs[0] with the other inputs.

    // Steps that match.
    Root,
    Producer,    ///< The op that defines inputs[0], which must be `name`.
    Definer,     ///< The same, for an op that the root need not depend on.
    User,        ///< Each op called `name` that uses inputs[0], in turn.
    Order,       ///< False, and then true for operands that are swapped.
    Operands,    ///< Group `group` of inputs[0], in the `Order` inputs[1].
    Results,     ///< Group `group` of inputs[0].
    ResultTypes, ///< The types of that group.
    Attribute,   ///< The attribute of inputs[0] that `keys` names.
    TypeOfValues,
    TypeOfAttribute,
    Equal,
  };

  /// How a pattern divides an op's operands or results. Its ranges share
  /// equally what the single values leave.
  struct Group {
    unsigned index = 0, count = 1;
    unsigned ranges = 1, rangesBefore = 0;
    bool isRange = true;
    /// The lengths are in an attribute such as `operandSegmentSizes`.
    bool bySegments = false;
  };

  /// For `Create`, the inputs are operands, then attributes, then the name if
  /// it is computed, then types.
  struct Creation {
    unsigned operandCount = 0;
    bool hasComputedName = false;
    /// Some attribute is really a region, or an op to inherit from.
    bool hasParts = false;
    bool hasOperandSegments = false, hasResultSegments = false;
    bool infersTypes = false;
    /// Every op of this name has no effects.
    bool isPure = false;
    /// The op is built even if nothing uses it: always, or if it has a memref.
    enum : uint8_t { Never, OnMemory, Always } isStatement = Never;
  };

  Code code = Code::Root;
  Place place = {};
  Kind kind = Kind::ValueRange;
  bool isNegated = false;
  const Native *native = nullptr;
  /// Which of its `variants` fits the keyword, or -1.
  int variant = -1;
  llvm::SmallVector<int, 4> inputs = {};
  /// For a step that a native may ask for: itself, and what must run first.
  StepSet needs = {};
  /// For a `Binder`: the steps that an assignment outdates; and these together
  /// with the variables.
  StepSet outdated = {}, scope = {};
  /// For a `Binder`: the other steps that may plan an effect which only its
  /// body uses, and those that lead from them to the body.
  StepSet ownEffects = {};
  Group group = {};
  Creation creation = {};
  std::optional<mlir::OperationName> name = {};
  /// The names of the attributes that are read or given.
  llvm::SmallVector<mlir::StringAttr, 1> keys = {};
  /// What is bound or compared, in the words of `refold explain`.
  std::string subject = {};

  /// Whether input `position` is left for the native to ask for.
  bool defers(unsigned position) const {
    return code == Code::Variable ||
           (native &&
            (native->passing[position] == Native::Passing::Later ||
             native->passing[position] == Native::Passing::Placeholders));
  }
};

/// All that the interpreter needs of a step that only calls a native.
struct PlainCall {
  /// Null for any other step.
  Native::Function function = nullptr;
  const int *inputs = nullptr;
};

/// What the interpreter runs.
struct Program {
  /// Step 0 is the root.
  std::vector<Step> steps;
  /// One for each step. Unlike the steps, these all fit into the nearest cache.
  std::vector<PlainCall> plainCalls;
  /// The steps that always run, in order. Others run when they are asked for.
  StepSet always;
  /// Slot -1 is the last.
  std::vector<Slot> constants;
  /// For `writeImage`: `Attr`, `Type` or `ValueRange`.
  std::vector<Kind> constantKinds;
  llvm::BumpPtrAllocator storage;
  bool handlesMask = false;

  void findPlainCalls();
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
  /// Null for an embedded rule, whose program is `deferred`.
  std::shared_ptr<const Program> program = {};

  struct Deferred {
    std::function<std::unique_ptr<Program>(const Rule &)> load;
    std::once_flag once;
    std::unique_ptr<Program> loaded;
    /// The same, which is quicker to ask than `once`.
    std::atomic<const Program *> ready = nullptr;
  };
  std::shared_ptr<Deferred> deferred = {};

  bool allowsFirstProducer(std::optional<mlir::OperationName> actual) const {
    return !firstProducer || firstProducer == actual;
  }

  /// Loads the program if it has to. Null after an error.
  const Program *getProgram() const;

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

/// The native that a PDL op calls, or null.
const Native *nativeCalledBy(mlir::Operation *op, const NativeTable &natives);

/// "; did you mean 'x'?" for the nearest of `candidates`, if one is near.
std::string suggest(llvm::StringRef typo,
                    llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace refold

#endif // REFOLD_LOADING_RULE_H
