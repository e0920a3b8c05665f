// Plans ops, constants, choices and sizes.

#include "Pipeline/IndexWidth.h"
#include "Support/BitWidth.h"
#include "Terms/Probe.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

Planner::Planner(MLIRContext *context)
    : indexType(IndexType::get(context)),
      booleanType(IntegerType::get(context, 1)) {}

void Planner::addSlab(size_t leastBytes) {
  size_t size = std::max(leastBytes, slabSize);
  slabStart = slabNext =
      static_cast<char *>(arena.Allocate(size, alignof(void *)));
  slabEnd = slabStart + size;
}

Term Planner::wrappedIndex(int64_t number) const {
  if (llvm::isInt<8>(number))
    return Term::index(number);
  unsigned bits = std::min(statedIndexWidth(site).value_or(64), 64U);
  return Term::index(llvm::SignExtend64(number, bits));
}

Type Planner::truthsLike(Type type) const {
  if (type == indexType)
    return booleanType;
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(booleanType) : booleanType;
}

Type Planner::typeOfItem(Attribute item) const {
  auto typed = dyn_cast_or_null<TypedAttr>(item);
  return typed ? typed.getType() : NoneType::get(getContext());
}

Term Planner::op(StringRef name, Type type, Terms operands,
                 ArrayRef<NamedAttribute> attributes) {
  Node *node = plan(Node::Form::Op, type, operands);
  node->name = name;
  node->attributes = keep(attributes);
  return Term(node);
}

static Term withForm(Node::Form form, Term term) {
  term.getNode()->form = form;
  return term;
}

Term Planner::constant(TypedAttr value) {
  auto integer = dyn_cast<IntegerAttr>(value);
  if (integer && value.getType() == indexType)
    return wrappedIndex(integer.getInt());
  if (integer && value.getType() == booleanType)
    return Term::boolean(!integer.getValue().isZero());
  return withForm(Node::Form::Constant, op("arith.constant", value.getType(),
                                           {}, NamedAttribute("value", value)));
}

/// The place for `numbers` in a table of recent results.
template <typename Table>
static auto &entryFor(Table &table, Ints numbers) {
  uint64_t hash = 0;
  for (int64_t number : numbers)
    hash = hash * 11 + number + 1;
  return table[hash % table.size()];
}

DenseI64ArrayAttr Planner::denseArray(Ints numbers) {
  auto &[held, recent] = entryFor(recentArrays, numbers);
  if (!recent || !llvm::equal(held, numbers, std::equal_to<>())) {
    recent = DenseI64ArrayAttr::get(getContext(), numbers);
    held = recent.asArrayRef();
  }
  return recent;
}

VectorType Planner::vectorType(Ints sizes, Type element) {
  VectorType &recent = entryFor(recentVectors, sizes);
  if (!recent || recent.getElementType() != element ||
      recent.getShape() != sizes)
    recent = VectorType::get(sizes, element);
  return recent;
}

/// Null if a float cannot hold `number` exactly, or `type` holds no numbers.
static TypedAttr numberAs(int64_t number, Type type) {
  APInt bits(64, number);
  if (auto format = dyn_cast<FloatType>(type)) {
    APFloat value(format.getFloatSemantics());
    bool isHeld =
        (number > 0 ||
         (number == 0
              ? APFloat::semanticsHasZero(value.getSemantics())
              : APFloat::semanticsHasSignedRepr(value.getSemantics()))) &&
        value.convertFromAPInt(bits, /*IsSigned=*/true,
                               APFloat::rmNearestTiesToEven) == APFloat::opOK;
    return isHeld ? FloatAttr::get(type, value) : TypedAttr();
  }
  if (!type.isSignlessIntOrIndex())
    return {};
  return IntegerAttr::get(type, bits.sextOrTrunc(storedBitWidth(type)));
}

Term Planner::literalAs(Term term, Type type) {
  if (!term.isLiteral() || typeOf(term) == type)
    return term;
  if (type == booleanType)
    return Term::boolean(*term.getConstant() % 2 != 0);
  auto shaped = dyn_cast<ShapedType>(type);
  TypedAttr value = numberAs(*term.getConstant(), getElementTypeOrSelf(type));
  if (!value || (shaped && (!shaped.hasStaticShape() ||
                            !isa<VectorType, TensorType>(type))))
    return term;
  return constant(shaped ? DenseElementsAttr::get(shaped, Attribute(value))
                         : value);
}

Term Planner::folded(Term term) {
  Node *node = term.getNode();
  if (!node || node->form != Node::Form::Op || node->types.size() != 1 ||
      !node->regions.empty())
    return term;
  SmallVector<Attribute> constants;
  for (Term operand : node->operands) {
    constants.push_back(operand.isLiteral()
                            ? numberAs(*operand.getConstant(), typeOf(operand))
                            : constantAttribute(operand));
    if (!constants.back())
      return term;
  }
  TypedAttr value = foldOnConstants(*this, *node, constants);
  return value ? constant(value) : term;
}

Term Planner::after(Term value, Terms earlier) {
  if (earlier.empty())
    return value;
  SmallVector<Term, 4> operands = {value};
  llvm::append_range(operands, earlier);
  return Term(plan(Node::Form::Sequence, typeOf(value), operands));
}

Term Planner::keepingWrites(Term result, Terms operands) {
  return after(result, llvm::filter_to_vector(operands, [&](Term operand) {
                 return operand.getEffects() == Effects::Writes &&
                        operand.getNode() != result.getNode();
               }));
}

Term Planner::select(Term condition, Term ifTrue, Term ifFalse) {
  Type type = typeOf(ifTrue.isLiteral() ? ifFalse : ifTrue);
  std::optional<int64_t> known = condition.getConstant();
  if (known || ifTrue.isSameAs(ifFalse)) {
    Term chosen = known == 0 ? ifFalse : ifTrue;
    if (type != booleanType && type.isIntOrFloat())
      chosen = literalAs(chosen, type);
    return keepingWrites(chosen, condition);
  }
  return op("arith.select", type,
            {condition, literalAs(ifTrue, type), literalAs(ifFalse, type)});
}

/// The size that a type states for `shaped` or for what it was cast from. The
/// search is short, so that a long chain costs each reader a constant.
static std::optional<int64_t> statedSize(const Planner &planner, Term shaped,
                                         int64_t position) {
  constexpr int searchLimit = 4;
  for (int step = 0; step < searchLimit; ++step) {
    auto type = dyn_cast<ShapedType>(planner.typeOf(shaped));
    if (type && type.hasRank() && position >= 0 && position < type.getRank() &&
        !type.isDynamicDim(position))
      return type.getDimSize(position);
    if (producerName(shaped) != "tensor.cast" ||
        producerOperands(shaped).empty())
      break;
    shaped = producerOperands(shaped)[0];
  }
  return std::nullopt;
}

Term Planner::dim(Term shaped, Term position) {
  auto type = cast<ShapedType>(typeOf(shaped));
  // Rank 0 has no size to ask for, and no op may ask.
  if (type.hasRank() && type.getRank() == 0)
    return Term::index(0);
  if (std::optional<int64_t> known = position.getConstant())
    if (std::optional<int64_t> size = statedSize(*this, shaped, *known))
      return Term::index(*size);
  return withForm(Node::Form::Dim,
                  op(isa<TensorType>(type) ? "tensor.dim" : "memref.dim",
                     indexType, {shaped, position}));
}
