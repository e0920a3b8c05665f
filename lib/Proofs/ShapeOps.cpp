// The meaning of `shape` ops. An error shape equals only an error shape.

#include "Proofs/Evaluator.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
class ShapeMeaning {
public:
  ShapeMeaning(Evaluator &e, Operation *op)
      : e(e), op(op), valid(e.truth(true)) {
    for (Value operand : op->getOperands()) {
      in.push_back(e.get(operand));
      if (shape::isExtentTensorType(operand.getType()) ||
          isa<shape::ShapeType>(operand.getType()))
        e.assume(count(in.back()) <= e.integer(INT32_MAX));
      if (in.back().valid)
        valid = valid && *in.back().valid;
    }
  }
  std::optional<Symbols> interpret();

private:
  using Extent = std::function<Expr(const Expr &)>;
  static Expr count(const Symbol &shape) { return shape.sizes[0]; }
  Symbol extents(const Expr &length, Extent extent) {
    return e.flatTensor({length.simplify()}, std::move(extent));
  }
  Symbol shapeOf(const Symbol &shaped) {
    return extents(*shaped.rank, shaped.sizeAt);
  }
  Expr forAll(const Expr &length, const Extent &holds);
  Expr areEqual(const Symbols &shapes);
  Expr areAllErrors();
  /// Also narrows `valid`.
  Symbol broadcast();
  Symbols splitAt();
  Symbols reduce();
  Symbol pairwise();
  Symbol arithmetic();
  Symbol itemAt(const Symbol &shape);
  Symbol witness(const Expr &condition) {
    e.check(condition);
    return e.truth(true);
  }
  std::optional<Symbols> payloads();

  Evaluator &e;
  Operation *op;
  Symbols in;
  /// That the results are no errors.
  Expr valid;
};
} // namespace

Expr ShapeMeaning::forAll(const Expr &length, const Extent &holds) {
  Expr result = e.truth(true);
  for (int64_t i : llvm::seq(e.stepsFor(length)))
    result = result && implies(e.integer(i) < length, holds(e.integer(i)));
  return result;
}

Expr ShapeMeaning::areEqual(const Symbols &shapes) {
  Expr result = e.truth(true);
  for (const Symbol &other : shapes)
    result = result && count(other) == count(shapes[0]) &&
             forAll(count(other), [&](const Expr &i) {
               return other.atFlat(i) == shapes[0].atFlat(i);
             });
  return result;
}

Expr ShapeMeaning::areAllErrors() {
  Expr result = e.truth(true);
  for (const Symbol &shape : in)
    result = result && !shape.valid.value_or(e.truth(true));
  return result;
}

Symbol ShapeMeaning::broadcast() {
  Expr length = e.integer(0);
  for (const Symbol &shape : in)
    length = max(length, count(shape)).simplify();
  auto column = [&e = e, shapes = in, length](const Expr &i) {
    Exprs result;
    for (const Symbol &shape : shapes) {
      Expr own = (i - length + count(shape)).simplify();
      result.push_back(ite(own < 0, e.integer(1), shape.atFlat(own)));
    }
    return result;
  };
  auto extent = [&e = e, column](const Expr &i) {
    Expr result = e.integer(1);
    for (const Expr &candidate : column(i))
      result = ite(candidate == 1, result, candidate);
    return result;
  };
  valid = valid && forAll(length, [&](const Expr &i) {
            Expr agree = e.truth(true);
            for (const Expr &candidate : column(i))
              agree = agree && (candidate == 1 || candidate == extent(i));
            return agree;
          });
  return extents(length, extent);
}

Symbols ShapeMeaning::splitAt() {
  Expr length = count(in[0]), asked = in[1].scalar();
  valid = valid && -length <= asked && asked <= length;
  Expr split = ite(asked < 0, asked + length, asked).simplify();
  return {extents(split, in[0].atFlat),
          extents(length - split, [shape = in[0], split](const Expr &i) {
            return shape.atFlat(i + split);
          })};
}

Symbols ShapeMeaning::reduce() {
  valid = in[0].valid.value_or(e.truth(true));
  return e.repeat(
      count(in[0]), Symbols(in.begin() + 1, in.end()),
      [&](const Expr &step, const Symbols &carried, const Expr &runs) {
        Symbols arguments = {step, in[0].atFlat(step)};
        if (in[0].valid)
          arguments[1].valid = e.truth(true);
        llvm::append_range(arguments, carried);
        return e.call(op->getRegion(0).front(), arguments, runs);
      });
}

/// `min`, `max` and `meet`.
Symbol ShapeMeaning::pairwise() {
  auto apply = [isMin = isa<shape::MinOp>(op)](const Expr &a, const Expr &b) {
    return isMin ? min(a, b) : max(a, b);
  };
  if (bool(in[0].atFlat) != bool(in[1].atFlat)) {
    valid = e.truth(false);
    return e.unknown(op->getResultTypes()[0]);
  }
  if (isa<shape::MeetOp>(op)) {
    valid = valid &&
            (in[0].atFlat ? areEqual(in) : in[0].scalar() == in[1].scalar());
    return in[0];
  }
  if (!in[0].atFlat)
    return apply(in[0].scalar(), in[1].scalar());
  valid = valid && count(in[0]) == count(in[1]);
  return extents(count(in[0]), [apply, a = in[0], b = in[1]](const Expr &i) {
    return apply(a.atFlat(i), b.atFlat(i));
  });
}

Symbol ShapeMeaning::arithmetic() {
  Expr a = in[0].scalar(), b = in[1].scalar();
  if (isa<shape::DivOp>(op))
    e.require(op, implies(valid, b != 0), "divides by zero");
  Expr result = isa<shape::AddOp>(op)   ? a + b
                : isa<shape::MulOp>(op) ? e.times(a, b)
                                        : e.floorDiv(a, b);
  if (e.options.created.contains(op))
    return e.inIndexRange(op, result);
  e.require(op, implies(valid, e.fitsIndex(result)), "overflows");
  return result;
}

Symbol ShapeMeaning::itemAt(const Symbol &shape) {
  valid = valid && e.inBounds(in[1].lanes, shape.sizes);
  return shape.atFlat(in[1].scalar());
}

std::optional<Symbols> ShapeMeaning::payloads() {
  using namespace shape;
  Type index = IndexType::get(op->getContext());
  auto one = [](const Symbol &symbol) { return Symbols{symbol}; };
  // These answer for an error too.
  auto total = [&](const Symbol &symbol) {
    valid = e.truth(true);
    return one(symbol);
  };
  return llvm::TypeSwitch<Operation *, std::optional<Symbols>>(op)
      .Case<FromExtentTensorOp, ToExtentTensorOp, IndexToSizeOp, SizeToIndexOp,
            ValueOfOp>([&](auto) { return one(in[0]); })
      .Case([&](AnyOp) {
        for (const Symbol &other : in)
          e.require(op,
                    areEqual({in[0], other}) &&
                        other.valid.value_or(e.truth(true)) == valid,
                    "has shapes that differ");
        return one(in[0]);
      })
      .Case([&](ConstShapeOp constant) {
        Exprs numbers;
        for (int64_t number : constant.getShape().getValues<int64_t>())
          numbers.push_back(e.integer(number));
        return one(listedTensor(e, constant.getShape().getType(), numbers));
      })
      .Case([&](ConstSizeOp constant) {
        return one(constantOf(e, constant.getValueAttr(), index));
      })
      .Case([&](ConstWitnessOp constant) {
        return one(e.truth(constant.getPassing()));
      })
      .Case([&](FromExtentsOp) {
        return one(
            listedTensor(e, RankedTensorType::get(op->getNumOperands(), index),
                         e.scalars(op->getOperands())));
      })
      .Case([&](ShapeOfOp) { return one(shapeOf(in[0])); })
      .Case([&](ValueAsShapeOp) {
        Symbol shape = extents(in[0].sizeAt(e.integer(0)),
                               [&e = e, list = in[0], index](const Expr &i) {
                                 return castInteger(e, list.atFlat(i), index);
                               });
        valid = valid && *in[0].rank == 1 &&
                forAll(count(shape),
                       [&](const Expr &i) { return shape.atFlat(i) >= 0; });
        return one(shape);
      })
      .Case([&](WithOp) {
        valid = valid && areEqual({shapeOf(in[0]), in[1]});
        return one(in[0]);
      })
      .Case([&](ConcatOp) {
        return one(extents(
            count(in[0]) + count(in[1]), [a = in[0], b = in[1]](const Expr &i) {
              return ite(i < count(a), a.atFlat(i), b.atFlat(i - count(a)));
            }));
      })
      .Case([&](BroadcastOp) { return one(broadcast()); })
      .Case([&](SplitAtOp) { return splitAt(); })
      .Case([&](ReduceOp) { return reduce(); })
      .Case<MinOp, MaxOp, MeetOp>([&](auto) { return one(pairwise()); })
      .Case<AddOp, MulOp, DivOp>([&](auto) { return one(arithmetic()); })
      .Case([&](RankOp) { return one(count(in[0])); })
      .Case([&](GetExtentOp) { return one(itemAt(in[0])); })
      .Case([&](DimOp) { return one(itemAt(shapeOf(in[0]))); })
      .Case([&](NumElementsOp) {
        return e.repeat(
            count(in[0]), {e.integer(1)},
            [&](const Expr &step, const Symbols &soFar, const Expr &runs) {
              Expr next = e.times(soFar[0].scalar(), in[0].atFlat(step));
              e.require(op, implies(valid && runs, e.fitsIndex(next)),
                        "overflows");
              return one(next);
            });
      })
      .Case<ShapeEqOp, CstrEqOp, IsBroadcastableOp, CstrBroadcastableOp>(
          [&](auto) {
            if (isa<ShapeEqOp, CstrEqOp>(op))
              valid = (valid && areEqual(in)) || areAllErrors();
            else
              broadcast();
            return total(isa<CstrEqOp, CstrBroadcastableOp>(op)
                             ? witness(valid)
                             : Symbol(valid));
          })
      .Case([&](CstrRequireOp) { return one(witness(in[0].scalar())); })
      .Case([&](AssumingAllOp) {
        for (const Symbol &part : in)
          valid = valid && part.scalar();
        return total(Symbol(valid));
      })
      .Case([&](AssumingOp) {
        e.check(in[0].scalar());
        return e.call(op->getRegion(0).front(), {}, in[0].scalar());
      })
      .Default(std::nullopt);
}

std::optional<Symbols> ShapeMeaning::interpret() {
  std::optional<Symbols> results = payloads();
  if (!results || isa<shape::AssumingOp>(op))
    return results;
  for (auto [result, type] : llvm::zip_equal(*results, op->getResultTypes())) {
    if (isa<shape::ShapeType, shape::SizeType, shape::ValueShapeType>(type)) {
      result.valid = isa<shape::ReduceOp>(op) ? valid && *result.valid : valid;
      continue;
    }
    e.require(op, valid, "converts an error");
    if (result.atFlat)
      result = castTo(e, op, result, type);
    result.valid.reset();
  }
  return results;
}

std::optional<Symbols> proofs::interpretShape(Evaluator &e, Operation *op) {
  if (!isa_and_nonnull<shape::ShapeDialect>(op->getDialect()))
    return std::nullopt;
  return ShapeMeaning(e, op).interpret();
}
