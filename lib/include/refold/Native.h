// Natives: the words that rules are written in.
//
// A native is a plain function whose first parameter is a `Call &`. Its PDLL
// signature comes from its C++ types, so the two cannot disagree:
//
//   C++                      PDLL        if the argument does not fit
//   Term                     Value       error
//   Terms                    ValueRange
//   int64_t                  Value       declines unless it is a constant
//   Ints                     ValueRange  declines unless all are constants
//   Attribute or a subclass  Attr        error
//   Type or a subclass       Type        declines
//   Types                    TypeRange
//   Operation *              Op          error unless it is a matched op
//   Later                    ValueRange
//   Placeholders             ValueRange  error unless all are `Variable`s
//
// It returns one of these, or `bool` for a truth value, or `Guard` for nothing.

#ifndef REFOLD_NATIVE_H
#define REFOLD_NATIVE_H

#include "refold/Term.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/TypeName.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace refold {

class Ranges;
class UseAnalysis;

using Types = llvm::ArrayRef<mlir::Type>;

enum class Kind : uint8_t { Attr, Op, Type, TypeRange, Value, ValueRange };
llvm::StringRef spell(Kind kind);

/// The content of one variable of a rule. A single value or type is a list of
/// one, because PDLL converts between the two without notice.
struct Slot {
  /// What the `size` of an `Op` or an `Attr` says about its `data`.
  enum Tag : uint8_t { Plain, PlannedOp, RegionPart, OriginalPart };

  Slot() = default;
  Slot(Tag tag, const void *data) : data(data), size(tag) {}
  Slot(Terms terms) : data(terms.data()), size(terms.size()) {}
  Slot(Types types) : data(types.data()), size(types.size()) {}
  Slot(mlir::Attribute attribute) : data(attribute.getAsOpaquePointer()) {}
  Slot(mlir::Operation *op) : data(op) {}

  template <typename T>
  llvm::ArrayRef<T> list() const {
    return {static_cast<const T *>(data), size};
  }
  Terms terms() const { return list<Term>(); }
  Types types() const { return list<mlir::Type>(); }
  mlir::Attribute attribute() const {
    return mlir::Attribute::getFromOpaquePointer(data);
  }
  mlir::Operation *op() const {
    return static_cast<mlir::Operation *>(const_cast<void *>(data));
  }
  Node *node() const { return static_cast<Node *>(const_cast<void *>(data)); }

  const void *data = nullptr;
  size_t size = 0;
};

/// The result of a native that only accepts or declines.
struct Guard {};

/// An `op<>` that is planned and not matched, even above the rewrite.
struct NewOp {
  Node *node;
};

/// What an `op<>` takes in the place of an attribute: a region, or an op whose
/// attributes it inherits.
struct OpPart {
  Slot slot;
};

/// An attribute that selects what a native does.
struct Keyword {
  mlir::Attribute attribute;
  /// Which of the native's `variants` runs, if one does.
  std::optional<size_t> number;
};

/// An argument that is computed only if the native asks for it.
struct Later {
  int slot;
};

/// `Variable`s that the native gives values to.
struct Placeholders {
  int slot;
  /// Unset for the result of a single `Variable` call, which may stand for a
  /// list of any length.
  std::optional<Terms> variables;
};

/// Runs the steps of a rule that a native asks for.
class Evaluator {
public:
  virtual Terms evaluate(Later argument) = 0;
  /// As `evaluate`, after `assign`.
  virtual Terms evaluateAnew(Later argument) = 0;
  /// Holds until the native returns.
  virtual void assign(const Placeholders &placeholders, Terms values) = 0;
  virtual Placeholders placeholdersAt(int slot) = 0;
  /// The step of the native that assigns.
  virtual int innermostBinder() const = 0;
  /// Has `node` built, if at all, after the effects that the rule states first.
  virtual void takeTurn(Node &node, Effects effects) = 0;

protected:
  ~Evaluator() = default;
};

/// What a native can reach, and how it says no.
class Call : public Planner {
public:
  enum class Status : uint8_t { Ok, Declined, Warned, Failed };

  /// Converts to any result, so that a native can `return call.decline()`.
  struct Stop {
    template <typename T>
    operator T() const {
      return T();
    }
  };

  using Planner::Planner;

  /// The rule does not apply here. `refold explain` shows `why`.
  Stop decline(const llvm::Twine &why = "") {
    return stop(Status::Declined, why);
  }
  /// Declines, and tells the user.
  Stop warn(const llvm::Twine &why) { return stop(Status::Warned, why); }
  /// The rule itself is wrong.
  Stop fail(const llvm::Twine &why) { return stop(Status::Failed, why); }
  Stop stop(Status newStatus, const llvm::Twine &why);
  bool stopped() const { return LLVM_UNLIKELY(status != Status::Ok); }

  /// Declines unless a list may have `length` items.
  bool allowsLength(int64_t length) {
    return length >= 0 && length <= lengthLimit ? !stopped()
                                                : refuseLength(length);
  }
  /// The numbers behind `terms`; declines unless all are integer constants.
  Ints constants(Terms terms) {
    return generate<int64_t>(terms.size(),
                             [&](size_t i) { return constantOf(terms[i]); });
  }
  int64_t constantOf(Term term) {
    return term.isLiteral() ? *term.getConstant() : constantOfOp(term);
  }

  Status status = Status::Ok;
  std::string reason;
  bool wantsReasons = false;
  /// The `reason` is in the rule's own words.
  bool hasStatedReason = false;
  mlir::DictionaryAttr settings;
  Evaluator *evaluator = nullptr;
  Ranges *ranges = nullptr;
  UseAnalysis *uses = nullptr;
  /// The effects of ops that are built, in order, even if nothing uses them.
  llvm::SmallVector<Term> statements;
  /// How many ops with effects are planned, and how many of them may write.
  unsigned effectCount = 0, writeCount = 0;
  /// A planned copy of the root's body has taken over its effects.
  bool copiesEffects = false;
  /// How many regions are being planned, one within the other.
  unsigned regionDepth = 0;
  /// How far the rule has looked. All that operands lead to is in the root's
  /// reach, and the rest may not be.
  enum class Sight : uint8_t {
    Operands,
    Bodies,
    Users
  } sight = Sight::Operands;

private:
  static constexpr int64_t lengthLimit = 1 << 22;
  bool refuseLength(int64_t length);
  int64_t constantOfOp(Term term);
};

/// One row of the table of natives.
struct Native {
  /// What the engine must know about a native beyond its signature.
  enum class Role : uint8_t {
    Plain,
    Literal,  ///< Depends on its arguments alone, so constants fold at load.
    Variable, ///< Gives a `Node::Form::Variable`, which is new each time.
    Setting,  ///< Reads the setting that its first argument names.
    Unmask,   ///< Lets a rule see a masked op, if it is called on the root.
    Commute,  ///< Has the operands of its op matched in both orders.
    Define,   ///< Has its op matched at the producer of its value.
    Effect,   ///< May plan an effect.
    Rewrite,  ///< Adds a statement, so it belongs in the rewrite section.
  };
  /// How an argument is passed.
  enum class Passing : uint8_t {
    Computed,
    Later,
    Placeholders,
    NewOp,
    Keyword
  };

  /// Argument `i` is `slots[positions[i]]`.
  using Function = Slot (*)(Call &, const Slot *slots, const int *positions);
  /// The function, compiled for one value of its `Keyword`.
  struct Variant {
    llvm::StringRef keyword;
    Function function;
  };

  llvm::StringRef name;
  /// The names of the parameters, separated by ", ".
  llvm::StringRef parameterNames;
  llvm::StringRef description;
  llvm::SmallVector<Kind, 5> parameters;
  llvm::SmallVector<Passing, 5> passing;
  std::optional<Kind> result;
  Function function;
  Role role = Role::Plain;
  bool givesOpPart = false;
  llvm::SmallVector<Variant, 0> variants = {};

  /// The PDLL declaration, without its semicolon.
  std::string declaration() const;
};

namespace detail {
std::string describeMismatch(mlir::Attribute actual, llvm::StringRef expected);

template <typename T>
constexpr std::optional<Kind> kindOf() {
  if constexpr (llvm::is_one_of<T, Term, int64_t, bool>::value)
    return Kind::Value;
  else if constexpr (llvm::is_one_of<T, Terms, Ints, Later,
                                     Placeholders>::value)
    return Kind::ValueRange;
  else if constexpr (llvm::is_one_of<T, mlir::Operation *, NewOp>::value)
    return Kind::Op;
  else if constexpr (std::is_base_of_v<mlir::Attribute, T> ||
                     llvm::is_one_of<T, OpPart, Keyword>::value)
    return Kind::Attr;
  else if constexpr (std::is_same_v<T, Types>)
    return Kind::TypeRange;
  else if constexpr (std::is_base_of_v<mlir::Type, T>)
    return Kind::Type;
  static_assert(std::is_default_constructible_v<T>);
  return std::nullopt;
}

template <typename T>
constexpr Native::Passing passingOf() {
  if constexpr (std::is_same_v<T, Later>)
    return Native::Passing::Later;
  else if constexpr (std::is_same_v<T, Placeholders>)
    return Native::Passing::Placeholders;
  else if constexpr (std::is_same_v<T, NewOp>)
    return Native::Passing::NewOp;
  else if constexpr (std::is_same_v<T, Keyword>)
    return Native::Passing::Keyword;
  return Native::Passing::Computed;
}

/// Fails the call for an argument that is not one plain item of its kind.
Call::Stop refuseArgument(Call &call, Kind kind, size_t size);

template <typename T>
LLVM_ATTRIBUTE_ALWAYS_INLINE T unpack(Call &call, const Slot *slots,
                                      int position,
                                      std::optional<size_t> variant) {
  constexpr Kind kind = *kindOf<T>();
  const Slot &slot = slots[position];
  if constexpr (std::is_same_v<T, Keyword>) {
    if (variant)
      return {slot.attribute(), variant};
  }
  if constexpr (kind == Kind::Value || kind == Kind::Type) {
    if (LLVM_UNLIKELY(slot.size != 1))
      return refuseArgument(call, kind, slot.size);
  } else if constexpr (kind == Kind::Op || kind == Kind::Attr) {
    if (slot.size != (std::is_same_v<T, NewOp> ? Slot::PlannedOp : Slot::Plain))
      return refuseArgument(call, kind, slot.size);
  }
  if constexpr (std::is_same_v<T, Later>) {
    return {position};
  } else if constexpr (std::is_same_v<T, Placeholders>) {
    return call.evaluator->placeholdersAt(position);
  } else if constexpr (std::is_same_v<T, Keyword>) {
    return {slot.attribute(), std::nullopt};
  } else if constexpr (std::is_same_v<T, NewOp>) {
    return {slot.node()};
  } else if constexpr (std::is_same_v<T, Types>) {
    return slot.types();
  } else if constexpr (std::is_same_v<T, Term>) {
    return slot.terms()[0];
  } else if constexpr (std::is_same_v<T, Terms>) {
    return slot.terms();
  } else if constexpr (std::is_same_v<T, Ints>) {
    return call.constants(slot.terms());
  } else if constexpr (kind == Kind::Value) {
    return call.constantOf(slot.terms()[0]);
  } else if constexpr (kind == Kind::Op) {
    return slot.op();
  } else if constexpr (kind == Kind::Attr) {
    auto attribute = llvm::dyn_cast<T>(slot.attribute());
    if (!attribute)
      call.fail(describeMismatch(slot.attribute(), llvm::getTypeName<T>()));
    return attribute;
  } else {
    auto type = llvm::dyn_cast<T>(slot.types()[0]);
    if (!type)
      call.decline("the type is no " + llvm::getTypeName<T>());
    return type;
  }
}

template <typename T>
inline Slot pack(Call &call, T result) {
  if constexpr (std::is_same_v<T, Guard>)
    return {};
  else if constexpr (std::is_same_v<T, bool>)
    return pack(call, Term::boolean(result));
  else if constexpr (std::is_same_v<T, int64_t>)
    return pack(call, Term::index(result));
  else if constexpr (std::is_same_v<T, Term>)
    return call.keep(Terms(result));
  else if constexpr (std::is_same_v<T, Ints>)
    return call.indices(result);
  else if constexpr (std::is_base_of_v<mlir::Type, T>)
    return call.keep(Types(mlir::Type(result)));
  else if constexpr (std::is_same_v<T, OpPart>)
    return result.slot;
  else if constexpr (std::is_base_of_v<mlir::Attribute, T>)
    return mlir::Attribute(result);
  else
    return result;
}

template <auto Function, typename... Args, size_t... I>
LLVM_ATTRIBUTE_ALWAYS_INLINE Slot invoke(Call &call, const Slot *slots,
                                         const int *positions,
                                         std::optional<size_t> variant,
                                         std::index_sequence<I...>) {
  std::tuple<Args...> arguments{
      unpack<Args>(call, slots, positions[I], variant)...};
  if (call.stopped())
    return {};
  return pack(call, Function(call, std::get<I>(arguments)...));
}

template <auto Function, typename Result, typename... Args>
void deduceSignature(Native &native, Result (*)(Call &, Args...)) {
  static_assert(sizeof...(Args) > 0, "PDL needs at least one argument");
  static_assert(std::is_same_v<Result, Guard> || kindOf<Result>());
  native.parameters = {*kindOf<Args>()...};
  native.passing = {passingOf<Args>()...};
  native.result = kindOf<Result>();
  native.givesOpPart = std::is_same_v<Result, OpPart>;
  native.function = [](Call &call, const Slot *slots, const int *positions) {
    return invoke<Function, Args...>(call, slots, positions, std::nullopt,
                                     std::index_sequence_for<Args...>());
  };
}
} // namespace detail

/// Describes `Function` as a PDLL `Constraint`. The strings must outlive it.
template <auto Function>
Native native(llvm::StringRef name, llvm::StringRef parameterNames,
              llvm::StringRef description,
              Native::Role role = Native::Role::Plain) {
  Native row{name, parameterNames, description, {}, {}, {}, nullptr, role};
  detail::deduceSignature<Function>(row, Function);
  return row;
}

/// Makes `natives` known in every context that is created from `registry`.
void registerNatives(mlir::DialectRegistry &registry,
                     llvm::ArrayRef<Native> natives);

} // namespace refold

#endif // REFOLD_NATIVE_H
