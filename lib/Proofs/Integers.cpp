// Integer arithmetic, on numbers and on bit vectors.

#include "Proofs/Numbers.h"

#include "Support/Show.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

Expr proofs::fitsSigned(const Expr &number, unsigned width) {
  z3::context &z3 = number.ctx();
  return signedConstant(z3, APInt::getSignedMinValue(width)) <= number &&
         number <= signedConstant(z3, APInt::getSignedMaxValue(width));
}

Expr proofs::sizeLimit(Evaluator &e) {
  return powerOfTwo(e.z3, e.options.indexWidth - spareSizeBits);
}

Expr proofs::isRank(Evaluator &e, const Expr &count) {
  return count < powerOfTwo(e.z3, e.options.indexWidth / 2);
}

/// The signed number with the bits of the unsigned `number`.
static Expr toSigned(const Expr &number, unsigned width) {
  z3::context &z3 = number.ctx();
  return simplified(ite(number < powerOfTwo(z3, width - 1), number,
                        number - powerOfTwo(z3, width)));
}

/// The signed number with the low bits of `number`.
static Expr truncated(const Expr &number, unsigned width) {
  Expr half = powerOfTwo(number.ctx(), width - 1);
  return simplified(mod(number + half, powerOfTwo(number.ctx(), width)) - half);
}

static Expr asUnsigned(Evaluator &e, const Expr &value, unsigned width) {
  Expr range = powerOfTwo(e.z3, width);
  if (value.is_int())
    return e.choose(value >= 0, value, value + range);
  // Z3 is slow to see through a round trip between its theories.
  if (isKind(value, Z3_OP_INT2BV))
    return e.choose(0 <= value.arg(0) && value.arg(0) < range, value.arg(0),
                    mod(value.arg(0), range));
  Expr bits = simplified(asBits(value));
  if (!e.options.isAbstract || bits.is_numeral())
    return simplified(z3::bv2int(bits, false));
  Expr number = callOf("unsigned", {bits}, e.z3.int_sort());
  e.assume(0 <= number && number < range);
  return number;
}

Expr proofs::asSigned(Evaluator &e, const Expr &value) {
  if (value.is_int())
    return value;
  if (value.is_bool())
    return select(value, e.integer(-1), e.integer(0));
  // A choice among the items of a list nests on one side.
  if (value.is_ite() && !(value.arg(1).is_ite() && value.arg(2).is_ite()))
    return ite(value.arg(0), asSigned(e, value.arg(1)),
               asSigned(e, value.arg(2)));
  unsigned width = value.get_sort().bv_size();
  if (isKind(value, Z3_OP_INT2BV))
    return e.choose(fitsSigned(value.arg(0), width), value.arg(0),
                    truncated(value.arg(0), width));
  Expr result = toSigned(asUnsigned(e, value, width), width);
  if (!result.is_numeral())
    e.castFrom.try_emplace(result.id(), result, value);
  return result;
}

static Expr resized(const Expr &bits, unsigned width, bool isSigned) {
  unsigned from = bits.get_sort().bv_size();
  if (from >= width)
    return from == width ? bits : Expr(bits.extract(width - 1, 0));
  return isSigned ? z3::sext(bits, width - from) : z3::zext(bits, width - from);
}

Expr proofs::bitsOf(Evaluator &e, const Expr &value, Type type) {
  if (!value.is_int())
    return asBits(value);
  if (auto origin = e.castFrom.find(value.id()); origin != e.castFrom.end())
    return resized(origin->second.second, e.widthOf(type), /*isSigned=*/true);
  Expr bits = z3::int2bv(e.widthOf(type), value);
  return value.is_numeral() ? simplified(bits) : bits;
}

Expr proofs::encoded(Evaluator &e, const Expr &value, Type type) {
  return e.sortOf(type).is_int() ? asSigned(e, value)
                                 : fromBits(bitsOf(e, value, type));
}

Expr proofs::wrapped(Evaluator &e, Operation *op, const Expr &exact,
                     Type type) {
  if (!e.sortOf(type).is_int())
    return encoded(e, exact, type);
  unsigned width = e.widthOf(type);
  Expr fits = simplified(fitsSigned(exact, width));
  if (fits.is_true() || fits.is_false())
    return truncated(exact, width);
  if (op && e.isNew() && !e.options.wraps) {
    e.isExact = false;
    if (!e.now.isCovered)
      e.goals.push_back({given(e.isReached(), fits), "the new code overflows",
                         Goal::Aspect::Overflow});
    return exact;
  }
  Expr low = truncated(exact, width);
  if (e.options.isAbstract) {
    low = callOf("wrap" + std::to_string(width), {expanded(exact)},
                 e.z3.int_sort());
    e.assume(fitsSigned(low, width));
  }
  Expr result = e.choose(fits, exact, low);
  if (e.now.side != Side::Shared && result.is_ite())
    e.wrappedFrom.try_emplace({result.id(), width}, result, exact);
  return result;
}

Expr proofs::constantOf(Evaluator &e, Attribute number, Type type) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return bitsConstant(e.z3, real.getValue().bitcastToAPInt());
  APInt bits =
      cast<IntegerAttr>(number).getValue().sextOrTrunc(e.widthOf(type));
  return e.sortOf(type).is_int() ? signedConstant(e.z3, bits)
                                 : fromBits(bitsConstant(e.z3, bits));
}

Expr proofs::castInteger(Evaluator &e, const Expr &value, Type from, Type to,
                         bool isSigned) {
  unsigned before = e.widthOf(from), after = e.widthOf(to);
  bool givesNumber = e.sortOf(to).is_int();
  if (before < after && givesNumber)
    return isSigned ? asSigned(e, value) : asUnsigned(e, value, before);
  if (!value.is_int())
    return encoded(e, resized(asBits(value), after, isSigned), to);
  if (before > after && givesNumber)
    return wrapped(e, nullptr, value, to);
  return encoded(
      e, before < after && !isSigned ? asUnsigned(e, value, before) : value,
      to);
}

Expr proofs::compareIntegers(Evaluator &e, StringRef predicate, Type type,
                             Expr a, Expr b) {
  if (predicate == "eq" || predicate == "ne")
    return predicate == "eq" ? a == b : a != b;
  if (predicate[1] == 'g')
    std::swap(a, b);
  bool isSigned = predicate[0] == 's', orEqual = predicate[2] == 'e';
  bool onNumbers =
      a.is_int() || isKind(a, Z3_OP_INT2BV) || isKind(b, Z3_OP_INT2BV);
  for (Expr *x : {&a, &b})
    *x = !onNumbers ? asBits(*x)
         : isSigned ? asSigned(e, *x)
                    : asUnsigned(e, *x, e.widthOf(type));
  if (!onNumbers && !isSigned)
    return orEqual ? z3::ule(a, b) : z3::ult(a, b);
  return orEqual ? a <= b : a < b;
}

namespace {
/// One binary op on two lanes.
class IntegerOp {
public:
  IntegerOp(Evaluator &e, Operation *op, StringRef name, Type type,
            const Lane &a, const Lane &b)
      : e(e), op(op), name(name), type(type), width(e.widthOf(type)),
        isUnsigned(name.ends_with("ui")), a(a), b(b),
        poison(either(a.poison, b.poison)) {
    auto flags =
        dyn_cast_or_null<arith::ArithIntegerOverflowFlagsInterface>(op);
    nsw = flags && flags.hasNoSignedWrap();
    nuw = flags && flags.hasNoUnsignedWrap();
    isExact = op && op->hasAttr("isExact");
  }
  Lane apply();

private:
  Expr ring(const Expr &x, const Expr &y) {
    return name == "addi"   ? Expr(x + y)
           : name == "subi" ? Expr(x - y)
           : x.is_int()     ? e.times(x, y)
                            : Expr(x * y);
  }
  Expr ringOnNumbers(const Expr &x, const Expr &y);
  Expr ringOnBits(const Expr &x, const Expr &y);
  Expr divideNumbers(Expr x, Expr y);
  Expr divideBits(const Expr &x, const Expr &y);
  Expr shiftBits(const Expr &x, const Expr &y);
  std::optional<Expr> onNumbers(const Expr &x, const Expr &y);
  Expr onBits(const Expr &x, const Expr &y);
  void poisonUnless(const Expr &condition) {
    poison = either(poison, simplified(!condition));
  }

  Evaluator &e;
  Operation *op;
  StringRef name;
  Type type;
  unsigned width;
  bool isUnsigned, nsw, nuw, isExact;
  const Lane &a, &b;
  Expr poison;
};
} // namespace

Expr IntegerOp::ringOnNumbers(const Expr &x, const Expr &y) {
  if (nsw)
    poisonUnless(fitsSigned(ring(x, y), width));
  if (nuw) {
    Expr exact = ring(asUnsigned(e, x, width), asUnsigned(e, y, width));
    poisonUnless(0 <= exact && exact < powerOfTwo(e.z3, width));
    if (!nsw)
      return toSigned(exact, width);
  }
  if (nsw)
    return simplified(ring(x, y));
  // Wrapping once at the end gives the same as wrapping at each step.
  auto unwrapped = [&](const Expr &number) {
    auto found = e.wrappedFrom.find({number.id(), width});
    return e.now.side != Side::Shared && found != e.wrappedFrom.end()
               ? found->second.second
               : number;
  };
  return wrapped(e, op, ring(unwrapped(x), unwrapped(y)), type);
}

Expr IntegerOp::ringOnBits(const Expr &x, const Expr &y) {
  Expr result = ring(x, y);
  unsigned wide = name == "muli" ? 2 * width : width + 1;
  for (bool isSigned : {true, false})
    if (isSigned ? nsw : nuw)
      poisonUnless(
          ring(resized(x, wide, isSigned), resized(y, wide, isSigned)) ==
          resized(result, wide, isSigned));
  return result;
}

Expr IntegerOp::divideNumbers(Expr x, Expr y) {
  Expr dividend = x;
  if (isUnsigned) {
    x = asUnsigned(e, x, width);
    y = asUnsigned(e, y, width);
  }
  Expr floor = e.floorDiv(x, y), divides = floor * y == x, result = floor;
  if (name.starts_with("ceil"))
    result = ite(divides, floor, floor + 1);
  else if (!name.starts_with("floor") && !isUnsigned)
    result = e.choose(floor >= 0 || divides, floor, floor + 1);
  if (isExact)
    poisonUnless(divides);
  if (name.starts_with("rem"))
    result = x - result * y;
  // Only a dividend that reads as negative gives a result that does.
  return z3::eq(x, dividend) ? result : toSigned(result, width);
}

Expr IntegerOp::divideBits(const Expr &x, const Expr &y) {
  Expr quotient = isUnsigned ? z3::udiv(x, y) : x / y;
  Expr rest = isUnsigned ? z3::urem(x, y) : z3::srem(x, y);
  if (isExact)
    poisonUnless(rest == 0);
  Expr isPositive = isUnsigned ? e.truth(true) : Expr((x < 0) == (y < 0));
  if (name.starts_with("ceil"))
    return ite(rest != 0 && isPositive, quotient + 1, quotient);
  if (name.starts_with("floor"))
    return ite(rest != 0 && !isPositive, quotient - 1, quotient);
  return name.starts_with("rem") ? rest : quotient;
}

Expr IntegerOp::shiftBits(const Expr &x, const Expr &y) {
  poisonUnless(z3::ule(y, e.z3.bv_val(width - 1, width)));
  Expr result = name == "shli" ? z3::shl(x, y)
                : isUnsigned   ? z3::lshr(x, y)
                               : z3::ashr(x, y);
  // In this form Z3 sees which bits move where.
  if (unsigned by = 0; name == "shrsi" && y.is_numeral_u(by) && by < width)
    result = resized(x.extract(width - 1, by), width, /*isSigned=*/true);
  if (nsw)
    poisonUnless(z3::ashr(result, y) == x);
  if (nuw)
    poisonUnless(z3::lshr(result, y) == x);
  if (isExact)
    poisonUnless(z3::shl(result, y) == x);
  return result;
}

std::optional<Expr> IntegerOp::onNumbers(const Expr &x, const Expr &y) {
  if (name == "addi" || name == "subi" || name == "muli")
    return ringOnNumbers(x, y);
  if (name.contains("div") || name.starts_with("rem"))
    return divideNumbers(x, y);
  uint64_t known = 0;
  if (!y.is_numeral_u64(known))
    return std::nullopt;
  if (name == "andi" && llvm::isMask_64(known))
    return mod(x, e.z3.int_val(known + 1));
  if (!name.starts_with("sh") || known + 1 >= width)
    return std::nullopt;
  bool isLeft = name == "shli";
  name = isLeft ? "muli" : isUnsigned ? "divui" : "floordivsi";
  return isLeft ? ringOnNumbers(x, powerOfTwo(e.z3, known))
                : divideNumbers(x, powerOfTwo(e.z3, known));
}

Expr IntegerOp::onBits(const Expr &x, const Expr &y) {
  if (name == "addi" || name == "subi" || name == "muli")
    return ringOnBits(x, y);
  if (name.starts_with("sh"))
    return shiftBits(x, y);
  if (name.contains("div") || name.starts_with("rem"))
    return divideBits(x, y);
  return name == "andi" ? x & y : name == "ori" ? x | y : x ^ y;
}

Lane IntegerOp::apply() {
  const Expr &x = a.value, &y = b.value;
  if (name.starts_with("min") || name.starts_with("max")) {
    bool isMin = name.starts_with("min");
    Expr takesFirst = compareIntegers(e, isUnsigned ? "ule" : "sle", type,
                                      isMin ? x : y, isMin ? y : x);
    return {x.is_int() ? e.choose(takesFirst, x, y) : select(takesFirst, x, y),
            poison};
  }
  if (x.is_bool() && (name == "andi" || name == "ori" || name == "xori"))
    return {name == "andi"  ? both(x, y)
            : name == "ori" ? either(x, y)
            : y.is_true()   ? negated(x)
                            : Expr(x != y),
            poison};
  if (name.contains("div") || name.starts_with("rem")) {
    auto is = [&](const Expr &value, const APInt &number) {
      return value == encoded(e, signedConstant(e.z3, number), type);
    };
    e.require(op, !is(e.defined(op, b), APInt(width, 0)), "divides by zero");
    if (!isUnsigned)
      e.require(op,
                !is(y, APInt::getAllOnes(width)) ||
                    (!a.poison && !is(x, APInt::getSignedMinValue(width))),
                "overflows");
  }
  std::optional<Expr> result = x.is_int() ? onNumbers(x, y) : std::nullopt;
  if (!result)
    result = encoded(e, onBits(bitsOf(e, x, type), bitsOf(e, y, type)), type);
  return {x.is_numeral() && y.is_numeral() ? simplified(*result) : *result,
          poison};
}

Lane proofs::applyToIntegers(Evaluator &e, Operation *op, StringRef name,
                             Type type, const Lane &a, const Lane &b) {
  return IntegerOp(e, op, name, type, a, b).apply();
}

/// The ops whose name is that of their kind and one more letter.
static constexpr StringLiteral typedKinds[] = {"addi", "addf", "muli", "mulf",
                                               "andi", "ori",  "xori"};

StringRef proofs::nameOfKind(CombiningKind kind, Type type) {
  StringRef bare = vector::stringifyCombiningKind(kind);
  for (StringRef name : typedKinds)
    if (name.drop_back() == bare && name.ends_with("f") == isa<FloatType>(type))
      return name;
  return bare;
}

std::optional<CombiningKind> proofs::kindOfName(StringRef name) {
  return vector::symbolizeCombiningKind(
      llvm::is_contained(typedKinds, name) ? name.drop_back() : name);
}

Expr proofs::combineAbstractly(Evaluator &e, CombiningKind kind, Type type,
                               const Expr &a, const Expr &b,
                               StringRef variant) {
  std::string name =
      nameOfKind(kind, type).str() + "." + show(type) + variant.str();
  e.combiners.try_emplace(name, kind);
  return callOf(name, {a, b}, a.get_sort());
}
