#include "Terms/ValidForms.h"

using namespace mlir;
using namespace refold;

/// Whether the verifier of such an op looks at its types and attributes alone.
static bool isVerifiedByTypes(OperationName name) {
  static constexpr StringLiteral names[] = {"tensor.cast",
                                            "tensor.dim",
                                            "tensor.extract",
                                            "tensor.extract_slice",
                                            "tensor.from_elements",
                                            "tensor.rank",
                                            "vector.broadcast",
                                            "vector.extract",
                                            "vector.extract_strided_slice",
                                            "vector.from_elements",
                                            "vector.insert",
                                            "vector.reduction",
                                            "vector.shape_cast",
                                            "vector.shuffle",
                                            "vector.transpose"};
  return name.getDialectNamespace() == "arith" ||
         llvm::is_contained(names, name.getStringRef());
}

/// Whether `test` holds for all that such a verifier looks at.
template <typename Test>
static bool allParts(OperationName name, ArrayRef<Value> operands,
                     const Node &node, Test test) {
  for (Value operand : operands)
    if (!test(operand.getType().getAsOpaquePointer()))
      return false;
  if (!test(name.getAsOpaquePointer()))
    return false;
  for (Type type : node.types)
    if (!test(type.getAsOpaquePointer()))
      return false;
  for (NamedAttribute attribute : node.attributes)
    if (!test(attribute.getName().getAsOpaquePointer()) ||
        !test(attribute.getValue().getAsOpaquePointer()))
      return false;
  return test(nullptr);
}

static unsigned hashOf(OperationName name, ArrayRef<Value> operands,
                       const Node &node) {
  // These are enough to tell nearly all forms apart.
  const void *parts[] = {
      name.getAsOpaquePointer(),
      operands.empty() ? nullptr
                       : operands.front().getType().getAsOpaquePointer(),
      operands.empty() ? nullptr
                       : operands.back().getType().getAsOpaquePointer(),
      node.types.empty() ? nullptr : node.types[0].getAsOpaquePointer()};
  uint64_t mixed = operands.size();
  auto mix = [&](const void *part) {
    mixed = (mixed ^ reinterpret_cast<uintptr_t>(part)) * 0x9E3779B97F4A7C15;
  };
  llvm::for_each(parts, mix);
  for (NamedAttribute attribute : node.attributes)
    mix(attribute.getValue().getAsOpaquePointer());
  // A `DenseMap` keeps the two largest keys to itself.
  return mixed >> 33;
}

Operation *ValidForms::find(OperationName name, ArrayRef<Value> operands,
                            const Node &node) const {
  auto found = forms.find(hashOf(name, operands, node));
  if (found == forms.end() || !node.regions.empty())
    return nullptr;
  // Only the last part is null, so this stops within both lists.
  const void *const *next = found->second.parts.data();
  return allParts(name, operands, node,
                  [&](const void *part) { return *next++ == part; })
             ? found->second.prototype.get()
             : nullptr;
}

void ValidForms::add(Operation *op, ArrayRef<Value> operands,
                     const Node &node) {
  if (forms.size() >= formLimit || !isVerifiedByTypes(op->getName()))
    return;
  auto [entry, isNew] =
      forms.try_emplace(hashOf(op->getName(), operands, node));
  if (!isNew)
    return;
  Form &form = entry->second;
  allParts(op->getName(), operands, node, [&](const void *part) {
    form.parts.push_back(part);
    return true;
  });
  form.prototype = Operation::create(op->getLoc(), op->getName(), {}, {},
                                     op->getRawDictionaryAttrs(),
                                     op->getPropertiesStorage(), {}, 0);
}
