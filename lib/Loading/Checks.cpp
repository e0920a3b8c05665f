#include "Loading/Checks.h"

#include "Loading/Format.h"
#include "Loading/Rule.h"
#include "Natives/Table.h"
#include "Support/Definitions.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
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
  Dialect *owner = context->getOrLoadDialect(dialect);
  if (OperationName op(name, context); mayStandInProgram(op))
    return op;
  if (!owner) {
    InFlightDiagnostic diagnostic = error();
    diagnostic << "there is no dialect '" << dialect << "' for op '" << name
               << "'" << suggest(dialect, context->getAvailableDialects());
    diagnostic.attachNote()
        << "load it with --load-dialect-plugin or "
           "--irdl-file, or pass --allow-unregistered-dialect";
    return diagnostic;
  }
  auto names = llvm::map_to_vector(
      context->getRegisteredOperations(),
      [](RegisteredOperationName op) { return op.getStringRef(); });
  return error() << "there is no op '" << name << "'" << suggest(name, names);
}

LogicalResult refold::checkAttributeName(OperationName op, StringAttr name,
                                         ErrorFn error) {
  ArrayRef<StringAttr> known = op.getAttributeNames();
  // A name with a dot is a dialect's own, which any op may carry.
  if (llvm::is_contained(known, name) || name.getValue().contains('.') ||
      hasNoDefinition(op))
    return success();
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
  if (native->role == Native::Role::Rewrite &&
      !isa<pdl::ApplyNativeRewriteOp>(call))
    return mismatch("'" + name + "' changes the IR, so it is no constraint");
  if (call->getNumOperands() != native->parameters.size())
    return mismatch("'" + name + "' takes " + Twine(native->parameters.size()) +
                    " arguments, not " + Twine(call->getNumOperands()));
  for (auto [position, argument] : llvm::enumerate(call->getOperands()))
    if (!fits(kindOf(argument), native->parameters[position]))
      return mismatch("argument " + Twine(position + 1) + " of '" + name +
                      "' cannot be of kind " + spell(kindOf(argument)));
  // The guard of a helper has a result, by which the helper asks for it.
  auto isAsked = [](Operation *user) {
    return calleeOf(user) == afterCallName;
  };
  if (native->result ? call->getNumResults() != 1 ||
                           !fits(kindOf(call->getResult(0)), *native->result)
                     : !llvm::all_of(call->getUsers(), isAsked))
    return mismatch("'" + name + "' is declared with the wrong results");
  return native;
}

unsigned refold::countSegments(OperationName op, StringRef attribute) {
  if (attribute == operandSegments
          ? !op.hasTrait<OpTrait::AttrSizedOperandSegments>()
          : !op.hasTrait<OpTrait::AttrSizedResultSegments>())
    return 0;
  // Only an instance tells how many there are.
  OwningOpRef<Operation *> probe =
      Operation::create(OperationState(UnknownLoc::get(op.getContext()), op));
  auto sizes = probe.get()->getAttrOfType<DenseI32ArrayAttr>(attribute);
  return sizes ? sizes.size() : 0;
}
