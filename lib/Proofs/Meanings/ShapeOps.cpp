// The meaning of `shape` ops. An error shape equals only an error shape. Their
// lowerings branch on extents, so poison in an operand is undefined.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
class ShapeMeaning {
public:
  ShapeMeaning(Evaluator &e, Operation *op);
  Symbols interpret();

private:
  using Extent = std::function<Expr(const Expr &)>;
  static Expr count(const Symbol &shape) { return shape.sizes[0]; }
  Symbol extents(const Expr &length, Extent extent) {
    return e.flatTensor({simplified(length)}, std::move(extent));
  }
  static Expr extentOf(const Symbol &shape, const Expr &i) {
    return shape.atFlat(i).value;
  }
  Expr operand(size_t number) const { return in[number].scalar().value; }
  /// `list`, whose elements `op` takes as extents.
  Symbol withoutPoison(const Symbol &list);
  Symbol shapeOf(const Symbol &shaped) {
    return extents(*shaped.rank, shaped.sizeAt);
  }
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
  Symbols payloads();

  Evaluator &e;
  Operation *op;
  Symbols in;
  /// That the results are no errors.
  Expr valid;
};
} // namespace

ShapeMeaning::ShapeMeaning(Evaluator &e, Operation *op)
    : e(e), op(op), in(e.get(op->getOperands())), valid(e.truth(true)) {
  for (auto [number, symbol, type] :
       llvm::enumerate(in, op->getOperandTypes())) {
    // Of these ops, the first operand is data, and only its sizes count.
    bool isData = number == 0 && isa<shape::ShapeOfOp, shape::DimOp,
                                     shape::WithOp, shape::ValueAsShapeOp>(op);
    if (isa<shape::ReduceOp>(op) && number > 0)
      continue;
    if (symbol.valid)
      valid = both(valid, *symbol.valid);
    if (isData) {
      if (!symbol.rank)
        e.refuse(op, "of a vector");
    } else if (shape::isExtentTensorType(type) || isa<shape::ShapeType>(type)) {
      if (!e.isNew())
        e.require(op, isRank(e, count(symbol)), "has too many extents");
      if (!symbol.valid)
        symbol = withoutPoison(symbol);
    } else if (!symbol.lanes.empty()) {

      symbol.lanes = {e.defined(op, symbol.scalar())};
    } else if (isa<TensorType>(type)) {
      e.refuse(op, "of a tensor that is no list of indices");
    }
  }
}

Symbol ShapeMeaning::withoutPoison(const Symbol &list) {
  Expr length = list.sizeAt(e.integer(0));
  e.forEach({length}, [&e = e, op = op, list](const Exprs &index) {
    e.defined(op, list.atFlat(index[0]));
  });
  return extents(length, [list](const Expr &i) { return extentOf(list, i); });
}

Expr ShapeMeaning::areEqual(const Symbols &shapes) {
  Expr result = e.truth(true);
  for (const Symbol &other : llvm::drop_begin(shapes, !shapes.empty()))
    result = result && count(other) == count(shapes[0]) &&
             e.forAll(count(other), [other, first = shapes[0]](const Expr &i) {
               return extentOf(other, i) == extentOf(first, i);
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
    length = simplified(max(length, count(shape)));
  auto column = [&e = e, shapes = in, length](const Expr &i) {
    Exprs result;
    for (const Symbol &shape : shapes) {
      Expr own = simplified(i - length + count(shape));
      result.emplace_back(ite(own < 0, e.integer(1), extentOf(shape, own)));
    }
    return result;
  };
  auto extent = [&e = e, column](const Expr &i) {
    Expr result = e.integer(1);
    for (const Expr &candidate : column(i))
      result = ite(candidate == 1, result, candidate);
    return result;
  };
  valid = valid && e.forAll(length, [&e = e, column, extent](const Expr &i) {
    Expr agree = e.truth(true);
    for (const Expr &candidate : column(i))
      agree = agree && (candidate == 1 || candidate == extent(i));
    return agree;
  });
  return extents(length, extent);
}

Symbols ShapeMeaning::splitAt() {
  Expr length = count(in[0]), asked = operand(1);
  valid = valid && -length <= asked && asked <= length;
  Expr split = simplified(ite(asked < 0, asked + length, asked));
  return {e.flatTensor({split}, in[0].atFlat),
          extents(length - split, [shape = in[0], split](const Expr &i) {
            return extentOf(shape, i + split);
          })};
}

Symbols ShapeMeaning::reduce() {
  llvm::SaveAndRestore unlessError(e.now.path, both(e.now.path, valid));
  return e.repeat(
      {count(in[0]), llvm::to_vector(op->getResultTypes()),
       Symbols(in.begin() + 1, in.end()),
       [&](const Expr &step, const Symbols &carried) {
         Symbols arguments = {step, in[0].atFlat(step)};
         if (in[0].valid)
           arguments[1].valid = e.truth(true);
         llvm::append_range(arguments, carried);
         return e.call(op->getRegion(0).front(), arguments, e.truth(true));
       },
       llvm::any_of(op->getRegion(0).getOps(),
                    [](Operation &inner) { return changesState(&inner); })});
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
    valid =
        valid && (in[0].atFlat ? areEqual(in) : Expr(operand(0) == operand(1)));
    return in[0];
  }
  if (!in[0].atFlat)
    return apply(operand(0), operand(1));
  valid = valid && count(in[0]) == count(in[1]);
  return extents(count(in[0]), [apply, a = in[0], b = in[1]](const Expr &i) {
    return apply(extentOf(a, i), extentOf(b, i));
  });
}

Symbol ShapeMeaning::arithmetic() {
  Type index = IndexType::get(op->getContext());
  if (!isa<shape::DivOp>(op))
    return applyToIntegers(e, op, isa<shape::AddOp>(op) ? "addi" : "muli",
                           index, in[0].scalar(), in[1].scalar());
  e.require(op, implies(valid, operand(1) != 0), "divides by zero");
  return wrapped(e, op, e.floorDiv(operand(0), operand(1)), index);
}

Symbol ShapeMeaning::itemAt(const Symbol &shape) {
  valid = valid && e.inBounds({operand(1)}, shape.sizes);
  return shape.atFlat(operand(1));
}

/// The elements of a tensor, also within a `!shape.value_shape`. Of one that
/// comes from outside, they are taken to be indices.
static Type elementOfData(Value data) {
  while (auto pair = data.getDefiningOp<shape::WithOp>())
    data = pair.getOperand();
  return isa<ShapedType>(data.getType()) ? getElementTypeOrSelf(data)
                                         : IndexType::get(data.getContext());
}

Symbols ShapeMeaning::payloads() {
  using namespace shape;
  Type index = IndexType::get(op->getContext());
  auto one = [](const Symbol &symbol) { return Symbols{symbol}; };
  // These answer for an error too.
  auto total = [&](const Symbol &symbol) {
    valid = e.truth(true);
    return one(symbol);
  };
  return llvm::TypeSwitch<Operation *, Symbols>(op)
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
        Lanes numbers;
        for (int64_t number : constant.getShape().getValues<int64_t>())
          numbers.emplace_back(wrapped(e, nullptr, e.integer(number), index));
        return one(listedTensor(e, constant.getShape().getType(), numbers));
      })
      .Case([&](ConstSizeOp constant) {
        return one(constantOf(e, constant.getValueAttr(), index));
      })
      .Case([&](ConstWitnessOp constant) {
        return one(e.truth(constant.getPassing()));
      })
      .Case([&](FromExtentsOp) {
        Lanes numbers;
        for (const Symbol &size : in)
          numbers.push_back(size.scalar());
        return one(listedTensor(
            e, RankedTensorType::get(op->getNumOperands(), index), numbers));
      })
      .Case([&](ShapeOfOp) { return one(shapeOf(in[0])); })
      .Case([&](ValueAsShapeOp) {
        Type element = elementOfData(op->getOperand(0));
        if (!element.isIntOrIndex() || !in[0].atFlat)
          return one(e.refuse(op, "of anything but a tensor of integers"));
        valid = valid && *in[0].rank == 1;
        Symbol list = withoutPoison(
            e.flatTensor({select(simplified(*in[0].rank == 1),
                                 in[0].sizeAt(e.integer(0)), e.integer(0))},
                         in[0].atFlat));
        Symbol shape =
            extents(count(list), [&e = e, list, element, index](const Expr &i) {
              return castInteger(e, extentOf(list, i), element, index,
                                 /*isSigned=*/true);
            });
        valid = valid && e.forAll(count(shape), [shape](const Expr &i) {
          return extentOf(shape, i) >= 0;
        });
        return one(shape);
      })
      .Case([&](WithOp) {
        valid = valid && areEqual({shapeOf(in[0]), in[1]});
        return one(in[0]);
      })
      .Case([&](ConcatOp) {
        return one(extents(count(in[0]) + count(in[1]), [a = in[0], b = in[1]](
                                                            const Expr &i) {
          return ite(i < count(a), extentOf(a, i), extentOf(b, i - count(a)));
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
        return e.repeat({count(in[0]),
                         {index},
                         {e.integer(1)},
                         [&](const Expr &step, const Symbols &soFar) {
                           return one(applyToIntegers(e, op, "muli", index,
                                                      soFar[0].scalar(),
                                                      in[0].atFlat(step)));
                         },
                         /*hasEffects=*/false,
                         /*isClean=*/true});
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
      .Case([&](CstrRequireOp) { return one(witness(operand(0))); })
      .Case([&](AssumingAllOp) {
        for (const Symbol &part : in)
          valid = valid && part.scalar().value;
        return total(Symbol(valid));
      })
      .Case([&](AssumingOp) {
        e.check(operand(0));
        return e.call(op->getRegion(0).front(), {}, e.truth(true));
      });
}

Symbols ShapeMeaning::interpret() {
  if (e.options.encoding == Encoding::Bits)
    e.refuse(op, "on bit vectors");
  Symbols results = e.unsupported.empty() ? payloads() : Symbols();
  if (!e.unsupported.empty() || isa<shape::AssumingOp>(op))
    return results;
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes())) {
    if (isa<shape::ShapeType, shape::SizeType, shape::ValueShapeType>(type)) {
      result.valid = isa<shape::ReduceOp>(op) ? both(valid, *result.valid)
                                              : simplified(valid);
      continue;
    }
    // In a body, MLIR takes the op to have no effect, so no abort has a place.
    if (e.options.checksShapes && !e.now.frame->parent)
      e.check(valid);
    else
      e.require(op, valid, "converts an error");
    if (isa<ShapedType>(type) != result.rank.has_value() ||
        (isa<shape::ValueOfOp>(op) &&
         getElementTypeOrSelf(type) != elementOfData(op->getOperand(0))))
      return {e.refuse(op, "whose types do not fit each other")};
    if (result.rank)
      result = castTo(e, op, result, type);
    result.valid.reset();
  }
  return results;
}

void proofs::addShapeMeanings(Meanings &meanings) {
  auto addAll = [&](StringRef names, StringRef attributes) {
    for (StringRef name : llvm::split(names, ' '))
      meanings.add(("shape." + name).str(), attributes,
                   [](Evaluator &e, Operation *op) {
                     return ShapeMeaning(e, op).interpret();
                   });
  };
  addAll(
      "add any assuming assuming_all concat cstr_broadcastable cstr_eq dim div "
      "from_extent_tensor from_extents get_extent index_to_size "
      "is_broadcastable max "
      "min mul num_elements rank reduce shape_eq shape_of size_to_index "
      "split_at "
      "to_extent_tensor value_as_shape value_of with_shape",
      "");
  addAll("broadcast meet", "error");
  addAll("cstr_require", "msg");
  addAll("const_shape", "shape");
  addAll("const_size", "value");
  addAll("const_witness", "passing");
}
