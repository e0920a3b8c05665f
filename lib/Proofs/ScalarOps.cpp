// The meaning of `arith`, `index` and `affine` ops, and of any lanewise op.

#include "Proofs/Evaluator.h"

#include "Support/Show.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// The name of an `arith` op, or of the one that an `index` op is like.
static StringRef arithName(Operation *op) {
  StringRef name = op->getName().stripDialect();
  if (isa_and_nonnull<arith::ArithDialect>(op->getDialect()))
    return name;
  if (!isa_and_nonnull<index::IndexDialect>(op->getDialect()))
    return "";
  return llvm::StringSwitch<StringRef>(name)
      .Case("add", "addi")
      .Case("sub", "subi")
      .Case("mul", "muli")
      .Case("divs", "divsi")
      .Case("divu", "divui")
      .Case("rems", "remsi")
      .Case("remu", "remui")
      .Case("ceildivs", "ceildivsi")
      .Case("ceildivu", "ceildivui")
      .Case("floordivs", "floordivsi")
      .Case("mins", "minsi")
      .Case("minu", "minui")
      .Case("maxs", "maxsi")
      .Case("maxu", "maxui")
      .Case("and", "andi")
      .Case("or", "ori")
      .Case("xor", "xori")
      .Case("shl", "shli")
      .Case("shrs", "shrsi")
      .Case("shru", "shrui")
      .Case("cmp", "cmpi")
      .Case("casts", "index_cast")
      .Case("castu", "index_castui")
      .Default("");
}

static std::optional<CombiningKind> kindOf(StringRef name) {
  if (llvm::is_contained(
          {"addi", "addf", "muli", "mulf", "andi", "ori", "xori"}, name))
    name = name.drop_back();
  return vector::symbolizeCombiningKind(name);
}

static std::optional<Expr> divide(Evaluator &e, Operation *op, StringRef name,
                                  Expr a, Expr b) {
  if (name.ends_with("ui")) {
    a = asUnsigned(e, a);
    b = asUnsigned(e, b);
  }
  e.require(op, b != 0, "divides by zero");
  if (name.ends_with("si"))
    e.require(op, a != e.integer(INT64_MIN) || b != -1, "overflows");
  Expr floor = e.floorDiv(a, b);
  Expr isExact = floor * b == a;
  Expr result = floor;
  if (name.starts_with("ceil"))
    result = ite(isExact, floor, floor + 1);
  else if (!name.starts_with("floor") && name.ends_with("si"))
    result = e.choose(floor >= 0 || isExact, floor, floor + 1);
  if (op->hasAttr("isExact"))
    e.require(op, isExact, "is not exact");
  if (name.starts_with("rem"))
    result = a - result * b;
  // An unsigned result of 2^63 or more reads as negative.
  if (name.ends_with("ui") && !z3::eq(a, e.scalar(op->getOperand(0))))
    return ite(result <= e.integer(INT64_MAX), result,
               result + e.integer(INT64_MIN) * 2);
  return result;
}

static Expr compare(Evaluator &e, Operation *op, Expr a, Expr b) {
  StringRef predicate =
      isa<arith::CmpIOp>(op)
          ? stringifyEnum(cast<arith::CmpIOp>(op).getPredicate())
          : stringifyEnum(cast<index::CmpOp>(op).getPred());
  if (predicate == "eq" || predicate == "ne")
    return predicate == "eq" ? a == b : a != b;
  if (predicate[1] == 'g')
    std::swap(a, b);
  bool orEqual = predicate[2] == 'e';
  auto isCast = [](const Expr &x) {
    return x.decl().decl_kind() == Z3_OP_INT2BV;
  };
  auto isWholeIndex = [&](const Expr &x) {
    return isCast(x) && x.get_sort().bv_size() == 64;
  };
  if (predicate[0] == 's' && (isWholeIndex(a) || isWholeIndex(b))) {
    for (Expr *x : {&a, &b})
      *x = isWholeIndex(*x)
               ? x->arg(0)
               : castInteger(e, *x, IndexType::get(op->getContext()));
    return orEqual ? a <= b : a < b;
  }
  if (predicate[0] == 'u' && (a.is_int() || isCast(a) || isCast(b))) {
    a = asUnsigned(e, a);
    b = asUnsigned(e, b);
  } else if (predicate[0] == 'u') {
    return orEqual ? z3::ule(asBits(a), asBits(b))
                   : z3::ult(asBits(a), asBits(b));
  }
  return orEqual ? asBits(a) <= asBits(b) : asBits(a) < asBits(b);
}

static std::optional<Expr> onIndices(Evaluator &e, Operation *op,
                                     StringRef name, const Expr &a,
                                     const Expr &b) {
  if (name == "addi" || name == "subi" || name == "muli") {
    Expr exact = name == "addi"   ? a + b
                 : name == "subi" ? a - b
                                  : e.times(a, b);
    return e.inIndexRange(op, exact);
  }
  if (name.starts_with("min") || name.starts_with("max")) {
    bool isSigned = name.ends_with("si");
    Expr x = isSigned ? a : asUnsigned(e, a),
         y = isSigned ? b : asUnsigned(e, b);
    return name.starts_with("min") ? e.choose(x <= y, a, b)
                                   : e.choose(x >= y, a, b);
  }
  if (name.contains("div") || name.starts_with("rem"))
    return divide(e, op, name, a, b);
  return std::nullopt;
}

static std::optional<Expr> onBits(Evaluator &e, Operation *op, StringRef name,
                                  const Expr &a, const Expr &b) {
  if (name == "subi")
    return a - b;
  if (name.starts_with("sh")) {
    unsigned width = a.get_sort().bv_size();
    e.require(op, z3::ult(b, e.z3.bv_val(width, width)), "shifts too far");
    // In this form Z3 sees which bits move where.
    if (unsigned by = 0; name == "shrsi" && b.is_numeral_u(by) && by < width)
      return z3::sext(a.extract(width - 1, by), by);
    return name == "shli"    ? z3::shl(a, b)
           : name == "shrsi" ? z3::ashr(a, b)
                             : z3::lshr(a, b);
  }
  if (!llvm::is_contained({"divsi", "divui", "remsi", "remui"}, name))
    return std::nullopt;
  e.require(op, b != 0, "divides by zero");
  if (name.ends_with("ui"))
    return name == "divui" ? z3::udiv(a, b) : z3::urem(a, b);
  e.require(op, z3::bvsdiv_no_overflow(a, b), "overflows");
  return name == "divsi" ? a / b : z3::srem(a, b);
}

static std::optional<Expr> compareFloats(arith::CmpFOp op, const Expr &a,
                                         const Expr &b) {
  Type type = getElementTypeOrSelf(op.getLhs());
  std::optional<Expr> x = asFloat(a, type), y = asFloat(b, type);
  if (!x || !y)
    return std::nullopt;
  // A name is "o" for ordered or "u" for unordered, and then a relation.
  StringRef name = arith::stringifyCmpFPredicate(op.getPredicate());
  Expr isUnordered = x->mk_is_nan() || y->mk_is_nan();
  Expr holds = a.ctx().bool_val(name == "true");
  if (name.ends_with("lt") || name.ends_with("le") || name.ends_with("ne"))
    holds = holds || *x < *y;
  if (name.ends_with("gt") || name.ends_with("ge") || name.ends_with("ne"))
    holds = holds || *y < *x;
  if (name.ends_with("eq") || name.ends_with("le") || name.ends_with("ge"))
    holds = holds || z3::fp_eq(*x, *y);
  if (name == "ord")
    return !isUnordered;
  return name.starts_with("u") ? holds || isUnordered : holds;
}

static std::optional<Expr> onOneLane(Evaluator &e, Operation *op,
                                     const Exprs &x, Type type) {
  StringRef name = arithName(op);
  if (name == "select")
    return ite(x[0], x[1], x[2]);
  if (name == "cmpi")
    return compare(e, op, x[0], x[1]);
  if (auto floats = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(floats, x[0], x[1]);
  if (name == "bitcast")
    return x[0];
  if (name == "index_cast" || name == "extsi" || name == "trunci")
    return castInteger(e, x[0], type);
  if (name == "index_castui" || name == "extui")
    return castInteger(e, x[0].is_int() ? x[0] : z3::zext(asBits(x[0]), 1),
                       type);
  if (name.empty() || x.size() != 2)
    return std::nullopt;

  std::optional<CombiningKind> kind = kindOf(name);
  bool isVector = isa<VectorType>(op->getResultTypes()[0]);
  if (kind && e.options.abstracted == std::pair(*kind, type) &&
      (isVector || !type.isIndex()))
    return combiner(e, *kind, type)(x[0], x[1]);
  if (type.isIndex())
    if (std::optional<Expr> result = onIndices(e, op, name, x[0], x[1]))
      return result;
  if (kind)
    return combineExactly(e, *kind, type, x[0], x[1]);
  if (!type.isIntOrIndex())
    return std::nullopt;
  Type word = type.isIndex() ? IntegerType::get(op->getContext(), 64) : type;
  std::optional<Expr> bits =
      onBits(e, op, name, asBits(castInteger(e, x[0], word)),
             asBits(castInteger(e, x[1], word)));
  return bits ? std::optional(castInteger(e, fromBits(*bits), type))
              : std::nullopt;
}

/// Flags let an op give poison or another value, which is not modelled.
static bool hasFlags(Operation *op) {
  auto overflow = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return overflow &&
         (overflow.hasNoSignedWrap() || overflow.hasNoUnsignedWrap());
}

/// A lanewise op with no known meaning is still the same function everywhere.
static Expr uninterpreted(Evaluator &e, Operation *op, const Exprs &arguments,
                          Type type) {
  z3::sort_vector domain(e.z3);
  z3::expr_vector values(e.z3);
  std::string name =
      show(op->getName()) + show(op->getAttrDictionary()) + show(type);
  for (auto [argument, from] : llvm::zip(arguments, op->getOperandTypes())) {
    domain.push_back(argument.get_sort());
    values.push_back(argument);
    name += show(getElementTypeOrSelf(from));
  }
  e.approximated = show(op->getName());
  return z3::function(name.c_str(), domain, e.sortOf(type))(values);
}

static Symbol lanewise(Evaluator &e, Operation *op) {
  Type resultType = op->getResultTypes()[0],
       type = getElementTypeOrSelf(resultType);
  auto apply = [&e, op, type](const Exprs &arguments) {
    bool isNewPromise = hasFlags(op) && e.options.created.contains(op);
    std::optional<Expr> known =
        isNewPromise ? std::nullopt : onOneLane(e, op, arguments, type);
    return known ? *known : uninterpreted(e, op, arguments, type);
  };
  Symbols operands;
  for (Value operand : op->getOperands())
    operands.push_back(e.get(operand));
  if (isa<RankedTensorType>(resultType))
    return e.flatTensor(operands.back().sizes,
                        [apply, operands](const Expr &flat) {
                          Exprs arguments;
                          for (const Symbol &operand : operands)
                            arguments.push_back(operand.atFlat(flat));
                          return apply(arguments);
                        });
  Symbol result;
  for (size_t lane = 0; lane < operands.back().lanes.size(); ++lane) {
    Exprs arguments;
    for (const Symbol &operand : operands)
      arguments.push_back(operand.lanes[lane]);
    result.lanes.push_back(apply(arguments));
  }
  return result;
}

static std::optional<Symbol> constant(Evaluator &e, Attribute value,
                                      Type type) {
  if (isa<IntegerAttr, FloatAttr>(value) && type.isIntOrIndexOrFloat())
    return constantOf(e, value, type);
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense || !isa<ShapedType>(type) ||
      !dense.getElementType().isIntOrIndexOrFloat() ||
      (!dense.isSplat() && dense.size() > (1 << 17)))
    return std::nullopt;
  Exprs elements;
  for (Attribute element : dense.getValues<Attribute>()) {
    elements.push_back(constantOf(e, element, dense.getElementType()));
    if (dense.isSplat())
      break;
  }
  if (isa<VectorType>(type))
    return dense.isSplat() ? Exprs(computeProduct(laneSizes(type)), elements[0])
                           : elements;
  return listedTensor(e, dense.getType(), elements);
}

static Expr evaluateAffine(Evaluator &e, Operation *op, AffineExpr expr,
                           const Exprs &operands, unsigned dims) {
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return e.integer(number.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[dims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Expr a = evaluateAffine(e, op, binary.getLHS(), operands, dims);
  Expr b = evaluateAffine(e, op, binary.getRHS(), operands, dims);
  if (expr.getKind() == AffineExprKind::Add ||
      expr.getKind() == AffineExprKind::Mul)
    return e.inIndexRange(op, expr.getKind() == AffineExprKind::Add ? a + b
                                                                    : a * b);
  e.require(op, b > 0, "divides by a number that is not positive");
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return -e.floorDiv(-a, b);
  return expr.getKind() == AffineExprKind::Mod ? a - e.floorDiv(a, b) * b
                                               : e.floorDiv(a, b);
}

static std::optional<Symbols> interpretAffine(Evaluator &e, Operation *op) {
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          op)) {
    AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    std::optional<Expr> best;
    for (AffineExpr expr : map.getResults()) {
      Expr value = evaluateAffine(e, op, expr, e.scalars(op->getOperands()),
                                  map.getNumDims());
      best = !best                          ? value
             : isa<affine::AffineMinOp>(op) ? min(*best, value)
                                            : max(*best, value);
    }
    return best ? std::optional(Symbols{*best}) : std::nullopt;
  }
  if (auto join = dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
    Exprs index = e.scalars(join.getMultiIndex()),
          sizes = e.scalars(join.getEffectiveBasis());
    sizes.insert(sizes.begin(), e.integer(1));
    if (join.getDisjoint())
      for (auto [position, size] : llvm::drop_begin(llvm::zip(index, sizes)))
        e.require(op, e.inBounds({position}, {size}), "is not disjoint");
    return Symbols{e.inIndexRange(op, e.linearize(index, sizes))};
  }
  auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op);
  if (!split)
    return std::nullopt;
  Symbols index;
  Expr rest = e.scalar(split.getLinearIndex());
  Exprs sizes = e.scalars(split.getEffectiveBasis());
  for (const Expr &size : llvm::reverse(sizes)) {
    e.require(op, size > 0, "divides by a number that is not positive");
    Expr outer = e.floorDiv(rest, size);
    index.emplace_back(rest - outer * size);
    rest = outer;
  }
  index.emplace_back(rest);
  return Symbols(index.rbegin(), index.rend());
}

std::optional<Symbols> proofs::interpretScalar(Evaluator &e, Operation *op) {
  if (op->getNumResults() != 1)
    return interpretAffine(e, op);
  Type type = op->getResultTypes()[0];
  if (isa<ub::PoisonOp>(op) && !isa<TensorType>(type))
    return Symbols{e.poison(type)};
  if (Attribute value; matchPattern(op, m_Constant(&value))) {
    std::optional<Symbol> result = constant(e, value, type);
    return result ? std::optional(Symbols{*result}) : std::nullopt;
  }
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && select.getCondition().getType().isInteger(1))
    return merge(e, e.scalar(select.getCondition()),
                 {e.get(select.getTrueValue())},
                 {e.get(select.getFalseValue())});
  auto isLikeResult = [&](Type operand) {
    return operand.getTypeID() == type.getTypeID() ||
           !(isa<ShapedType>(operand) || isa<ShapedType>(type));
  };
  if ((op->hasTrait<OpTrait::Elementwise>() || !arithName(op).empty()) &&
      op->getNumOperands() != 0 && isMemoryEffectFree(op) &&
      !isa<UnrankedTensorType, BaseMemRefType>(type) &&
      llvm::all_of(op->getOperandTypes(), isLikeResult))
    return Symbols{lanewise(e, op)};
  return interpretAffine(e, op);
}
