// What `refold verify` prints.

#ifndef REFOLD_TOOLS_REPORT_H
#define REFOLD_TOOLS_REPORT_H

#include "Commands.h"

#include "Proofs/Variants/Explorer.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace refold {

class Report {
public:
  explicit Report(const ProofOptions &options) : options(options) {}
  /// Makes it a failure if `rule` has no finding.
  void expect(const Rule &rule) { summaries[rule.name]; }
  /// Prints a finding that is a failure.
  void add(proofs::Finding finding);
  /// Prints a line for each rule, and gives the exit code.
  int finish();

  std::set<proofs::Branch> unreached;

private:
  struct Summary {
    std::map<proofs::Outcome, unsigned> counts;
    std::set<std::string> bounds;
  };
  bool passes(proofs::Outcome outcome) const;
  void writeReproducer(proofs::Finding &finding);

  const ProofOptions &options;
  llvm::MapVector<mlir::StringAttr, Summary> summaries;
  bool hasReproducer = false;
};

} // namespace refold

#endif // REFOLD_TOOLS_REPORT_H
