// Programs: one function, with the symbols that it names.

#include "Proofs/Variants/Variation.h"

#include "Pipeline/IndexWidth.h"
#include "Proofs/Numbers.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

func::FuncOp proofs::functionOf(ModuleOp program) {
  return cast<func::FuncOp>(program.getBody()->back());
}

/// With the attributes of the module of `function`, and all that `function`
/// names in it. Functions lose their bodies.
static OwningOpRef<ModuleOp> surroundingsOf(func::FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  OwningOpRef<ModuleOp> program = ModuleOp::create(function.getLoc());
  (*program)->setDiscardableAttrs(module->getDiscardableAttrDictionary());
  llvm::SetVector<Operation *> named;
  if (auto uses = SymbolTable::getSymbolUses(function))
    for (const SymbolTable::SymbolUse &use : *uses)
      named.insert(module.lookupSymbol(use.getSymbolRef().getRootReference()));
  for (Operation *symbol : named) {
    if (!symbol || symbol == function)
      continue;
    bool isFunction = isa<func::FuncOp>(symbol);
    program->push_back(isFunction ? symbol->cloneWithoutRegions()
                                  : symbol->clone());
    if (isFunction)
      functionOf(*program).setPrivate();
  }
  return program;
}

/// Leaves `root`, what uses it, all effects, and what these depend on.
static void slice(func::FuncOp function, Operation *root) {
  Block &body = function.front();
  DenseSet<Operation *> kept = {body.findAncestorOpInBlock(*root)};
  auto usersOf = [&](Operation &op) {
    return llvm::map_range(op.getUsers(), [&](Operation *user) {
      return body.findAncestorOpInBlock(*user);
    });
  };
  for (Operation &op : body)
    if (kept.contains(&op))
      kept.insert_range(usersOf(op));
  kept.erase(body.getTerminator());
  for (Operation &op : llvm::reverse(body.without_terminator()))
    if (!isRemovable(&op) || llvm::any_of(usersOf(op), [&](Operation *user) {
          return kept.contains(user);
        }))
      kept.insert(&op);

  SmallVector<Value> returned;
  for (Value value : body.getTerminator()->getOperands())
    if (kept.contains(value.getDefiningOp()))
      returned.push_back(value);
  body.getTerminator()->setOperands(returned);
  kept.insert(body.getTerminator());
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (!kept.contains(&op))
      op.erase();
  function.removeResAttrsAttr();
  function.setType(FunctionType::get(
      function.getContext(), body.getArgumentTypes(), ValueRange(returned)));
}

OwningOpRef<ModuleOp> proofs::programOf(func::FuncOp function,
                                        Operation *root) {
  OwningOpRef<ModuleOp> program = surroundingsOf(function);
  IRMapping copies;
  program->push_back(function->clone(copies));
  if (root && function.getBody().hasOneBlock() &&
      SymbolTable::symbolKnownUseEmpty(function, function))
    slice(functionOf(*program), copies.lookup(root));
  return program;
}

/// The verifier lets an index constant be too wide, and a kind misfit its type.
static bool makesSense(func::FuncOp function) {
  unsigned width = statedIndexWidth(function).value_or(64);
  bool fits = true;
  auto look = [&](const APInt &number) { fits &= number.isSignedIntN(width); };
  function.walk([&](Operation *op) {
    if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
      fits &= fitsKind(reduction.getKind(),
                       getElementTypeOrSelf(reduction.getType()));
    Attribute value;
    if (op->getNumResults() != 1 ||
        !getElementTypeOrSelf(op->getResult(0)).isIndex() ||
        !matchPattern(op, m_Constant(&value)))
      return;
    if (auto dense = dyn_cast<DenseIntElementsAttr>(value))
      llvm::for_each(dense, look);
    if (auto number = dyn_cast<IntegerAttr>(value))
      look(number.getValue());
  });
  return fits;
}

/// Takes the encoding off some tensors, so that each guard against one is tried
/// by itself.
static void dropSomeEncodings(func::FuncOp function, Dice &dice) {
  auto maybeDrop = [&](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (type && type.getEncoding() && dice.percent(60))
      value.setType(type.dropEncoding());
  };
  llvm::for_each(function.getArguments(), maybeDrop);
  function.getBody().walk(
      [&](Operation *op) { llvm::for_each(op->getResults(), maybeDrop); });
  if (function.getBody().hasOneBlock())
    function.setType(FunctionType::get(
        function.getContext(), function.front().getArgumentTypes(),
        function.front().getTerminator()->getOperandTypes()));
}

int64_t proofs::mostLanesIn(Operation *function) {
  int64_t lanes = 0;
  function->walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (auto vector = dyn_cast<VectorType>(type))
        lanes = std::max(lanes, vector.getNumElements());
  });
  return lanes;
}

OwningOpRef<ModuleOp> proofs::variantOf(ModuleOp program, Dice &dice) {
  func::FuncOp example = functionOf(program);
  OwningOpRef<ModuleOp> variant = surroundingsOf(example);
  Builder builder(program.getContext());
  bool isRebuilt = example.getBody().hasOneBlock() && dice.percent(85);
  variant->push_back(
      isRebuilt ? func::FuncOp::create(example.getLoc(), example.getName(),
                                       builder.getFunctionType({}, {}))
                : example.clone());
  if (isRebuilt && failed(Variation(example, functionOf(*variant), dice).run()))
    return nullptr;
  if (!isRebuilt || dice.percent(40))
    tweakAttributes(functionOf(*variant), dice);

  dropSomeEncodings(functionOf(*variant), dice);

  StringRef layout = DLTIDialect::kDataLayoutAttrName;
  if (dice.percent(50))
    (*variant)->removeAttr(layout);
  bool castsIndices = variant
                          ->walk([](Operation *op) {
                            return isIndexCast(op) ? WalkResult::interrupt()
                                                   : WalkResult::advance();
                          })
                          .wasInterrupted();
  if (dice.percent(castsIndices ? 20 : 3))
    (*variant)->setAttr(
        layout, DataLayoutSpecAttr::get(
                    builder.getContext(),
                    {DataLayoutEntryAttr::get(builder.getIndexType(),
                                              builder.getI32IntegerAttr(32))}));
  constexpr int64_t laneLimit = 1024;
  if (mostLanesIn(*variant) > std::max(mostLanesIn(example), laneLimit) ||
      failed(verify(*variant)) || !makesSense(functionOf(*variant)))
    return nullptr;
  return variant;
}
