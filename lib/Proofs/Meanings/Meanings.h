// The ops that proofs know, each with a meaning from MLIR's documentation.

#ifndef REFOLD_PROOFS_MEANINGS_MEANINGS_H
#define REFOLD_PROOFS_MEANINGS_MEANINGS_H

#include "Proofs/Numbers.h"

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringMap.h"

namespace refold::proofs {

using Meaning = std::function<Symbols(Evaluator &, mlir::Operation *)>;

/// The first op, attribute or type in `op` that has no meaning, or else "".
std::string findUnmodelled(mlir::Operation *op);
/// For an op with nothing unmodelled.
const Meaning &meaningOf(mlir::Operation *op);

class Meanings {
public:
  struct Entry {
    Meaning meaning;
    /// Those that `meaning` takes into account, separated by spaces.
    llvm::StringRef attributes;
  };

  void add(llvm::StringRef name, llvm::StringRef attributes, Meaning meaning) {
    entries[name] = {std::move(meaning), attributes};
  }
  /// `meaning` takes each of `Ops`, and gives `Symbols` or one `Symbol`.
  template <typename... Ops, typename Function>
  void add(llvm::StringRef attributes, Function meaning) {
    (add(Ops::getOperationName(), attributes,
         [meaning](Evaluator &e, mlir::Operation *op) {
           return listOf(meaning(e, llvm::cast<Ops>(op)));
         }),
     ...);
  }

  llvm::StringMap<Entry> entries;

private:
  static Symbols listOf(Symbols results) { return results; }
  static Symbols listOf(const Symbol &result) { return {result}; }
};

void addAffineMeanings(Meanings &meanings);
void addControlMeanings(Meanings &meanings);
void addLinalgMeanings(Meanings &meanings);
void addMemRefMeanings(Meanings &meanings);
void addReductionMeanings(Meanings &meanings);
void addScalarMeanings(Meanings &meanings);
void addShapeMeanings(Meanings &meanings);
void addTensorMeanings(Meanings &meanings);
void addTransferMeanings(Meanings &meanings);
void addVectorMeanings(Meanings &meanings);

/// The entry for every op of `linalg` that is a body and indexing maps.
inline constexpr llvm::StringRef structuredOps = "linalg.generic";

//===----------------------------------------------------------------------===//
// Shared by several dialects
//===----------------------------------------------------------------------===//

/// The flags that `op` states or, for a contraction, that its lowerings take.
FastMathFlags fastMathOf(mlir::Operation *op);
Lanes scalarsOf(Evaluator &e, mlir::ValueRange values);
/// Integers as numbers, which may be poison.
Lanes numberLanes(Evaluator &e, llvm::ArrayRef<mlir::OpFoldResult> values);
/// A number as a scalar `index`.
Lane indexLane(Evaluator &e, mlir::Operation *op, const Expr &number);
/// The position in row-major order of a vector's lane.
int64_t laneAt(Evaluator &e, llvm::ArrayRef<int64_t> index, mlir::Type type);
/// One result of a map, on numbers. Poison if it overflows.
Lane evaluateAffine(Evaluator &e, mlir::Operation *op, mlir::AffineExpr expr,
                    llvm::ArrayRef<Lane> dims,
                    llvm::ArrayRef<Lane> symbols = {});

Symbol listedTensor(Evaluator &e, mlir::ShapedType type, const Lanes &elements);
/// `from` with the rank, sizes and layout that `to` states, as `op` needs it to
/// have.
Symbol castTo(Evaluator &e, mlir::Operation *op, const Symbol &from,
              mlir::Type to);
/// The sizes after a reshape, once `op` has checked them.
Exprs expandedSizes(Evaluator &e, mlir::Operation *op, const Exprs &source,
                    llvm::ArrayRef<mlir::OpFoldResult> sizes,
                    llvm::ArrayRef<mlir::ReassociationIndices> groups);
Exprs collapsedSizes(Evaluator &e, const Exprs &source,
                     llvm::ArrayRef<mlir::ReassociationIndices> groups);

/// The part of a tensor or memref that a slice op names.
struct Window {
  Window(Evaluator &e, mlir::OffsetSizeAndStrideOpInterface op,
         const Exprs &limits, llvm::SmallBitVector dropped);
  Exprs withoutDropped(const Exprs &items) const;
  /// Where an index of the part lies in the whole.
  Exprs placeOf(Evaluator &e, const Exprs &index) const;

  Exprs offsets, sizes, strides, last;
  llvm::SmallBitVector dropped;
};

/// That `index` lies within the allocation, be it in bounds or not.
Expr isAllocated(Evaluator &e, const Layout &layout, const Exprs &index);

/// How an op checks an index: each dim against its size, or only that the
/// element is somewhere in the whole, in row-major order.
enum class Bounds : uint8_t { ByDim, Whole };
/// An element of a tensor or memref, which `op` needs where `isActive` holds.
Lane readElement(Evaluator &e, mlir::Operation *op, mlir::Value source,
                 const Exprs &index, const Expr &isActive,
                 Bounds bounds = Bounds::ByDim);
struct Write {
  Exprs index;
  Expr isActive;
  Lane value;
};
/// Gives the new tensor, or nothing for a memref.
Symbols writeElements(Evaluator &e, mlir::Operation *op, mlir::Value target,
                      llvm::ArrayRef<Write> writes);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_MEANINGS_MEANINGS_H
