// Plans ops without regions, folding constants and identities.

#include "Natives/Literals.h"
#include "Pipeline/IndexWidth.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

Planner::Planner(MLIRContext *context)
    : indexType(IndexType::get(context)),
      booleanType(IntegerType::get(context, 1)) {}

Term Planner::wrappedIndex(int64_t number) const {
  if (llvm::isInt<8>(number))
    return Term::index(number);
  unsigned bits = std::min(statedIndexWidth(site).value_or(64), 64U);
  return Term::index(llvm::SignExtend64(number, bits));
}

Type Planner::truthsLike(Type type) const {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(booleanType) : booleanType;
}

Node *Planner::plan(Opcode opcode, ArrayRef<Type> types, Terms operands) {
  Node *node = new (arena.Allocate<Node>()) Node();
  node->opcode = opcode;
  node->types = keep(types);
  node->operands = keep(operands);
  node->usesVariable = opcode == Opcode::Variable;
  for (Term operand : operands) {
    if (Node *earlier = operand.getNode()) {
      node->usesVariable |= earlier->usesVariable;
      node->depth = std::max(node->depth, earlier->depth + 1);
    }
  }
  return node;
}

Terms Planner::ops(StringRef name, ArrayRef<Type> types, Terms operands,
                   ArrayRef<NamedAttribute> attributes) {
  Node *node = plan(Opcode::Named, types, operands);
  node->name = name;
  node->attributes = keep(attributes);
  return resultsOf(node);
}

Term Planner::op(StringRef name, Type type, Terms operands,
                 ArrayRef<NamedAttribute> attributes) {
  return ops(name, type, operands, attributes)[0];
}

static Term withOpcode(Opcode opcode, Term term) {
  term.getNode()->opcode = opcode;
  return term;
}

Term Planner::constant(TypedAttr value) {
  auto integer = dyn_cast<IntegerAttr>(value);
  if (integer && value.getType() == indexType)
    return wrappedIndex(integer.getInt());
  if (integer && value.getType() == booleanType)
    return Term::boolean(!integer.getValue().isZero());
  return withOpcode(Opcode::Constant, op("arith.constant", value.getType(), {},
                                         NamedAttribute("value", value)));
}

Term Planner::literalAs(Term term, Type type) {
  if (!term.isLiteral() || typeOf(term) == type)
    return term;
  Type elementType = getElementTypeOrSelf(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!elementType.isSignlessIntOrIndex() ||
      (shaped && !shaped.hasStaticShape()))
    return term;
  unsigned width =
      elementType.isIndex() ? 64 : elementType.getIntOrFloatBitWidth();
  TypedAttr value = IntegerAttr::get(
      elementType, APInt(64, *term.getConstant()).sextOrTrunc(width));
  return constant(shaped ? DenseElementsAttr::get(shaped, Attribute(value))
                         : value);
}

/// Laws that give the result when at most one operand is a constant.
static std::optional<Term> simplify(Opcode opcode, Term lhs, Term rhs,
                                    std::optional<int64_t> a,
                                    std::optional<int64_t> b, bool isBoolean) {
  auto withIdentity = [&](int64_t identity) -> std::optional<Term> {
    if (b == identity)
      return lhs;
    return a == identity ? std::optional(rhs) : std::nullopt;
  };
  auto ifHolds = [](bool condition, Term result) {
    return condition ? std::optional(result) : std::nullopt;
  };
  switch (opcode) {
  case Opcode::Add:
  case Opcode::Xor:
    return withIdentity(0);
  case Opcode::Sub:
    return b == 0 ? lhs : ifHolds(lhs.isSameAs(rhs), Term::index(0));
  case Opcode::Mul:
    return a == 0 || b == 0 ? Term::index(0) : withIdentity(1);
  case Opcode::Div:
  case Opcode::FloorDiv:
    return ifHolds(a == 0 || b == 1, lhs);
  case Opcode::Rem:
    return ifHolds(a == 0 || b == 1, Term::index(0));
  case Opcode::Min:
  case Opcode::Max:
    return ifHolds(lhs.isSameAs(rhs), lhs);
  case Opcode::And:
    return a == 0 || b == 0 ? Term::index(0) : withIdentity(isBoolean ? 1 : -1);
  case Opcode::Or:
    if (isBoolean && (a == 1 || b == 1))
      return Term::boolean(true);
    return withIdentity(0);
  case Opcode::Equal:
    return ifHolds(lhs.isSameAs(rhs), Term::boolean(true));
  case Opcode::Less:
    return ifHolds(lhs.isSameAs(rhs), Term::boolean(false));
  case Opcode::Below:
    return ifHolds(b == 0 || lhs.isSameAs(rhs), Term::boolean(false));
  default:
    return std::nullopt;
  }
}

Term Planner::binary(Opcode opcode, Term lhs, Term rhs) {
  auto asLiteral = [&](Term term, int64_t number) {
    if (term.isLiteral())
      return term;
    return typeOf(term) == booleanType ? Term::boolean(number)
                                       : wrappedIndex(number);
  };
  bool compares = opcode >= Opcode::Equal;
  std::optional<int64_t> a = lhs.getConstant(), b = rhs.getConstant();
  if (a && b)
    if (std::optional<Term> result =
            foldLiterals(opcode, asLiteral(lhs, *a), asLiteral(rhs, *b)))
      return *result;

  Type type = typeOf(lhs.isLiteral() ? rhs : lhs);
  Type resultType = compares ? truthsLike(type) : type;
  if (std::optional<Term> result =
          simplify(opcode, lhs, rhs, a, b, type == booleanType)) {
    // True is all ones in every lane, as -1 is.
    if (result->isBooleanLiteral() && result->is(1))
      result = Term::index(-1);
    return literalAs(*result, resultType);
  }

  Term operands[] = {literalAs(lhs, type), literalAs(rhs, type)};
  if (compares) {
    // The numbers of arith's predicates eq, slt and ult.
    static constexpr int64_t predicates[] = {0, 2, 6};
    int64_t predicate = predicates[llvm::to_underlying(opcode) -
                                   llvm::to_underlying(Opcode::Equal)];
    NamedAttribute attribute(
        "predicate",
        IntegerAttr::get(IntegerType::get(getContext(), 64), predicate));
    return withOpcode(opcode,
                      op("arith.cmpi", resultType, operands, attribute));
  }
  static constexpr StringLiteral names[] = {
      "arith.addi",  "arith.subi",       "arith.muli",  "arith.divui",
      "arith.remui", "arith.floordivsi", "arith.minsi", "arith.maxsi",
      "arith.andi",  "arith.ori",        "arith.xori",  "arith.shrsi"};
  return withOpcode(opcode,
                    op(names[llvm::to_underlying(opcode)], type, operands));
}

Term Planner::choose(Opcode opcode, Term condition, Term ifTrue, Term ifFalse) {
  if (std::optional<int64_t> known = condition.getConstant())
    return *known ? ifTrue : ifFalse;
  if (ifTrue.isSameAs(ifFalse))
    return ifTrue;
  Type type = typeOf(ifTrue.isLiteral() ? ifFalse : ifTrue);
  if (!ifTrue.getNode() && !ifFalse.getNode())
    opcode = Opcode::Select;
  return withOpcode(
      opcode,
      op(opcode == Opcode::If ? "scf.if" : "arith.select", type,
         {condition, literalAs(ifTrue, type), literalAs(ifFalse, type)}));
}

/// A tensor and the tensors it was cast from, nearest first. The chain is cut
/// short so that a long one costs each reader a constant.
static SmallVector<Term, 4> castChain(Term tensor) {
  SmallVector<Term, 4> chain = {tensor};
  while (chain.size() < 4 && producerName(chain.back()) == "tensor.cast")
    chain.push_back(producerOperands(chain.back())[0]);
  return chain;
}

Term Planner::dim(Term shaped, Term position) {
  // Rank 0 has no size to ask for, and no op may ask.
  if (auto type = cast<ShapedType>(typeOf(shaped));
      type.hasRank() && type.getRank() == 0)
    return Term::index(0);
  if (std::optional<int64_t> known = position.getConstant()) {
    for (Term source : castChain(shaped)) {
      auto type = cast<ShapedType>(typeOf(source));
      if (type.hasRank() && *known >= 0 && *known < type.getRank() &&
          !type.isDynamicDim(*known))
        return Term::index(type.getDimSize(*known));
    }
  }
  bool isTensor = isa<TensorType>(typeOf(shaped));
  return withOpcode(Opcode::Dim, op(isTensor ? "tensor.dim" : "memref.dim",
                                    indexType, {shaped, position}));
}

Term Planner::element(Term tensor, Terms indices) {
  Term source = castChain(tensor).back();
  auto type = cast<ShapedType>(typeOf(source));
  if (indices.size() == 1 && type.hasStaticShape() && type.getRank() == 1) {
    int64_t position = indices[0].getConstant().value_or(-1);
    if (position >= 0 && position < type.getDimSize(0)) {
      if (producerName(source) == "tensor.from_elements")
        return source.getNode()
                   ? source.getNode()->operands[position]
                   : source.getValue().getDefiningOp()->getOperand(position);
      if (auto dense =
              dyn_cast_or_null<DenseIntElementsAttr>(constantAttribute(source));
          dense && type.getElementType().isSignlessIntOrIndex())
        return constant(dense.getValues<IntegerAttr>()[position]);
    }
  }
  SmallVector<Term> operands = {tensor};
  llvm::append_range(operands, indices);
  return withOpcode(Opcode::Element,
                    op("tensor.extract", type.getElementType(), operands));
}

Term Planner::fromElements(Type elementType, Terms elements) {
  auto type =
      RankedTensorType::get(static_cast<int64_t>(elements.size()), elementType);
  auto isConstant = [](Term term) { return term.getConstant().has_value(); };
  if (!elementType.isIndex() || !llvm::all_of(elements, isConstant))
    return op("tensor.from_elements", type, elements);
  return constant(DenseIntElementsAttr::get(
      type, llvm::map_to_vector(
                elements, [](Term term) { return *term.getConstant(); })));
}
