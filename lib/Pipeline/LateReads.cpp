#include "Pipeline/LateReads.h"

#include "Pipeline/IndexWidth.h"
#include "Pipeline/Search.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr size_t searchLimit = 32;

static constexpr StringRef tooLate =
    "stock MLIR would compute the source where it is read, after its inputs "
    "may have changed";
static constexpr StringRef branchInBody =
    "stock MLIR would move a branch into a linalg body, which could no longer "
    "be vectorized";

bool refold::movesIntoReads(Operation *op) {
  return isa_and_nonnull<tensor::GenerateOp>(op) ||
         (isIndexCast(op) && isTensor(op->getResult(0)));
}

/// Whether stock MLIR may drop the op at `use`, alone or with another.
static bool mayVanish(OpOperand &use) {
  Operation *op = use.getOwner();
  return isAliasingView(op)
             ? use.getOperandNumber() == 0
             : isCopyingView(op) && classify(use) == TensorUse::Read &&
                   mayBeIdleCopy(use);
}

/// The source of such an op that gives `tensor`, or null.
static Value idleSourceOf(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  return op && op->getNumOperands() != 0 && isTensor(op->getOperand(0)) &&
                 mayVanish(op->getOpOperand(0))
             ? op->getOperand(0)
             : Value();
}

/// The tensor that a read of `tensor` gets at once such ops are gone.
static Value behindIdleOps(Value tensor) {
  Value origin = followBack(tensor, idleSourceOf, longWalk);
  return origin && succeeded(verifyCompatibleShape(origin.getType(),
                                                   tensor.getType()))
             ? origin
             : tensor;
}

/// Whether no late tensor lies behind `tensor`. A long chain is walked once.
static bool isSurelyEager(Value tensor, const BuiltRewrite &rewrite,
                          Survey &survey) {
  SmallVector<Value, searchLimit> chain;
  auto step = [&](Value later) {
    chain.push_back(later);
    return survey.eager.contains(later) ? Value() : idleSourceOf(later);
  };
  Value origin = followBack(tensor, step, longWalk);
  if (!origin || movesIntoReads(origin.getDefiningOp()) ||
      survey.callers.mayComeFrom(Origin::LateInput, origin))
    return false;
  // A new op may yet be taken back.
  if (chain.size() > 4)
    survey.eager.insert_range(ArrayRef(chain).drop_while([&](Value link) {
      return llvm::is_contained(rewrite.created, link.getDefiningOp());
    }));
  return true;
}

std::optional<bool> refold::findLateInput(Operation *op,
                                          function_ref<bool(Value)> test) {
  Reached inputs;
  auto addInputsOf = [&](Operation *producer) {
    forEachElementUse(producer, [&](OpOperand &use) {
      inputs.insert(behindIdleOps(use.get()));
    });
  };
  addInputsOf(op);
  size_t steps = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (test(inputs[i]))
      return true;
    if (!movesIntoReads(inputs[i].getDefiningOp()))
      continue;
    if (++steps == searchLimit)
      return std::nullopt;
    addInputsOf(inputs[i].getDefiningOp());
  }
  return false;
}

/// The outermost linalg op or `tensor.generate` around `op`, or null.
static Operation *bodyOwnerOf(Operation *op) {
  Operation *owner = nullptr;
  while ((op = op->getParentOp()) &&
         !op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    if (isa<linalg::LinalgOp, tensor::GenerateOp>(op))
      owner = op;
  return owner;
}

/// Whether the op that gives `tensor` may move into another function.
static bool mayMoveAway(OpOperand &use, bool isGenerated,
                        const Callers &callers) {
  return callers.mayLeadTo(Fate::Fused, use) ||
         (isGenerated && callers.mayLeadTo(Fate::ReadAsScalar, use));
}

Host refold::lastHost(Operation *reader, const Callers &callers) {
  Operation *host = bodyOwnerOf(reader);
  if (!host)
    return {reader};
  bool isGenerated = isa<tensor::GenerateOp>(host);
  auto leaves = [&](OpOperand &use, Reached &reached) {
    if (classify(use) != TensorUse::Size)
      reached.insert_range(llvm::make_filter_range(outputsOf(use), isTensor));
    return mayMoveAway(use, isGenerated, callers);
  };
  auto unknown = [&] {
    return Host{nullptr, llvm::any_of(host->getResults(), [&](Value result) {
                  return findUse(result, leaves).value_or(true);
                })};
  };
  for (size_t step = 0; step < searchLimit; ++step) {
    OpOperand *next = nullptr;
    for (OpOperand &use : host->getUses()) {
      if (!isTensor(use.get()) || classify(use) == TensorUse::Size)
        continue;
      // Fusion needs one consumer, but each read takes in a `tensor.generate`.
      if (next && next->getOwner() != use.getOwner())
        return isGenerated ? unknown() : Host{host};
      next = &use;
    }
    if (!next)
      return {host};
    if (mayMoveAway(*next, isGenerated, callers) || !receiversOf(*next).empty())
      return unknown();
    Operation *user = next->getOwner();
    if (isGenerated && isa<tensor::ExtractOp>(user)) {
      Operation *outer = bodyOwnerOf(user);
      host = outer ? outer : user;
      isGenerated = isa<tensor::GenerateOp>(host);
      continue;
    }
    // Reshapes fuse with their producers too.
    if (!isa<linalg::GenericOp, linalg::MapOp>(user) && !mayVanish(*next) &&
        !user->hasTrait<OpTrait::Elementwise>())
      return {host};
    host = user;
    isGenerated &= mayVanish(*next) || movesIntoReads(user);
  }
  return unknown();
}

bool refold::mayMoveIntoLinalgBody(Operation *generate,
                                   const Callers &callers) {
  auto takesItIn = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    if (mayVanish(use))
      reached.insert(user->getResult(0));
    else if (isa<tensor::ExtractOp>(user) &&
             isa<tensor::GenerateOp>(user->getParentOp()))
      reached.insert(user->getParentOp()->getResult(0));
    return isa<tensor::ExtractOp>(user)
               ? isInVectorizableBody(user)
               : callers.mayLeadTo(Fate::Gathered, use);
  };
  return isa<tensor::GenerateOp>(generate) &&
         findUse(generate->getResult(0), takesItIn).value_or(true);
}

/// Whether `rewrite` puts the first branch into a body that may move there.
static bool addsBranchToBody(const BuiltRewrite &rewrite,
                             const Callers &callers) {
  Block *body = rewrite.anchor->getBlock();
  auto isOldBranch = [&](Operation &op) {
    return op.getNumRegions() != 0 && !llvm::is_contained(rewrite.created, &op);
  };
  return isa<tensor::GenerateOp>(body->getParentOp()) &&
         llvm::any_of(rewrite.created,
                      [](Operation *op) { return op->getNumRegions() != 0; }) &&
         mayMoveIntoLinalgBody(body->getParentOp(), callers) &&
         llvm::none_of(*body, isOldBranch);
}

/// The part of the function in which the scalar reads that `rewrite` builds or
/// hands a tensor to may run, from where `tensor` is computed.
static Buffers::Spans readingOf(const BuiltRewrite &rewrite, Value tensor,
                                bool isHandedOn, Survey &survey) {
  Buffers &known = survey.buffersAround(rewrite);
  Operation *last =
      isHandedOn ? nullptr : lastHost(rewrite.anchor, survey.callers).op;
  if (last && tensor.getParentRegion()->isAncestor(last->getParentRegion())) {
    Buffers::Spans stretch = known.between(tensor, rewrite.anchor);
    stretch.append(known.between(tensor, last));
    return stretch;
  }
  Buffers::Span stretch = known.after(tensor);
  auto endsThere = [](OpOperand &use) {
    return classify(use) <= TensorUse::Read && !bodyOwnerOf(use.getOwner());
  };
  if (isHandedOn && tensor.getDefiningOp() == rewrite.anchor &&
      llvm::all_of(tensor.getUses(), endsThere))
    stretch = known.lifeOf(tensor);
  return {stretch};
}

/// `tensor` is the result of `producer`, or will be replaced by it.
static bool mayOutliveInput(const BuiltRewrite &rewrite, Operation *producer,
                            Value tensor, bool isHandedOn, Survey &survey) {
  auto changes = [&](Value input) {
    if (survey.callers.mayComeFrom(Origin::LateInput, input))
      return true;
    if (llvm::is_contained(rewrite.created, input.getDefiningOp()) ||
        survey.isUnchanging(input))
      return false;
    Buffers &known = survey.buffersAround(rewrite);
    Buffers::Spans stretch = readingOf(rewrite, tensor, isHandedOn, survey);
    // An input of an input was read even earlier.
    stretch.push_back({known.after(input).begin, known.after(tensor).begin});
    const Buffers::Group &versions = known.versionsOf(input);
    // A shape op is worth a copy of a few extents, unless none can be made.
    return known.memoryChanges(input, stretch) ||
           ((versions.isPinned || !rewrite.lowersShapeOp()) &&
            Buffers::count(versions.writes, stretch) != 0);
  };
  std::optional<bool> found = findLateInput(producer, changes);
  return found ? *found : survey.buffersAround(rewrite).hasUpdates;
}

/// Why scalar reads must not get at `tensor`. They are the root's own or, if it
/// is `replaced`, the users of that result.
static StringRef objectionToReading(const BuiltRewrite &rewrite, Value tensor,
                                    Value replaced, Survey &survey) {
  if (isSurelyEager(tensor, rewrite, survey))
    return "";
  tensor = behindIdleOps(tensor);
  Operation *producer = tensor.getDefiningOp();
  if (!movesIntoReads(producer))
    return survey.callers.mayComeFrom(Origin::LateInput, tensor) ? tooLate : "";
  bool isNew = llvm::is_contained(rewrite.created, producer);
  if (isNew && !replaced)
    return "";
  if (mayOutliveInput(rewrite, producer, isNew ? replaced : tensor, !!replaced,
                      survey))
    return tooLate;
  bool isReadInBody =
      replaced ? llvm::any_of(replaced.getUsers(), isInVectorizableBody)
               : isInVectorizableBody(rewrite.anchor);
  return isReadInBody && producer->getNumRegions() != 0 &&
                 !isVectorizableBody(producer->getRegion(0).front())
             ? branchInBody
             : "";
}

StringRef refold::lateReadObjectionTo(const BuiltRewrite &rewrite,
                                      Survey &survey) {
  llvm::SmallDenseSet<Value, 4> seen;
  if (isa<tensor::ExtractOp>(rewrite.anchor))
    seen.insert(rewrite.anchor->getOperand(0));
  StringRef objection =
      addsBranchToBody(rewrite, survey.callers) ? branchInBody : "";
  for (Operation *op : rewrite.created)
    if (objection.empty() && isa<tensor::ExtractOp>(op) &&
        seen.insert(op->getOperand(0)).second)
      objection = objectionToReading(rewrite, op->getOperand(0), {}, survey);
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement))
    if (objection.empty() && isTensor(to))
      objection = objectionToReading(rewrite, to, from, survey);
  return objection;
}
