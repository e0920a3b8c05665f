#include "Terms/ValidForms.h"

using namespace mlir;
using namespace refold;

/// Whether the verifier of such an op looks at its types and attributes alone.
static bool isVerifiedByTypes(OperationName name) {
  static constexpr StringLiteral names[] = {
      "tensor.extract",    "vector.extract", "vector.insert",
      "vector.shape_cast", "vector.shuffle", "vector.transpose",
      "tensor.dim",        "tensor.from_elements"};
  return name.getDialectNamespace() == "arith" ||
         llvm::is_contained(names, name.getStringRef());
}

template <typename Visit>
static void forEachPart(OperationName name, ArrayRef<Value> operands,
                        const Node &node, Visit visit) {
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

static unsigned hashOf(OperationName name, ArrayRef<Value> operands,
                       const Node &node) {
  uint64_t hash = 0;
  forEachPart(name, operands, node, [&](const void *part) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(part)) * 0x9E3779B97F4A7C15;
  });
  // A `DenseMap` keeps the two largest keys to itself.
  return hash >> 33;
}

Operation *ValidForms::find(OperationName name, ArrayRef<Value> operands,
                            const Node &node) const {
  auto found = forms.find(hashOf(name, operands, node));
  if (found == forms.end() || !node.regions.empty())
    return nullptr;
  ArrayRef<const void *> rest = found->second.parts;
  bool isSame = true;
  forEachPart(name, operands, node, [&](const void *part) {
    isSame = isSame && !rest.empty() && rest.consume_front() == part;
  });
  return isSame && rest.empty() ? found->second.prototype.get() : nullptr;
}

void ValidForms::add(Operation *op, ArrayRef<Value> operands, const Node &node) {
  constexpr size_t formLimit = 4096;
  if (forms.size() >= formLimit || !isVerifiedByTypes(op->getName()))
    return;
  auto [entry, isNew] = forms.try_emplace(hashOf(op->getName(), operands, node));
  if (!isNew)
    return;
  Form &form = entry->second;
  forEachPart(op->getName(), operands, node,
              [&](const void *part) { form.parts.push_back(part); });
  form.prototype = Operation::create(op->getLoc(), op->getName(), {}, {},
                                     op->getRawDictionaryAttrs(),
                                     op->getPropertiesStorage(), {}, 0);
}
