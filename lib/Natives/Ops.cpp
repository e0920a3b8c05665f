// Natives that plan everyday ops, or ask where a value comes from.

#include "Natives/Table.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <numeric>

using namespace mlir;
using namespace refold;

static Terms dim(Call &call, Terms shaped, Terms positions) {
  size_t size = commonLength(call, {shaped, positions});
  return call.generate(size, [&](size_t i) -> Term {
    if (!isa<TensorType, BaseMemRefType>(call.typeOf(itemOf(shaped, i))))
      return call.decline("the value is neither a tensor nor a memref");
    return call.dim(itemOf(shaped, i), itemOf(positions, i));
  });
}

static Terms element(Call &call, Terms tensors, Terms indices) {
  if (tensors.empty())
    return {};
  for (Term tensor : tensors)
    if (!isa<RankedTensorType>(call.typeOf(tensor)))
      return call.decline("the value is no ranked tensor");
  size_t rank = cast<ShapedType>(call.typeOf(tensors[0])).getRank();
  size_t count =
      tensors.size() == 1 && rank ? indices.size() / rank : tensors.size();
  if (count * rank != indices.size())
    return call.fail(Twine(indices.size()) + " indices do not fit rank " +
                     Twine(rank));
  return call.generate(count, [&](size_t i) {
    return call.element(itemOf(tensors, i), indices.slice(i * rank, rank));
  });
}

static Term tensorOf(Call &call, Terms elements, Type type) {
  if (!TensorType::isValidElementType(type))
    return call.decline("no tensor has such elements");
  return call.fromElements(type, elements);
}

Term refold::castTensor(Call &call, Term value, Type type) {
  Type from = call.typeOf(value);
  if (from == type)
    return value;
  if (!isa<TensorType>(from) || !isa<TensorType>(type) ||
      getElementTypeOrSelf(from) != getElementTypeOrSelf(type) ||
      failed(verifyCompatibleShape(from, type)))
    return call.decline("the types contradict each other");
  return call.op("tensor.cast", type, value);
}

static Terms convert(Call &call, StringAttr name, Terms values, Type element) {
  return call.generate(values.size(), [&](size_t i) -> Term {
    Type from = call.typeOf(values[i]);
    if (getElementTypeOrSelf(from) == element)
      return values[i];
    auto known = dyn_cast_or_null<IntegerAttr>(constantAttribute(values[i]));
    if (known && element.isIndex() && name == "arith.index_cast")
      return call.wrappedIndex(known.getValue().sextOrTrunc(64).getSExtValue());
    auto shaped = dyn_cast<ShapedType>(from);
    if (shaped && !element.isIntOrIndexOrFloat())
      return call.decline("the new elements are no numbers");
    return call.op(name, shaped ? shaped.clone(element) : element, values[i]);
  });
}

static Term build(Call &call, StringAttr name, Terms operands, Type type) {
  return call.op(name, type, operands);
}

static Term redo(Call &call, Operation *op, Terms operands, Type type) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0)
    return call.decline("the op does not have one result and no region");
  return call.op(op->getName().getStringRef(), type, operands,
                 op->getAttrDictionary().getValue());
}

static Terms comesFrom(Call &call, Terms values, Attribute names) {
  auto list = dyn_cast<ArrayAttr>(names);
  ArrayRef<Attribute> choices = list ? list.getValue() : ArrayRef(names);
  if (!llvm::all_of(choices, llvm::IsaPred<StringAttr>))
    return call.fail(refold::detail::describeMismatch(names, "op names"));
  return call.generate(values.size(), [&](size_t i) {
    return Term::boolean(llvm::any_of(choices, [&](Attribute name) {
      return cast<StringAttr>(name) == producerName(values[i]);
    }));
  });
}

static Terms operandsOf(Call &call, Term value) {
  return call.keep<Term>(producerOperands(value));
}

static bool isUsed(Call &, Term value) {
  return value.getValue() && !value.getValue().use_empty();
}

static bool isUsedOnce(Call &, Term value) {
  return value.getValue() && value.getValue().hasOneUse();
}

static int64_t largestKnownDivisor(Term term, unsigned depth) {
  constexpr int64_t limit = int64_t(1) << 31;
  if (std::optional<int64_t> constant = term.getConstant())
    return *constant > -limit && *constant < limit ? std::abs(*constant) : 1;
  if (depth == 0)
    return 1;
  auto of = [&](Term part) { return largestKnownDivisor(part, depth - 1); };
  StringRef name = producerName(term);
  if (name == "arith.addi" || name == "arith.muli") {
    SmallVector<Term, 4> operands = producerOperands(term);
    int64_t a = of(operands[0]), b = of(operands[1]);
    int64_t divisor = name == "arith.addi" ? std::gcd(a, b) : a * b;
    // Only a power of two still divides a result that has wrapped.
    return divisor == 0 ? 0 : std::gcd(divisor, limit / 2);
  }

  auto counter = dyn_cast_or_null<BlockArgument>(term.getValue());
  auto loop = dyn_cast_or_null<LoopLikeOpInterface>(
      counter ? counter.getOwner()->getParentOp() : nullptr);
  if (!loop || loop.getSingleInductionVar() != counter)
    return 1;
  auto ofBound = [&](std::optional<OpFoldResult> bound) -> int64_t {
    if (!bound)
      return 1;
    if (auto value = dyn_cast<Value>(*bound))
      return of(value);
    return of(Term::index(cast<IntegerAttr>(cast<Attribute>(*bound)).getInt()));
  };
  return std::gcd(ofBound(loop.getSingleLowerBound()),
                  ofBound(loop.getSingleStep()));
}

static Terms knownDivisor(Call &call, Terms values) {
  return call.generate(values.size(), [&](size_t i) {
    return Term::index(largestKnownDivisor(values[i], /*depth=*/6));
  });
}

NativeGroup refold::opNatives() {
  return {
      "Tensors and other ops",
      {native<dim>("Dim", "shaped, positions",
                   "A size of a tensor or memref, at any position."),
       native<element>("Element", "tensors, indices",
                       "Reads elements. `indices` holds one full index after "
                       "the other: for one tensor, or one for each."),
       native<tensorOf>("TensorOf", "elements, element",
                        "The 1-D tensor of these elements."),
       native<castTensor>(
           "Cast", "tensor, to",
           "A `tensor.cast`, if one is needed. Declines types that "
           "contradict each other."),
       native<convert>("Convert", "name, values, element",
                       "Applies the cast op `name` to each value whose "
                       "elements are not yet of type `element`."),
       native<build>("Build", "name, operands, result",
                     "Any op with one result and no attributes or effects."),
       native<redo>("Redo", "original, operands, result",
                    "The result of an op like `original` on other operands."),
       native<comesFrom>("ComesFrom", "values, names",
                         "Whether each value is a result of the op with this "
                         "name, or one of these names."),
       native<operandsOf>("OperandsOf", "value",
                          "The operands of the op that computes a value."),
       native<isUsed>("IsUsed", "value", "Whether a matched value has a user."),
       native<isUsedOnce>("IsUsedOnce", "value",
                          "Whether a matched value has exactly one use."),
       native<knownDivisor>("KnownDivisor", "indices",
                            "The largest constant known to divide each index, "
                            "from its arithmetic or its loop; 0 for 0.")}};
}
