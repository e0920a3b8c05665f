// Checks the laws that proofs take for granted: those of index arithmetic on
// all small numbers, and those of reductions on all values of narrow types.

#include "Proofs/Laws.h"
#include "Proofs/Numbers.h"
#include "Proofs/Solver.h"

using namespace mlir;
using namespace refold::proofs;
using enum CombiningKind;

static void report(StringRef law, bool holds) {
  llvm::outs() << law << (holds ? " holds\n" : " fails\n");
}

/// Whether `law` is true of each list of `count` numbers from `low` to `high`.
static bool holdsFrom(z3::context &z3, int low, int high, size_t count,
                      function_ref<Expr(const Exprs &)> law) {
  Exprs unknowns;
  while (unknowns.size() < count)
    unknowns.emplace_back(
        z3.int_const(std::to_string(unknowns.size()).c_str()));
  Expr statement = law(unknowns);
  for (std::vector<int> numbers(count, low);;) {
    Exprs values;
    for (int number : numbers)
      values.emplace_back(z3.int_val(number));
    if (!simplified(replaced(statement, unknowns, values)).is_true())
      return false;
    auto next =
        llvm::find_if(numbers, [&](int number) { return number < high; });
    if (next == numbers.end())
      return true;
    ++*next;
    std::fill(numbers.begin(), next, low);
  }
}

static void checkIndexLaws(z3::context &z3) {
  auto check = [&](StringRef name, size_t count,
                   function_ref<Expr(const Exprs &)> law) {
    report(name, count > 3 ? holdsFrom(z3, -1, 3, count, law)
                           : holdsFrom(z3, -9, 9, count, law));
  };
  check("definesQuotient", 3, [](const Exprs &x) {
    Expr floor = ite(x[1] > 0, x[0] / x[1], -x[0] / -x[1]);
    return laws::definesQuotient(x[0], x[1], x[2]) ==
           (x[1] == 0 || x[2] == floor);
  });
  check("quotientIsBounded", 3, [](const Exprs &x) {
    return implies(laws::definesQuotient(x[0], x[1], x[2]),
                   laws::quotientIsBounded(x[0], x[1], x[2]));
  });
  check("productGrows", 2,
        [](const Exprs &x) { return laws::productGrows(x[0], x[1]); });
  check("rowMajorKeepsBounds", 6, [](const Exprs &x) {
    return laws::rowMajorKeepsBounds({x[0], x[1], x[2]}, {x[3], x[4], x[5]});
  });
  check("stepsCoverStride", 2,
        [](const Exprs &x) { return laws::stepsCoverStride(x[0], x[1]); });
  check("stepLiesBetween", 3,
        [](const Exprs &x) { return laws::stepLiesBetween(x[0], x[1], x[2]); });
  check("a false law", 2, [](const Exprs &x) { return x[0] * x[1] != 81; });
}

namespace {
/// Combines by one kind. A choice of zero goes the same way each time, which
/// gives the two extremes of what is possible.
struct Combiner {
  Expr operator()(const Expr &a, const Expr &b) const {
    if (isa<FloatType>(type))
      return *combineFloats(kind, type, a, b, e.z3.bool_const("choice"));
    return applyToIntegers(e, nullptr, nameOfKind(kind, type), type, a, b)
        .value;
  }
  Evaluator &e;
  CombiningKind kind;
  Type type;
};
} // namespace

static void checkReductionLaws(z3::context &z3, Builder builder) {
  Evaluator e(z3, {});
  auto holds = [&](ArrayRef<CombiningKind> kinds, auto sides) {
    return llvm::all_of(kinds, [&](CombiningKind kind) {
      return llvm::all_of(
          ArrayRef<Type>{builder.getIntegerType(5), builder.getF16Type()},
          [&](Type type) {
            if (!fitsKind(kind, type))
              return true;
            auto any = [&] { return e.fresh(e.sortOf(type)); };
            auto [left, right] =
                sides(Combiner{e, kind, type}, any(), any(), any());
            return holdsAlways(areAlike(left, right, type),
                               Clock::now() + std::chrono::minutes(5));
          });
    });
  };
  SmallVector<CombiningKind> idempotent = {MINUI,    MINSI,   MAXUI,   MAXSI,
                                           AND,      OR,      MINNUMF, MAXNUMF,
                                           MINIMUMF, MAXIMUMF};
  SmallVector<CombiningKind> all = idempotent;
  all.append({XOR, ADD, MUL});
  using Term = const Expr &;
  report("commuting", holds(all, [](Combiner f, Term a, Term b, Term) {
           return std::pair(f(a, b), f(b, a));
         }));
  auto regrouped = [](Combiner f, Term a, Term b, Term c) {
    return std::pair(f(f(a, b), c), f(a, f(b, c)));
  };
  report("regrouping", holds(all, [&](Combiner f, Term a, Term b, Term c) {
           bool isOrdered =
               isa<FloatType>(f.type) && (f.kind == ADD || f.kind == MUL);
           return isOrdered ? std::pair(a, a) : regrouped(f, a, b, c);
         }));
  report("regrouping a float sum", holds(ADD, regrouped));
  report("repeating", holds(idempotent, [](Combiner f, Term a, Term, Term) {
           return std::pair(f(a, a), a);
         }));
  Expr a = z3.bv_const("a", 16), b = z3.bv_const("b", 16);
  report("narrowing",
         holdsAlways((a * b).extract(7, 0) == a.extract(7, 0) * b.extract(7, 0),
                     Clock::now() + std::chrono::minutes(5)));
}

int main() {
  MLIRContext context;
  z3::context z3;
  checkIndexLaws(z3);
  checkReductionLaws(z3, Builder(&context));
}
