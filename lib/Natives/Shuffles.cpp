// Natives that move lanes between vectors, with two-input shuffles.

#include "Natives/Arguments.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace refold;

static VectorType rowTypeOf(Call &call, Term value) {
  auto type = dyn_cast<VectorType>(call.typeOf(value));
  if (!type || type.getRank() != 1 || type.isScalable())
    return call.decline("the value is no fixed-size 1-D vector");
  return type;
}

static bool isPoison(Term term) { return producerName(term) == "ub.poison"; }

/// Lanes of `a` followed by `b`. A negative entry of `mask` gives poison.
static Term shuffleTwo(Call &call, Term a, Term b, Ints mask) {
  VectorType left = rowTypeOf(call, a), right = rowTypeOf(call, b);
  if (call.stopped())
    return {};
  int64_t leftWidth = left.getDimSize(0), rightWidth = right.getDimSize(0);
  SmallVector<int64_t, 16> lanes(mask);
  bool usesLeft = false, usesRight = false;
  for (int64_t &lane : lanes) {
    if (lane >= leftWidth + rightWidth)
      return call.fail("lane " + Twine(lane) + " is out of range");
    if (lane < 0 || isPoison(lane < leftWidth ? a : b))
      lane = -1;
    else
      (lane < leftWidth ? usesLeft : usesRight) = true;
  }
  Type type = call.vectorType(llvm::size(lanes), left.getElementType());
  if (!usesLeft && !usesRight)
    return call.op("ub.poison", type, {});

  auto moveRightLanes = [&](int64_t start) {
    for (int64_t &lane : lanes)
      lane += lane >= leftWidth ? start - leftWidth : 0;
  };
  if (!usesLeft) {
    moveRightLanes(0);
    a = b;
  } else if (!usesRight) {
    b = a;
  } else if (leftWidth != rightWidth) {
    // Operands of different widths would be lowered one element at a time.
    int64_t width = std::max(leftWidth, rightWidth);
    auto widened = llvm::to_vector(llvm::seq(std::min(leftWidth, rightWidth)));
    widened.resize(width, -1);
    Term &narrow = leftWidth < rightWidth ? a : b;
    narrow = shuffleTwo(call, narrow, narrow, widened);
    moveRightLanes(width);
  }
  if (call.typeOf(a) == type &&
      llvm::all_of(llvm::enumerate(lanes), [](auto lane) {
        return lane.value() < 0 || lane.value() == int64_t(lane.index());
      }))
    return a;
  return call.op("vector.shuffle", type, {a, b},
                 NamedAttribute("mask", call.denseArray(lanes)));
}

namespace {
/// Lane `from` of `vector` is to become lane `to` of a result.
struct Move {
  int64_t from, to;
};
struct Piece {
  Term vector;
  SmallVector<Move, 16> moves;
};

/// The lanes of a list of vectors, numbered in row-major order.
class Lanes {
public:
  Lanes(Call &call, Terms vectors, int64_t width);
  int64_t size() const { return ends.empty() ? 0 : ends.back(); }
  /// A vector with the lanes at `positions`, and that of `fill` for -1.
  Term gather(Ints positions, Terms fill);

private:
  Term rowAt(size_t source, int64_t row);

  Call &call;
  SmallVector<Term> sources;
  SmallVector<int64_t> widths, ends;
  DenseMap<std::pair<size_t, int64_t>, Term> rows;
};
} // namespace

/// The length of the last dim of a fixed-size vector, or 0.
static int64_t rowWidth(Call &call, Term vector) {
  auto type = dyn_cast<VectorType>(call.typeOf(vector));
  return type && type.getRank() && !type.isScalable() ? type.getShape().back()
                                                      : 0;
}

/// A vector that starts with the lanes of `vector` and takes fewer shuffles to
/// cut to `width`: what `Unpack` or a shape cast was given, or else `vector`.
static Term underlying(Call &call, Term vector, int64_t width) {
  auto skipCast = [](Term term) {
    SmallVector<Term, 4> operands;
    if (producerName(term) == "vector.shape_cast")
      operands = producerOperands(term);
    return operands.empty() ? term : operands[0];
  };
  Term source = skipCast(vector);
  auto slice =
      source.getValue()
          ? source.getValue().getDefiningOp<vector::ExtractStridedSliceOp>()
          : nullptr;
  if (slice && slice.getSourceVectorType().getRank() == 1 &&
      llvm::all_of(slice.getOffsets().getAsValueRange<IntegerAttr>(),
                   [](const APInt &offset) { return offset.isZero(); }))
    return skipCast(slice.getSource());
  return rowWidth(call, source) > rowWidth(call, vector) ||
                 rowWidth(call, source) == width
             ? source
             : vector;
}

Lanes::Lanes(Call &call, Terms vectors, int64_t width) : call(call) {
  for (Term vector : vectors) {
    if (!rowWidth(call, vector) ||
        !rowWidth(call,
                  sources.emplace_back(underlying(call, vector, width)))) {
      call.decline("the value is no fixed-size vector");
      return;
    }
    widths.push_back(rowWidth(call, sources.back()));
    ends.push_back(size() +
                   cast<VectorType>(call.typeOf(vector)).getNumElements());
  }
}

Term Lanes::rowAt(size_t source, int64_t row) {
  auto [entry, isNew] = rows.try_emplace({source, row});
  if (isNew) {
    auto type = cast<VectorType>(call.typeOf(sources[source]));
    Ints outer = type.getShape().drop_back();
    entry->second = sources[source];
    if (!outer.empty())
      entry->second = call.op(
          "vector.extract",
          call.vectorType(type.getShape().back(), type.getElementType()),
          sources[source],
          NamedAttribute("static_position", call.denseArray(delinearize(
                                                row, computeStrides(outer)))));
  }
  return entry->second;
}

/// Joins pieces in a balanced tree, keeping only the lanes that are wanted. The
/// root has `width` lanes, each in its final place.
static Piece join(Call &call, ArrayRef<Piece> pieces, int64_t width = 0) {
  if (pieces.size() == 1 && width == 0)
    return pieces[0];
  size_t half = llvm::PowerOf2Ceil(pieces.size()) / 2;
  Piece left = half ? join(call, pieces.take_front(half)) : pieces[0];
  Piece right =
      half ? join(call, pieces.drop_front(half)) : Piece{left.vector, {}};
  if (call.stopped())
    return {};
  int64_t offset = rowTypeOf(call, left.vector).getDimSize(0);
  for (Move move : right.moves)
    left.moves.push_back({move.from + offset, move.to});

  SmallVector<int64_t, 16> mask(width ? width : left.moves.size(), -1);
  for (auto [position, move] : llvm::enumerate(left.moves)) {
    int64_t lane = width ? move.to : static_cast<int64_t>(position);
    mask[lane] = std::exchange(move.from, lane);
  }
  return {shuffleTwo(call, left.vector, right.vector, mask), left.moves};
}

Term Lanes::gather(Ints positions, Terms fill) {
  llvm::SmallMapVector<std::pair<size_t, int64_t>, Piece, 4> byRow;
  Piece filled;
  for (auto [index, position] : llvm::enumerate(positions)) {
    auto lane = static_cast<int64_t>(index);
    if (position >= size())
      return call.fail("position " + Twine(position) + " is out of range for " +
                       Twine(size()) + " lanes");
    if (position == -1)
      filled.moves.push_back({lane, lane});
    if (position < 0)
      continue;
    size_t source = llvm::upper_bound(ends, position) - ends.begin();
    int64_t local = position - (source ? ends[source - 1] : 0);
    int64_t width = widths[source];
    Piece &piece = byRow[{source, local / width}];
    if (piece.moves.empty())
      piece.vector = rowAt(source, local / width);
    piece.moves.push_back({local % width, lane});
  }
  auto pieces = llvm::to_vector<4>(llvm::make_second_range(byRow));
  if (!fill.empty() && !filled.moves.empty()) {
    filled.vector = fill[0];
    pieces.push_back(filled);
  }
  if (!pieces.empty())
    return join(call, pieces, llvm::size(positions)).vector;
  auto type = cast<VectorType>(call.typeOf(sources[0]));
  return call.op("ub.poison",
                 call.vectorType(llvm::size(positions), type.getElementType()),
                 {});
}

static Terms gather(Call &call, Terms vectors, Ints positions, int64_t width,
                    Terms fill) {
  if (width < 1 || positions.size() % width != 0)
    return call.fail(Twine(positions.size()) +
                     " positions do not fill vectors of " + Twine(width));
  if (vectors.empty())
    return {};
  Lanes lanes(call, vectors, width);
  return call.generate(positions.size() / width, [&](size_t i) {
    return call.stopped()
               ? Term()
               : lanes.gather(positions.slice(i * width, width), fill);
  });
}

NativeGroup refold::shuffleNatives() {
  return {
      "Shuffles",
      {native<gather>(
           "Gather", "vectors, positions, width, fill",
           "Vectors of `width` lanes, taken from the row-major `positions` in "
           "`vectors`. Position -1 takes its lane from the vector `fill`, if "
           "that list is not empty; any other negative one is poison."),
       native<underlying>(
           "Underlying", "vector, width",
           "What `Unpack` or a shape cast made `vector` of, if that is easier "
           "to cut into rows of `width`; else `vector`. `Gather` reads from "
           "this.")}};
}
