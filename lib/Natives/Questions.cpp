// Natives that ask what a value or an op is, and where it comes from.

#include "Cost/UseAnalysis.h"
#include "Natives/Arguments.h"
#include "Natives/Traits.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace refold;

static Terms comesFrom(Call &call, Terms values, Attribute names) {
  auto list = dyn_cast<ArrayAttr>(names);
  ArrayRef<Attribute> choices = list ? list.getValue() : ArrayRef(names);
  if (!llvm::all_of(choices, llvm::IsaPred<StringAttr>))
    return call.fail(refold::detail::describeMismatch(names, "op names"));
  return testEach(call, values, [&](Term value) {
    StringRef own = producerName(value);
    return llvm::any_of(choices, [&](Attribute name) {
      StringRef wanted = cast<StringAttr>(name);
      return wanted.ends_with(".") ? own.starts_with(wanted) : own == wanted;
    });
  });
}

static Terms operandsOf(Call &call, Term value) {
  if (Operation *op = value.getDefiningOp())
    return call.values(op->getOperands());
  return value.getNode() ? value.getNode()->operands : Terms();
}

static Guard defines(Call &call, Operation *op, Term value) {
  if (value.getDefiningOp() == op)
    return {};
  return call.decline("the value comes from another op");
}

using TermTest = bool (*)(Term);
static constexpr Choice<TermTest> termTests[] = {
    {"number", [](Term t) { return t.getConstant().has_value(); }},
    {"literal", [](Term t) { return t.isLiteral(); }},
    {"planned", [](Term t) { return t.getNode() != nullptr; }},
    {"effectful",
     [](Term t) { return t.isEffect() || t.getEffects() != Effects::None; }},
    {"result", [](Term t) { return t.getDefiningOp() != nullptr; }},
    {"constant", [](Term t) { return t.isLiteral() || constantAttribute(t); }},
    {"uniform", [](Term t) { return t.isLiteral() || uniformConstant(t); }},
    {"used", [](Term t) { return t.getValue() && !t.getValue().use_empty(); }},
    {"used once",
     [](Term t) { return t.getValue() && t.getValue().hasOneUse(); }}};

LLVM_ATTRIBUTE_ALWAYS_INLINE static Terms termIs(Call &call, Terms values,
                                                 Keyword what) {
  if (const TermTest *test = lookUp(what, termTests))
    return testEach(call, values, *test);
  StringRef name = nameAfter('#', what);
  if (name.empty())
    return refuseKeyword(call, what, termTests);
  return testEach(call, values, [&](Term value) {
    return value.getItem() &&
           value.getItem().getAbstractAttribute().getName() == name;
  });
}

bool refold::isLanewise(Operation *op) {
  return op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) &&
         op->hasTrait<OpTrait::Elementwise>() &&
         op->hasTrait<OpTrait::Vectorizable>() && isMemoryEffectFree(op);
}

/// MLIR calls these safe to speculate, but a divisor of 0 traps, and a power
/// with an integer exponent becomes a loop that branches on it.
static bool isTotal(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return op->hasTrait<OpTrait::AlwaysSpeculatableImplTrait>() &&
         name != "math.ipowi" && name != "math.fpowi" &&
         !isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(op);
}

static bool hasHarmlessBody(Operation *op) {
  return llvm::all_of(op->getRegions(), [](Region &region) {
    return llvm::all_of(region.getOps(), [](Operation &inner) {
      return inner.hasTrait<OpTrait::IsTerminator>() || hasNoEffects(&inner);
    });
  });
}

/// A shape op passes an error on, unless it has to convert it, but takes no
/// poison.
static bool hasTotalBody(Operation *op) {
  auto isShape = llvm::IsaPred<shape::ShapeType, shape::SizeType>;
  return llvm::all_of(op->getRegions(), [&](Region &region) {
    return llvm::all_of(region.getOps(), [&](Operation &inner) {
      if (isa_and_nonnull<shape::ShapeDialect>(inner.getDialect()))
        return inner.getNumRegions() == 0 &&
               llvm::all_of(inner.getResultTypes(), isShape) &&
               llvm::all_of(inner.getOperands(), [&](Value operand) {
                 return isShape(operand.getType()) ||
                        matchPattern(operand, m_Constant()) ||
                        llvm::is_contained(region.getArguments(), operand);
               });
      return inner.hasTrait<OpTrait::IsTerminator>() ||
             inner.hasTrait<OpTrait::ConstantLike>() ||
             (inner.hasTrait<OpTrait::Elementwise>() && isTotal(&inner));
    });
  });
}

template <typename Interface>
static bool implements(Call &, Operation *op) {
  return isa<Interface>(op);
}

template <template <typename> class Trait>
static bool carries(Call &, Operation *op) {
  return op->hasTrait<Trait>();
}

template <bool (*Test)(Operation *)>
static bool passes(Call &, Operation *op) {
  return Test(op);
}

using OpTest = bool (*)(Call &, Operation *);
static constexpr Choice<OpTest> opTests[] = {
    {"lanewise", passes<isLanewise>},
    {"total", passes<isTotal>},
    {"total within", passes<hasTotalBody>},
    {"no effects", passes<hasNoEffects>},
    {"no effects within", passes<hasHarmlessBody>},
    {"vectorizable place",
     [](Call &c, Operation *subject) {
       return c.uses->isVectorizable(subject);
     }},
    {"commutative", carries<OpTrait::IsCommutative>},
    {"elementwise", carries<OpTrait::Elementwise>},
    {"destination", implements<DestinationStyleOpInterface>},
    {"reified sizes", implements<ReifyRankedShapedTypeOpInterface>},
    {"view", implements<ViewLikeOpInterface>},
    {"loop", implements<LoopLikeOpInterface>},
    {"call", implements<CallOpInterface>},
    {"linalg", implements<linalg::LinalgOp>}};

static bool has(Call &call, Operation *op, Keyword trait) {
  if (const OpTest *test = lookUp(trait, opTests))
    return (*test)(call, op);
  return refuseKeyword(call, trait, opTests);
}

static Term destinationOf(Call &call, Term value) {
  auto writer =
      dyn_cast_or_null<DestinationStyleOpInterface>(value.getDefiningOp());
  auto result = dyn_cast_or_null<OpResult>(value.getValue());
  if (!writer || result.getResultNumber() >= writer.getNumDpsInits())
    return call.decline("the value is written to no destination");
  return writer.getTiedOpOperand(result)->get();
}

static Terms maskOf(Call &call, Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent || !isa<vector::MaskingOpInterface>(parent))
    return {};
  if (parent->getNumOperands() != 1)
    return call.decline("the mask has a pass-through value");
  return call.values(parent->getOperands());
}

NativeGroup refold::questionNatives() {
  return {
      "Values and their ops",
      {native<comesFrom>("ComesFrom", "values, names",
                         "Whether each value is a result of the op with this "
                         "name, or one of these names. `\"arith.\"` stands for "
                         "any op of that dialect."),
       native<operandsOf>("OperandsOf", "value",
                          "The operands of the op that computes a value."),
       native<defines>("Defines", "producer, value",
                       "Matches an `op<>` against the op that computes a "
                       "value, such as one that a body yields.",
                       Native::Role::Define),
       withKeywords<termIs, termTests>(
           "TermIs", "values, what",
           "The test behind `IsConstant`, `IsUsedOnce` and their "
           "like. For items, whether each has a name such as "
           "`\"#builtin.string\"`."),
       withKeywords<has, opTests>(
           "Has", "subject, trait",
           "Whether an op is `\"commutative\"`, `\"elementwise\"`, "
           "`\"lanewise\"`, `\"total\"`, `\"total within\"`, a `\"view\"`, "
           "`\"loop\"`, "
           "`\"call\"` or `\"linalg\"` op, or has a `\"destination\"`, "
           "`\"reified sizes\"`, `\"no effects\"`, `\"no effects "
           "within\"` or a `\"vectorizable place\"`."),
       native<destinationOf>("DestinationOf", "result",
                             "The tensor that an op in destination style "
                             "writes this result into. Declines any other."),
       native<maskOf>("MaskOf", "masked",
                      "The mask of the `vector.mask` around an op, or an empty "
                      "list. Only a rule that calls this on its root matches a "
                      "masked op, and it then replaces the `vector.mask`.",
                      Native::Role::Unmask)}};
}
