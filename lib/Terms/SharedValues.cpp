#include "Terms/SharedValues.h"

#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FoldInterfaces.h"

using namespace mlir;
using namespace refold;

Block *SharedValues::homeOfConstants(Operation *user) {
  Region *region = user->getParentRegion();
  if (scope && recentHome.first != region)
    recentHome = {region, findHome(region)};
  return recentHome.second;
}

Block *SharedValues::findHome(Region *inner) const {
  // A region with no terminator may be a wrapper that must hold just one op, as
  // that of `omp.wsloop` is.
  Region *home = inner;
  for (Region *region = home;; region = region->getParentRegion()) {
    Operation *owner = region->getParentOp();
    if (owner->mightHaveTrait<OpTrait::IsIsolatedFromAbove>())
      return &region->front();
    if (!owner->hasTrait<OpTrait::NoTerminator>())
      home = region;
    // Some dialects, such as gpu, want constants kept inside their regions.
    auto *policy = dyn_cast<DialectFoldInterface>(owner->getDialect());
    if (owner == scope || !owner->getParentRegion() ||
        (policy && policy->shouldMaterializeInto(region)))
      return &home->front();
  }
}

/// One of the first few constants of `block`, or null.
static Value findConstant(Attribute value, Block &block, Operation *root) {
  constexpr int searchLimit = 32;
  int step = 0;
  for (Operation &op : block) {
    auto constant = dyn_cast<arith::ConstantOp>(op);
    if (!constant || &op == root || ++step > searchLimit)
      break;
    if (constant.getValue() == value)
      return constant;
  }
  return {};
}

Value *SharedValues::constantFor(Attribute value, Operation *user,
                                 OpBuilder &builder) {
  if (!scope && !sharesConstants)
    return nullptr;
  Block *home =
      scope ? homeOfConstants(user) : findHome(user->getParentRegion());
  builder.setInsertionPointToStart(home);
  Value &known = constants[{home, value}];
  if (!scope)
    known = findConstant(value, *home, user);
  return &known;
}

/// Whether `value` can be used where `builder` points, going by blocks alone.
static bool isInReach(Value value, const OpBuilder &builder) {
  Block *block = builder.getInsertionBlock();
  Operation *next = builder.getInsertionPoint() == block->end()
                        ? nullptr
                        : &*builder.getInsertionPoint();
  for (; block && block != value.getParentBlock(); block = next->getBlock()) {
    next = block->getParentOp();
    if (!next)
      return false;
  }
  Operation *op = value.getDefiningOp();
  return block && (!op || !next || op->isBeforeInBlock(next));
}

/// A size that the program asks for anyway. It ends a walk along a chain of
/// tensors, which would otherwise start anew for each root.
static Value findSize(Value shaped, int64_t position, Operation *root) {
  constexpr int searchLimit = 8;
  Operation *op = shaped.getDefiningOp();
  for (int step = 0; op && !op->isAncestor(root) && step < searchLimit;
       ++step, op = op->getNextNode())
    if (auto dim = dyn_cast<tensor::DimOp>(op);
        dim && dim.getSource() == shaped && !dim->use_empty() &&
        dim.getConstantIndex() == position)
      return dim;
  return {};
}

Value SharedValues::sizeFor(Value shaped, int64_t position, Operation *user,
                            OpBuilder &builder) {
  Value known = sizes.lookup({shaped, position});
  Block *home = homeOfConstants(user);
  if (home && home->getParent()->isAncestor(shaped.getParentRegion())) {
    if (!known)
      moveBehind(shaped, user, builder);
    return known;
  }
  if (Value nearby = scope ? Value() : findSize(shaped, position, user))
    return nearby;
  // The vectorizer takes no body that asks for a size.
  if (Operation *parent = user->getParentOp();
      isInLinalgBody(user) && parent != scope &&
      !user->getParentRegion()->isAncestor(shaped.getParentRegion()))
    builder.setInsertionPoint(parent);
  return known && isInReach(known, builder) ? known : Value();
}

void SharedValues::rememberSize(Value shaped, int64_t position, Value size) {
  SizeKey key(shaped, position);
  sizes[key] = size;
  mentions[shaped].push_back(key);
  mentions[size].push_back(key);
}

/// Points `builder` to where a size dominates every user of `shaped`.
void SharedValues::moveBehind(Value shaped, Operation *user,
                              OpBuilder &builder) {
  builder.setInsertionPointAfterValue(shaped);
  if (!isa<BlockArgument>(shaped))
    return;
  // Shared constants head their block, and must stay ahead of all their users.
  Block *block = shaped.getParentBlock();
  Operation *&last = lastConstants[block];
  Block::iterator point = last ? ++last->getIterator() : block->begin();
  while (point != block->end() && &*point != user &&
         point->hasTrait<OpTrait::ConstantLike>())
    last = &*point++;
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
  if (op->getNumRegions() != 0)
    recentHome = {};
  Attribute value;
  if (op->getNumOperands() == 0 && matchPattern(op, m_Constant(&value))) {
    auto found = constants.find({op->getBlock(), value});
    if (found != constants.end() && found->second == op->getResult(0))
      constants.erase(found);
    if (auto last = lastConstants.find(op->getBlock());
        last != lastConstants.end() && last->second == op)
      last->second = op->getPrevNode();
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
