// Arithmetic on literals. It is inline because rules compute on long lists.

#ifndef REFOLD_TERMS_LITERALS_H
#define REFOLD_TERMS_LITERALS_H

#include "refold/Term.h"

#include "llvm/ADT/StringSwitch.h"

namespace refold {

/// The op for each `Opcode` in front of `Equal`.
inline constexpr llvm::StringLiteral arithmeticNames[] = {
    "arith.addi",  "arith.subi",       "arith.muli",  "arith.divui",
    "arith.remui", "arith.floordivsi", "arith.minsi", "arith.maxsi",
    "arith.andi",  "arith.ori",        "arith.xori",  "arith.shrsi"};

inline std::optional<Opcode> opcodeNamed(llvm::StringRef name) {
  llvm::StringSwitch<std::optional<Opcode>> opcodes(name);
  // Unrolled, each test is one comparison of integers.
#pragma GCC unroll 16
  for (size_t i = 0; i < std::size(arithmeticNames); ++i)
    opcodes.Case(arithmeticNames[i], static_cast<Opcode>(i));
  return opcodes.Default(std::nullopt);
}

/// Wraps like the ops do. Division by zero is left to run time.
LLVM_ATTRIBUTE_ALWAYS_INLINE std::optional<int64_t>
evaluate(Opcode opcode, int64_t a, int64_t b) {
  uint64_t x = a, y = b;
  switch (opcode) {
  case Opcode::Add:
    return x + y;
  case Opcode::Sub:
    return x - y;
  case Opcode::Mul:
    return x * y;
  case Opcode::Div:
    return y ? std::optional<int64_t>(x / y) : std::nullopt;
  case Opcode::Rem:
    return y ? std::optional<int64_t>(x % y) : std::nullopt;
  case Opcode::FloorDiv:
    if (b == 0 || llvm::divideSignedWouldOverflow(a, b))
      return std::nullopt;
    return llvm::divideFloorSigned(a, b);
  case Opcode::Min:
    return std::min(a, b);
  case Opcode::Max:
    return std::max(a, b);
  case Opcode::And:
    return a & b;
  case Opcode::Or:
    return a | b;
  case Opcode::Xor:
    return a ^ b;
  case Opcode::ShiftRight:
    return y < 64 ? std::optional<int64_t>(a >> y) : std::nullopt;
  case Opcode::Equal:
    return a == b;
  case Opcode::Less:
    return a < b;
  case Opcode::Below:
    return x < y;
  default:
    llvm_unreachable("not a binary opcode");
  }
}

LLVM_ATTRIBUTE_ALWAYS_INLINE std::optional<Term>
foldLiterals(Opcode opcode, Term lhs, Term rhs) {
  std::optional<int64_t> result =
      evaluate(opcode, *lhs.getConstant(), *rhs.getConstant());
  if (!result)
    return std::nullopt;
  bool isLogical = opcode >= Opcode::And && opcode <= Opcode::Xor &&
                   lhs.isBooleanLiteral() && rhs.isBooleanLiteral();
  return isLogical || opcode >= Opcode::Equal ? Term::boolean(*result)
                                              : Term::index(*result);
}

/// As `Planner::binary`, with no call for two literals.
LLVM_ATTRIBUTE_ALWAYS_INLINE Term computeBinary(Planner &planner, Opcode opcode,
                                                Term lhs, Term rhs) {
  if (lhs.isLiteral() && rhs.isLiteral())
    if (std::optional<Term> result = foldLiterals(opcode, lhs, rhs))
      return *result;
  return planner.binary(opcode, lhs, rhs);
}

} // namespace refold

#endif // REFOLD_TERMS_LITERALS_H
