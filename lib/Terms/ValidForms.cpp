#include "Terms/ValidForms.h"

using namespace mlir;
using namespace refold;

/// Whether the verifier of such an op looks at its types and attributes alone.
static bool isVerifiedByTypes(OperationName name) {
  static constexpr StringLiteral names[] = {
      "tensor.extract",    "vector.extract",      "vector.insert",
      "vector.shape_cast", "vector.shuffle",      "vector.transpose",
      "tensor.dim",        "tensor.from_elements"};
  return name.getDialectNamespace() == "arith" ||
         llvm::is_contained(names, name.getStringRef());
}

/// Visits all that such a verifier looks at.
template <typename Visitor>
static void visitParts(OperationName name, ArrayRef<Value> operands,
                       const Node &node, Visitor visit) {
  visit(name.getAsOpaquePointer());
  for (Value operand : operands)
    visit(operand.getType().getAsOpaquePointer());
  visit(nullptr);
  for (Type type : node.types)
    visit(type.getAsOpaquePointer());
  for (NamedAttribute attribute : node.attributes) {
    visit(attribute.getName().getAsOpaquePointer());
    visit(attribute.getValue().getAsOpaquePointer());
  }
}

/// Enough of the parts to tell most forms apart.
static unsigned hashOf(OperationName name, ArrayRef<Value> operands,
                       const Node &node) {
  uint64_t mixed = 0;
  visitParts(name, operands, node, [&](const void *part) {
    mixed = (mixed ^ reinterpret_cast<uintptr_t>(part)) * 0x9E3779B97F4A7C15;
  });
  // A `DenseMap` keeps the two largest keys to itself.
  return mixed >> 33;
}

Operation *ValidForms::find(OperationName name, ArrayRef<Value> operands,
                            const Node &node) const {
  auto found = forms.find(hashOf(name, operands, node));
  if (found == forms.end() || !node.regions.empty() ||
      found->second.parts.size() !=
          2 + operands.size() + node.types.size() + 2 * node.attributes.size())
    return nullptr;
  const void *const *next = found->second.parts.data();
  bool isSame = true;
  visitParts(name, operands, node,
             [&](const void *part) { isSame &= *next++ == part; });
  return isSame ? found->second.prototype.get() : nullptr;
}

void ValidForms::add(Operation *op, ArrayRef<Value> operands,
                     const Node &node) {
  constexpr size_t formLimit = 4096;
  if (forms.size() >= formLimit || !isVerifiedByTypes(op->getName()))
    return;
  auto [entry, isNew] =
      forms.try_emplace(hashOf(op->getName(), operands, node));
  if (!isNew)
    return;
  Form &form = entry->second;
  visitParts(op->getName(), operands, node,
             [&](const void *part) { form.parts.push_back(part); });
  form.prototype = Operation::create(op->getLoc(), op->getName(), {}, {},
                                     op->getRawDictionaryAttrs(),
                                     op->getPropertiesStorage(), {}, 0);
}
