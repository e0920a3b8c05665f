// The meaning of `tensor` ops.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// The sizes of the result of `op`, with `dynamic` for each `?`.
static Exprs sizesFrom(Evaluator &e, Operation *op, ValueRange dynamic) {
  Exprs sizes = e.numbers(
      op, getMixedValues(cast<ShapedType>(op->getResultTypes()[0]).getShape(),
                         dynamic, op->getContext()));
  e.require(op, e.areSizes(sizes), badSizes);
  return sizes;
}

static Symbol expand(Evaluator &e, tensor::ExpandShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  return e.flatTensor(expandedSizes(e, op, source.sizes,
                                    op.getMixedOutputShape(),
                                    op.getReassociationIndices()),
                      source.atFlat);
}

static Symbol collapse(Evaluator &e, tensor::CollapseShapeOp op) {
  const Symbol &source = e.get(op.getSrc());
  return e.flatTensor(
      collapsedSizes(e, source.sizes, op.getReassociationIndices()),
      source.atFlat);
}

static Symbol reshape(Evaluator &e, tensor::ReshapeOp op) {
  const Symbol &source = e.get(op.getSource()), &shape = e.get(op.getShape());
  auto extentAt = [&e, &shape, from = op.getShape().getType().getElementType(),
                   index = IndexType::get(op.getContext())](const Expr &dim) {
    Lane extent = shape.at({dim});
    return Lane(asSigned(e, castInteger(e, extent.value, from, index,
                                        /*isSigned=*/true)),
                extent.poison);
  };
  auto type = dyn_cast<RankedTensorType>(op.getType());
  Exprs sizes;
  for (int64_t dim : llvm::seq(type ? type.getRank() : 0))
    sizes.push_back(e.defined(op, extentAt(e.integer(dim))));
  Symbol result = e.flatTensor(sizes, source.atFlat);
  if (type) {
    e.require(op, e.areSizes(sizes) && *result.count == *source.count,
              badSizes);
    return result;
  }
  result.rank = shape.sizes[0];
  result.count = source.count;
  result.sizeAt = [extentAt](const Expr &dim) { return extentAt(dim).value; };
  Type index = IndexType::get(op.getContext());
  Symbols count =
      e.repeat({*result.rank,
                {index},
                {e.integer(1)},
                [&](const Expr &dim, const Symbols &soFar) {
                  Expr size = e.defined(op, extentAt(dim));
                  Expr next = e.times(soFar[0].scalar().value, size);
                  e.require(op, size >= 0 && next <= sizeLimit(e), badSizes);
                  return Symbols{next};
                }});
  e.require(op, count[0].scalar().value == *source.count, badSizes);
  return result;
}

static Symbol extractSlice(Evaluator &e, tensor::ExtractSliceOp op) {
  const Symbol &source = e.get(op.getSource());
  Window window(e, op, source.sizes, op.getDroppedDims());
  // This has the source state its laws for both ends.
  if (op.getSource().getDefiningOp<tensor::ExtractSliceOp>()) {
    source.at(window.offsets);
    source.at(window.last);
  }
  return e.tensor(window.withoutDropped(window.sizes),
                  [&e, &source, window](const Exprs &index) {
                    return source.at(window.placeOf(e, index));
                  });
}

static Symbol insertSlice(Evaluator &e, tensor::InsertSliceOp op) {
  const Symbol &part = e.get(op.getSource()), &rest = e.get(op.getDest());
  Window window(e, op, rest.sizes, op.getDroppedDims());
  for (auto [actual, stated] :
       llvm::zip(part.sizes, window.withoutDropped(window.sizes)))
    e.require(op, actual == stated, badSizes);
  for (auto [size, stride] : llvm::zip(window.sizes, window.strides))
    e.require(op, size <= 1 || stride != 0, "writes an element twice");
  return e.tensor(rest.sizes, [&e, &part, &rest, window](const Exprs &index) {
    Exprs steps;
    Expr isOnGrid = e.truth(true);
    for (auto [position, offset, stride] :
         llvm::zip_equal(index, window.offsets, window.strides)) {
      steps.push_back(e.floorDiv(position - offset,
                                 ite(stride == 0, e.integer(1), stride)));
      isOnGrid = isOnGrid && offset + e.times(steps.back(), stride) == position;
    }
    return select(isOnGrid && e.inBounds(steps, window.sizes),
                  part.at(window.withoutDropped(steps)), rest.at(index));
  });
}

static Lane yieldAt(Evaluator &e, Operation *op, const Exprs &index,
                    const Expr &condition) {
  Symbols arguments;
  for (const Expr &position : index)
    arguments.emplace_back(indexLane(e, op, position));
  return e.call(op->getRegion(0).front(), arguments, condition)[0].scalar();
}

/// The body runs for every element, whether or not that is read.
static Symbol tabulated(Evaluator &e, const Exprs &sizes,
                        const std::function<Lane(const Exprs &)> &at) {
  e.forEach(sizes, at);
  return e.computed(sizes, at);
}

static Symbol pad(Evaluator &e, tensor::PadOp op) {
  const Symbol &source = e.get(op.getSource());
  if (op.getSourceType().getElementType() !=
      op.getResultType().getElementType())
    return e.refuse(op, "that changes the element type");
  Exprs low = e.numbers(op, op.getMixedLowPad()), sizes;
  for (auto [before, size, after] : llvm::zip_equal(
           low, source.sizes, e.numbers(op, op.getMixedHighPad()))) {
    e.require(op, before >= 0 && after >= 0, badSizes);
    sizes.emplace_back(before + size + after);
  }
  e.require(op, e.areSizes(sizes), badSizes);
  return tabulated(e, sizes, [&e, op, &source, low](const Exprs &index) {
    Exprs inner;
    for (auto [position, before] : llvm::zip_equal(index, low))
      inner.emplace_back(position - before);
    Expr isInside = e.inBounds(inner, source.sizes);
    return select(isInside, source.at(inner),
                  yieldAt(e, op, index, negated(isInside)));
  });
}

static Symbol generate(Evaluator &e, tensor::GenerateOp op) {
  return tabulated(e, sizesFrom(e, op, op.getDynamicExtents()),
                   [&e, op](const Exprs &index) {
                     return yieldAt(e, op, index, e.truth(true));
                   });
}

static Symbol concat(Evaluator &e, tensor::ConcatOp op) {
  size_t axis = op.getDim();
  Symbols parts = e.get(op.getInputs());
  Exprs sizes = parts[0].sizes;
  for (const Symbol &part : llvm::drop_begin(parts))
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      if (dim == axis)
        sizes[dim] = sizes[dim] + part.sizes[dim];
      else
        e.require(op, part.sizes[dim] == sizes[dim], badSizes);
  e.require(op, e.areSizes(sizes), badSizes);
  return e.tensor(sizes, [parts, axis](Exprs index) {
    Lane result = parts[0].at(index);
    for (size_t i = 1; i < parts.size(); ++i) {
      index[axis] = index[axis] - parts[i - 1].sizes[axis];
      result = select(index[axis] >= 0, parts[i].at(index), result);
    }
    return result;
  });
}

/// Each element is some value, and not poison.
static Symbol uninitialized(Evaluator &e, Operation *op,
                            ValueRange dynamicSizes) {
  std::string name = e.freshName();
  if (!e.isNew())
    e.unspecified.insert(name);
  Type element = cast<ShapedType>(op->getResultTypes()[0]).getElementType();
  return e.flatTensor(sizesFrom(e, op, dynamicSizes),
                      [&e, name, element](const Expr &flat) {
                        return e.unknownLane(element, name, {flat}).value;
                      });
}

/// Adds an op that gives a tensor, whose stated sizes must be the true ones.
template <typename Op, typename Function>
static void addView(Meanings &meanings, StringRef attributes,
                    Function meaning) {
  meanings.add<Op>(attributes, [meaning](Evaluator &e, Op op) {
    return castTo(e, op, meaning(e, op), op->getResultTypes()[0]);
  });
}

void proofs::addTensorMeanings(Meanings &meanings) {
  using namespace tensor;
  StringRef window = "static_offsets static_sizes static_strides";
  addView<ExpandShapeOp>(meanings, "reassociation static_output_shape", expand);
  addView<CollapseShapeOp>(meanings, "reassociation", collapse);
  addView<ReshapeOp>(meanings, "", reshape);
  addView<ExtractSliceOp>(meanings, window, extractSlice);
  addView<InsertSliceOp>(meanings, window, insertSlice);
  addView<PadOp>(meanings, "static_low static_high nofold", pad);
  addView<GenerateOp>(meanings, "", generate);
  addView<ConcatOp>(meanings, "dim", concat);
  addView<CastOp>(meanings, "", [](Evaluator &e, CastOp op) {
    return e.get(op.getSource());
  });
  addView<EmptyOp>(meanings, "", [](Evaluator &e, EmptyOp op) {
    return uninitialized(e, op, op.getDynamicSizes());
  });
  addView<bufferization::AllocTensorOp>(
      meanings, "", [](Evaluator &e, bufferization::AllocTensorOp op) {
        return op.getCopy() ? e.get(op.getCopy())
                            : uninitialized(e, op, op.getDynamicSizes());
      });
  addView<SplatOp>(meanings, "", [](Evaluator &e, SplatOp op) {
    return e.flatTensor(sizesFrom(e, op, op.getDynamicSizes()),
                        [value = e.get(op.getInput()).scalar()](const Expr &) {
                          return value;
                        });
  });
  addView<FromElementsOp>(meanings, "", [](Evaluator &e, FromElementsOp op) {
    return listedTensor(e, op.getType(), scalarsOf(e, op.getElements()));
  });

  meanings.add<ExtractOp>("", [](Evaluator &e, ExtractOp op) -> Symbol {
    return readElement(e, op, op.getTensor(), e.numbers(op, op.getIndices()),
                       e.truth(true));
  });
  meanings.add<InsertOp>("", [](Evaluator &e, InsertOp op) {
    return writeElements(e, op, op.getDest(),
                         Write{e.numbers(op, op.getIndices()), e.truth(true),
                               e.get(op.getScalar()).scalar()});
  });
  for (StringRef dialect : {"tensor", "memref"}) {
    meanings.add((dialect + ".dim").str(), "", [](Evaluator &e, Operation *op) {
      const Symbol &source = e.get(op->getOperand(0));
      Expr dim = e.number(op, op->getOperand(1));
      e.require(op, e.inBounds({dim}, {*source.rank}), outOfBounds);
      return Symbols{indexLane(e, op, source.sizeAt(dim))};
    });
    meanings.add(
        (dialect + ".rank").str(), "", [](Evaluator &e, Operation *op) {
          return Symbols{indexLane(e, op, *e.get(op->getOperand(0)).rank)};
        });
  }
}
