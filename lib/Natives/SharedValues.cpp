#include "Natives/SharedValues.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FoldInterfaces.h"

using namespace mlir;
using namespace refold;

Block *SharedValues::homeOfConstants(Operation *user) const {
  Region *region = user->getParentRegion();
  for (;; region = region->getParentRegion()) {
    Operation *owner = region->getParentOp();
    if (owner == scope || owner->mightHaveTrait<OpTrait::IsIsolatedFromAbove>())
      break;
    // Some dialects, such as gpu, want constants kept inside their regions.
    auto *policy = dyn_cast<DialectFoldInterface>(owner->getDialect());
    if (policy && policy->shouldMaterializeInto(region))
      break;
  }
  return &region->front();
}

Value &SharedValues::constantFor(Attribute value, Operation *user,
                                 OpBuilder &builder) {
  Block *home = homeOfConstants(user);
  builder.setInsertionPointToStart(home);
  return constants[{home, value}];
}

bool SharedValues::canShareSize(Value shaped, int64_t position,
                                Operation *user) const {
  auto type = cast<ShapedType>(shaped.getType());
  return type.hasRank() && position >= 0 && position < type.getRank() &&
         homeOfConstants(user)->getParent()->isAncestor(
             shaped.getParentRegion());
}

Value SharedValues::sizeOf(Value shaped, int64_t position) const {
  return sizes.lookup({shaped, position});
}

void SharedValues::rememberSize(Value shaped, int64_t position, Value size) {
  SizeKey key(shaped, position);
  sizes[key] = size;
  mentions[shaped].push_back(key);
  mentions[size].push_back(key);
}

void SharedValues::moveBehind(Value shaped, Operation *user,
                              OpBuilder &builder) {
  builder.setInsertionPointAfterValue(shaped);
  // Shared constants head their block, and must stay ahead of all their users.
  Block *block = builder.getInsertionBlock();
  Block::iterator point = builder.getInsertionPoint();
  while (point != block->end() && &*point != user &&
         point->hasTrait<OpTrait::ConstantLike>())
    ++point;
  builder.setInsertionPoint(block, point);
}

void SharedValues::replace(Value from, Value to) {
  auto found = mentions.find(from);
  if (found == mentions.end())
    return;
  for (SizeKey key : llvm::to_vector(found->second)) {
    if (sizes.lookup(key) == from) {
      sizes[key] = to;
      mentions[to].push_back(key);
    }
  }
}

void SharedValues::forget(Value value) {
  auto found = mentions.find(value);
  if (found == mentions.end())
    return;
  for (SizeKey key : found->second)
    if (key.first == value || sizes.lookup(key) == value)
      sizes.erase(key);
  mentions.erase(found);
}

void SharedValues::forget(Operation *op) {
  Attribute value;
  if (op->getNumOperands() == 0 && matchPattern(op, m_Constant(&value))) {
    auto found = constants.find({op->getBlock(), value});
    if (found != constants.end() && found->second == op->getResult(0))
      constants.erase(found);
  }
  if (mentions.empty())
    return;
  for (Value result : op->getResults())
    forget(result);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        forget(argument);
}
