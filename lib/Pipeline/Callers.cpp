#include "Pipeline/Callers.h"

#include "Pipeline/AliasFolds.h"
#include "Pipeline/IndexWidth.h"
#include "Pipeline/LateReads.h"
#include "Pipeline/Memrefs.h"
#include "Pipeline/PartialTransfers.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace refold;

Operation *refold::functionAround(Operation *op) {
  do
    op = op->getParentOp();
  while (op->getParentOp() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>());
  return op;
}

namespace {
/// The values from which each fact spreads.
struct Seeds {
  void add(Operation *op, bool isCalledInBody);
  void addTransfer(VectorTransferOpInterface transfer);
  void addCall(CallOpInterface call);

  std::map<Origin, SmallVector<Value>> origins;
  std::map<Fate, SmallVector<Value>> fates;
  SmallVector<Operation *> movable;
};
} // namespace

void Seeds::add(Operation *op, bool isCalledInBody) {
  for (OpOperand &use : op->getOpOperands())
    if (isTensor(use.get()) && classify(use) == TensorUse::Write &&
        !portOf(use) && !asksForNewBuffer(use))
      origins[Origin::Updated].push_back(stripAliasingViews(use.get()));
  if (movesIntoReads(op))
    movable.push_back(op);
  if (isa<tensor::ExtractOp>(op))
    fates[Fate::ReadAsScalar].push_back(op->getOperand(0));
  if (isa<linalg::GenericOp, linalg::MapOp>(op) ||
      op->hasTrait<OpTrait::Elementwise>())
    llvm::copy_if(op->getOperands(), std::back_inserter(fates[Fate::Fused]),
                  isTensor);
  if (isCall(op))
    addCall(cast<CallOpInterface>(op));
  if (!memorySharedBy(op).empty())
    llvm::copy_if(llvm::concat<Value>(op->getOperands(), op->getResults()),
                  std::back_inserter(origins[Origin::Memref]), isTensor);
  else if (isa<tensor::ExpandShapeOp, tensor::ReshapeOp>(op))
    origins[Origin::Expand].push_back(op->getResult(0));
  else if (permutes(op))
    llvm::append_range(origins[Origin::Permutation], op->getResults());
  else if (isa<tensor::CastOp>(op) && hasRankZero(op->getOperand(0)))
    origins[Origin::RankZero].push_back(op->getResult(0));
  else if (isTruncatingIndexCast(op))
    origins[Origin::TruncatingCast].push_back(op->getResult(0));
  else if (isIndexCast(op) || isa<vector::ShapeCastOp, vector::TransposeOp>(op))
    fates[Fate::CastOrWritten].push_back(op->getOperand(0));
  else if (isa<vector::GatherOp, vector::ScatterOp>(op) ||
           (isa<tensor::ExtractOp>(op) &&
            (isCalledInBody || isInLinalgBody(op))))
    fates[Fate::Gathered].push_back(op->getOperand(0));
  else if (isa<vector::TransferReadOp, vector::TransferWriteOp>(op))
    addTransfer(cast<VectorTransferOpInterface>(op));
}

void Seeds::addCall(CallOpInterface call) {
  llvm::SmallDenseMap<Value, Value> firstViews;
  for (Value tensor :
       llvm::make_filter_range(call.getArgOperands(), isTensor)) {
    Value origin = stripAliasingViews(tensor);
    auto [first, isNew] = firstViews.try_emplace(origin, tensor);
    if (!isNew && !origin.getDefiningOp<arith::ConstantOp>())
      origins[Origin::Twin].append({first->second, tensor});
  }
}

void Seeds::addTransfer(VectorTransferOpInterface transfer) {
  Value tensor = transfer.getBase();
  if (!isTensor(tensor))
    return;
  if (isa<vector::TransferWriteOp>(*transfer)) {
    origins[Origin::VectorWrite].push_back(transfer->getResult(0));
    fates[Fate::CastOrWritten].push_back(transfer.getVector());
  } else {
    origins[Origin::VectorRead].push_back(transfer.getVector());
    fates[Fate::ReadAsVector].push_back(tensor);
    if (isRightOnlyOnCopy(transfer, /*mayHideExpand=*/true))
      fates[Fate::Misfolded].push_back(tensor);
  }
  if (isa<vector::MaskOp>(transfer->getParentOp()))
    fates[Fate::Masked].push_back(tensor);
  if (onlySeemsToCoverAll(transfer))
    llvm::append_range(fates[Fate::DoubtfulIndex], transfer.getIndices());
}

static bool isConstantSeed(Value value) {
  if (isTensor(value))
    return stripAliasingViews(value).getDefiningOp<arith::ConstantOp>();
  return value.getType().isIndex() && isZeroInteger(value);
}

Callers::Callers(Operation *target) {
  if (!target || !target->hasTrait<OpTrait::SymbolTable>())
    return;
  module = target;
  // One function alone has no caller to find.
  Block &body = module->getRegion(0).front();
  if (llvm::hasSingleElement(body) && isa<FunctionOpInterface>(body.front()))
    return;
  CallGraph graph(module);
  if (graph.empty())
    return;
  calledInBodies = graph.calledInBodies();
  Seeds seeds;
  SmallVector<Value> shapes;
  for (Operation *function : graph.functions()) {
    bool isCalledInBody = calledInBodies.contains(function);
    function->walk([&](Operation *op) { seeds.add(op, isCalledInBody); });
  }
  for (Value value : graph.handedOver()) {
    if (isa<shape::ShapeDialect>(value.getType().getDialect()))
      shapes.push_back(value);
    if (isTensor(value) && isStridedWindow(value))
      seeds.origins[Origin::StridedWindow].push_back(value);
    if (isConstantSeed(value))
      seeds.origins[Origin::Constant].push_back(value);
  }
  for (const auto &[origin, values] : seeds.origins)
    origins[origin] = graph.spread(values);
  llvm::append_range(shapes, graph.spread(shapes));
  for (Value shape : shapes)
    handingOnShapes.insert(
        shape.getParentRegion()->getParentOfType<FunctionOpInterface>());
  Survey survey(*this);
  auto mayChange = [&](Value input) {
    return !survey.isUnchanging(input) ||
           mayComeFrom(Origin::Updated, stripAliasingViews(input));
  };
  SmallVector<Value> late;
  for (Operation *op : seeds.movable)
    if (findLateInput(op, mayChange).value_or(true))
      late.push_back(op->getResult(0));
  origins[Origin::LateInput] = graph.spread(late);
  for (Value written : seeds.origins[Origin::VectorWrite])
    if (onlySeemsToWriteAll(written.getDefiningOp(), *this))
      seeds.fates[Fate::FaultyWrite].push_back(predecessorOf(written));
  for (const auto &[fate, values] : seeds.fates)
    fates[fate] = graph.spreadBack(values);
}

/// The function that `value` enters, as an argument or from a call; else null.
static Operation *functionEnteredBy(Value value) {
  if (Operation *op = value.getDefiningOp())
    return isCall(op) ? op->getParentOfType<FunctionOpInterface>() : nullptr;
  Block *block = value.getParentBlock();
  return block->isEntryBlock()
             ? dyn_cast<FunctionOpInterface>(block->getParentOp())
             : nullptr;
}

static bool hasSibling(Operation *function) {
  return function->getBlock() &&
         llvm::any_of(*function->getBlock(), [&](Operation &other) {
           return &other != function && other.getName() == function->getName();
         });
}

/// Only a function that is there to be called counts as inlined unseen.
static bool isPrivate(Operation *function) {
  return SymbolTable::getSymbolVisibility(function) ==
         SymbolTable::Visibility::Private;
}

template <typename Fact, typename Key>
static bool holds(const std::map<Fact, DenseSet<Key>> &known, Fact fact,
                  Key key) {
  auto found = known.find(fact);
  return found != known.end() && found->second.contains(key);
}

bool Callers::mayComeFrom(Origin origin, Value value) const {
  Operation *function = functionEnteredBy(value);
  if (!function || isInSight(function))
    return function && holds(origins, origin, value);
  // A memref can change behind a tensor even if nothing is inlined.
  if (origin == Origin::Memref)
    return hasSibling(function);
  return origin < Origin::Permutation &&
         (isa<OpResult>(value) || isPrivate(function));
}

bool Callers::mayLeadTo(Fate fate, OpOperand &use) const {
  std::optional<Port> port = portOf(use);
  if (!port || isInSight(use.getOwner()))
    return port && holds(fates, fate, *port);
  // Assuming these too would leave nearly every read whose value is passed on.
  if (fate == Fate::FaultyWrite ||
      (fate == Fate::DoubtfulIndex && !use.get().getType().isIndex()))
    return false;
  return port->second >= 0 || isPrivate(use.getOwner()->getParentOp());
}

bool Callers::isAmidShapeCalls(Operation *op) const {
  return !handingOnShapes.empty() &&
         handingOnShapes.contains(op->getParentOfType<FunctionOpInterface>());
}

bool Callers::mayRunInLinalgBody(Operation *function) const {
  if (isInSight(function))
    return calledInBodies.contains(function);
  // In a body that is vectorized, each op gives numbers.
  ArrayRef<Type> results = cast<FunctionOpInterface>(function).getResultTypes();
  return isPrivate(function) && !results.empty() &&
         llvm::all_of(results, VectorType::isValidElementType);
}
