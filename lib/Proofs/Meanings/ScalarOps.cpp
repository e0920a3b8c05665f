// The meaning of constants and of the lanewise ops of `arith`, `index` and
// `math`.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

using LaneMeaning = std::function<Lane(const Lanes &)>;

Lanes proofs::scalarsOf(Evaluator &e, ValueRange values) {
  Lanes lanes;
  for (Value value : values)
    lanes.push_back(e.get(value).scalar());
  return lanes;
}

static Type operandElement(Operation *op) {
  return getElementTypeOrSelf(op->getOperand(0));
}
static Type resultElement(Operation *op) {
  return getElementTypeOrSelf(op->getResult(0));
}

/// `apply` on each lane or element. A scalar operand goes with every one.
static Symbol lanewise(Evaluator &e, Operation *op, const Symbols &operands,
                       const LaneMeaning &apply) {
  const Symbol &model = operands.back();
  if (isa<UnrankedTensorType, BaseMemRefType>(op->getResultTypes()[0]) ||
      llvm::any_of(op->getOperandTypes(),
                   llvm::IsaPred<UnrankedTensorType, BaseMemRefType>))
    return e.refuse(op, "on a memref or an unknown rank");
  if (!model.atFlat) {
    Lanes result;
    for (size_t lane = 0; lane < model.lanes.size(); ++lane) {
      Lanes arguments;
      for (const Symbol &operand : operands)
        arguments.push_back(operand.lanes[lane % operand.lanes.size()]);
      result.push_back(e.isLate() && lane ? result[0] : apply(arguments));
    }
    return result;
  }
  for (const Symbol &operand : operands)
    for (auto [size, wanted] : llvm::zip(operand.sizes, model.sizes))
      e.require(op, size == wanted, badSizes);
  auto applyTo = [apply, operands](function_ref<Lane(const Symbol &)> read) {
    Lanes arguments;
    for (const Symbol &operand : operands)
      arguments.push_back(operand.atFlat ? read(operand) : operand.scalar());
    return apply(arguments);
  };
  Symbol result = e.computed(model.sizes, [applyTo](const Exprs &index) {
    return applyTo([&](const Symbol &operand) { return operand.at(index); });
  });
  if (model.sizes.size() > 1)
    result.atFlat = e.computed({*model.count}, [applyTo](const Exprs &flat) {
                       return applyTo([&](const Symbol &operand) {
                         return operand.atFlat(flat[0]);
                       });
                     }).atFlat;
  if (e.isNew() || op->getName().getStringRef().contains("div") ||
      op->getName().getStringRef().contains("rem"))
    e.forEach(model.sizes, [applyTo](const Exprs &index) {
      applyTo([&](const Symbol &operand) { return operand.at(index); });
    });
  return castTo(e, op, result, op->getResultTypes()[0]);
}

static LaneMeaning integerOp(Evaluator &e, Operation *op, StringRef name) {
  Type type = resultElement(op);
  std::optional<CombiningKind> kind = kindOfName(name);
  // A scalar index that comes from no vector is more likely a position.
  bool isPosition = op->getResultTypes()[0].isIndex() &&
                    llvm::none_of(op->getOperands(), [](Value operand) {
                      return operand.getDefiningOp<vector::ExtractOp>();
                    });
  auto flags =
      op->getAttrOfType<arith::IntegerOverflowFlagsAttr>("overflowFlags");
  if (kind && e.options.isAbstract && !isPosition &&
      (!flags || flags.getValue() == arith::IntegerOverflowFlags::none) &&
      llvm::is_contained(e.options.reductions, std::pair(*kind, type)))
    return [&e, type, kind](const Lanes &x) {
      return Lane(combineAbstractly(e, *kind, type, x[0].value, x[1].value),
                  either(x[0].poison, x[1].poison));
    };
  return [&e, op, name, type](const Lanes &x) {
    return applyToIntegers(e, op, name, type, x[0], x[1]);
  };
}

static LaneMeaning integerCast(Evaluator &e, Operation *op, StringRef name) {
  Type from = operandElement(op), to = resultElement(op);
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return [&e, from, to, flags,
          isSigned = !name.ends_with("ui")](const Lanes &x) mutable {
    Lane result(castInteger(e, x[0].value, from, to, isSigned), x[0].poison);
    for (bool keepsSign : {true, false})
      if (flags &&
          (keepsSign ? flags.hasNoSignedWrap() : flags.hasNoUnsignedWrap()))
        result = poisonedIf(castInteger(e, result.value, to, from, keepsSign) !=
                                x[0].value,
                            result);
    return result;
  };
}

static LaneMeaning integerComparison(Evaluator &e, Operation *op, StringRef) {
  StringRef predicate =
      isa<arith::CmpIOp>(op)
          ? stringifyEnum(cast<arith::CmpIOp>(op).getPredicate())
          : stringifyEnum(cast<index::CmpOp>(op).getPred());
  return [&e, predicate, type = operandElement(op)](const Lanes &x) {
    return Lane(compareIntegers(e, predicate, type, x[0].value, x[1].value),
                either(x[0].poison, x[1].poison));
  };
}

static LaneMeaning bitcast(Evaluator &e, Operation *op, StringRef) {
  return
      [&e, from = operandElement(op), to = resultElement(op)](const Lanes &x) {
        return Lane(encoded(e, bitsOf(e, x[0].value, from), to), x[0].poison);
      };
}

FastMathFlags proofs::fastMathOf(Operation *op) {
  if (isa<vector::ContractionOp>(op) && isa<FloatType>(resultElement(op)))
    return FastMathFlags::reassoc | FastMathFlags::contract;
  auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
  return flags ? flags.getValue() : FastMathFlags::none;
}

static LaneMeaning floatOpWith(Evaluator &e, Operation *op, StringRef name,
                               FastMathFlags flags) {
  return [&e, name, flags, from = operandElement(op), to = resultElement(op),
          dialect = op->getName().getDialectNamespace()](const Lanes &x) {
    return FloatOp(e, name, from, to, flags, dialect)(x);
  };
}

static LaneMeaning floatOp(Evaluator &e, Operation *op, StringRef name) {
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    name = stringifyEnum(comparison.getPredicate());
  return floatOpWith(e, op, name, fastMathOf(op));
}

/// With `contract` on both, the old code may skip the rounding of a product.
static Symbol addFloats(Evaluator &e, arith::AddFOp op) {
  for (unsigned side : {0, 1}) {
    auto product = op->getOperand(side).getDefiningOp<arith::MulFOp>();
    if (!product || e.now.side != Side::Old || !e.options.fuses ||
        !findUnmodelled(product).empty())
      continue;
    FastMathFlags common = op.getFastmath() & product.getFastmath();
    if (bitEnumContainsAny(common, FastMathFlags::contract))
      return lanewise(e, op,
                      e.get(ValueRange{product.getLhs(), product.getRhs(),
                                       op->getOperand(1 - side)}),
                      floatOpWith(e, op, "fma", common));
  }
  return lanewise(e, op, e.get(op->getOperands()), floatOp(e, op, "addf"));
}

static Symbol selectOp(Evaluator &e, arith::SelectOp op) {
  Symbols operands = e.get(op->getOperands());
  if (isa<VectorType, RankedTensorType>(op.getCondition().getType()) ||
      isa<VectorType>(op.getType()) || op.getType().isIntOrIndexOrFloat())
    return lanewise(e, op, operands, [](const Lanes &x) {
      return poisonedIf(x[0].poison, select(x[0].value, x[1], x[2]));
    });
  const Lane &condition = operands[0].scalar();
  if (!isa<TensorType>(op.getType()))
    return e.merge(e.defined(op, condition), {operands[1]}, {operands[2]})[0];
  Symbol result = e.merge(condition.value, {operands[1]}, {operands[2]})[0];
  result.at = [at = result.at, condition](const Exprs &index) {
    return poisonedIf(condition.poison, at(index));
  };
  result.atFlat = [at = result.atFlat, condition](const Expr &flat) {
    return poisonedIf(condition.poison, at(flat));
  };
  return result;
}

static Symbol filled(Evaluator &e, Type type, const Lanes &elements) {
  if (isa<TensorType>(type))
    return listedTensor(e, cast<ShapedType>(type), elements);
  return elements.size() == 1
             ? Lanes(computeProduct(e.laneSizes(type)), elements[0])
             : elements;
}

static Symbol constant(Evaluator &e, Operation *op) {
  constexpr int64_t elementLimit = 1 << 17;
  Attribute value;
  matchPattern(op, m_Constant(&value));
  Type type = op->getResultTypes()[0];
  if (isa<IntegerAttr, FloatAttr>(value))
    return constantOf(e, value, type);
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense || isa<BaseMemRefType>(type) ||
      (!dense.isSplat() && dense.size() > elementLimit)) {
    if (e.now.side == Side::New)
      return e.refuse(op, "that is large or not dense");
    e.approximated = "a constant that is large or not dense";
    return e.unknown(type);
  }
  Lanes elements;
  for (Attribute element : dense.getValues<Attribute>()) {
    elements.emplace_back(constantOf(e, element, dense.getElementType()));
    if (dense.isSplat())
      break;
  }
  return filled(e, type, elements);
}

static Symbol poison(Evaluator &e, ub::PoisonOp op) {
  auto shaped = dyn_cast<ShapedType>(op.getType());
  if (!isa<ub::PoisonAttr>(op.getValue()) ||
      isa<BaseMemRefType>(op.getType()) ||
      (shaped ? !shaped.hasStaticShape() : !op.getType().isIntOrIndexOrFloat()))
    return e.refuse(op, "of a type with no fixed lanes");
  return filled(e, op.getType(),
                {{e.unknown(resultElement(op)).scalar().value, e.truth(true)}});
}

void proofs::addScalarMeanings(Meanings &meanings) {
  // An op is given as `name`, or as `name=like` if `arith` calls it otherwise.
  auto addAll = [&](StringRef dialect, StringRef ops, StringRef attributes,
                    LaneMeaning (*make)(Evaluator &, Operation *, StringRef)) {
    for (StringRef entry : llvm::split(ops, ' '))
      meanings.add((dialect + "." + entry.split('=').first).str(), attributes,
                   [make, name = entry.substr(entry.find('=') + 1)](
                       Evaluator &e, Operation *op) {
                     return Symbols{lanewise(e, op, e.get(op->getOperands()),
                                             make(e, op, name))};
                   });
  };
  addAll("arith", "addi subi muli shli", "overflowFlags", integerOp);
  addAll("arith", "divsi divui shrsi shrui", "isExact", integerOp);
  addAll("arith",
         "remsi remui ceildivsi ceildivui floordivsi minsi minui maxsi maxui "
         "andi ori xori",
         "", integerOp);
  addAll(
      "index",
      "add=addi sub=subi mul=muli divs=divsi divu=divui rems=remsi remu=remui "
      "ceildivs=ceildivsi ceildivu=ceildivui floordivs=floordivsi mins=minsi "
      "minu=minui maxs=maxsi maxu=maxui and=andi or=ori xor=xori shl=shli "
      "shrs=shrsi shru=shrui",
      "", integerOp);
  addAll("arith", "cmpi", "predicate", integerComparison);
  addAll("index", "cmp", "pred", integerComparison);
  addAll("arith", "extsi extui index_cast index_castui", "", integerCast);
  addAll("arith", "trunci", "overflowFlags", integerCast);
  addAll("index", "casts=index_cast castu=index_castui", "", integerCast);
  addAll("arith", "bitcast", "", bitcast);

  addAll(
      "arith",
      "subf mulf divf remf negf minimumf maximumf minnumf maxnumf extf truncf "
      "sitofp uitofp fptosi fptoui",
      "fastmath", floatOp);
  addAll("arith", "cmpf", "fastmath predicate", floatOp);
  addAll("vector", "fma", "", floatOp);
  addAll("math", "absf copysign sqrt fma", "fastmath", floatOp);
  // Of these it is known only that they are total, and functions.
  addAll(
      "math",
      "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp "
      "exp2 expm1 floor log log10 log1p log2 powf round roundeven rsqrt sin "
      "sinh tan tanh trunc",
      "fastmath", floatOp);
  meanings.add<arith::AddFOp>("fastmath", addFloats);

  meanings.add<arith::SelectOp>("", selectOp);
  meanings.add<arith::ConstantOp, index::ConstantOp, index::BoolConstantOp>(
      "value", constant);
  meanings.add<index::SizeOfOp>("", [](Evaluator &e, Operation *op) -> Symbol {
    return indexLane(e, op, e.integer(e.options.indexWidth));
  });
  meanings.add<ub::PoisonOp>("value", poison);
}
