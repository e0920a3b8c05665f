// Arithmetic on literals. It is inline because rules compute on long lists.

#ifndef REFOLD_NATIVES_LITERALS_H
#define REFOLD_NATIVES_LITERALS_H

#include "refold/Term.h"

namespace refold {

/// Wraps like the ops do. Division by zero is left to run time.
inline std::optional<int64_t> evaluate(Opcode opcode, int64_t a, int64_t b) {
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

inline std::optional<Term> foldLiterals(Opcode opcode, Term lhs, Term rhs) {
  std::optional<int64_t> result =
      evaluate(opcode, *lhs.getConstant(), *rhs.getConstant());
  if (!result)
    return std::nullopt;
  bool isLogical = opcode >= Opcode::And && opcode <= Opcode::Xor &&
                   lhs.isBooleanLiteral() && rhs.isBooleanLiteral();
  return isLogical || opcode >= Opcode::Equal ? Term::boolean(*result)
                                              : Term::index(*result);
}

} // namespace refold

#endif // REFOLD_NATIVES_LITERALS_H
