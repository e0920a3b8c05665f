// The closed world: which ops, attributes and types have a meaning.

#include "Proofs/Meanings/Meanings.h"

#include "Pipeline/IndexWidth.h"
#include "Support/Show.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static const Meanings::Entry *lookUp(Operation *op) {
  static const Meanings all = [] {
    Meanings meanings;
    for (auto *add : {addAffineMeanings, addControlMeanings, addLinalgMeanings,
                      addMemRefMeanings, addReductionMeanings,
                      addScalarMeanings, addShapeMeanings, addTensorMeanings,
                      addTransferMeanings, addVectorMeanings})
      add(meanings);
    return meanings;
  }();
  StringRef name = op->getName().getStringRef();
  auto found = all.entries.find(
      name.starts_with("linalg.") && isa<linalg::LinalgOp>(op) ? structuredOps
                                                               : name);
  return found == all.entries.end() ? nullptr : &found->second;
}

const Meaning &proofs::meaningOf(Operation *op) { return lookUp(op)->meaning; }

static bool isNumber(Type type) {
  constexpr unsigned widthLimit = 256;
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() != 0 &&
          type.getIntOrFloatBitWidth() <= widthLimit);
}

static bool exceedsSizeLimit(Type type, Operation *op) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return false;
  uint64_t count = 1;
  for (int64_t size : shaped.getShape())
    count =
        llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 1));
  // No width that has a meaning is too narrow for this many.
  return count > 16 && llvm::Log2_64_Ceil(count) + spareSizeBits >
                           statedIndexWidth(op).value_or(64);
}

static bool isModelled(Type type) {
  constexpr int64_t laneLimit = 1 << 17;
  if (auto vector = dyn_cast<VectorType>(type);
      vector && vector.getNumElements() > laneLimit)
    return false;
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return false;
  if (auto memory = dyn_cast<BaseMemRefType>(type);
      memory && memory.getMemorySpace() &&
      !isa<IntegerAttr>(memory.getMemorySpace()))
    return false;
  if (auto memory = dyn_cast<MemRefType>(type);
      memory && !memory.getLayout().isIdentity() &&
      !isa<StridedLayoutAttr>(memory.getLayout()))
    return false;
  if (isa<VectorType, TensorType, BaseMemRefType>(type))
    return isNumber(cast<ShapedType>(type).getElementType());
  return isNumber(type) || isa<shape::ShapeType, shape::SizeType,
                               shape::ValueShapeType, shape::WitnessType>(type);
}

static std::string findUnmodelledInOne(Operation *op) {
  std::string name = show(op->getName());
  const Meanings::Entry *entry = lookUp(op);
  if (!entry)
    return name;
  SmallVector<NamedAttribute> attributes(op->getDiscardableAttrs());
  if (auto own =
          dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute()))
    llvm::append_range(attributes, own);
  for (NamedAttribute attribute : attributes) {
    StringRef key = attribute.getName();
    if (key != "operandSegmentSizes" &&
        !llvm::is_contained(llvm::split(entry->attributes, ' '), key))
      return "the attribute '" + key.str() + "' of " + name;
  }
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (!isModelled(type) || exceedsSizeLimit(type, op))
      return "the type " + show(type) + " in " + name;
  for (Region &region : op->getRegions())
    if (!region.empty() && !region.hasOneBlock())
      return name + " with several blocks";
  return "";
}

std::string proofs::findUnmodelled(Operation *op) {
  std::string found;
  op->walk<WalkOrder::PreOrder>([&](Operation *part) {
    found = findUnmodelledInOne(part);
    return found.empty() ? WalkResult::advance() : WalkResult::interrupt();
  });
  return found;
}
