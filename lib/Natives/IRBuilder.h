// Builds the ops of one rewrite, and can take them all back.

#ifndef REFOLD_NATIVES_IRBUILDER_H
#define REFOLD_NATIVES_IRBUILDER_H

#include "Natives/SharedValues.h"
#include "Pipeline/Callers.h"
#include "refold/Native.h"

#include "mlir/IR/Builders.h"

namespace refold {

class IRBuilder {
public:
  IRBuilder(Call &call, SharedValues &shared, const Callers &callers)
      : call(call), shared(shared), callers(callers),
        builder(call.getContext()), valueName(builder.getStringAttr("value")) {}

  mlir::Operation *getAnchor() const { return anchor; }
  /// Starts a rewrite whose ops go in front of `anchor`.
  void begin(mlir::Operation *anchor);
  /// Undoes all that was done since `begin`.
  void rollBack();
  /// The ops built since `begin`, in the order they were built.
  llvm::ArrayRef<mlir::Operation *> getCreated() const { return created; }
  /// The ops that `hoist` has moved since `begin`.
  llvm::ArrayRef<mlir::Operation *> getHoisted() const { return hoisted; }
  /// Whether some of the new ops were copied from a region, and so not
  /// verified.
  bool hasClones() const { return cloned; }

  /// Builds what `terms` need. After an error the call has stopped.
  llvm::SmallVector<mlir::Value> build(Terms terms);

  /// An equal value that stock MLIR does not see through, and LLVM does.
  mlir::Value disguise(mlir::Value value);

  /// Builds and verifies an op, and disguises an operand that stock MLIR would
  /// misread. Returns null after an error.
  mlir::Operation *create(mlir::OperationName name, mlir::ValueRange operands,
                          mlir::TypeRange types,
                          llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
  /// Builds an op with one block, which ends by yielding what `body` returns.
  using Body =
      llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::Block &)>;
  mlir::Operation *createWithBodies(llvm::StringRef name, llvm::StringRef yield,
                                    mlir::ValueRange operands,
                                    mlir::TypeRange types,
                                    mlir::TypeRange argumentTypes,
                                    llvm::ArrayRef<Body> bodies);
  /// Moves all but the terminator of `body` in front of the op that owns it.
  void hoist(mlir::Block &body);
  mlir::OperationName lookUp(llvm::StringRef name);

private:
  mlir::Value valueOf(Term term);
  mlir::Value buildConstant(mlir::TypedAttr value);
  mlir::Value buildDim(const Node &node, mlir::ValueRange operands);
  mlir::Operation *buildIndexArithmetic(const Node &node,
                                        mlir::ValueRange operands);
  void buildNode(Node &node);
  llvm::SmallVector<mlir::Value> buildInlined(const Node &node,
                                              mlir::ValueRange arguments);
  mlir::Operation *buildWithRegions(const Node &node,
                                    mlir::ValueRange operands);
  void bind(Node &node, mlir::ValueRange results);
  mlir::Operation *insert(mlir::OperationName name, mlir::ValueRange operands,
                          mlir::TypeRange types, unsigned regions);
  mlir::Operation *verified(mlir::Operation *op);

  Call &call;
  SharedValues &shared;
  const Callers &callers;
  mlir::OpBuilder builder;
  mlir::StringAttr valueName;
  mlir::Operation *anchor = nullptr;
  llvm::SmallVector<mlir::Operation *> created;
  bool cloned = false;
  mlir::Block *hoistedFrom = nullptr;
  llvm::SmallVector<mlir::Operation *> hoisted;
  /// The nodes that have results, so that a region can forget its own.
  llvm::SmallVector<Node *> bound;
  std::array<mlir::IntegerAttr, 64> recentIndices = {};
  llvm::StringMap<mlir::OperationName> names;
  std::array<std::optional<mlir::OperationName>,
             llvm::to_underlying(Opcode::Equal) -
                 llvm::to_underlying(Opcode::Add)>
      arithmeticNames;
  /// The names, types and attributes of ops that have passed the verifier.
  llvm::DenseSet<llvm::ArrayRef<const void *>> validForms;
  llvm::BumpPtrAllocator formStorage;
};

} // namespace refold

#endif // REFOLD_NATIVES_IRBUILDER_H
