// What rules have been seen to do.

#ifndef REFOLD_PROOFS_VARIANTS_COVERAGE_H
#define REFOLD_PROOFS_VARIANTS_COVERAGE_H

#include "Driver/Interpreter.h"

#include <set>

namespace refold::proofs {

/// A side of an `Either`, or the body of a `Map`, a `Fold` or a `Tree`, by its
/// place in a rule file.
struct Branch {
  llvm::StringRef file;
  unsigned line, column;
  llvm::StringRef side;
  /// A place is a whole statement. This tells apart the branches within one.
  std::string arguments;

  auto key() const { return std::tie(file, line, column, side, arguments); }
  bool operator<(const Branch &other) const { return key() < other.key(); }
};
std::set<Branch> branchesOf(const Rule &rule);

/// A trait is something that one step of a rule has done: given a list of some
/// length, say, with a 0 in it. Programs are kept and proved for new traits.
class Coverage : public Tracer {
public:
  void willTry(const Rule &rule) override;
  void didRun(const Step &step, const Slot *slots, Slot result) override;

  /// For the try that has just fired: whether it has a trait that no firing
  /// had.
  bool noteFiring();
  /// Undoes `noteFiring`.
  void forgetFiring();
  /// Counts the branches of that try as reached.
  void noteProof();
  /// Whether some try has run a step that none had, since this was last asked.
  bool hasGoneFurther() { return std::exchange(wentFurther, false); }

  /// Sets the traits of one register width apart from those of another.
  int64_t machine = 0;
  std::set<Branch> reached;

private:
  const Rule *rule = nullptr;
  /// For each step of this try, a bit for each trait.
  std::vector<uint64_t> traits;
  llvm::DenseMap<std::pair<const Step *, int64_t>, uint64_t> fired;
  std::vector<std::pair<const Step *, uint64_t>> added;
  llvm::DenseSet<const Step *> tried;
  bool wentFurther = false;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_VARIANTS_COVERAGE_H
