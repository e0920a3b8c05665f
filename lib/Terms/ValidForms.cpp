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

namespace {
/// All that such a verifier looks at, and a hash of it.
struct Parts {
  Parts(OperationName name, ArrayRef<Value> operands, const Node &node) {
    list.resize_for_overwrite(2 + operands.size() + node.types.size() +
                              2 * node.attributes.size());
    const void **next = list.data();
    uint64_t mixed = 0;
    auto append = [&](const void *part) {
      *next++ = part;
      mixed = (mixed ^ reinterpret_cast<uintptr_t>(part)) * 0x9E3779B97F4A7C15;
    };
    append(name.getAsOpaquePointer());
    for (Value operand : operands)
      append(operand.getType().getAsOpaquePointer());
    append(nullptr);
    for (Type type : node.types)
      append(type.getAsOpaquePointer());
    for (NamedAttribute attribute : node.attributes) {
      append(attribute.getName().getAsOpaquePointer());
      append(attribute.getValue().getAsOpaquePointer());
    }
    // A `DenseMap` keeps the two largest keys to itself.
    hash = mixed >> 33;
  }

  SmallVector<const void *, 16> list;
  unsigned hash;
};
} // namespace

Operation *ValidForms::find(OperationName name, ArrayRef<Value> operands,
                            const Node &node) const {
  Parts parts(name, operands, node);
  auto found = forms.find(parts.hash);
  if (found == forms.end() || !node.regions.empty() ||
      found->second.parts != parts.list)
    return nullptr;
  return found->second.prototype.get();
}

void ValidForms::add(Operation *op, ArrayRef<Value> operands,
                     const Node &node) {
  constexpr size_t formLimit = 4096;
  if (forms.size() >= formLimit || !isVerifiedByTypes(op->getName()))
    return;
  Parts parts(op->getName(), operands, node);
  auto [entry, isNew] = forms.try_emplace(parts.hash);
  if (!isNew)
    return;
  Form &form = entry->second;
  form.parts = parts.list;
  form.prototype = Operation::create(op->getLoc(), op->getName(), {}, {},
                                     op->getRawDictionaryAttrs(),
                                     op->getPropertiesStorage(), {}, 0);
}
