// Questions about terms, answered alike for built and planned ops.

#include "refold/Term.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace refold;

std::optional<int64_t> Term::getConstantOfOp() const {
  auto integer = dyn_cast_or_null<IntegerAttr>(constantAttribute(*this));
  if (!integer || getValue().getType() != integer.getType() ||
      !(integer.getType().isIndex() || integer.getType().isInteger(1)))
    return std::nullopt;
  return static_cast<int64_t>(integer.getValue().getZExtValue());
}

Attribute refold::constantAttribute(Term term) {
  if (Node *node = term.getNode())
    return node->name == "arith.constant" && node->attributes.size() == 1
               ? node->attributes[0].getValue()
               : Attribute();
  Operation *op = term.getDefiningOp();
  if (!op || op->getNumOperands() != 0)
    return {};
  if (auto plain = dyn_cast<arith::ConstantOp>(op))
    return plain.getProperties().value;
  Attribute constant;
  matchPattern(op, m_Constant(&constant));
  // `llvm.mlir.constant` may cut its attribute down to a narrower type.
  auto typed = dyn_cast_or_null<TypedAttr>(constant);
  bool isExact = !typed || typed.getType() == term.getValue().getType() ||
                 op->getName().getDialectNamespace() == "shape";
  return isExact ? constant : Attribute();
}

Attribute refold::uniformConstant(Term term) {
  Attribute constant = constantAttribute(term);
  if (auto splat = dyn_cast_or_null<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  return isa_and_nonnull<IntegerAttr, FloatAttr>(constant) ? constant
                                                           : Attribute();
}

StringRef refold::producerName(Term term) {
  if (Node *node = term.getNode())
    return node->name;
  Operation *op = term.getDefiningOp();
  return op ? op->getName().getStringRef() : "";
}

SmallVector<Term, 4> refold::producerOperands(Term term) {
  if (Node *node = term.getNode())
    return SmallVector<Term, 4>(node->operands);
  if (Operation *op = term.getDefiningOp())
    return llvm::to_vector_of<Term, 4>(op->getOperands());
  return {};
}

/// `depth` bounds the search, which a shared operand could make exponential.
static bool haveSameValue(Term lhs, Term rhs, unsigned depth) {
  if (lhs.getValue() && lhs.getValue() == rhs.getValue())
    return true;
  if (lhs.getNode() && lhs.getNode() == rhs.getNode())
    return lhs.getResultNumber() == rhs.getResultNumber();
  if (lhs.isLiteral() || rhs.isLiteral())
    return lhs.getConstant() == rhs.getConstant();
  if (lhs.getItem())
    return lhs.getItem() == rhs.getItem();
  // Poison is an attribute too, but has no type and equals nothing.
  if (auto constant = dyn_cast_or_null<TypedAttr>(constantAttribute(lhs)))
    return constant == constantAttribute(rhs);

  // The name and operands of these ops decide their result.
  StringRef name = producerName(lhs);
  bool commutes = name == "arith.muli" || name == "arith.addi";
  if (depth == 0 ||
      !(commutes || name == "tensor.dim" || name == "tensor.rank") ||
      name != producerName(rhs))
    return false;
  auto same = [&](Term a, Term b) { return haveSameValue(a, b, depth - 1); };
  SmallVector<Term, 4> left = producerOperands(lhs);
  SmallVector<Term, 4> right = producerOperands(rhs);
  return llvm::equal(left, right, same) ||
         (commutes && llvm::equal(left, llvm::reverse(right), same));
}

bool Term::isSameAs(Term other) const {
  return haveSameValue(*this, other, /*depth=*/5);
}
