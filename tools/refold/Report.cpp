#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

bool Report::passes(Outcome outcome) const {
  return outcome <= (options.allowsBounded ? Outcome::Bounded : Outcome::Dead);
}

void Report::writeReproducer(Finding &finding) {
  FailureOr<std::string> program =
      lowerForRunner(finding.verdict.reproducer.get());
  hasReproducer =
      succeeded(program) &&
      succeeded(writeFile(options.reproducer, *program, finding.place));
  llvm::outs()
      << (hasReproducer
              ? "  " + options.reproducer + " shows it\n"
              : "  no program is written: it would need poison, a memref, a "
                "scalable vector, an error shape or a huge tensor\n");
}

void Report::add(Finding finding) {
  Outcome outcome = finding.verdict.outcome;
  Summary &summary = summaries[finding.rule];
  bool isRepeat = ++summary.counts[outcome] > 1;
  if (outcome == Outcome::Bounded)
    summary.bounds.insert(finding.verdict.detail);
  // Variants would repeat one fault many times.
  if (passes(outcome) || (isRepeat && !finding.variant.empty()))
    return;
  raw_ostream &os = llvm::outs();
  printPlace(os, finding.definition)
      << "rule '" << finding.rule.getValue() << "' is " << spell(outcome)
      << ": " << finding.verdict.detail << '\n';
  if (finding.variant.empty()) {
    printPlace(os << "  ", finding.place) << "where it fired\n";
  } else {
    printPlace(os << "  ", finding.place)
        << "where it fired, in this variant:\n";
    for (StringRef line : llvm::split(finding.variant, '\n'))
      os << "    " << line << '\n';
  }
  if (outcome == Outcome::Refuted && !options.reproducer.empty() &&
      !hasReproducer)
    writeReproducer(finding);
}

int Report::finish() {
  raw_ostream &os = llvm::outs();
  // How many rules have each outcome as their worst.
  std::map<Outcome, unsigned> rules;
  bool isCovered = unreached.empty() && !summaries.empty();
  for (auto &[rule, summary] : summaries) {
    os << llvm::left_justify(rule, 30) << ' ';
    llvm::ListSeparator comma;
    for (auto [outcome, count] : summary.counts)
      os << comma << count << ' ' << spell(outcome);
    if (!summary.bounds.empty())
      os << "; with " << llvm::join(summary.bounds, "; ");
    os << (summary.counts.empty() ? "not covered: it fires on no variant\n"
                                  : "\n");
    if (summary.counts.empty())
      isCovered = false;
    else
      ++rules[summary.counts.rbegin()->first];
  }
  if (summaries.empty())
    os << "vacuous: no rule fires\n";
  Outcome worst = rules.empty() ? Outcome::Vacuous : rules.rbegin()->first;
  if (worst == Outcome::Refuted)
    return 1;
  for (const Branch &branch : unreached)
    os << branch.file << ':' << branch.line << ':' << branch.column
       << ": not covered: no variant reaches " << branch.side << '\n';
  return isCovered && passes(worst) ? 0 : 2;
}
