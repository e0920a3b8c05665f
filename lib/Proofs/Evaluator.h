// Runs IR on unknowns, and collects what is assumed and what must be shown.

#ifndef REFOLD_PROOFS_EVALUATOR_H
#define REFOLD_PROOFS_EVALUATOR_H

#include "Proofs/Memory.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SetVector.h"

#include <chrono>
#include <deque>
#include <map>
#include <set>

namespace refold::proofs {

using Clock = std::chrono::steady_clock;
using mlir::arith::FastMathFlags;
using mlir::vector::CombiningKind;

/// Something that the new code must satisfy.
struct Goal {
  enum class Aspect : uint8_t { Value, Size, Validity, Overflow };

  Expr condition;
  /// What has gone wrong if it does not.
  std::string fault;
  Aspect aspect = Aspect::Value;
  /// If it compares two values: the old and the new one, their type, and where
  /// they are in the new `result`.
  Lanes values = {};
  mlir::Type type = {};
  Exprs index = {};
  mlir::Value result = {};
};

/// How integers become terms. A float is always its bits, and an `i1` a truth.
enum class Encoding : uint8_t {
  Mixed,   ///< An `index` is a number, and any other integer a bit vector.
  Numbers, ///< All are numbers, kept within their signed range.
  Bits,    ///< All are bit vectors.
};

/// Whose code is running. The old code is taken to be defined and the new code
/// must be shown to be. Shared code feeds both.
enum class Side : uint8_t { Old, Shared, New };

inline constexpr llvm::StringLiteral badSizes = "has sizes that do not fit",
                                     outOfBounds = "is out of bounds",
                                     scalableLimit = "a vscale of 1, 2 or 4";

/// Floats whose sums and products are the same in any order.
inline constexpr double exactFloats[] = {-1, 1, 2};

class Evaluator {
public:
  struct Options {
    unsigned indexWidth = 64;
    int64_t vscale = 1;
    bool checksShapes = false;
    Clock::time_point deadline = Clock::time_point::max();
    /// Whether to look at the op that defines a value. Others are unknowns.
    std::function<bool(mlir::Operation *)> looksInto = {};
    /// The side of an op that is run on demand.
    std::function<Side(mlir::Operation *)> sideOf = {};

    // Where the old code has a choice, it makes the one that the new code does.
    /// The `fastmath` flags that some new op has.
    FastMathFlags keptFlags = FastMathFlags::none;
    /// Some new op is a fused multiply-add.
    bool fuses = false;

    Encoding encoding = Encoding::Mixed;
    /// Runs loops up to a bound, where otherwise it argues by induction.
    bool unrolls = false;
    /// Lets new index arithmetic wrap, where otherwise it must not overflow.
    bool wraps = true;
    /// Leaves float arithmetic, wrapping and the `reductions` as unknown
    /// functions. That is far quicker, and can prove but not refute.
    bool isAbstract = false;
    std::vector<std::pair<CombiningKind, mlir::Type>> reductions = {};
  };

  /// The values of one run of a block.
  struct Frame {
    const Frame *parent;
    std::map<const void *, Symbol> values = {};
  };
  /// Where the evaluation stands.
  struct State {
    Frame *frame;
    Side side;
    /// That this point is reached, unless the program has aborted; and that it
    /// has not.
    Expr path, passes;
    Memory memory;
    /// How many `forEach` are around this point.
    unsigned depth = 0;
    /// How many loops around this point go by induction, and how many trips the
    /// others have in all.
    unsigned inductionDepth = 0;
    int64_t unrolledTrips = 1;
    /// What this code requires has been stated for all indices at once.
    bool isCovered = false;
    /// From the `vector.mask` around the op.
    const Lanes *mask = nullptr;
    /// The index of each loop of the `linalg` op around it.
    Exprs iteration = {};
  };

  Evaluator(z3::context &z3, Options options);
  Evaluator(const Evaluator &) = delete;

  //===--------------------------------------------------------------------===//
  // Running ops, in Evaluator.cpp
  //===--------------------------------------------------------------------===//

  /// Runs an op that has a meaning, at the present point.
  void run(mlir::Operation *op);
  const Symbol &get(mlir::Value value);
  Symbols get(mlir::ValueRange values);
  /// What `block` yields for `arguments`, where `condition` holds.
  Symbols call(mlir::Block &block, const Symbols &arguments,
               const Expr &condition);
  /// Gives a function that runs a body as if at the present point, and where a
  /// condition holds. The body must have no effects, and `forEach` must cover
  /// it.
  using Later = std::function<void(const Expr &, llvm::function_ref<void()>)>;
  Later later();
  bool isNew() const { return now.side == Side::New; }

  void assume(const Expr &fact);
  /// Assumes what need not be so. Then goals can be refuted, but not proved.
  void restrictTo(const Expr &condition) {
    assume(condition);
    isRestricted = true;
  }
  /// States what `op` needs in order to be defined.
  void require(mlir::Operation *op, const Expr &condition,
               llvm::StringRef fault);
  /// The value of `lane`, on which `op` is undefined if it is poison.
  Expr defined(mlir::Operation *op, const Lane &lane);
  /// Integers that are `defined`, as numbers.
  Expr number(mlir::Operation *op, mlir::OpFoldResult value);
  Exprs numbers(mlir::Operation *op, mlir::ValueRange values);
  Exprs numbers(mlir::Operation *op, llvm::ArrayRef<mlir::OpFoldResult> values);
  /// States that the program aborts at this point unless `condition` holds.
  void check(const Expr &condition);
  /// That the present point is reached.
  Expr isReached() const { return both(now.path, now.passes); }
  /// Gives up on a form of `op` that has no meaning here.
  Symbol refuse(mlir::Operation *op, const llvm::Twine &what);
  bool isLate() const { return Clock::now() > options.deadline; }

  /// Whether `condition` follows from the assumptions with little effort.
  bool isImplied(const Expr &condition);
  /// `select`, without the side that the assumptions rule out.
  Expr choose(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);

  //===--------------------------------------------------------------------===//
  // Unknowns, in Unknowns.cpp
  //===--------------------------------------------------------------------===//

  Expr integer(int64_t number) { return z3.int_val(number); }
  Expr truth(bool value) { return z3.bool_val(value); }
  unsigned widthOf(mlir::Type scalar) const;
  z3::sort sortOf(mlir::Type scalar);
  /// The sizes of a vector type at the assumed `vscale`; none for a scalar.
  llvm::SmallVector<int64_t> laneSizes(mlir::Type type);
  std::vector<llvm::SmallVector<int64_t>> laneIndices(mlir::Type type);

  std::string freshName() { return "u" + std::to_string(nextName++); }
  Expr fresh(const z3::sort &sort);
  /// Any value of `type`, or poison, as a function of `arguments`.
  Lane unknownLane(mlir::Type type, const std::string &name,
                   const Exprs &arguments);
  Symbol unknown(mlir::Type type);
  /// The lanes of `inputs` and `reads`, with their types.
  std::vector<std::pair<Lane, mlir::Type>> inputLanes() const;
  /// Notes a read of memory as it was left by `cause`, or as it was at first.
  void noteRead(llvm::StringRef memory, llvm::StringRef cause, mlir::Type type,
                const Expr &address, const Lane &content);

  //===--------------------------------------------------------------------===//
  // Indices and tensors, in Indexing.cpp
  //===--------------------------------------------------------------------===//

  Expr floorDiv(const Expr &a, const Expr &b);
  Expr times(const Expr &a, const Expr &b);
  Expr product(llvm::ArrayRef<Expr> factors);
  Expr linearize(const Exprs &index, const Exprs &sizes);
  void stateIndexLaws(const Exprs &index, const Exprs &sizes);
  Expr inBounds(const Exprs &index, const Exprs &sizes);
  /// That `sizes` can be those of a tensor.
  Expr areSizes(const Exprs &sizes);
  /// With these sizes, and no elements.
  Symbol shaped(const Exprs &sizes);
  Symbol tensor(const Exprs &sizes, std::function<Lane(const Exprs &)> at);
  Symbol flatTensor(const Exprs &sizes,
                    std::function<Lane(const Expr &)> atFlat);
  /// A `tensor` whose elements are computed by ops, as if at the present point.
  Symbol computed(const Exprs &sizes, std::function<Lane(const Exprs &)> at);
  /// The item at `position`, or the last one.
  Lane pick(const Lanes &items, const Expr &position);
  Symbols merge(const Expr &condition, const Symbols &ifTrue,
                const Symbols &ifFalse);

  //===--------------------------------------------------------------------===//
  // Loops and statements about every index, in Loops.cpp
  //===--------------------------------------------------------------------===//

  struct Loop {
    Expr count;
    llvm::SmallVector<mlir::Type> types;
    Symbols initial;
    /// Gives the next state from the number of the trip and the state.
    std::function<Symbols(const Expr &, const Symbols &)> step;
    /// Whether a step may write or abort.
    bool hasEffects = false;
    /// Whether it is known that no carried scalar is ever poison.
    bool isClean = false;
  };
  Symbols repeat(const Loop &loop);
  /// Whether a loop of `count` trips is run trip by trip.
  bool isUnrolled(const Expr &count);
  /// Whether `holds` does for each number below `count`.
  Expr forAll(const Expr &count,
              const std::function<Expr(const Expr &)> &holds);
  /// Runs `body` for what it requires, at every index below `sizes`.
  void forEach(const Exprs &sizes,
               const std::function<void(const Exprs &)> &body);
  /// An index that stands for every one.
  Exprs anyIndex(size_t rank);
  /// Has `instantiate` look at this place in a list of `count`.
  void notePlace(const Expr &place, const Expr &count) {
    witnesses.emplace_back(place, count);
  }
  /// States what `forAll` and `forEach` say at the places that have come up.
  void instantiate();

  //===--------------------------------------------------------------------===//
  // The code around a rewrite, in Surroundings.cpp
  //===--------------------------------------------------------------------===//

  /// Assumes the conditions of the branches that `op` lies in.
  void assumeReached(mlir::Operation *op);
  Memory memoryBefore(mlir::Operation *op);

  z3::context &z3;
  const Options options;
  std::deque<Frame> frames = {{nullptr}};
  unsigned nextName = 0;
  State now;

  Exprs assumptions;
  std::vector<Goal> goals;
  /// Two states of a loop, of which the second must refine the first.
  struct Comparison {
    Expr when;
    llvm::SmallVector<mlir::Type> types;
    Symbols before, after;
    State oldState, newState;
  };
  std::vector<Comparison> comparisons;
  /// The free choices of the old code, each with when it matters.
  std::vector<std::pair<Expr, Expr>> choices;
  /// The functions that stand for the contents of an old `tensor.empty`.
  std::set<std::string> unspecified;
  llvm::SetVector<mlir::Type> writtenTypes;

  /// The values that are unknowns, in order of first use.
  std::vector<std::pair<mlir::Value, Symbol>> inputs;
  struct Read {
    mlir::Type type;
    Expr address;
    Lane content;
    bool isOfMemory;
  };
  /// The elements of unknown tensors and memory that are read.
  std::vector<Read> reads;

  /// What has no meaning, and had to be run.
  std::string unsupported;
  /// What has been given more freedom than it has, for want of a meaning.
  std::string approximated;
  /// Whether a model of the assumptions is a run of the program.
  bool isExact = true;
  bool usesInduction = false, isRestricted = false, hasSkippedOps = false;
  /// Some old float add or mul must keep its order.
  bool hasOrderedFloats = false;
  /// The ways in which the statement is narrower than "for every input".
  std::set<std::string> limits;

  /// By the ID of a number: it, and the bits that it was read from.
  std::map<unsigned, std::pair<Expr, Expr>> castFrom;
  /// By the ID of a number and a width: it, and what has wrapped to it.
  std::map<std::pair<unsigned, unsigned>, std::pair<Expr, Expr>> wrappedFrom;
  /// By the name of an unknown function: how it combines two numbers.
  std::map<std::string, CombiningKind> combiners;

private:
  Symbol unknownShaped(mlir::ShapedType type);
  int64_t tripsToUnroll(const Expr &count);
  void forgetAssumptionsFrom(size_t count);
  Symbols byInduction(const Loop &loop);
  /// Runs an op of the surroundings, if it has a meaning and is near enough.
  bool runOnDemand(mlir::Operation *op);
  void describeInput(mlir::Value value, Symbol &input);

  /// An old loop, for a new one to go in step with.
  struct Induction {
    Loop loop;
    Expr isReached, trip;
    Symbols during, next, final;
    State stateBefore, stateDuring, stateNext, stateFinal;
  };
  std::deque<Induction> inductions;
  /// What holds for each number below `count`.
  struct Universal {
    Expr count;
    std::function<void(const Expr &)> state;
  };
  std::vector<Universal> conditions, requirements;
  /// Numbers at which some `forAll` may fail, each with its count.
  std::vector<std::pair<Expr, Expr>> witnesses;

  llvm::DenseSet<unsigned> assumed;
  /// Has been told the first `toldCount` assumptions.
  std::optional<z3::solver> quickSolver;
  size_t toldCount = 0;
  size_t requirementCount = 0;
  /// For each op that was run on demand: the memory after it, unless it could
  /// not be run.
  std::map<mlir::Operation *, std::optional<Memory>> demanded;
  std::map<const void *, Memory> unknownMemories;
  std::map<std::string, std::string> memoriesRead;
};

/// Whether `op`, or one in it, may write to memory or abort.
bool changesState(mlir::Operation *op);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_EVALUATOR_H
