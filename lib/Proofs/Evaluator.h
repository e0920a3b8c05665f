// Gives IR its meaning as Z3 terms.
//
// An `index` is an unbounded integer that is kept within 64 bits, an `i1` is a
// truth value, and every other number is a bit vector. A tensor is its sizes
// and a function to its elements.

#ifndef REFOLD_PROOFS_EVALUATOR_H
#define REFOLD_PROOFS_EVALUATOR_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <deque>
#include <map>
#include <set>
#include <z3++.h>

namespace refold::proofs {

using Expr = z3::expr;
using Exprs = std::vector<Expr>;
using mlir::vector::CombiningKind;

/// The meaning of one SSA value.
struct Symbol {
  Symbol() = default;
  Symbol(Exprs lanes) : lanes(std::move(lanes)) {}
  Symbol(const Expr &scalar) : lanes{scalar} {}
  const Expr &scalar() const { return lanes.front(); }

  /// A scalar, a size or a witness, or the lanes of a vector in row-major
  /// order.
  Exprs lanes;
  /// For a ranked tensor, a memref or a shape, which is a 1-D tensor.
  Exprs sizes;
  /// For any tensor or memref.
  std::optional<Expr> rank;
  std::function<Expr(const Expr &)> sizeAt;
  /// The element at an index, and at a row-major position. For a memref, the
  /// latter is the content of an address.
  std::function<Expr(const Exprs &)> at;
  std::function<Expr(const Expr &)> atFlat;
  /// Set for a type that can hold an error.
  std::optional<Expr> valid;
  /// For a memref: the length of its allocation, its offset, then its strides.
  Exprs layout;
};
using Symbols = std::vector<Symbol>;

/// Something that the new code must satisfy.
struct Obligation {
  Expr condition;
  /// What has gone wrong if it does not.
  std::string fault;
  bool isOverflow = false;
};

inline constexpr llvm::StringLiteral badSizes = "has sizes that do not fit";

class Evaluator {
public:
  /// How far loops over an unknown rank are unrolled, and the `vscale`.
  static constexpr int64_t rankLimit = 6, vscale = 2;

  /// The most elements in a tensor, and the longest stride.
  static constexpr int64_t sizeLimit = int64_t(1) << 60;

  struct Options {
    /// The ops that the rewrite built, which must be shown to be defined. Any
    /// other op is assumed to be.
    llvm::DenseSet<mlir::Operation *> created;
    /// Whether to look at the op that defines a value. Others are unknowns.
    std::function<bool(mlir::Operation *)> looksInto;
    /// Leaves the combining of reductions, and ops like it, uninterpreted.
    std::optional<std::pair<CombiningKind, mlir::Type>> abstracted;
    /// Lets new index arithmetic wrap, where otherwise it must not overflow.
    bool wraps = false;
    /// Leaves wrapping, and the value of a bit vector, uninterpreted. That is
    /// faster, but a counterexample may then be false.
    bool hidesBits = false;
  };

  Evaluator(z3::context &z3, Options options);

  /// Evaluates `op`, unless that is done. Null if it has no known meaning.
  const Symbols *run(mlir::Operation *op);
  const Symbol &get(mlir::Value value);
  Expr scalar(mlir::Value value) { return get(value).scalar(); }
  Exprs scalars(mlir::ValueRange values);
  Exprs scalars(llvm::ArrayRef<mlir::OpFoldResult> values);
  /// What `block` yields for `arguments`, where `condition` holds.
  Symbols call(mlir::Block &block, const Symbols &arguments,
               const Expr &condition);

  void assume(const Expr &fact);
  /// States what `op` needs in order to be defined.
  void require(mlir::Operation *op, const Expr &condition,
               llvm::StringRef fault);
  /// States that the program aborts at this point unless `condition` holds.
  void check(const Expr &condition);
  /// Evaluates `body` where `condition` holds.
  Expr where(const Expr &condition, llvm::function_ref<Expr()> body);
  /// Whether `condition` follows from the assumptions with little effort.
  bool isImplied(const Expr &condition);
  /// `ite`, without the branch that the assumptions rule out.
  Expr choose(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
  /// The result of index arithmetic in `op`.
  Expr inIndexRange(mlir::Operation *op, const Expr &exact);
  /// The number of steps to unroll for `count`.
  int64_t stepsFor(const Expr &count);
  /// Gives the next state from a counter, the state, and that the step runs.
  using Step =
      llvm::function_ref<Symbols(const Expr &, const Symbols &, const Expr &)>;
  Symbols repeat(const Expr &count, Symbols state, Step step);

  Expr integer(int64_t number) { return z3.int_val(number); }
  Expr truth(bool value) { return z3.bool_val(value); }
  Expr fitsIndex(const Expr &number);
  z3::sort sortOf(mlir::Type scalar);
  Expr fresh(const z3::sort &sort);
  Symbol unknown(mlir::Type type);
  /// Any value at all, so that no result may depend on it.
  Symbol poison(mlir::Type type) { return unknown(type); }
  Expr floorDiv(const Expr &a, const Expr &b);
  Expr times(const Expr &a, const Expr &b);
  Expr product(const Exprs &factors);
  Expr linearize(const Exprs &index, const Exprs &sizes);
  void stateIndexLaws(const Exprs &index, const Exprs &sizes);
  Expr inBounds(const Exprs &index, const Exprs &sizes);
  /// That `sizes` can be those of a tensor.
  Expr areSizes(const Exprs &sizes);
  Symbol tensor(const Exprs &sizes, std::function<Expr(const Exprs &)> at);
  Symbol flatTensor(const Exprs &sizes,
                    std::function<Expr(const Expr &)> atFlat);
  /// The item at `position`, or the last one.
  Expr pick(const Exprs &items, const Expr &position);

  z3::context &z3;
  const Options options;
  Exprs assumptions;
  std::vector<Obligation> obligations;
  /// That no check has failed since this was last reset.
  Expr passes;
  /// The values that are unknowns, in order of first use.
  std::vector<std::pair<mlir::Value, Symbol>> inputs;
  /// An op that had to be run and has no known meaning.
  std::string unsupported;
  /// An op whose results are unknowns for want of a meaning.
  std::string approximated;
  /// The ways in which the statement is narrower than "for every input".
  std::set<std::string> limits;
  /// By the ID of an index: it, and the bit vector that it was cast from.
  std::map<unsigned, std::pair<Expr, Expr>> castFrom;
  /// The `vector.mask` value for the op being run.
  std::optional<Exprs> mask;

private:
  std::optional<Symbols> interpret(mlir::Operation *op);
  std::optional<Symbols> interpretControl(mlir::Operation *op);
  Symbol unknownShaped(mlir::ShapedType type);
  void assumeLoopBounds(mlir::BlockArgument counter, const Expr &value);

  struct Scope {
    mlir::Block *block;
    std::map<const void *, Symbol> values;
    std::map<mlir::Operation *, std::optional<Symbols>> ops;
  };
  Scope &scopeOf(mlir::Block *block);

  std::deque<Scope> scopes;
  Expr path;
  unsigned nextName = 0;
  std::set<unsigned> assumed;
};

/// The sizes of a vector type at the assumed `vscale`; none for a scalar.
llvm::SmallVector<int64_t> laneSizes(mlir::Type type);

std::vector<llvm::SmallVector<int64_t>> laneIndices(mlir::Type type);

/// `term` with its products multiplied out.
Expr expanded(const Expr &term);
/// A solver that takes each product of unknowns as one more unknown.
z3::solver linearSolver(z3::context &z3);
/// Leaves Ctrl-C to end the process. Z3 would take it to end just this query,
/// with a handler that is not safe across threads.
z3::check_result checkInterruptibly(z3::solver &solver);

Symbols merge(Evaluator &e, const Expr &condition, const Symbols &ifTrue,
              const Symbols &ifFalse);
Symbol listedTensor(Evaluator &e, mlir::ShapedType type, const Exprs &elements);
/// `from` with the rank and sizes that `to` states, as `op` needs it to have.
Symbol castTo(Evaluator &e, mlir::Operation *op, const Symbol &from,
              mlir::Type to);

// The meanings of ops, each from MLIR's documentation. Empty for another op.
std::optional<Symbols> interpretScalar(Evaluator &e, mlir::Operation *op);
std::optional<Symbols> interpretTensor(Evaluator &e, mlir::Operation *op);
std::optional<Symbol> interpretLinalg(Evaluator &e, mlir::Operation *op);
std::optional<Symbols> interpretShape(Evaluator &e, mlir::Operation *op);
std::optional<Symbols> interpretVector(Evaluator &e, mlir::Operation *op);
std::optional<Symbols> interpretTransfer(Evaluator &e, mlir::Operation *op);

Expr constantOf(Evaluator &e, mlir::Attribute number, mlir::Type type);
/// A truth value as one bit and back; any other term stays as it is.
Expr asBits(const Expr &value);
Expr fromBits(const Expr &bits);
/// A signed cast between integer types and `index`.
Expr castInteger(Evaluator &e, const Expr &value, mlir::Type to);
/// The number that an integer or `index` is when read without a sign.
Expr asUnsigned(Evaluator &e, const Expr &value);
std::optional<Expr> asFloat(const Expr &bits, mlir::Type type);
/// Equal, where one NaN is as good as another.
Expr areAlike(const Expr &a, const Expr &b, mlir::Type type,
              bool ignoresZeroSign);
/// Exactly how a reduction of `kind` combines two numbers, if that is known.
std::optional<Expr> combineExactly(Evaluator &e, CombiningKind kind,
                                   mlir::Type type, const Expr &a,
                                   const Expr &b);
/// The uninterpreted function that stands for this.
z3::func_decl combiner(Evaluator &e, CombiningKind kind, mlir::Type type);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_EVALUATOR_H
