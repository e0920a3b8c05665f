// Writes a counterexample down as a program.

#include "Proofs/Counterexample.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
class Writer {
public:
  Writer(Evaluator &e, const z3::model &model, Location location)
      : e(e), model(model), builder(location, location.getContext()) {}

  /// Ops that give `value` as it is in the model; null if there are none.
  Value constantFor(const Symbol &symbol, Type type);
  Value number(const Expr &term, Type type);
  /// The part of the new result that `goal` is about.
  Value observe(Value result, const Goal &goal);
  void print(Value number);
  void keepAlive(Value value);

  Evaluator &e;
  const z3::model &model;
  ImplicitLocOpBuilder builder;

private:
  int64_t integer(const Expr &term) {
    return valueOf(model, term).get_numeral_int64();
  }
  Value tensorFor(const Symbol &symbol, Type element);
};
} // namespace

Value Writer::number(const Expr &term, Type type) {
  TypedAttr value = valueIn(model, term, type);
  return value ? arith::ConstantOp::create(builder, value) : Value();
}

Value Writer::tensorFor(const Symbol &symbol, Type element) {
  constexpr int64_t rankLimit = 64, elementLimit = 1 << 23;
  if (integer(*symbol.rank) > rankLimit)
    return {};
  SmallVector<int64_t> sizes;
  for (int64_t dim : llvm::seq(integer(*symbol.rank)))
    sizes.push_back(integer(symbol.sizeAt(e.integer(dim))));
  auto type = RankedTensorType::get(sizes, element);
  if (!element.isIntOrIndexOrFloat() || type.getNumElements() > elementLimit)
    return {};
  SmallVector<Attribute> elements;
  for (int64_t i : llvm::seq(type.getNumElements()))
    elements.push_back(
        valueIn(model, symbol.atFlat(e.integer(i)).value, element));
  // A copy, so that a read out of bounds is not folded away.
  Value constant = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(type, elements));
  return bufferization::AllocTensorOp::create(builder, type, ValueRange(),
                                              constant);
}

Value Writer::constantFor(const Symbol &symbol, Type type) {
  Type index = builder.getIndexType();
  if (symbol.valid && !valueOf(model, *symbol.valid).is_true())
    return {};
  if (isa<shape::SizeType>(type))
    return shape::IndexToSizeOp::create(builder,
                                        number(symbol.scalar().value, index));
  if (isa<shape::ShapeType>(type)) {
    Value extents = tensorFor(symbol, index);
    return extents ? shape::FromExtentTensorOp::create(builder, extents)
                   : Value();
  }
  if (isa<TensorType>(type)) {
    Value exact = tensorFor(symbol, getElementTypeOrSelf(type));
    return exact ? tensor::CastOp::create(builder, type, exact) : Value();
  }
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.isScalable())
    return symbol.lanes.size() == 1 ? number(symbol.scalar().value, type)
                                    : Value();
  SmallVector<Attribute> lanes;
  for (const Lane &lane : symbol.lanes)
    lanes.push_back(valueIn(model, lane.value, vector.getElementType()));
  return arith::ConstantOp::create(builder,
                                   DenseElementsAttr::get(vector, lanes));
}

Value Writer::observe(Value result, const Goal &goal) {
  Type index = builder.getIndexType();
  if (goal.aspect == Goal::Aspect::Validity) {
    if (isa<shape::SizeType>(result.getType()))
      result = shape::FromExtentsOp::create(builder, result);
    return shape::ShapeEqOp::create(builder, ValueRange{result, result});
  }
  if (isa<shape::SizeType>(result.getType()))
    return shape::SizeToIndexOp::create(builder, index, result);
  if (isa<shape::ShapeType>(result.getType()))
    result = shape::ToExtentTensorOp::create(
        builder, shape::getExtentTensorType(builder.getContext()), result);
  SmallVector<Value> position;
  SmallVector<int64_t> numbers;
  for (const Expr &term : goal.index) {
    position.push_back(number(term, index));
    numbers.push_back(integer(term));
  }
  if (isa<VectorType>(result.getType()))
    return vector::ExtractOp::create(builder, result, numbers);
  if (!isa<RankedTensorType>(result.getType()))
    return result;
  if (goal.aspect == Goal::Aspect::Size)
    return tensor::DimOp::create(builder, result, position[0]);
  return tensor::ExtractOp::create(builder, result, position);
}

/// Floats are printed as their bits, so that every difference shows.
void Writer::print(Value number) {
  if (auto real = dyn_cast<FloatType>(number.getType()))
    number = arith::BitcastOp::create(
        builder, builder.getIntegerType(real.getWidth()), number);
  vector::PrintOp::create(builder, number);
}

void Writer::keepAlive(Value value) {
  if (value.getType().isIntOrIndexOrFloat())
    print(value);
  else if (isa<VectorType>(value.getType()))
    vector::PrintOp::create(builder, value);
}

OwningOpRef<ModuleOp> proofs::buildReproducer(Evaluator &e,
                                              const z3::model &model,
                                              const Goal &goal,
                                              const Rewrite &rewrite) {
  Writer writer(e, model, rewrite.start->getLoc());
  ImplicitLocOpBuilder &builder = writer.builder;
  builder.getContext()
      ->loadDialect<bufferization::BufferizationDialect, func::FuncDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToEnd(module->getBody());
  builder.setInsertionPointToEnd(
      func::FuncOp::create(builder, "main", builder.getFunctionType({}, {}))
          .addEntryBlock());

  IRMapping copies;
  bool isComplete = true;
  auto provide = [&](Value value) {
    Operation *owner = value.getDefiningOp()
                           ? value.getDefiningOp()
                           : value.getParentBlock()->getParentOp();
    if (copies.contains(value) ||
        llvm::any_of(rewrite.created,
                     [&](Operation *op) { return op->isAncestor(owner); }))
      return;
    copies.map(value, writer.constantFor(e.get(value), value.getType()));
    isComplete &= bool(copies.lookup(value));
  };
  for (Operation *op : rewrite.created)
    op->walk(
        [&](Operation *part) { llvm::for_each(part->getOperands(), provide); });
  llvm::for_each(llvm::make_second_range(rewrite.results), provide);
  // Running a program does not show poison.
  bool showsPoison = llvm::any_of(goal.values, [&](const Lane &lane) {
    return valueOf(model, lane.poison).is_true();
  });
  if (!isComplete || showsPoison)
    return nullptr;
  for (Operation *op : rewrite.created)
    if (!rewrite.created.contains(op->getParentOp()) &&
        !llvm::is_contained(rewrite.newOps, op))
      builder.clone(*op, copies);
  for (Operation *op : rewrite.newOps)
    builder.clone(*op, copies);

  if (goal.result) {
    Value expected = writer.number(goal.values[0].value, goal.type);
    Value actual = writer.observe(copies.lookup(goal.result), goal);
    if (!expected || expected.getType() != actual.getType())
      return nullptr;
    writer.print(expected);
    writer.print(actual);
  } else {
    // The fault is in computing these, so they must not be dead.
    for (Value value : llvm::make_second_range(rewrite.results))
      writer.keepAlive(copies.lookup(value));
  }
  func::ReturnOp::create(builder);
  return module;
}

FailureOr<std::string> proofs::lowerForRunner(ModuleOp reproducer) {
  if (!reproducer)
    return failure();
  registerAllPasses();
  PassManager passes(reproducer.getContext());
  FailureOr<RuleSet> reshapes =
      RuleSet::load({"ExtractOfExpand"}, reproducer.getLoc());
  // Stock MLIR cannot lower the shape dialect's own types, nor every reshape.
  if (failed(applySequence("refold_lower_shapes", reproducer)) ||
      failed(reshapes) || failed(reshapes->apply(reproducer)) ||
      failed(parsePassPipeline(
          "generate-runtime-verification,"
          "func.func(lower-vector-multi-reduction,lower-vector-mask),"
          "convert-elementwise-to-linalg,one-shot-bufferize,"
          "convert-linalg-to-loops,convert-vector-to-scf,"
          "expand-strided-metadata,affine-expand-index-ops,lower-affine,"
          "convert-scf-to-cf,convert-vector-to-llvm,convert-arith-to-llvm,"
          "finalize-memref-to-llvm,convert-to-llvm,reconcile-unrealized-casts",
          passes)) ||
      failed(passes.run(reproducer)))
    return failure();
  std::string text;
  llvm::raw_string_ostream(text) << reproducer << '\n';
  return text;
}
