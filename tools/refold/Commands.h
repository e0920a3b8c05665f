// The subcommands of `refold`. Each returns the exit code.

#ifndef REFOLD_TOOLS_COMMANDS_H
#define REFOLD_TOOLS_COMMANDS_H

#include "refold/RuleSet.h"

namespace refold {

class Source;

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

struct CompileOptions {
  std::string output;
  std::vector<std::string> includeFolders;
  std::string depfile, arrayName, editorFolder;
};
int compileCommand(const Request &request, const CompileOptions &options);
/// Writes a compilation database for `source` into `folder`, and its includes.
mlir::LogicalResult
writeEditorFolder(const Source &source, llvm::StringRef folder,
                  llvm::ArrayRef<std::string> includeFolders);
int listCommand(const Request &request, bool asMarkdown);
int nativesCommand(const Request &request);
int explainCommand(const Request &request);

struct ProofOptions {
  unsigned seconds;
  /// Where to write a program that shows the first counterexample, if anywhere.
  std::string reproducer;
  /// Print the variants, and prove nothing.
  bool printsInstances;
  bool allowsBounded;
  /// Which variants are made.
  unsigned seed;
};
int verifyCommand(const Request &request, const ProofOptions &options);
int verifyAllCommand(const Request &request, const ProofOptions &options);
int evaluateCommand(const Request &request);

/// Fails if writing `output` would destroy one of `inputs`.
mlir::LogicalResult checkDistinct(llvm::StringRef output,
                                  llvm::ArrayRef<std::string> inputs,
                                  mlir::Location from);
/// Writes the whole file or none of it. A link or a device stays what it is.
mlir::LogicalResult writeFile(llvm::StringRef path, llvm::StringRef bytes,
                              mlir::Location from);
/// Prints "file:line:column: ".
llvm::raw_ostream &printPlace(llvm::raw_ostream &os, mlir::Location location);

} // namespace refold

#endif // REFOLD_TOOLS_COMMANDS_H
