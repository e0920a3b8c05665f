// The contents of memory, as the list of the writes that led to them.

#ifndef REFOLD_PROOFS_MEMORY_H
#define REFOLD_PROOFS_MEMORY_H

#include "Proofs/Symbol.h"

#include "mlir/IR/Types.h"

namespace refold::proofs {

class Evaluator;

/// One element that an op reads or writes, where `isActive` holds.
struct Access {
  Expr address, isActive;

  Expr hits(const Expr &other) const {
    return both(isActive, simplified(simplified(address - other) == 0));
  }
};

class Memory {
public:
  /// With unknown contents. `cause` names the op that has left it so, which may
  /// also have freed any buffer; without one, all are alive.
  static Memory unknown(Evaluator &e, llvm::StringRef cause = "");
  /// With unknown contents and the same buffers, as a loop leaves it.
  Memory overwritten(Evaluator &e) const;
  Memory written(mlir::Type type, std::vector<Access> places,
                 Lanes values) const;
  static Memory select(const Expr &condition, Memory ifTrue, Memory ifFalse);

  struct Cell {
    Lane content;
    Expr isWritten;
  };
  Cell read(Evaluator &e, mlir::Type type, const Expr &address) const;
  Expr isAlive(const Expr &base) const;

  bool operator==(const Memory &other) const = default;

private:
  struct Change;
  explicit Memory(Change change);
  std::shared_ptr<const Change> last;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_MEMORY_H
