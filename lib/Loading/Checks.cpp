#include "Loading/Checks.h"

#include "Loading/Rule.h"
#include "Natives/Table.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

Kind refold::kindOf(Value pdlValue) {
  Type type = pdlValue.getType();
  if (auto range = dyn_cast<pdl::RangeType>(type))
    return isa<pdl::TypeType>(range.getElementType()) ? Kind::TypeRange
                                                      : Kind::ValueRange;
  if (isa<pdl::AttributeType>(type))
    return Kind::Attr;
  if (isa<pdl::OperationType>(type))
    return Kind::Op;
  return isa<pdl::TypeType>(type) ? Kind::Type : Kind::Value;
}

FailureOr<OperationName> refold::resolveOp(StringRef name, MLIRContext *context,
                                           ErrorFn error) {
  if (auto known = RegisteredOperationName::lookup(name, context))
    return OperationName(*known);
  StringRef dialect = name.split('.').first;
  if (!context->getOrLoadDialect(dialect))
    return error() << "there is no dialect '" << dialect << "' for op '" << name
                   << "'" << suggest(dialect, context->getAvailableDialects());
  if (auto known = RegisteredOperationName::lookup(name, context))
    return OperationName(*known);
  auto names = llvm::map_to_vector(
      context->getRegisteredOperations(),
      [](RegisteredOperationName op) { return op.getStringRef(); });
  return error() << "there is no op '" << name << "'" << suggest(name, names);
}

LogicalResult refold::checkAttributeNames(OperationName op, ArrayAttr names,
                                          ErrorFn error) {
  ArrayRef<StringAttr> known = op.getAttributeNames();
  for (StringAttr name : names.getAsRange<StringAttr>()) {
    // A name with a dot is a dialect's own, which any op may carry.
    if (llvm::is_contained(known, name) || name.getValue().contains('.'))
      continue;
    auto spellings =
        llvm::map_to_vector(known, [](StringAttr s) { return s.getValue(); });
    InFlightDiagnostic diagnostic = error();
    diagnostic << "'" << op << "' has no attribute '" << name.getValue() << "'"
               << suggest(name, spellings);
    diagnostic.attachNote()
        << "it has [" << spellings
        << "]; `AttributeOr` reads other attributes and properties";
    return diagnostic;
  }
  return success();
}

/// PDLL passes a value for a range, and a range for a value, without notice.
static bool fits(Kind actual, Kind expected) {
  auto widen = [](Kind kind) {
    if (kind == Kind::Value)
      return Kind::ValueRange;
    return kind == Kind::Type ? Kind::TypeRange : kind;
  };
  return widen(actual) == widen(expected);
}

const Native *refold::resolveCall(Operation *call, StringRef name,
                                  const NativeTable &natives, ErrorFn error) {
  const Native *native = natives.lookup(name);
  if (!native) {
    error() << "there is no native '" << name << "'"
            << suggest(name, natives.names());
    return nullptr;
  }
  auto mismatch = [&](const Twine &what) {
    error() << what << "; it is `" << native->declaration() << "`";
    return nullptr;
  };
  if (native->isRewrite && !isa<pdl::ApplyNativeRewriteOp>(call))
    return mismatch("'" + name + "' changes the IR, so it is no constraint");
  if (call->getNumOperands() != native->parameters.size())
    return mismatch("'" + name + "' takes " + Twine(native->parameters.size()) +
                    " arguments, not " + Twine(call->getNumOperands()));
  for (auto [position, argument] : llvm::enumerate(call->getOperands()))
    if (!fits(kindOf(argument), native->parameters[position]))
      return mismatch("argument " + Twine(position + 1) + " of '" + name +
                      "' cannot be of kind " + spell(kindOf(argument)));
  if (call->getNumResults() != (native->result ? 1 : 0) ||
      (native->result && !fits(kindOf(call->getResult(0)), *native->result)))
    return mismatch("'" + name + "' is declared with the wrong results");
  return native;
}

unsigned refold::countSegments(OperationName op, MLIRContext *context) {
  if (!op.hasTrait<OpTrait::AttrSizedOperandSegments>())
    return 0;
  // Only an instance tells how many there are.
  OwningOpRef<Operation *> probe =
      Operation::create(OperationState(UnknownLoc::get(context), op));
  auto sizes =
      probe.get()->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  return sizes ? sizes.size() : 0;
}

bool refold::infersTypesSafely(OperationName op) {
  static constexpr StringLiteral dialects[] = {"arith", "index", "math"};
  static constexpr StringLiteral ops[] = {"tensor.dim", "tensor.rank",
                                          "tensor.insert", "memref.dim",
                                          "memref.rank"};
  return op.hasInterface<InferTypeOpInterface>() &&
         (op.hasTrait<OpTrait::SameOperandsAndResultType>() ||
          llvm::is_contained(dialects, op.getDialectNamespace()) ||
          llvm::is_contained(ops, op.getStringRef()));
}
