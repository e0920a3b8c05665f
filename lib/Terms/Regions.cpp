// Builds the bodies of new ops, and copies those of old ones.

#include "Terms/IRBuilder.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;

struct IRBuilder::Recorder : OpBuilder::Listener {
  explicit Recorder(IRBuilder &owner) : owner(owner) {
    owner.builder.setListener(this);
  }
  Recorder(const Recorder &) = delete;
  Recorder &operator=(const Recorder &) = delete;
  ~Recorder() override { owner.builder.setListener(nullptr); }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    owner.created.push_back(op);
    owner.clones.push_back(op);
  }
  IRBuilder &owner;
};

unsigned IRBuilder::countRegions(const Node &node, OperationName name) {
  unsigned least = 0;
  // A branch may leave its second region empty. `NRegions<2>` would tell too,
  // but GCC and Clang give that trait different identities.
  if (name.hasTrait<OpTrait::OneRegion>())
    least = 1;
  else if (name.hasTrait<OpTrait::NoRegionArguments>() &&
           !name.hasTrait<OpTrait::VariadicRegions>())
    least = 2;
  return std::max<unsigned>(node.regions.size(), least);
}

void IRBuilder::fillRegions(const Node &node, Operation *op) {
  // An op is built within the one that holds it, by recursion.
  constexpr unsigned depthLimit = 512;
  llvm::SaveAndRestore deeper(regionDepth, regionDepth + 1);
  if (regionDepth > depthLimit)
    call.decline("the new ops would nest more than 512 deep");
  // Each region builds its own copy of what it needs, which can multiply.
  constexpr size_t opLimit = 2'000'000;
  if (created.size() > opLimit)
    call.decline("the new regions would hold more than 2000000 ops");
  if (call.stopped())
    return;
  OpBuilder::InsertionGuard guard(builder);
  if (node.regions.empty())
    return fillImpliedBody(op);
  // The regions may be alternatives, so none comes after another's effects.
  EffectOrder before = effects, after;
  for (auto [planned, region] : llvm::zip(node.regions, op->getRegions())) {
    fillRegion(planned, region);
    after.add(std::exchange(effects, before));
  }
  effects.add(after);
}

void IRBuilder::fillRegion(const PlannedRegion &planned, Region &region) {
  Operation *owner = region.getParentOp();
  Types types = planned.arguments->types;
  Block *block = builder.createBlock(
      &region, {}, types, SmallVector<Location>(types.size(), owner->getLoc()));
  size_t outside = bound.size();
  bind(*planned.arguments, SmallVector<Value>(block->getArguments()));
  bool isMask = isa<vector::MaskingOpInterface>(owner);
  if (call.writeCount != 0 && !isMask)
    buildEffects(planned.contents);
  SmallVector<Value> yielded =
      isMask ? buildMasked(planned.contents, *block) : build(planned.contents);
  while (bound.size() > outside)
    bound.pop_back_val()->built = nullptr;
  if (call.stopped())
    return;

  bool isTerminated =
      !block->empty() && block->back().hasTrait<OpTrait::IsTerminator>();
  if (yielded.empty() &&
      (isTerminated || owner->hasTrait<OpTrait::NoTerminator>()))
    return;
  std::string yield = (owner->getName().getDialectNamespace() + ".yield").str();
  Node terminator{Node::Form::Op};
  terminator.name = yield;
  create(terminator, yielded);
}

/// A mask holds one op, whose operands come from outside.
SmallVector<Value> IRBuilder::buildMasked(Terms contents, Block &block) {
  Node *masked = contents.empty() ? nullptr : contents.front().getNode();
  if (!masked || masked->form != Node::Form::Op)
    return call.fail("only a new op can be masked");
  builder.setInsertionPoint(block.getParentOp());
  masked->built = nullptr;
  size_t before = created.size();
  SmallVector<Value> results = build(contents);
  if (call.stopped())
    return {};
  // The ops in front of the mask come before it in the list too.
  auto *mask = llvm::find(MutableArrayRef(created).take_front(before),
                          block.getParentOp());
  std::rotate(mask, mask + 1, created.end() - 1);
  created.back()->moveBefore(&block, block.end());
  builder.setInsertionPointToEnd(&block);
  return results;
}

/// The name of most linalg ops says what their body is.
void IRBuilder::fillImpliedBody(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  auto fill = structured ? structured.getRegionBuilder() : nullptr;
  if (!fill) {
    call.fail("the new '" + op->getName().getStringRef() +
              "' needs a body: `{body = Region(...)}`");
    return;
  }
  Block *block = builder.createBlock(&op->getRegion(0));
  for (Type type : op->getOperandTypes())
    block->addArgument(isa<VectorType>(type) ? type
                                             : getElementTypeOrSelf(type),
                       op->getLoc());
  // Stock MLIR counts the arguments only of ops that take maps. The others read
  // as many as they need.
  constexpr unsigned mostOperands = 5;
  bool isCounted =
      llvm::is_contained(op->getName().getAttributeNames(), "indexing_maps");
  while (!isCounted && block->getNumArguments() < mostOperands)
    block->addArgument(builder.getF32Type(), op->getLoc());

  bool isFaulty = false;
  {
    Recorder recorder(*this);
    ImplicitLocOpBuilder located(op->getLoc(), builder);
    fill(located, *block, op->getAttrDictionary().getValue(), [&] {
      isFaulty = true;
      return op->emitOpError();
    });
  }
  auto spare = block->getArguments().drop_front(op->getNumOperands());
  if (isFaulty || block->empty() ||
      !llvm::all_of(spare, std::mem_fn(&Value::use_empty)))
    call.fail("the operands do not fit the new '" +
              op->getName().getStringRef() + "'");
  else
    block->eraseArguments(op->getNumOperands(), spare.size());
}

SmallVector<Value> IRBuilder::buildCopy(const Node &node,
                                        ValueRange arguments) {
  Block &body = node.original->getRegion(node.number).front();
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator()) {
    clones.push_back(builder.clone(op, mapping));
    clones.back()->walk<WalkOrder::PreOrder>(
        [&](Operation *clone) { created.push_back(clone); });
  }
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

Value IRBuilder::buildSize(const Node &node, Value shaped) {
  auto result = cast<OpResult>(shaped);
  size_t before = created.size();
  FailureOr<OpFoldResult> size;
  {
    Recorder recorder(*this);
    OpBuilder::InsertionGuard guard(builder);
    size = reifyDimOfResult(builder, result.getOwner(),
                            static_cast<int>(result.getResultNumber()),
                            static_cast<int>(node.number));
  }
  auto asksTheOp = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return operand.getDefiningOp() == result.getOwner();
    });
  };
  if (failed(size) || !*size ||
      llvm::any_of(llvm::drop_begin(created, before), asksTheOp))
    return call.decline("the op cannot tell its size from its operands");
  if (auto number = dyn_cast<Attribute>(*size))
    return valueOf(Term::index(cast<IntegerAttr>(number).getInt()));
  auto value = cast<Value>(*size);
  if (value.getDefiningOp() == result.getOwner() || !value.getType().isIndex())
    return call.decline("the op cannot tell its size from its operands");
  return value;
}

void IRBuilder::hoist(Block &body) {
  if (hoistedFrom) {
    call.fail("a rule can unwrap only one op");
    return;
  }
  hoistedFrom = &body;
  hoisted =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  for (Operation *op : hoisted)
    op->moveBefore(body.getParentOp());
}
