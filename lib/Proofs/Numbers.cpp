// Numbers as terms, and how reductions combine them.

#include "Proofs/Evaluator.h"

#include "Support/BitWidth.h"
#include "Support/Show.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

Expr proofs::asBits(const Expr &value) {
  z3::context &z3 = value.ctx();
  return value.is_bool() ? ite(value, z3.bv_val(1, 1), z3.bv_val(0, 1)) : value;
}

Expr proofs::fromBits(const Expr &bits) {
  return bits.is_bv() && bits.get_sort().bv_size() == 1 ? bits == 1 : bits;
}

Expr proofs::constantOf(Evaluator &e, Attribute number, Type type) {
  APInt bits = isa<FloatAttr>(number)
                   ? cast<FloatAttr>(number).getValue().bitcastToAPInt()
                   : cast<IntegerAttr>(number).getValue();
  if (type.isIndex())
    return e.integer(bits.getSExtValue());
  return fromBits(e.z3.bv_val(llvm::toString(bits, 10, false).c_str(),
                              bits.getBitWidth()))
      .simplify();
}

Expr proofs::asUnsigned(Evaluator &e, const Expr &value) {
  if (value.is_int())
    return e.choose(value >= 0, value, value - e.integer(INT64_MIN) * 2);
  // Z3 is slow to see through a round trip between its theories.
  if (value.decl().decl_kind() == Z3_OP_INT2BV) {
    Expr range =
        z3::pw(e.integer(2), e.integer(value.get_sort().bv_size())).simplify();
    return mod(value.arg(0), e.z3.int_val(range.get_decimal_string(0).c_str()));
  }
  Expr bits = asBits(value).simplify();
  if (!e.options.hidesBits || bits.is_numeral())
    return z3::bv2int(bits, false);
  Expr number =
      z3::function("unsigned", bits.get_sort(), e.z3.int_sort())(bits);
  e.assume(0 <= number &&
           number <=
               z3::bv2int(e.z3.bv_val(-1, bits.get_sort().bv_size()), false));
  return number;
}

Expr proofs::castInteger(Evaluator &e, const Expr &value, Type to) {
  unsigned width = storedBitWidth(to);
  if (value.is_ite() && to.isIndex() && value.is_bv())
    return ite(value.arg(0), castInteger(e, value.arg(1), to),
               castInteger(e, value.arg(2), to));
  if (auto origin = e.castFrom.find(value.id());
      origin != e.castFrom.end() && !to.isIndex())
    return castInteger(e, origin->second.second, to);
  if (value.is_int())
    return to.isIndex() ? value : fromBits(z3::int2bv(width, value));
  Expr bits = asBits(value);
  unsigned from = bits.get_sort().bv_size();
  if (from > width)
    return castInteger(e, fromBits(bits.extract(width - 1, 0)), to);
  if (!to.isIndex())
    return fromBits(from == width ? bits : z3::sext(bits, width - from));
  Expr half = e.z3.int_val(uint64_t(1) << (from - 1));
  Expr number = asUnsigned(e, bits);
  Expr result = ite(number < half, number, number - half * 2).simplify();
  e.castFrom.try_emplace(result.id(), result, bits);
  return result;
}

static bool isIEEE(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

std::optional<Expr> proofs::asFloat(const Expr &bits, Type type) {
  if (!isIEEE(type))
    return std::nullopt;
  unsigned precision = cast<FloatType>(type).getFPMantissaWidth();
  z3::context &z3 = bits.ctx();
  z3::sort sort =
      z3.fpa_sort(type.getIntOrFloatBitWidth() - precision, precision);
  return Expr(z3, Z3_mk_fpa_to_fp_bv(z3, bits, sort));
}

static std::optional<Expr> combineFloats(Evaluator &e, CombiningKind kind,
                                         Type type, const Expr &a,
                                         const Expr &b) {
  if (!isIEEE(type))
    return std::nullopt;
  Expr x = *asFloat(a, type), y = *asFloat(b, type);
  unsigned top = type.getIntOrFloatBitWidth() - 1;
  // Tells -0 from +0.
  Expr isLess = x < y || (a.extract(top, top) == 1 && b.extract(top, top) == 0);
  auto rounded = [&](Z3_ast (*operation)(Z3_context, Z3_ast, Z3_ast, Z3_ast)) {
    Expr nearest(e.z3, Z3_mk_fpa_rne(e.z3));
    Expr result(e.z3, operation(e.z3, nearest, x, y));
    return ite(result.mk_is_nan(), e.z3.bv_val(-1, top + 1),
               result.mk_to_ieee_bv());
  };
  auto extreme = [&](const Expr &takesFirst, const Expr &ifFirstIsNaN,
                     const Expr &ifSecondIsNaN) {
    return ite(x.mk_is_nan(), ifFirstIsNaN,
               ite(y.mk_is_nan(), ifSecondIsNaN, ite(takesFirst, a, b)));
  };
  switch (kind) {
  case CombiningKind::ADD:
    return rounded(Z3_mk_fpa_add);
  case CombiningKind::MUL:
    return rounded(Z3_mk_fpa_mul);
  case CombiningKind::MINIMUMF:
    return extreme(isLess, a, b);
  case CombiningKind::MAXIMUMF:
    return extreme(!isLess, a, b);
  case CombiningKind::MINNUMF:
    return extreme(isLess, b, a);
  case CombiningKind::MAXNUMF:
    return extreme(!isLess, b, a);
  default:
    return std::nullopt;
  }
}

std::optional<Expr> proofs::combineExactly(Evaluator &e, CombiningKind kind,
                                           Type type, const Expr &a,
                                           const Expr &b) {
  if (isa<FloatType>(type))
    return combineFloats(e, kind, type, a, b);
  if (type.isIndex()) {
    Type word = IntegerType::get(type.getContext(), 64);
    std::optional<Expr> bits = combineExactly(
        e, kind, word, castInteger(e, a, word), castInteger(e, b, word));
    return bits ? std::optional(castInteger(e, *bits, type)) : std::nullopt;
  }
  if (a.is_bool() && (kind == CombiningKind::AND || kind == CombiningKind::OR))
    return kind == CombiningKind::AND ? a && b : a || b;
  Expr x = asBits(a), y = asBits(b);
  switch (kind) {
  case CombiningKind::ADD:
    return fromBits(x + y);
  case CombiningKind::MUL:
    return fromBits(x * y);
  case CombiningKind::AND:
    return fromBits(x & y);
  case CombiningKind::OR:
    return fromBits(x | y);
  case CombiningKind::XOR:
    return fromBits(x ^ y);
  case CombiningKind::MINSI:
    return ite(x < y, a, b);
  case CombiningKind::MAXSI:
    return ite(x < y, b, a);
  case CombiningKind::MINUI:
    return ite(z3::ult(x, y), a, b);
  case CombiningKind::MAXUI:
    return ite(z3::ult(x, y), b, a);
  default:
    return std::nullopt;
  }
}

z3::func_decl proofs::combiner(Evaluator &e, CombiningKind kind, Type type) {
  z3::sort sort = e.sortOf(type);
  std::string name =
      (vector::stringifyCombiningKind(kind) + "." + show(type)).str();
  return z3::function(name.c_str(), sort, sort, sort);
}

Expr proofs::areAlike(const Expr &a, const Expr &b, Type type,
                      bool ignoresZeroSign) {
  if (z3::eq(a, b) || !isIEEE(type))
    return a == b;
  Expr x = *asFloat(a, type), y = *asFloat(b, type);
  Expr alike = a == b || (x.mk_is_nan() && y.mk_is_nan());
  return ignoresZeroSign ? alike || (x.mk_is_zero() && y.mk_is_zero()) : alike;
}
