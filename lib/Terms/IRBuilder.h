// Builds the ops of one rewrite, and can take them all back.

#ifndef REFOLD_TERMS_IRBUILDER_H
#define REFOLD_TERMS_IRBUILDER_H

#include "Pipeline/Callers.h"
#include "Terms/EffectOrder.h"
#include "Terms/SharedValues.h"
#include "Terms/ValidForms.h"
#include "refold/Native.h"

#include "mlir/IR/Builders.h"

namespace refold {

class IRBuilder {
public:
  IRBuilder(Call &call, SharedValues &shared, const Callers &callers)
      : call(call), shared(shared), callers(callers),
        builder(call.getContext()), valueName(builder.getStringAttr("value")) {}

  /// Starts a rewrite whose ops go in front of `anchor`.
  void begin(mlir::Operation *anchor);
  /// Undoes all that was done since `begin`.
  void rollBack();
  /// The ops built since `begin`, in the order they were built.
  llvm::ArrayRef<mlir::Operation *> getCreated() const { return created; }
  /// The ops that were moved out of their region since `begin`.
  llvm::ArrayRef<mlir::Operation *> getHoisted() const { return hoisted; }
  mlir::Block *getHoistedFrom() const { return hoistedFrom; }
  /// The new ops that no rule spelled out, and that are not verified.
  llvm::ArrayRef<mlir::Operation *> getClones() const { return clones; }
  /// Where the rule spells out the op that could not be built, if it does.
  const Step *getFaultySource() const { return faultySource; }

  /// Builds what `terms` need, and gives those that are values. After an error
  /// the call has stopped.
  llvm::SmallVector<mlir::Value> build(Terms terms);

  /// Builds those of the ops behind `terms` that have effects, in their turns.
  void buildEffects(Terms terms);

  /// An equal value that stock MLIR does not see through, and LLVM does.
  mlir::Value disguise(mlir::Value value);
  /// Returns null, and fails the call, unless `op` is valid.
  mlir::Operation *verified(mlir::Operation *op);

private:
  /// Notes the ops that MLIR's own code builds.
  struct Recorder;

  mlir::OperationName lookUp(llvm::StringRef name);
  mlir::Value valueOf(Term term) {
    if (term.getNode() && !term.isEffect())
      return term.getNode()->built[term.getResultNumber()];
    return term.getValue() ? term.getValue() : buildLiteral(term);
  }
  mlir::Value buildLiteral(Term term);
  void bind(Node &node, llvm::ArrayRef<mlir::Value> results) {
    if (call.stopped())
      return;
    // An op with no results must count as built too.
    node.built = results.empty() ? call.allocate<mlir::Value>(1).data()
                                 : call.keep(results).data();
    if (regionDepth != 0)
      bound.push_back(&node);
  }
  void buildNode(Node &node);
  void checkTurn(const Node &node);
  mlir::Value buildConstant(mlir::TypedAttr value);
  mlir::Value buildDim(const Node &node, mlir::ValueRange operands);
  mlir::Operation *buildIndexArithmetic(const Node &node,
                                        llvm::ArrayRef<mlir::Value> operands);
  /// Builds and verifies an op, and disguises an operand that stock MLIR would
  /// misread. Returns null after an error.
  mlir::Operation *create(const Node &node,
                          llvm::ArrayRef<mlir::Value> operands);
  mlir::Operation *insertLike(mlir::Operation *prototype,
                              llvm::ArrayRef<mlir::Value> operands,
                              Types types);
  void checkAttributesKept(const Node &node, mlir::Operation *op);

  // In Regions.cpp.
  static unsigned countRegions(const Node &node, mlir::OperationName name);
  void fillRegions(const Node &node, mlir::Operation *op);
  void fillRegion(const PlannedRegion &planned, mlir::Region &region);
  void fillImpliedBody(mlir::Operation *op);
  llvm::SmallVector<mlir::Value> buildMasked(Terms contents,
                                             mlir::Block &block);
  llvm::SmallVector<mlir::Value> buildCopy(const Node &node,
                                           mlir::ValueRange arguments);
  mlir::Value buildSize(const Node &node, mlir::Value shaped);
  void hoist(mlir::Block &body);

  Call &call;
  SharedValues &shared;
  const Callers &callers;
  mlir::OpBuilder builder;
  mlir::StringAttr valueName;
  /// Making one takes a call into MLIR.
  const mlir::BlockRange noSuccessors;
  mlir::Operation *anchor = nullptr;
  llvm::SmallVector<mlir::Operation *> created, clones, hoisted;
  mlir::Block *hoistedFrom = nullptr;
  const Step *faultySource = nullptr;
  /// The nodes that have results, so that a region can forget its own.
  llvm::SmallVector<Node *> bound;
  unsigned regionDepth = 0;
  EffectOrder effects;
  std::array<mlir::IntegerAttr, 64> recentIndices = {};
  llvm::StringMap<mlir::OperationName> names;
  std::array<std::optional<mlir::OperationName>, 32> recentNames;
  /// A prototype for each kind of index arithmetic.
  std::array<mlir::OwningOpRef<mlir::Operation *>,
             llvm::to_underlying(Opcode::Equal)>
      arithmetic;
  ValidForms validForms;
};

} // namespace refold

#endif // REFOLD_TERMS_IRBUILDER_H
