#include "Pipeline/Buffers.h"

#include "Pipeline/AliasFolds.h"
#include "Pipeline/Gathers.h"
#include "Pipeline/PartialTransfers.h"
#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace refold;

static constexpr unsigned lastPosition = UINT_MAX;

Buffers::Group &Buffers::Partition::of(Value tensor) {
  Group *&group = members[tensor];
  if (!group)
    group = &groups.emplace_back();
  while (group->mergedInto) {
    if (Group *further = group->mergedInto->mergedInto)
      group->mergedInto = further;
    group = group->mergedInto;
  }
  return *group;
}

void Buffers::Partition::join(Value a, Value b) {
  Group *large = &of(a);
  Group *small = members.try_emplace(b, large).second ? large : &of(b);
  if (large == small)
    return;
  if (large->writes.size() + large->memories.size() <
      small->writes.size() + small->memories.size())
    std::swap(large, small);
  large->writes.merge(small->writes);
  large->memories.insert_range(small->memories.takeVector());
  large->firstReturn = std::min(large->firstReturn, small->firstReturn);
  large->faultyWrites += small->faultyWrites;
  large->insertions += small->insertions;
  large->reads.include(small->reads);
  large->copies.include(small->copies);
  large->hasIdleCopy |= small->hasIdleCopy;
  large->hasFragileUser |= small->hasFragileUser;
  large->mayBeReadAsVector |= small->mayBeReadAsVector;
  large->mayBeGathered |= small->mayBeGathered;
  large->hasExpand |= small->hasExpand;
  large->isPinned |= small->isPinned;
  large->hasConflict |= small->hasConflict;
  small->mergedInto = large;
}

Buffers::Buffers(Operation *function, const Callers &callers,
                 ArrayRef<Operation *> pending)
    : callers(callers) {
  for (Region &region : function->getRegions()) {
    noteReceived(region.getArguments(), outerMemory);
    Value first;
    for (Value argument : region.getArguments()) {
      if (!isTensor(argument) || !callers.mayComeFrom(Origin::Twin, argument))
        continue;
      first = first ? first : argument;
      views.join(first, argument);
      versions.join(first, argument);
    }
  }
  unsigned next = 0;
  number(function, next,
         llvm::SmallPtrSet<Operation *, 16>(llvm::from_range, pending));
}

void Buffers::noteMemory(Value tensor, Memory memory) {
  versions.of(tensor).memories.insert(memory);
  hasUpdates = true;
}

void Buffers::noteReceived(ValueRange values, Memory memory) {
  for (Value tensor : llvm::make_filter_range(values, isTensor)) {
    if (callers.mayComeFrom(Origin::Memref, tensor))
      noteMemory(tensor, memory);
    if (callers.mayComeFrom(Origin::Expand, tensor))
      versions.of(tensor).hasExpand = true;
  }
}

void Buffers::number(Operation *parent, unsigned &next,
                     const llvm::SmallPtrSetImpl<Operation *> &pending) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      unsigned first = next;
      for (Operation &op : block) {
        unsigned position = next++;
        if (isArithmetic(&op) || pending.contains(&op))
          continue;
        add(&op, position);
        if (op.getNumRegions() != 0 &&
            !op.hasTrait<OpTrait::IsIsolatedFromAbove>())
          number(&op, next, pending);
        spans[&op] = {position, next};
      }
      spans[&block] = {first, next};
    }
  }
}

Buffers::Span Buffers::spanOf(Operation *op) const {
  if (auto found = spans.find(op); found != spans.end())
    return found->second;
  Operation *earlier = op;
  while (earlier && !knows(earlier))
    earlier = earlier->getPrevNode();
  unsigned position =
      earlier ? spans.lookup(earlier).end : spans.lookup(op->getBlock()).begin;
  return {position, position};
}

void Buffers::addRead(OpOperand &use, unsigned position) {
  Value tensor = use.get();
  Operation *op = use.getOwner();
  Group &aliases = views.of(tensor), &family = versions.of(tensor);
  family.hasConflict |=
      !aliases.writes.empty() && *aliases.writes.begin() < position;
  aliases.reads.include({position, position + 1});
  if (isa<tensor::ExtractOp>(op))
    return;
  if (isCopyingView(op))
    aliases.copies.include({position, position + 1});
  // An argument has its buffer already.
  family.insertions +=
      isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(op) &&
      tensor.getDefiningOp();
  if (isa<tensor::InsertSliceOp>(op) &&
      &family == &versions.of(op->getOperand(1)))
    aliases.firstReturn = std::min(aliases.firstReturn, position);
  if (!mayBeIdleCopy(use))
    return;
  // A `linalg.copy` keeps updates apart. If it is dropped, it still sees
  // stores.
  if (isa<linalg::CopyOp>(op)) {
    if (Group &copy = versions.of(op->getResult(0)); &copy != &family)
      copy.memories.insert_range(family.memories);
    return;
  }
  aliases.hasIdleCopy = true;
  for (Value result : op->getResults())
    for (Partition *partition : {&views, &versions})
      partition->join(tensor, result);
}

static bool handsOnToFragileUser(OpOperand &use, const Callers &callers) {
  auto isStridedOrigin = [&](Value origin) {
    return callers.mayComeFrom(Origin::StridedWindow, origin);
  };
  return callers.mayLeadTo(Fate::Misfolded, use) ||
         (callers.mayLeadTo(Fate::Gathered, use) &&
          isStridedWindow(use.get(), isStridedOrigin));
}

void Buffers::addUse(OpOperand &use, unsigned position) {
  TensorUse kind = classify(use);
  Value tensor = use.get();
  Operation *op = use.getOwner();
  if (isRightOnlyOnCopy(op, versions.of(tensor).hasExpand) ||
      handsOnToFragileUser(use, callers))
    versions.of(tensor).hasFragileUser = true;
  if (isa<vector::TransferReadOp>(op) ||
      callers.mayLeadTo(Fate::ReadAsVector, use))
    versions.of(tensor).mayBeReadAsVector = true;
  if (mayBecomeGather(use, callers))
    versions.of(tensor).mayBeGathered = true;
  hasDoubtfulTransfer |= onlySeemsToCoverAll(op);
  if (kind == TensorUse::Read)
    addRead(use, position);
  // The caller may read what is returned.
  else if (kind == TensorUse::Alias && portOf(use))
    versions.of(tensor).hasConflict |= !views.of(tensor).writes.empty();
  if (kind < TensorUse::Alias || asksForNewBuffer(use))
    return;
  for (Value heir : heirsOf(use)) {
    versions.join(tensor, heir);
    if (kind == TensorUse::Alias || isa<SelectLikeOpInterface>(op))
      views.join(tensor, heir);
    versions.of(tensor).isPinned |= isa<BlockArgument>(heir);
  }
  if (kind != TensorUse::Write)
    return;
  Group &group = versions.of(tensor);
  views.of(tensor).writes.insert(position);
  group.writes.insert(position);
  hasUpdates = true;
  group.faultyWrites += onlySeemsToWriteAll(op, callers) ||
                        callers.mayLeadTo(Fate::FaultyWrite, use);
  group.isPinned |=
      isa<tensor::InsertSliceOp>(op) ||
      isa<vector::MaskingOpInterface>(op->getParentOp()) ||
      isa_and_nonnull<bufferization::BufferizationDialect>(op->getDialect());
}

void Buffers::add(Operation *op, unsigned position) {
  for (Memory memory : memoryChangedBy(op)) {
    memoryWrites[memory].insert(position);
    allMemoryWrites.insert(position);
  }
  for (OpOperand &use : op->getOpOperands()) {
    if (isTensor(use.get()))
      addUse(use, position);
    else if (!isa<tensor::ExtractOp, tensor::InsertOp>(op))
      hasDoubtfulTransfer |= callers.mayLeadTo(Fate::DoubtfulIndex, use);
  }
  if (isa<tensor::ExpandShapeOp>(op))
    versions.of(op->getResult(0)).hasExpand = true;
  noteReceived(op->getResults(), anyMemory);
  for (Memory memory : memorySharedBy(op))
    for (ValueRange values :
         {ValueRange(op->getOperands()), ValueRange(op->getResults())})
      for (Value tensor : llvm::make_filter_range(values, isTensor))
        noteMemory(tensor, memory);
}

void Buffers::replace(Operation *op, ArrayRef<Operation *> created,
                      ValueRange replacement) {
  for (Operation *fresh :
       llvm::make_filter_range(created, std::not_fn(isArithmetic))) {
    unsigned position = spanOf(op).begin;
    spans[fresh] = {position, position};
    for (Region &region : fresh->getRegions())
      for (Block &block : region)
        spans[&block] = {position, position};
    add(fresh, position);
  }
  for (auto [from, to] : llvm::zip(op->getResults(), replacement)) {
    if (isTensor(from)) {
      views.join(from, to);
      versions.join(from, to);
    }
  }
}

void Buffers::forget(Operation *op) {
  if (isArithmetic(op))
    return;
  unsigned position = spans.lookup(op).begin;
  spans.erase(op);
  for (Partition *partition : {&views, &versions}) {
    for (OpOperand &use : op->getOpOperands()) {
      if (!isTensor(use.get()) || classify(use) != TensorUse::Write)
        continue;
      Writes &writes = partition->of(use.get()).writes;
      if (auto found = writes.find(position); found != writes.end())
        writes.erase(found);
    }
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
      partition->forget(result);
  }
  for (Value result : op->getResults())
    lastUses.erase(result);
}

Buffers::Span Buffers::after(Value tensor) const {
  Operation *op = tensor.getDefiningOp();
  return {op ? spans.lookup(op).end
             : spans.lookup(tensor.getParentBlock()).begin,
          lastPosition};
}

Buffers::Span Buffers::lifeOf(Value tensor) {
  auto [last, isNew] = lastUses.try_emplace(tensor, 0);
  SmallVector<Value> aliases(isNew, tensor);
  // Bounded, so that each view of a long chain costs a constant.
  constexpr size_t searchLimit = 32;
  for (size_t i = 0; i < aliases.size() && last->second != lastPosition; ++i) {
    for (Operation *user : aliases[i].getUsers()) {
      Operation *outer = tensor.getParentBlock()->findAncestorOpInBlock(*user);
      last->second =
          std::max(last->second,
                   outer && i < searchLimit ? spanOf(outer).end : lastPosition);
      if (isAliasingView(user))
        aliases.push_back(user->getResult(0));
    }
  }
  return {after(tensor).begin, last->second};
}

/// Whether a run of `op` enters at most one of its regions, once.
static bool takesOneBranch(Operation *op) {
  auto branches = dyn_cast<RegionBranchOpInterface>(op);
  return branches && !branches.hasLoop();
}

Buffers::Spans Buffers::between(Value tensor, Operation *op) const {
  auto upTo = [&](unsigned begin, Operation *last, bool withContent) {
    Span own = spanOf(last);
    return Span{begin, std::max(own.begin + 1, withContent ? own.end : 0)};
  };
  Block *home = tensor.getParentBlock();
  Spans stretch;
  bool repeats = false;
  for (; op->getParentRegion() != home->getParent(); op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    // Its region may run at any later time, as that of `async.execute` does.
    if (!parent->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
        !isa<MemoryEffectOpInterface>(parent))
      return {after(tensor)};
    stretch.push_back(upTo(spans.lookup(op->getBlock()).begin, op, repeats));
    repeats = !op->getParentRegion()->hasOneBlock() || !takesOneBranch(parent);
  }
  if (op->getBlock() == home) {
    stretch.push_back(upTo(after(tensor).begin, op, repeats));
    return stretch;
  }
  // Branches may lead through any other block.
  Region &region = *home->getParent();
  return {{spans.lookup(&region.front()).begin, spans.lookup(home).begin},
          {after(tensor).begin, spans.lookup(&region.back()).end}};
}

unsigned Buffers::count(const Writes &writes, ArrayRef<Span> stretch) {
  unsigned total = 0;
  for (Span span : stretch)
    for (auto write = writes.lower_bound(span.begin);
         write != writes.end() && *write < span.end && total < 2; ++write)
      ++total;
  return total;
}

bool Buffers::memoryChanges(Value tensor, ArrayRef<Span> stretch) {
  return llvm::any_of(versions.of(tensor).memories, [&](Memory memory) {
    if (memory == anyMemory)
      return count(allMemoryWrites, stretch) != 0;
    return count(memoryWrites[memory], stretch) != 0 ||
           count(memoryWrites[anyMemory], stretch) != 0;
  });
}
