// Terms: what a rule's `Value`s are while it is still deciding.
//
// A term is a constant, an SSA value, or the result of an op that is planned
// but not built. A rule can therefore compute anything and still decline
// without a trace. Only the terms that its replacement uses get built.

#ifndef REFOLD_TERM_H
#define REFOLD_TERM_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/IR/Value.h"
#include "llvm/Support/Allocator.h"

namespace refold {

struct Node;
struct Step;
struct Turn;

/// The most that an op may do to memory. Any unknown effect is a write.
enum class Effects : uint8_t { None, Reads, Writes };

class Term {
public:
  Term() = default;
  Term(mlir::Value value)
      : kind(Kind::Value), pointer(value.getAsOpaquePointer()) {}
  explicit Term(Node *node, unsigned resultNumber = 0)
      : kind(Kind::Planned), resultNumber(resultNumber), pointer(node) {}

  static Term index(int64_t number) { return {Kind::Index, number}; }
  static Term boolean(bool truth) { return {Kind::Boolean, truth}; }
  /// An attribute as an item of a list. It is no value, and cannot be built.
  static Term item(mlir::Attribute attribute) {
    Term term(Kind::Attribute, 0);
    term.pointer = attribute.getAsOpaquePointer();
    return term;
  }
  /// Stands for running `node`, whatever results it has.
  static Term effectOf(Node *node);

  /// A literal is a constant with no op behind it.
  bool isLiteral() const { return kind <= Kind::Boolean; }
  bool isBooleanLiteral() const { return kind == Kind::Boolean; }
  bool isEffect() const;
  /// The most that building this term may do to memory.
  Effects getEffects() const;

  /// The number that a literal or an `index` or `i1` constant op stands for.
  std::optional<int64_t> getConstant() const {
    if (isLiteral())
      return number;
    return kind == Kind::Value ? getConstantOfOp() : std::nullopt;
  }
  bool is(int64_t expected) const { return getConstant() == expected; }

  /// The SSA value, or null.
  mlir::Value getValue() const {
    return mlir::Value::getFromOpaquePointer(pointerIf(Kind::Value));
  }
  /// The op that defines the SSA value, or null.
  mlir::Operation *getDefiningOp() const {
    return kind == Kind::Value ? getValue().getDefiningOp() : nullptr;
  }
  /// The planned op, or null.
  Node *getNode() const {
    return static_cast<Node *>(const_cast<void *>(pointerIf(Kind::Planned)));
  }
  /// The attribute of an `item`, or null.
  mlir::Attribute getItem() const {
    return mlir::Attribute::getFromOpaquePointer(pointerIf(Kind::Attribute));
  }
  unsigned getResultNumber() const { return resultNumber; }

  /// Whether both have the same value on every run, as far as is known.
  bool isSameAs(Term other) const;

private:
  // As wide as its place, so that a term has no padding to copy around.
  // NOLINTNEXTLINE(performance-enum-size)
  enum class Kind : uint32_t { Index, Boolean, Value, Planned, Attribute };

  Term(Kind kind, int64_t number) : kind(kind), number(number) {}
  std::optional<int64_t> getConstantOfOp() const;
  const void *pointerIf(Kind wanted) const {
    return kind == wanted ? pointer : nullptr;
  }

  Kind kind = Kind::Index;
  unsigned resultNumber = 0;
  union {
    int64_t number = 0;
    const void *pointer;
  };
};

using Terms = llvm::ArrayRef<Term>;
using Ints = llvm::ArrayRef<int64_t>;

/// The integer ops of `arith` whose laws the planner knows.
enum class Opcode : uint8_t {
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
};

/// One block of a planned op.
struct PlannedRegion {
  /// The `Variable` that stands for its arguments.
  Node *arguments;
  /// What it builds, in order. It yields those that are values.
  Terms contents;
  /// The step that planned it.
  int step;
};

/// A planned op.
struct Node {
  enum class Form : uint8_t {
    Op,              ///< The op `name`, as it stands.
    IndexArithmetic, ///< The same, and known to be valid.
    Constant,        ///< The attribute `value`, shared within a function.
    Dim,             ///< A `dim` op, shared within a function.
    Variable,        ///< Stands for other terms. `number` tells which it is.
    Copy,  ///< Region `number` of `original`, with the operands as arguments.
    Hoist, ///< The body of `original`, moved in front of it.
    Size,  ///< Dim `number` of the operand, as its op computes it.
    Sequence, ///< The first operands, once the others are built too.
  };

  Form form;
  /// Those of the op, its regions and all planned ops that lead here.
  Effects effects = Effects::None;
  unsigned number = 0;
  /// The length of the longest chain of planned ops that leads here.
  unsigned depth = 0;
  /// For an op with effects, where the rule states it.
  const Turn *turn = nullptr;
  llvm::StringRef name = {};
  /// The same, if it has been looked up.
  std::optional<mlir::OperationName> knownName = {};
  Terms operands = {};
  llvm::ArrayRef<mlir::NamedAttribute> attributes = {};
  llvm::ArrayRef<mlir::Type> types = {};
  llvm::ArrayRef<PlannedRegion> regions = {};
  /// For an `Op`, one of the same name whose properties it starts from.
  mlir::Operation *original = nullptr;
  /// Where a rule spells the op out, for errors.
  const Step *source = nullptr;
  /// The results, once built.
  const mlir::Value *built = nullptr;

  /// Counts `terms` among what leads here.
  void follow(Terms terms) {
    for (Term term : terms) {
      if (Node *earlier = term.getNode()) {
        depth = std::max(depth, earlier->depth + 1);
        effects = std::max(effects, earlier->effects);
      }
    }
  }
};

inline Term Term::effectOf(Node *node) {
  return Term(node, node->types.size());
}
inline bool Term::isEffect() const {
  return getNode() && resultNumber == getNode()->types.size();
}

inline Effects Term::getEffects() const {
  return getNode() ? getNode()->effects : Effects::None;
}

/// Plans ops, folding what is known. Owns every term until `reset`.
class Planner {
public:
  explicit Planner(mlir::MLIRContext *context);

  mlir::MLIRContext *getContext() const { return indexType.getContext(); }
  mlir::Type getIndexType() const { return indexType; }
  /// `none` for what is no value and has no type.
  LLVM_ATTRIBUTE_ALWAYS_INLINE mlir::Type typeOf(Term term) const {
    if (term.isLiteral())
      return term.isBooleanLiteral() ? booleanType : indexType;
    if (mlir::Value value = term.getValue())
      return value.getType();
    if (term.getNode() && !term.isEffect())
      return term.getNode()->types[term.getResultNumber()];
    return typeOfItem(term.getItem());
  }
  /// The type of a comparison of values of `type`.
  mlir::Type truthsLike(mlir::Type type) const;

  /// A literal takes the type of the other operand, here and in `select`.
  Term binary(Opcode opcode, Term lhs, Term rhs);
  /// Any other op that takes two values of one type and gives a third.
  Term binary(llvm::StringRef name, Term lhs, Term rhs);
  Term add(Term lhs, Term rhs) { return binary(Opcode::Add, lhs, rhs); }
  Term mul(Term lhs, Term rhs) { return binary(Opcode::Mul, lhs, rhs); }
  Term select(Term condition, Term ifTrue, Term ifFalse);
  /// `value`, once the ops behind `earlier` are built too.
  Term after(Term value, Terms earlier);
  /// What an op on `operands` folds to, which still runs their writes.
  Term keepingWrites(Term result, Terms operands);
  Term dim(Term shaped, Term position);
  Term constant(mlir::TypedAttr value);
  mlir::DenseI64ArrayAttr denseArray(Ints numbers);
  /// A vector of fixed size, which must be valid.
  mlir::VectorType vectorType(Ints sizes, mlir::Type element);
  /// A literal as a constant of `type`, if that can hold it; else `term`.
  Term literalAs(Term term, mlir::Type type);
  /// The constant that MLIR folds an op on constants to; else `term`.
  Term folded(Term term);
  /// The op `name` with one result. `name` must outlive the plan.
  Term op(llvm::StringRef name, mlir::Type type, Terms operands,
          llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

  Node *plan(Node::Form form, llvm::ArrayRef<mlir::Type> types,
             Terms operands) {
    return planInPlace(form, keep(types), keep(operands));
  }
  /// The same for lists that last as long as the plan.
  Node *planInPlace(Node::Form form, llvm::ArrayRef<mlir::Type> types,
                    Terms operands) {
    Node *node = new (reserve<Node>(1)) Node{form};
    node->types = types;
    node->operands = operands;
    node->follow(operands);
    return lastPlanned = node;
  }
  Node *getLastPlanned() const { return lastPlanned; }
  /// The results of `node`, or its effect if it has none.
  Terms resultsOf(Node *node) {
    if (node->types.size() <= 1)
      return keep<Term>(Term(node));
    return generate(node->types.size(),
                    [&](size_t i) { return Term(node, i); });
  }

  /// Room for items that are yet to be constructed.
  template <typename T>
  LLVM_ATTRIBUTE_ALWAYS_INLINE T *reserve(size_t size) {
    // Nearly every step of a rule comes here, so this is cut to the bone.
    static_assert(alignof(T) == alignof(void *));
    size_t bytes = size * sizeof(T);
    if (LLVM_UNLIKELY(bytes > size_t(slabEnd - slabNext)))
      addSlab(bytes);
    return reinterpret_cast<T *>(std::exchange(slabNext, slabNext + bytes));
  }
  template <typename T>
  llvm::MutableArrayRef<T> allocate(size_t size) {
    T *data = reserve<T>(size);
    std::uninitialized_default_construct_n(data, size);
    return {data, size};
  }
  template <typename T>
  llvm::ArrayRef<T> keep(llvm::ArrayRef<T> items) {
    T *data = reserve<T>(items.size());
    // Most lists have one item, for which a call of `memcpy` is slow.
    if (items.size() == 1)
      new (data) T(items[0]);
    else
      llvm::uninitialized_copy(items, data);
    return {data, items.size()};
  }
  /// The list `[function(0), ..., function(size - 1)]`.
  template <typename T = Term, typename Function>
  LLVM_ATTRIBUTE_ALWAYS_INLINE llvm::ArrayRef<T> generate(size_t size,
                                                          Function function) {
    T *list = reserve<T>(size);
    for (size_t i = 0; i < size; ++i)
      new (list + i) T(function(i));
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
    if (arena.getBytesAllocated() > slabSize) {
      // `Reset` would go on counting slabs as large as ours.
      arena = {};
      slabStart = slabEnd = nullptr;
    }
    slabNext = slabStart;
    site = newSite;
  }
  mlir::Operation *getSite() const { return site; }
  size_t getBytesUsed() const { return arena.getBytesAllocated(); }
  /// `number` as an `index` of that place, which may have fewer than 64 bits.
  Term wrappedIndex(int64_t number) const;

private:
  void addSlab(size_t leastBytes);
  mlir::Type typeOfItem(mlir::Attribute item) const;
  Term compare(Opcode opcode, Term lhs, Term rhs);

  static constexpr size_t slabSize = 65536;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, slabSize> arena;
  char *slabStart = nullptr, *slabNext = nullptr, *slabEnd = nullptr;
  mlir::Type indexType, booleanType;
  /// Looking an attribute or a type up in the context takes a lock.
  std::array<std::pair<Ints, mlir::DenseI64ArrayAttr>, 64> recentArrays = {};
  std::array<mlir::VectorType, 64> recentVectors = {};
  mlir::StringAttr predicateName;
  std::array<mlir::IntegerAttr, 3> predicates = {};
  mlir::Operation *site = nullptr;
  Node *lastPlanned = nullptr;
};

/// The name of the op that computes `term`, built or planned; else empty.
llvm::StringRef producerName(Term term);
/// The operands of that op.
llvm::SmallVector<Term, 4> producerOperands(Term term);
/// The attribute that `term` is a constant of, or null.
mlir::Attribute constantAttribute(Term term);
/// The same for a scalar, and for a splat that of its elements.
mlir::Attribute uniformConstant(Term term);

} // namespace refold

#endif // REFOLD_TERM_H
