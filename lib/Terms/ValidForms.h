// The kinds of op that have passed the verifier. Verifying an op, and giving it
// its attributes one by one, each cost more than building it.

#ifndef REFOLD_TERMS_VALIDFORMS_H
#define REFOLD_TERMS_VALIDFORMS_H

#include "refold/Term.h"

#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"

namespace refold {

class ValidForms {
public:
  /// An op with no operands that has the attributes of this form, or null.
  mlir::Operation *find(mlir::OperationName name,
                        llvm::ArrayRef<mlir::Value> operands,
                        const Node &node) const;
  /// Notes the form of a valid op, if its verifier looks at nothing else.
  void add(mlir::Operation *op, llvm::ArrayRef<mlir::Value> operands,
           const Node &node);
  /// Starts afresh if no more can be added, so that old forms give way.
  void makeRoom() {
    if (forms.size() >= formLimit)
      forms.clear();
  }

private:
  static constexpr size_t formLimit = 4096;
  struct Form {
    llvm::SmallVector<const void *, 8> parts;
    mlir::OwningOpRef<mlir::Operation *> prototype;
  };

  /// By a hash of their parts. Of two forms with one hash, the first stays.
  llvm::DenseMap<unsigned, Form> forms;
};

} // namespace refold

#endif // REFOLD_TERMS_VALIDFORMS_H
