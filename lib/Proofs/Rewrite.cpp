#include "Proofs/Rewrite.h"

#include "Pipeline/IndexWidth.h"
#include "Proofs/Meanings/Meanings.h"
#include "Support/Show.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// Rules share constants and sizes, which may therefore stand anywhere.
static bool isFloating(Operation *op) {
  auto size = dyn_cast<ShapedDimOpInterface>(op);
  if (!size)
    return op->hasTrait<OpTrait::ConstantLike>();
  auto type = cast<ShapedType>(size.getShapedValue().getType());
  int64_t dim = getConstantIntValue(size.getDimension()).value_or(-1);
  return type.hasRank() && 0 <= dim && dim < type.getRank();
}

void Rewrite::restoreHoisted(const Firing &firing, Operation *&owner) {
  IRMapping copies;
  OpBuilder builder(owner);
  emptied = owner;
  owner = restored = builder.clone(*owner, copies);
  Operation *terminator = copies.lookup(firing.hoistedFrom)->getTerminator();
  builder.setInsertionPoint(terminator);
  for (Operation *op : firing.hoisted)
    builder.clone(*op, copies);
  for (OpOperand &operand : terminator->getOpOperands())
    operand.set(copies.lookupOrDefault(operand.get()));
}

Rewrite::Rewrite(const Firing &firing)
    : reassociates(firing.reassociates), checksShapes(firing.checksShapes) {
  created.insert_range(firing.created);
  created.insert_range(firing.hoisted);
  DenseSet<Operation *> old;
  for (auto [op, values] : firing.replaced) {
    if (firing.hoistedFrom && op->isAncestor(firing.hoistedFrom->getParentOp()))
      restoreHoisted(firing, op);
    old.insert(op);
    for (auto [from, to] : llvm::zip(op->getResults(), values))
      results.emplace_back(from, to);
  }
  if (firing.hoistedFrom && !restored)
    unsupported = "unwrapping an op that stays";
  else
    findStretches(old);

  for (Operation *op : llvm::concat<Operation *const>(oldOps, created))
    if (unsupported.empty())
      unsupported = findUnmodelled(op);
  unsigned width = statedIndexWidth(firing.replaced[0].first).value_or(64);
  if (width < 8 || width > 64)
    unsupported = "an index of " + std::to_string(width) + " bits";
  if (!unsupported.empty())
    return;
  measureDistances();
  findBypassed();
}

Rewrite::~Rewrite() {
  if (restored)
    restored->erase();
}

void Rewrite::findStretches(const DenseSet<Operation *> &old) {
  Operation *some = *old.begin();
  DenseSet<Operation *> waiting = old;
  for (Operation *op : created)
    if (!isFloating(op) && !created.contains(op->getParentOp()))
      waiting.insert(op);
  if (llvm::any_of(waiting, [&](Operation *op) {
        return op->getBlock() != some->getBlock();
      })) {
    unsupported = "a rewrite across blocks";
    return;
  }
  // Searches outwards, since asking for the order of ops numbers a whole block.
  DenseSet<Operation *> members = waiting;
  Operation *last = start = some;
  waiting.erase(some);
  for (Operation *up = some, *down = some; !waiting.empty();) {
    up = up ? up->getPrevNode() : nullptr;
    down = down ? down->getNextNode() : nullptr;
    start = up && waiting.erase(up) ? up : start;
    last = down && waiting.erase(down) ? down : last;
  }
  hasEffects = !llvm::all_of(members, hasNoEffects);
  bool mayAbort = llvm::any_of(members, [](Operation *whole) {
    return whole
        ->walk([](Operation *op) {
          return isa<cf::AssertOp>(op) ||
                         isa_and_nonnull<shape::ShapeDialect>(op->getDialect())
                     ? WalkResult::interrupt()
                     : WalkResult::advance();
        })
        .wasInterrupted();
  });
  for (Operation *op = start; op != last->getNextNode();
       op = op->getNextNode()) {
    if (members.contains(op)) {
      (old.contains(op) ? oldOps : newOps).push_back(op);
      continue;
    }
    // An op between must not see a difference, stop the program, or be
    // undefined where one side would have aborted first.
    bool mayStop = !isa<MemoryEffectOpInterface>(op) || isa<cf::AssertOp>(op);
    if (op != emptied && (hasNoEffects(op) ? mayAbort && !isFloating(op)
                                           : hasEffects || mayStop))
      unsupported = "a rewrite across " + show(op->getName());
  }
}

void Rewrite::measureDistances() {
  constexpr size_t opLimit = 2000;
  std::deque<std::pair<Operation *, unsigned>> pending;
  auto add = [&](Value value, unsigned distance) {
    if (Operation *producer = value.getDefiningOp())
      value.getType().isIndex() ? pending.emplace_front(producer, distance)
                                : pending.emplace_back(producer, distance + 1);
  };
  for (Operation *op : llvm::concat<Operation *const>(oldOps, created))
    pending.emplace_back(op, 0);
  for (Value value : llvm::make_second_range(results))
    add(value, 0);
  // Conditions and bounds tell something about the place.
  for (Operation *parent = start->getParentOp(); parent;
       parent = parent->getParentOp())
    for (Value operand : parent->getOperands())
      if (operand.getType().isIntOrIndex())
        add(operand, 1);
  while (!pending.empty() && distances.size() < opLimit + created.size()) {
    auto [op, distance] = pending.front();
    pending.pop_front();
    auto [entry, isFirst] = distances.try_emplace(op, distance);
    if (!isFirst && entry->second <= distance)
      continue;
    entry->second = distance;
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        add(operand, distance);
    });
  }
}

void Rewrite::findBypassed() {
  constexpr size_t opLimit = 2000;
  DenseSet<Value> kept;
  kept.insert_range(llvm::make_second_range(results));
  for (Operation *op : created)
    op->walk([&](Operation *part) { kept.insert_range(part->getOperands()); });
  // An op is bypassed if a value that the new code keeps is behind it.
  DenseMap<Operation *, bool> leadsToKept;
  auto visit = [&](this auto &self, Operation *whole) -> bool {
    bool leads = false;
    whole->walk([&](Operation *op) {
      for (Value operand : op->getOperands()) {
        Operation *producer = operand.getDefiningOp();
        leads |= kept.contains(operand) && !(producer && isFloating(producer));
        if (!producer || kept.contains(operand) ||
            whole->isAncestor(producer) || operand.getType().isIndex() ||
            leadsToKept.size() > opLimit)
          continue;
        if (leadsToKept.try_emplace(producer, false).second) {
          // Rules take a shape or a size apart, down to the constants in an
          // error.
          bool isOpened =
              self(producer) ||
              isa<shape::ShapeType, shape::SizeType>(operand.getType());
          leadsToKept[producer] = isOpened;
          if (isOpened)
            bypassed.insert(producer);
        }
        leads |= leadsToKept[producer];
      }
    });
    return leads;
  };
  for (Operation *op : oldOps) {
    visit(op);
    for (Value operand : op->getOperands())
      if (operand.getDefiningOp() && !kept.contains(operand) &&
          !operand.getType().isIndex())
        bypassed.insert(operand.getDefiningOp());
  }
}

bool Rewrite::goesWithOld(Operation *op, unsigned depth) const {
  if (llvm::any_of(oldOps, [&](Operation *old) { return old->isAncestor(op); }))
    return true;
  return depth != 0 && !changesState(op) && !op->use_empty() &&
         llvm::all_of(op->getUsers(), [&](Operation *user) {
           return goesWithOld(user, depth - 1);
         });
}

Side Rewrite::sideOf(Operation *op) {
  if (created.contains(op))
    return Side::New;
  // The side makes a difference only to an op that has a choice.
  auto isFloat = [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  };
  if (llvm::none_of(op->getResultTypes(), isFloat) &&
      llvm::none_of(op->getOperandTypes(), isFloat))
    return Side::Shared;
  if (!feedsNew) {
    feedsNew.emplace();
    SmallVector<Operation *> pending(created.getArrayRef());
    for (Value value : llvm::make_second_range(results))
      pending.push_back(value.getDefiningOp());
    while (!pending.empty())
      if (Operation *next = pending.pop_back_val();
          next && feedsNew->insert(next).second)
        next->walk([&](Operation *user) {
          for (Value operand : user->getOperands())
            pending.push_back(operand.getDefiningOp());
        });
  }
  return feedsNew->contains(op) || !goesWithOld(op) ? Side::Shared : Side::Old;
}

bool Rewrite::anyType(function_ref<bool(Type)> test) const {
  return llvm::any_of(llvm::make_first_range(distances), [&](Operation *whole) {
    return whole
        ->walk([&](Operation *op) {
          return llvm::any_of(llvm::concat<Type>(op->getOperandTypes(),
                                                 op->getResultTypes()),
                              test)
                     ? WalkResult::interrupt()
                     : WalkResult::advance();
        })
        .wasInterrupted();
  });
}

bool Rewrite::isOnLanes() const {
  return !anyType([](Type type) {
    return !isa<VectorType>(type) && !type.isIntOrIndexOrFloat();
  });
}

bool Rewrite::uses(function_ref<bool(Type)> isWanted) const {
  return anyType(
      [&](Type type) { return isWanted(getElementTypeOrSelf(type)); });
}

static std::optional<CombiningKind> kindReducedBy(Operation *op) {
  auto kind = op->getAttrOfType<vector::CombiningKindAttr>("kind");
  return kind ? std::optional(kind.getValue()) : std::nullopt;
}

Evaluator::Options Rewrite::optionsFor(unsigned depth) {
  Evaluator::Options options;
  options.indexWidth = statedIndexWidth(start).value_or(64);
  options.checksShapes = checksShapes;
  options.looksInto = [this, depth](Operation *op) {
    return op->hasTrait<OpTrait::ConstantLike>() || created.contains(op) ||
           (depth == 0 ? bypassed.contains(op)
                       : distances.lookup_or(op, anyDepth) <= depth);
  };
  options.sideOf = [this](Operation *op) { return sideOf(op); };
  for (Operation *whole : newOps)
    whole->walk([&](Operation *op) {
      options.keptFlags = options.keptFlags | fastMathOf(op);
      options.fuses |= op->getName().stripDialect() == "fma";
    });
  for (Operation *whole : llvm::concat<Operation *const>(oldOps, newOps))
    whole->walk([&](Operation *op) {
      std::optional<CombiningKind> kind = kindReducedBy(op);
      if (!kind)
        return;
      Type element = getElementTypeOrSelf(op->getResult(0));
      options.reductions.emplace_back(*kind, element);
      if (isa<vector::ContractionOp>(op))
        options.reductions.emplace_back(CombiningKind::MUL, element);
    });
  return options;
}
