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
//   Operation *              Op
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

class IRBuilder;
class UseAnalysis;

enum class Kind : uint8_t { Attr, Op, Type, TypeRange, Value, ValueRange };
llvm::StringRef spell(Kind kind);

/// The content of one variable of a rule. A single value or type is a list of
/// one, because PDLL converts between the two without notice.
struct Slot {
  Slot() = default;
  Slot(Terms terms) : data(terms.data()), size(terms.size()) {}
  Slot(llvm::ArrayRef<mlir::Type> types)
      : data(types.data()), size(types.size()) {}
  Slot(mlir::Attribute attribute) : data(attribute.getAsOpaquePointer()) {}
  Slot(mlir::Operation *op) : data(op) {}

  Terms terms() const { return {static_cast<const Term *>(data), size}; }
  llvm::ArrayRef<mlir::Type> types() const {
    return {static_cast<const mlir::Type *>(data), size};
  }
  mlir::Attribute attribute() const {
    return mlir::Attribute::getFromOpaquePointer(data);
  }
  mlir::Operation *op() const {
    return static_cast<mlir::Operation *>(const_cast<void *>(data));
  }

  const void *data = nullptr;
  size_t size = 0;
};

/// The result of a native that only accepts or declines.
struct Guard {};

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
  bool stopped() const { return status != Status::Ok; }

  /// Declines unless a list may have `length` items.
  bool allowsLength(int64_t length) {
    return length >= 0 && length <= lengthLimit ? !stopped()
                                                : refuseLength(length);
  }
  /// The numbers behind `terms`; declines unless all are constants.
  Ints constants(Terms terms);

  Status status = Status::Ok;
  std::string reason;
  bool wantsReasons = false;
  mlir::DictionaryAttr settings;
  UseAnalysis *uses = nullptr;
  /// Set while the rewrite section runs.
  IRBuilder *builder = nullptr;

private:
  static constexpr int64_t lengthLimit = 1 << 22;
  bool refuseLength(int64_t length);
};

/// One row of the table of natives.
struct Native {
  llvm::StringRef name;
  /// The names of the parameters, separated by ", ".
  llvm::StringRef parameterNames;
  llvm::StringRef description;
  llvm::SmallVector<Kind, 5> parameters;
  std::optional<Kind> result;
  /// Argument `i` is `slots[positions[i]]`.
  Slot (*function)(Call &, const Slot *slots, const unsigned *positions);
  /// Changes the IR, so it belongs in a rule's rewrite section.
  bool isRewrite = false;
  /// Two calls with the same arguments give different results.
  bool isUnique = false;

  /// The PDLL declaration, without its semicolon.
  std::string declaration() const;
};

namespace detail {
std::string describeMismatch(mlir::Attribute actual, llvm::StringRef expected);

template <typename T>
constexpr std::optional<Kind> kindOf() {
  if constexpr (llvm::is_one_of<T, Term, int64_t, bool>::value)
    return Kind::Value;
  else if constexpr (llvm::is_one_of<T, Terms, Ints>::value)
    return Kind::ValueRange;
  else if constexpr (std::is_same_v<T, mlir::Operation *>)
    return Kind::Op;
  else if constexpr (std::is_base_of_v<mlir::Attribute, T>)
    return Kind::Attr;
  else if constexpr (std::is_base_of_v<mlir::Type, T>)
    return Kind::Type;
  static_assert(std::is_default_constructible_v<T>);
  return std::nullopt;
}

template <typename T>
T unpack(Call &call, Slot slot) {
  constexpr Kind kind = *kindOf<T>();
  if constexpr (kind == Kind::Value || kind == Kind::Type) {
    if (slot.size != 1) {
      call.fail("expected one " + spell(kind) + " but got a list of " +
                llvm::Twine(slot.size));
      return T();
    }
  }
  if constexpr (std::is_same_v<T, Term>) {
    return slot.terms()[0];
  } else if constexpr (std::is_same_v<T, Terms>) {
    return slot.terms();
  } else if constexpr (std::is_same_v<T, Ints>) {
    return call.constants(slot.terms());
  } else if constexpr (kind == Kind::Value) {
    return call.constants(slot.terms())[0];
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
Slot pack(Call &call, T result) {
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
    return call.keep(llvm::ArrayRef<mlir::Type>(mlir::Type(result)));
  else if constexpr (std::is_base_of_v<mlir::Attribute, T>)
    return mlir::Attribute(result);
  else
    return result;
}

template <auto Function, typename... Args, size_t... I>
Slot invoke(Call &call, const Slot *slots, const unsigned *positions,
            std::index_sequence<I...>) {
  std::tuple<Args...> arguments{unpack<Args>(call, slots[positions[I]])...};
  if (call.stopped())
    return {};
  return pack(call, Function(call, std::get<I>(arguments)...));
}

template <auto Function, typename Result, typename... Args>
void deduceSignature(Native &native, Result (*)(Call &, Args...)) {
  static_assert(sizeof...(Args) > 0, "PDL needs at least one argument");
  static_assert(std::is_same_v<Result, Guard> || kindOf<Result>());
  native.parameters = {*kindOf<Args>()...};
  native.result = kindOf<Result>();
  native.function = [](Call &call, const Slot *slots,
                       const unsigned *positions) {
    return invoke<Function, Args...>(call, slots, positions,
                                     std::index_sequence_for<Args...>());
  };
}
} // namespace detail

/// Describes `Function` as a PDLL `Constraint`. The strings must outlive it.
template <auto Function>
Native native(llvm::StringRef name, llvm::StringRef parameterNames,
              llvm::StringRef description) {
  Native row{name, parameterNames, description, {}, {}, nullptr};
  detail::deduceSignature<Function>(row, Function);
  return row;
}

/// Makes `natives` known in every context that is created from `registry`.
void registerNatives(mlir::DialectRegistry &registry,
                     llvm::ArrayRef<Native> natives);

} // namespace refold

#endif // REFOLD_NATIVE_H
