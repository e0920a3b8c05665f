#include "Loading/Format.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace refold;

// MLIR's header is a magic number, a version byte and a producer string. Ours
// is "refold-rules <format version> <checksum>".
static constexpr size_t producerOffset = 5;
static constexpr StringLiteral producerPrefix = "refold-rules ";
static constexpr size_t checksumDigits = 16;

static std::string checksumOf(StringRef body) {
  return llvm::utohexstr(llvm::xxh3_64bits(body), /*LowerCase=*/true,
                         checksumDigits);
}

StringRef refold::calleeOf(Operation *op) {
  if (auto constraint = dyn_cast<pdl::ApplyNativeConstraintOp>(op))
    return constraint.getName();
  auto rewrite = dyn_cast<pdl::ApplyNativeRewriteOp>(op);
  return rewrite ? rewrite.getName() : "";
}

bool refold::isNegatedCall(Operation *op) {
  auto constraint = dyn_cast<pdl::ApplyNativeConstraintOp>(op);
  return constraint && constraint.getIsNegated();
}

Attribute refold::constantOf(Operation *op) {
  if (auto attribute = dyn_cast<pdl::AttributeOp>(op))
    return attribute.getValueAttr();
  if (auto type = dyn_cast<pdl::TypeOp>(op))
    return type.getConstantTypeAttr();
  return {};
}

std::string refold::writeRuleFile(ModuleOp module) {
  std::string producer = (producerPrefix + Twine(formatVersion) + " " +
                          std::string(checksumDigits, '0'))
                             .str();
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  // Only an unsupported bytecode version can fail, and none is asked for.
  (void)writeBytecodeToFile(module, os, BytecodeWriterConfig(producer));
  size_t end = producerOffset + producer.size();
  return bytes.replace(end - checksumDigits, checksumDigits,
                       checksumOf(StringRef(bytes).drop_front(end + 1)));
}

StoredRules refold::readRuleFile(llvm::MemoryBufferRef file,
                                 MLIRContext *context) {
  auto refuse = [&](const Twine &why) {
    emitError(FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0))
        << why;
    return StoredRules();
  };
  if (!isBytecode(file))
    return refuse(file.getBufferSize() ? "this is not a compiled rule file"
                                       : "the file is empty");
  auto [producer, body] = file.getBuffer().substr(producerOffset).split('\0');
  if (!producer.consume_front(producerPrefix))
    return refuse("this bytecode was written by '" + producer.take_front(40) +
                  "', not by `refold compile`");
  auto [versionText, checksum] = producer.split(' ');
  unsigned version = 0;
  if (llvm::to_integer(versionText, version, 10) && version > formatVersion)
    return refuse("this rule file has format version " + Twine(version) +
                  ", but this refold reads versions up to " +
                  Twine(formatVersion));
  if (version == 0 || checksum != checksumOf(body))
    return refuse("this rule file is truncated or damaged");

  context->loadDialect<pdl::PDLDialect>();
  Block block;
  // The checksum vouches that this is what the compiler verified.
  ParserConfig config(context, /*verifyAfterParse=*/false);
  if (failed(readBytecodeFile(file, &block, config)) ||
      !llvm::hasSingleElement(block) || !isa<ModuleOp>(block.front()))
    return refuse("this rule file cannot be read");
  auto module = cast<ModuleOp>(block.front());
  module->remove();
  return {module, version};
}

LogicalResult
refold::parseDeferredLiterals(Operation *root,
                              function_ref<InFlightDiagnostic(Location)> error,
                              function_ref<bool(StringRef)> isDue) {
  MLIRContext *context = root->getContext();
  auto key = StringAttr::get(context, literalAttrName);
  WalkResult walk = root->walk([&](Operation *op) -> WalkResult {
    auto text = dyn_cast_or_null<StringAttr>(op->getDiscardableAttr(key));
    if (!text || (isDue && !isDue(text)))
      return success();
    op->removeDiscardableAttr(key);
    if (auto attributeOp = dyn_cast<pdl::AttributeOp>(op)) {
      if (Attribute attribute = parseAttribute(text, context)) {
        attributeOp.setValueAttr(attribute);
        return success();
      }
    } else if (Type type = parseType(text, context)) {
      cast<pdl::TypeOp>(op).setConstantType(type);
      return success();
    }
    return LogicalResult(error(op->getLoc())
                         << "cannot parse `" << text.getValue() << "`");
  });
  return failure(walk.wasInterrupted());
}
