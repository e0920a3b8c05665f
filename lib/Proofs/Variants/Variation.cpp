// Rebuilds the ops of an example, one by one.

#include "Proofs/Variants/Variation.h"

#include "Terms/Effects.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

Variation::Variation(func::FuncOp example, func::FuncOp variant, Dice &dice)
    : dice(dice), builder(example.getLoc(), example.getContext()),
      example(example), variant(variant),
      change(dice.oneOf({10, 30, 60, 100})) {}

/// `op`, or null if it is not valid.
static Operation *ifValid(Operation *op) {
  if (!op || succeeded(verify(op)))
    return op;
  op->erase();
  return nullptr;
}

Operation *Variation::copy(Operation *op, ValueRange operands,
                           TypeRange types) {
  Operation *result = builder.insert(
      Operation::create(op->getLoc(), op->getName(), types, operands,
                        op->getDiscardableAttrDictionary(),
                        op->getPropertiesStorage(), {}, op->getNumRegions()));
  for (auto [from, to] :
       llvm::zip_equal(op->getRegions(), result->getRegions())) {
    if (from.empty())
      continue;
    Block &block = to.emplaceBlock();
    for (BlockArgument old : from.getArguments())
      block.addArgument(retyped(old.getType()), old.getLoc());
    if (!from.hasOneBlock() || failed(rebuildBody(from.front(), block))) {
      result->erase();
      return nullptr;
    }
  }
  return ifValid(result);
}

LogicalResult Variation::rebuildBody(Block &from, Block &to) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(&to);
  for (BlockArgument old : from.getArguments())
    values[old] =
        to.args_empty()
            ? fresh(old.getType())
            : to.getArgument(old.getArgNumber() % to.getNumArguments());
  for (Operation &op : from) {
    if (!op.hasTrait<OpTrait::IsTerminator>()) {
      if (failed(rebuild(&op)))
        return failure();
      continue;
    }
    SmallVector<Value> yielded =
        llvm::map_to_vector(op.getOperands(), [&](Value old) {
          return like(old, retyped(old.getType()));
        });
    builder.insert(op.cloneWithoutRegions())->setOperands(yielded);
  }
  return success();
}

Operation *Variation::kept(Operation *op) {
  return copy(op,
              llvm::map_to_vector(
                  op->getOperands(),
                  [&](Value old) { return like(old, retyped(old.getType())); }),
              llvm::map_to_vector(op->getResultTypes(),
                                  [&](Type old) { return retyped(old); }));
}

/// The shape dialect takes most things in two forms.
static Type otherForm(Type type) {
  MLIRContext *context = type.getContext();
  if (type.isIndex())
    return shape::SizeType::get(context);
  if (shape::isExtentTensorType(type))
    return shape::ShapeType::get(context);
  if (isa<shape::SizeType>(type))
    return IndexType::get(context);
  return isa<shape::ShapeType>(type) ? shape::getExtentTensorType(context)
                                     : type;
}

static bool isTame(Type type, Type original) {
  auto shaped = dyn_cast<ShapedType>(type),
       model = dyn_cast<ShapedType>(original);
  if (!shaped || !model || !shaped.hasRank() || !model.hasRank())
    return type == original;
  return shaped.getRank() == model.getRank() &&
         !llvm::is_contained(shaped.getShape(), 0);
}

/// For any op whose attributes do not depend on its operands.
Operation *Variation::onOtherOperands(Operation *op) {
  bool isOnShapes = isa_and_nonnull<shape::ShapeDialect>(op->getDialect());
  bool isLanewise = op->hasTrait<OpTrait::Elementwise>();
  ShapedType model;
  auto fitted = [&](Type type) {
    type = retyped(type);
    return model && isa<ShapedType>(type)
               ? model.cloneWith(std::nullopt, getElementTypeOrSelf(type))
               : type;
  };
  if (isLanewise) {
    // An operand that is already there decides.
    auto shaped = llvm::filter_to_vector(op->getOperands(), [](Value old) {
      return isa<ShapedType>(old.getType());
    });
    auto *known =
        llvm::find_if(shaped, [&](Value old) { return !isOpen(old); });
    if (!shaped.empty())
      model = dyn_cast<ShapedType>(
          source(known == shaped.end() ? shaped[0] : *known).getType());
  }
  SmallVector<Value> operands;
  for (Value old : op->getOperands())
    operands.push_back(model ? like(old, fitted(old.getType()))
                       : isOnShapes && dice.percent(20)
                           ? fresh(varied(otherForm(old.getType())))
                           : source(old));
  // Some verifiers crash on a rank that does not fit, or on a size of 0.
  if (!isOnShapes && !isLanewise)
    for (auto [old, operand] : llvm::zip_equal(op->getOperands(), operands))
      if (!isTame(operand.getType(), retyped(old.getType())))
        operand = fresh(retyped(old.getType()));
  if (isOnShapes && op->hasTrait<OpTrait::VariadicOperands>() &&
      !operands.empty()) {
    if (dice.percent(20))
      operands.pop_back();
    else if (operands.size() < 4 && dice.percent(25))
      operands.push_back(fresh(varied(operands.back().getType())));
  }

  SmallVector<Type> types = llvm::map_to_vector(op->getResultTypes(), fitted);
  if (auto updates = dyn_cast<DestinationStyleOpInterface>(op))
    for (auto [type, init] : llvm::zip(types, updates.getDpsInitsMutable()))
      type = operands[init.getOperandNumber()].getType();
  for (Type &type : types)
    if (isOnShapes && shape::isExtentTensorType(type) && dice.percent(70))
      type = shape::getExtentTensorType(op->getContext());
  bool swapsFirst = isOnShapes && dice.percent(25);
  for (bool swaps : {swapsFirst, !swapsFirst}) {
    if (swaps && !isOnShapes)
      continue;
    if (Operation *result =
            copy(op, operands,
                 swaps ? llvm::map_to_vector(types, otherForm) : types))
      return result;
  }
  return nullptr;
}

Operation *Variation::rebuildUnmasked(Operation *op) {
  bool fits = llvm::all_of(op->getOperands(), [&](Value old) {
    return isOpen(old) || values[old].getType() == retyped(old.getType());
  });
  bool keeps = fits && !dice.percent(change);
  if (Operation *result = keeps ? kept(op) : nullptr)
    return result;
  for (auto *redraw : {redrawView, redrawStructured, redrawVector})
    if (Operation *result = ifValid(redraw(*this, op)))
      return result;
  if (Operation *result = onOtherOperands(op))
    return result;
  return keeps ? nullptr : kept(op);
}

LogicalResult Variation::rebuild(Operation *op) {
  // Constants are made where they are needed, in the type that is needed.
  if (isa<arith::ConstantOp>(op))
    return success();

  auto masking = dyn_cast<vector::MaskOp>(op);
  bool isUnwrapped =
      masking && masking.getMaskableOp() && !masking.hasPassthru();
  Operation *result =
      rebuildUnmasked(isUnwrapped ? masking.getMaskableOp() : op);
  if (!result || result->getNumResults() != op->getNumResults())
    return failure();

  auto maskable = dyn_cast<vector::MaskableOpInterface>(result);
  auto transfer = dyn_cast<VectorTransferOpInterface>(result);
  if (maskable && !isa<vector::MaskOp>(op->getParentOp()) &&
      !(transfer &&
        (transfer.getMask() || transfer.getVectorType().getRank() == 0)) &&
      isUnwrapped != dice.percent(change / 5)) {
    builder.setInsertionPoint(result);
    Value mask = like(masking ? masking.getMask() : Value(),
                      maskable.getExpectedMaskType());
    result = vector::maskOperation(builder, result, mask);
    builder.setInsertionPointAfter(result);
  }
  for (auto [old, value] :
       llvm::zip_equal(op->getResults(), result->getResults()))
    values[old] = value;
  if (op->use_empty())
    wereUnused.insert(result);
  return success();
}

void Variation::disturbMemory() {
  auto buffers = llvm::filter_to_vector(
      variant.front().getArguments(),
      [](Value argument) { return isa<MemRefType>(argument.getType()); });
  if (buffers.empty())
    return;
  Value buffer = dice.oneOf(buffers);
  auto type = cast<MemRefType>(buffer.getType());
  Value stored = argument(type.getElementType());
  memref::StoreOp::create(builder, stored, buffer, indices({}, type.getRank()));
}

LogicalResult Variation::run() {
  chooseSubstitution();
  builder.setInsertionPointToEnd(variant.addEntryBlock());
  for (Operation &op : example.front().without_terminator()) {
    if (dice.percent(5))
      disturbMemory();
    if (failed(rebuild(&op)))
      return failure();
  }
  SmallVector<Value> returned;
  for (Value old : example.front().getTerminator()->getOperands())
    if (old.getDefiningOp())
      returned.push_back(isOpen(old) ? source(old) : values[old]);
  func::ReturnOp::create(builder, returned);

  // Operands that have lost their use would pile up.
  variant.getBody().walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](Operation *op) {
        if (op->use_empty() && isRemovable(op) && !wereUnused.contains(op))
          op->erase();
      });
  variant.front().eraseArguments(
      [](BlockArgument argument) { return argument.use_empty(); });
  variant.setType(builder.getFunctionType(variant.front().getArgumentTypes(),
                                          ValueRange(returned)));
  return success();
}
