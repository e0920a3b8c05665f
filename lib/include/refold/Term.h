// Terms: what a rule's `Value`s are while it is still deciding.
//
// A term is a constant, an SSA value, or the result of an op that is planned
// but not built. A rule can therefore compute anything while it matches and
// still decline without a trace. Only the terms that its rewrite uses get
// built.

#ifndef REFOLD_TERM_H
#define REFOLD_TERM_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"
#include "llvm/Support/Allocator.h"

namespace refold {

struct Node;

class Term {
public:
  Term() = default;
  Term(mlir::Value value)
      : kind(Kind::Value), pointer(value.getAsOpaquePointer()) {}
  explicit Term(Node *node, unsigned resultNumber = 0)
      : kind(Kind::Planned), resultNumber(resultNumber), pointer(node) {}

  static Term index(int64_t number) { return {Kind::Index, number}; }
  static Term boolean(bool truth) { return {Kind::Boolean, truth}; }

  /// A literal is a constant with no op behind it.
  bool isLiteral() const { return kind <= Kind::Boolean; }
  bool isBooleanLiteral() const { return kind == Kind::Boolean; }

  /// The number that a literal or an `index` or `i1` constant op stands for.
  std::optional<int64_t> getConstant() const {
    return isLiteral() ? number : getConstantOfOp();
  }
  bool is(int64_t expected) const { return getConstant() == expected; }

  /// The SSA value, or null.
  mlir::Value getValue() const {
    return mlir::Value::getFromOpaquePointer(kind == Kind::Value ? pointer
                                                                 : nullptr);
  }
  /// The planned op, or null.
  Node *getNode() const {
    return kind == Kind::Planned ? static_cast<Node *>(pointer) : nullptr;
  }
  unsigned getResultNumber() const { return resultNumber; }

  /// Whether both have the same value on every run, as far as is known.
  bool isSameAs(Term other) const;

private:
  enum class Kind : uint8_t { Index, Boolean, Value, Planned };

  Term(Kind kind, int64_t number) : kind(kind), number(number) {}
  std::optional<int64_t> getConstantOfOp() const;

  Kind kind = Kind::Index;
  unsigned resultNumber = 0;
  union {
    int64_t number = 0;
    void *pointer;
  };
};

using Terms = llvm::ArrayRef<Term>;
using Ints = llvm::ArrayRef<int64_t>;

enum class Opcode : uint8_t {
  // Two operands of one integer-like type.
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  FloorDiv,
  Min,
  Max,
  And,
  Or,
  Xor,
  ShiftRight,
  Equal,
  Less,
  Below,

  Select,   ///< (condition, ifTrue, ifFalse)
  Dim,      ///< (shaped, position)
  Element,  ///< (tensor, indices...)
  Constant, ///< The attribute `value`.
  Named,    ///< The op `name`, as it stands.

  // These have regions, so some operands are built inside the op.
  Variable, ///< Stands for a block argument of a Loop or Tabulate.
  If,       ///< (condition, ifTrue, ifFalse)
  Loop,     ///< (count, counter, carried..., initial..., next...)
  Tabulate, ///< (count, counter, element)
  Inline,   ///< The region of `source`, with the operands as its arguments.
};

/// A planned op.
struct Node {
  Opcode opcode;
  bool usesVariable;
  /// The length of the longest chain of planned ops that leads here.
  unsigned depth;
  llvm::StringRef name;
  Terms operands;
  llvm::ArrayRef<mlir::NamedAttribute> attributes;
  llvm::ArrayRef<mlir::Type> types;
  mlir::Operation *source;
  /// The results, once built.
  mlir::Value *built;
};

/// Plans ops, folding what is known. Owns every term until `reset`.
class Planner {
public:
  explicit Planner(mlir::MLIRContext *context);

  mlir::MLIRContext *getContext() const { return indexType.getContext(); }
  mlir::Type typeOf(Term term) const {
    if (term.isLiteral())
      return term.isBooleanLiteral() ? booleanType : indexType;
    if (Node *node = term.getNode())
      return node->types[term.getResultNumber()];
    return term.getValue().getType();
  }
  /// The type of a comparison of values of `type`.
  mlir::Type truthsLike(mlir::Type type) const;

  /// A binary opcode. A literal takes the type of the other operand.
  Term binary(Opcode opcode, Term lhs, Term rhs);
  Term add(Term lhs, Term rhs) { return binary(Opcode::Add, lhs, rhs); }
  Term mul(Term lhs, Term rhs) { return binary(Opcode::Mul, lhs, rhs); }
  /// `opcode` is Select, or If to build each side only where it is taken.
  Term choose(Opcode opcode, Term condition, Term ifTrue, Term ifFalse);
  Term dim(Term shaped, Term position);
  Term element(Term tensor, Terms indices);
  Term constant(mlir::TypedAttr value);
  /// The op `name` with one result. `name` must outlive the plan.
  Term op(llvm::StringRef name, mlir::Type type, Terms operands,
          llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
  /// The op `name` with any number of results.
  Terms ops(llvm::StringRef name, llvm::ArrayRef<mlir::Type> types,
            Terms operands,
            llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
  /// The tensor `elements`, as a constant where they all are.
  Term fromElements(mlir::Type elementType, Terms elements);

  Term variable(mlir::Type type);
  Terms loop(Term count, Term counter, Terms carried, Terms initial,
             Terms next);
  Term tabulate(Term count, Term counter, Term element);
  Terms substitute(Terms terms, Terms variables, Terms replacements);
  Terms inlineRegion(mlir::Operation *source, Terms arguments);

  template <typename T>
  llvm::MutableArrayRef<T> allocate(size_t size) {
    T *data = arena.Allocate<T>(size);
    std::uninitialized_default_construct_n(data, size);
    return {data, size};
  }
  template <typename T>
  llvm::ArrayRef<T> keep(llvm::ArrayRef<T> items) {
    return items.copy(arena);
  }
  /// The list `[function(0), ..., function(size - 1)]`.
  template <typename Function>
  Terms generate(size_t size, Function function) {
    Term *list = arena.Allocate<Term>(size);
    for (size_t i = 0; i < size; ++i)
      new (list + i) Term(function(i));
    return {list, size};
  }
  Terms indices(Ints numbers) {
    return generate(numbers.size(),
                    [&](size_t i) { return Term::index(numbers[i]); });
  }
  template <typename Range>
  Terms values(Range &&range) {
    return generate(range.size(),
                    [&](size_t i) { return mlir::Value(range[i]); });
  }

  /// Starts a plan for the place where `newSite` stands.
  void reset(mlir::Operation *newSite) {
    arena.Reset();
    site = newSite;
  }
  /// `number` as an `index` of that place, which may have fewer than 64 bits.
  Term wrappedIndex(int64_t number) const;

private:
  Node *plan(Opcode opcode, llvm::ArrayRef<mlir::Type> types, Terms operands);
  Terms resultsOf(Node *node);
  Term literalAs(Term term, mlir::Type type);
  Terms replan(const Node &node, Terms operands);

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 65536> arena;
  mlir::Type indexType, booleanType;
  mlir::Operation *site = nullptr;
};

/// The name of the op that computes `term`, built or planned; else empty.
llvm::StringRef producerName(Term term);
/// The operands of that op.
llvm::SmallVector<Term, 4> producerOperands(Term term);
/// The attribute that `term` is a constant of, or null.
mlir::Attribute constantAttribute(Term term);

} // namespace refold

#endif // REFOLD_TERM_H
