// The subcommands of `refold`. Each returns the exit code.

#ifndef REFOLD_TOOLS_COMMANDS_H
#define REFOLD_TOOLS_COMMANDS_H

#include "refold/RuleSet.h"

namespace refold {

/// Which rules run, and on what.
struct Request {
  std::string input;
  /// Selectors. With none, `sequence` runs.
  std::vector<std::string> rules;
  std::string sequence;
  std::vector<std::string> exclude;
  mlir::DictionaryAttr settings;
  /// Stands for the command line in errors.
  mlir::Location commandLine;

  /// The selected rules, or the whole pack.
  llvm::FailureOr<RuleSet> loadRules() const;
  mlir::OwningOpRef<mlir::ModuleOp> parseInput() const;
  mlir::LogicalResult rewrite(mlir::ModuleOp module, Observer &observer) const;
};

int compileCommand(const Request &request, llvm::StringRef output,
                   llvm::ArrayRef<std::string> includeFolders,
                   llvm::StringRef depfile);
int listCommand(const Request &request, bool asMarkdown);
int nativesCommand(const Request &request);
int explainCommand(const Request &request);

} // namespace refold

#endif // REFOLD_TOOLS_COMMANDS_H
