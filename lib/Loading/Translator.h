// Turns a PDL pattern into steps.
//
// MLIR's own lowering merges all patterns into one matcher. That loses which
// rule failed and where, costs more to build than most runs take, and aborts on
// mistakes that a rule's author should hear about.

#ifndef REFOLD_LOADING_TRANSLATOR_H
#define REFOLD_LOADING_TRANSLATOR_H

#include "Loading/Checks.h"
#include "Loading/Rule.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"

namespace refold {

class Translator {
public:
  Translator(Rule &rule, Program &program, const NativeTable &natives,
             Call &scratch)
      : rule(rule), program(program), natives(natives), scratch(scratch) {}

  mlir::LogicalResult translate(mlir::pdl::PatternOp pattern);

private:
  using Code = Step::Code;

  auto errorAt(mlir::Operation *op) {
    return [this, op] { return rule.emitError(op->getLoc()); };
  }
  /// The step is valid until the next is added.
  Step &add(Code code, mlir::Operation *source,
            llvm::ArrayRef<int> inputs = {});
  int lastSlot() const { return static_cast<int>(program.steps.size()) - 1; }
  int addConstant(Kind kind, Slot content);
  void keepUsedConstants();
  /// Unset, with an error, for a variable that nothing binds.
  std::optional<llvm::SmallVector<int>> slotsOf(mlir::ValueRange values,
                                                mlir::Operation *user);
  std::optional<int> findSlot(mlir::Value value);
  bool isUsedAs(mlir::Operation *op,
                llvm::function_ref<bool(const Native &, unsigned)> test) const;
  /// Whether a `pdl.operation` is given to a native that builds it.
  bool isPlanned(mlir::Operation *op) const;

  mlir::LogicalResult evaluate(mlir::Operation *op);
  mlir::LogicalResult evaluateCall(mlir::Operation *op);
  bool foldLiteral(mlir::Operation *op, const Native &native,
                   llvm::ArrayRef<int> inputs);
  mlir::LogicalResult evaluateResults(mlir::Operation *op);
  mlir::LogicalResult replace(mlir::Operation *op);

  // In TranslateMatch.cpp.
  bool commutes(mlir::pdl::OperationOp op) const;
  /// The op that must define the first operand of a matched op.
  std::optional<mlir::OperationName>
  firstProducerOf(mlir::pdl::OperationOp op) const;
  mlir::LogicalResult matchOp(mlir::pdl::OperationOp op, int slot);
  mlir::LogicalResult matchGroups(mlir::pdl::OperationOp op, int slot,
                                  Code code, llvm::StringRef of);
  mlir::LogicalResult matchDefiner(mlir::Operation *call);
  mlir::LogicalResult matchUsers(mlir::Block &body);
  mlir::LogicalResult bind(mlir::Value value, int slot);
  void compare(mlir::Value value, int slot, mlir::Operation *source);

  // In TranslateCreate.cpp.
  mlir::LogicalResult create(mlir::pdl::OperationOp op);
  mlir::LogicalResult describeOp(mlir::pdl::OperationOp op,
                                 mlir::ValueRange operands, Step &step);
  mlir::LogicalResult chooseResultTypes(mlir::pdl::OperationOp op, Step &step);

  Rule &rule;
  Program &program;
  const NativeTable &natives;
  Call &scratch;
  mlir::Value root;
  llvm::DenseMap<mlir::Value, int> slots;
  /// Slot -1 is the first.
  llvm::SmallVector<std::pair<Kind, Slot>, 0> constants;
  /// The slots that are computed even if nothing asks for them.
  llvm::SmallVector<int> demanded;
  /// Comparisons with results of natives, which run after the structure
  /// matched.
  llvm::SmallVector<std::pair<mlir::Value, Step>, 0> postponed;
  bool replacesSomething = false;
};

/// Whether `groups` is the range that PDLL adds for operands or results that a
/// rule does not list.
bool isElided(mlir::ValueRange groups);

Step::Group groupAt(llvm::ArrayRef<bool> areRanges, unsigned index);
Step::Group groupAt(mlir::ValueRange groups, unsigned index);

/// Works out when each step runs, from the slots that must be computed. Gives
/// a step that is too deep, if one is.
const Step *schedule(Program &program, llvm::ArrayRef<int> demanded);

} // namespace refold

#endif // REFOLD_LOADING_TRANSLATOR_H
