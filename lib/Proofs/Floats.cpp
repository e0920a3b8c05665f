// Float arithmetic, with the freedom that each op and each flag leaves.

#include "Proofs/Numbers.h"

#include "Support/Show.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static bool isIEEE(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type, Float128Type>(
      type);
}

static z3::sort formatOf(z3::context &z3, Type type) {
  unsigned precision = cast<FloatType>(type).getFPMantissaWidth();
  return z3.fpa_sort(type.getIntOrFloatBitWidth() - precision, precision);
}

/// Calls a function of Z3's C interface, for which its C++ one has no word.
template <typename... Parameters, typename... Arguments>
static Expr make(Z3_ast (*function)(Z3_context, Parameters...), z3::context &z3,
                 const Arguments &...arguments) {
  return z3::expr(z3, function(z3, arguments...));
}

static Expr asFloat(const Expr &bits, Type type) {
  z3::sort format = formatOf(bits.ctx(), type);
  // Undoes `bitsOfFloat`, which Z3 is slow to see through.
  if (bits.is_ite() && isKind(bits.arg(2), Z3_OP_FPA_TO_IEEE_BV) &&
      z3::eq(bits.arg(2).arg(0).get_sort(), format) &&
      isKind(bits.arg(0), Z3_OP_FPA_IS_NAN) &&
      z3::eq(bits.arg(0).arg(0), bits.arg(2).arg(0)))
    return bits.arg(2).arg(0);
  return make(Z3_mk_fpa_to_fp_bv, bits.ctx(), bits, format);
}

static Expr signBit(const Expr &bits) {
  return bitsConstant(bits.ctx(),
                      APInt::getSignMask(bits.get_sort().bv_size()));
}

/// Any quiet NaN, by an unknown function of `operands`.
static Expr someNaN(Type type, const Exprs &operands) {
  z3::context &z3 = operands[0].ctx();
  APInt quiet = APFloat::getQNaN(cast<FloatType>(type).getFloatSemantics())
                    .bitcastToAPInt();
  return callOf("payload", operands, z3.bv_sort(quiet.getBitWidth())) |
         bitsConstant(z3, quiet);
}

static Expr bitsOfFloat(const Expr &real, Type type, const Exprs &operands) {
  return ite(real.mk_is_nan(), someNaN(type, operands), real.mk_to_ieee_bv());
}

Expr proofs::areAlike(const Expr &a, const Expr &b, Type type) {
  if (z3::eq(a, b))
    return a.ctx().bool_val(true);
  if (!isIEEE(type))
    return a == b;
  // Z3 has one NaN, which equals itself, and two zeros, which differ.
  Expr x = asFloat(a, type), y = asFloat(b, type);
  return make(Z3_mk_eq, a.ctx(), x, y);
}

static Expr areOppositeZeros(const Expr &a, const Expr &b) {
  return (a | b) == signBit(a) && a != b;
}

std::optional<Expr> proofs::combineFloats(CombiningKind kind, Type type,
                                          const Expr &a, const Expr &b,
                                          const Expr &prefersNegative) {
  if (!isIEEE(type))
    return std::nullopt;
  z3::context &z3 = a.ctx();
  Expr x = asFloat(a, type), y = asFloat(b, type);
  if (kind == CombiningKind::ADD || kind == CombiningKind::MUL)
    return bitsOfFloat(
        make(kind == CombiningKind::ADD ? Z3_mk_fpa_add : Z3_mk_fpa_mul, z3,
             make(Z3_mk_fpa_rne, z3), x, y),
        type, {a, b});
  bool isMin =
      kind == CombiningKind::MINIMUMF || kind == CombiningKind::MINNUMF;
  bool skipsNaN =
      kind == CombiningKind::MINNUMF || kind == CombiningKind::MAXNUMF;
  Expr zero = select(skipsNaN ? prefersNegative : Expr(z3.bool_val(isMin)),
                     Expr(a | b), Expr(a & b));
  Expr number =
      ite(areOppositeZeros(a, b), zero, ite(isMin ? x < y : y < x, a, b));
  Expr nan = someNaN(type, {a, b});
  if (!skipsNaN)
    return ite(x.mk_is_nan() || y.mk_is_nan(), nan, number);
  return ite(x.mk_is_nan(), ite(y.mk_is_nan(), nan, b),
             ite(y.mk_is_nan(), a, number));
}

/// A predicate is "o" for ordered or "u" for unordered, and then a relation.
static Expr compare(StringRef predicate, const Expr &x, const Expr &y) {
  Expr isUnordered = x.mk_is_nan() || y.mk_is_nan();
  if (predicate == "ord")
    return !isUnordered;
  auto isAnyOf = [&](std::initializer_list<StringRef> relations) {
    return llvm::is_contained(relations, predicate.drop_front());
  };
  Expr holds = x.ctx().bool_val(predicate == "true");
  if (isAnyOf({"lt", "le", "ne"}))
    holds = either(holds, x < y);
  if (isAnyOf({"gt", "ge", "ne"}))
    holds = either(holds, y < x);
  if (isAnyOf({"eq", "le", "ge"}))
    holds = either(holds, z3::fp_eq(x, y));
  return predicate.starts_with("u") ? either(holds, isUnordered) : holds;
}

/// Whether `real`, rounded towards zero, is an integer of `width` bits.
static Expr fitsInteger(const Expr &real, unsigned width, bool isSigned) {
  z3::context &z3 = real.ctx();
  Expr towardsZero = make(Z3_mk_fpa_rtz, z3);
  Expr whole = make(Z3_mk_fpa_round_to_integral, z3, towardsZero, real);
  // Rounded inwards, so that no float lies between a bound and its integer.
  auto bound = [&](const APInt &number) {
    return make(isSigned ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned,
                z3, towardsZero, bitsConstant(z3, number), real.get_sort());
  };
  Expr least =
      bound(isSigned ? APInt::getSignedMinValue(width) : APInt(width, 0));
  Expr most = bound(isSigned ? APInt::getSignedMaxValue(width)
                             : APInt::getMaxValue(width));
  return make(Z3_mk_fpa_leq, z3, least, whole) &&
         make(Z3_mk_fpa_leq, z3, whole, most);
}

/// The old code may go whichever way suits, and other code goes by an unknown
/// function of the operands.
Expr FloatOp::choice(const Exprs &operands, const Expr &matters) {
  if (e.now.side != Side::Old)
    return callOf("choice." + name.str(), operands, e.z3.bool_sort());
  if (!ownChoice) {
    ownChoice = e.choices.size();
    e.choices.emplace_back(e.fresh(e.z3.bool_sort()), e.truth(false));
  }
  auto &[variable, isNeeded] = e.choices[*ownChoice];
  isNeeded = either(isNeeded, matters);
  return variable;
}

std::optional<Expr> FloatOp::exactly(const Exprs &operands) {
  z3::context &z3 = e.z3;
  const Expr &a = operands.front(), &b = operands.back();
  if ((isa<FloatType>(from) && !isIEEE(from)) ||
      (isa<FloatType>(to) && !isIEEE(to)))
    return std::nullopt;
  Expr nearest = make(Z3_mk_fpa_rne, z3);
  auto rounded = [&](auto *function, const auto &...arguments) {
    return bitsOfFloat(make(function, z3, nearest, arguments...), to, operands);
  };
  if (name == "sitofp" || name == "uitofp")
    return rounded(name == "sitofp" ? Z3_mk_fpa_to_fp_signed
                                    : Z3_mk_fpa_to_fp_unsigned,
                   bitsOf(e, a, from), formatOf(z3, to));

  Expr x = asFloat(a, from), y = asFloat(b, from);
  if (arith::symbolizeCmpFPredicate(name))
    return compare(name, x, y);
  if (std::optional<CombiningKind> kind = kindOfName(name))
    return combineFloats(*kind, from, a, b,
                         name.ends_with("numf")
                             ? choice(operands, areOppositeZeros(a, b))
                             : e.truth(false));
  if (name == "negf")
    return a ^ signBit(a);
  if (name == "absf")
    return a & ~signBit(a);
  if (name == "copysign")
    return (a & ~signBit(a)) | (b & signBit(b));
  if (name == "subf" || name == "divf")
    return rounded(name == "subf" ? Z3_mk_fpa_sub : Z3_mk_fpa_div, x, y);
  if (name == "sqrt")
    return rounded(Z3_mk_fpa_sqrt, x);
  if (name == "fma")
    return rounded(Z3_mk_fpa_fma, x, asFloat(operands[1], from), y);
  if (name == "extf" || name == "truncf")
    return rounded(Z3_mk_fpa_to_fp_float, x, formatOf(z3, to));
  if (name == "fptosi" || name == "fptoui")
    return encoded(e,
                   make(name == "fptosi" ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv,
                        z3, make(Z3_mk_fpa_rtz, z3), x, e.widthOf(to)),
                   to);
  return std::nullopt;
}

/// The same function wherever the op has the same types and `loose` flags.
Expr FloatOp::approximately(const Exprs &operands, FastMathFlags loose) {
  std::string variant = "." + arith::stringifyFastMathFlags(loose);
  std::optional<CombiningKind> kind = kindOfName(name);
  if (!kind)
    return e
        .unknownLane(to,
                     (name + "." + show(from) + "." + show(to) + variant).str(),
                     operands)
        .value;
  // Each kind commutes. A reduction keeps its total on one side, to be found.
  bool swaps =
      e.options.reductions.empty() && operands[0].id() > operands[1].id();
  return combineAbstractly(e, *kind, to, operands[swaps], operands[!swaps],
                           variant);
}

Lane FloatOp::operator()(const Lanes &lanes) {
  using enum FastMathFlags;
  auto has = [&](FastMathFlags some) {
    return bitEnumContainsAny(flags, some);
  };
  bool isOld = e.now.side == Side::Old;
  if (!e.isNew() && !has(reassoc) && (name == "addf" || name == "mulf"))
    e.hasOrderedFloats = true;
  // These flags allow other values without saying which. The exact one is among
  // them, so old code can do as if it lacked a flag.
  FastMathFlags vague = reassoc | arcp | contract | afn;
  FastMathFlags loose = flags & (e.options.isAbstract ? vague | nsz : vague);
  if (!e.isNew() &&
      (has(vague) || (has(nsz) && (name == "divf" || name == "copysign"))))
    e.approximated = "fastmath<" + arith::stringifyFastMathFlags(flags) + ">";
  if (isOld)
    loose = loose & e.options.keptFlags;

  Expr poison = e.truth(false);
  auto checkFlags = [&](const Expr &value, Type type) {
    if (!isa<FloatType>(type) || !has(nnan | ninf))
      return;
    if (!isIEEE(type)) {
      e.unsupported = "fastmath on " + show(type);
      return;
    }
    if (has(nnan))
      poison = either(poison, asFloat(value, type).mk_is_nan());
    if (has(ninf))
      poison = either(poison, asFloat(value, type).mk_is_inf());
  };
  auto withEitherZero = [&](const Expr &value, Type type) -> Expr {
    if (!has(nsz) || e.options.isAbstract || !isIEEE(type))
      return value;
    Expr isZero = (value & ~signBit(value)) == 0;
    return ite(isZero && choice({value}, isZero), value ^ signBit(value),
               value);
  };
  Exprs operands;
  for (const Lane &lane : lanes) {
    poison = either(poison, lane.poison);
    checkFlags(lane.value, from);
    bool readsSign = name == "divf" || name == "copysign";
    operands.push_back(readsSign && !isOld ? withEitherZero(lane.value, from)
                                           : lane.value);
  }
  if (name == "fptosi" || name == "fptoui") {
    if (isIEEE(from))
      poison = either(poison, !fitsInteger(asFloat(operands[0], from),
                                           e.widthOf(to), name == "fptosi"));
    else
      e.unsupported = (name + " from " + show(from)).str();
  }

  // Z3 is quick at these.
  bool isSimple = arith::symbolizeCmpFPredicate(name) ||
                  llvm::is_contained({"negf", "absf", "copysign"}, name);
  std::optional<Expr> value;
  if (!e.options.isAbstract || (isSimple && loose == none))
    value = exactly(operands);
  if (!value) {
    e.approximated = (dialect + "." + name + " on " + show(from)).str();
    value = approximately(
        operands, loose | (flags & nsz & (isOld ? e.options.keptFlags : nsz)));
  } else if (loose != none && isa<FloatType>(to)) {
    value = callOf("loose." + arith::stringifyFastMathFlags(loose), {*value},
                   value->get_sort());
  }
  checkFlags(*value, to);
  return {withEitherZero(*value, to), poison};
}
