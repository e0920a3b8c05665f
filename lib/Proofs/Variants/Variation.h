// Makes programs like an example, with other constants, flags, element types,
// sizes and ranks.
//
// A variant has the ops of the example, rebuilt in their order. Each is kept as
// it is or drawn anew to fit its operands, and MLIR's verifier has the last
// word.

#ifndef REFOLD_PROOFS_VARIANTS_VARIATION_H
#define REFOLD_PROOFS_VARIANTS_VARIATION_H

#include "Proofs/Variants/Dice.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace refold::proofs {

/// Each program is a module whose last op is the function that matters.
mlir::func::FuncOp functionOf(mlir::ModuleOp program);
/// A program of `function`. With `root`, only of what has to do with that op.
mlir::OwningOpRef<mlir::ModuleOp> programOf(mlir::func::FuncOp function,
                                            mlir::Operation *root = nullptr);
/// Of the largest vector that an op in `function` takes.
int64_t mostLanesIn(mlir::Operation *function);
/// Null if the choices that were made do not fit together. The verifier's
/// errors are emitted, and are of no interest.
mlir::OwningOpRef<mlir::ModuleOp> variantOf(mlir::ModuleOp program, Dice &dice);

class Variation {
public:
  Variation(mlir::func::FuncOp example, mlir::func::FuncOp variant, Dice &dice);
  mlir::LogicalResult run();

  // For drawing an op anew.

  /// What `old` has become. An argument or a constant may take a new type.
  mlir::Value source(mlir::Value old);
  /// Whether `source` could still choose a type for `old`.
  bool isOpen(mlir::Value old) const { return !values.contains(old); }
  /// What `old` has become if that has `type`, and else another such value.
  mlir::Value like(mlir::Value old, mlir::Type type);
  mlir::Value fresh(mlir::Type type);
  /// `count` indices, some of which are what `old` has become.
  llvm::SmallVector<mlir::Value> indices(mlir::ValueRange old, size_t count);
  mlir::Value index(int64_t number);
  /// A static number as it is, and a dynamic one as any index.
  mlir::OpFoldResult mixed(int64_t number);
  /// An index for each dynamic size of `type`.
  llvm::SmallVector<mlir::Value> dynamicSizes(mlir::ShapedType type);
  /// With the element types and sizes that this variant has in place of those.
  mlir::Type retyped(mlir::Type type) const;
  /// The same, with other sizes or another rank.
  mlir::Type varied(mlir::Type type);
  /// Fills `to` with the ops of `from`, whose arguments go round those of `to`.
  mlir::LogicalResult rebuildBody(mlir::Block &from, mlir::Block &to);

  Dice &dice;
  mlir::ImplicitLocOpBuilder builder;

private:
  void chooseSubstitution();
  mlir::Value argument(mlir::Type type);
  mlir::Value constantLike(mlir::Attribute old, mlir::Type type);
  mlir::Value freshShape(mlir::Type type);
  mlir::Operation *copy(mlir::Operation *op, mlir::ValueRange operands,
                        mlir::TypeRange types);
  mlir::Operation *kept(mlir::Operation *op);
  mlir::Operation *onOtherOperands(mlir::Operation *op);
  mlir::Operation *rebuildUnmasked(mlir::Operation *op);
  mlir::LogicalResult rebuild(mlir::Operation *op);
  /// Adds a store to a memref that the variant has, if it has one.
  void disturbMemory();

  mlir::func::FuncOp example, variant;
  /// The chance in a hundred that any one thing changes.
  int64_t change;
  int64_t laneLimit = 48;
  mlir::Type oldElement, newElement;
  bool swapsElements = false;
  int64_t oldSize = -1, newSize = -1;
  /// If set, each scalar becomes a vector or a tensor like this.
  mlir::ShapedType container;
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  llvm::DenseSet<mlir::Operation *> wereUnused;
};

// A new op like `op`, or null if it is not theirs or its operands do not suit.
mlir::Operation *redrawView(Variation &v, mlir::Operation *op);
mlir::Operation *redrawStructured(Variation &v, mlir::Operation *op);
mlir::Operation *redrawVector(Variation &v, mlir::Operation *op);
mlir::vector::CombiningKind drawKind(Dice &dice, mlir::Type element);
/// Changes some constants, flags, kinds and predicates in place.
void tweakAttributes(mlir::func::FuncOp function, Dice &dice);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_VARIANTS_VARIATION_H
