// A PDLL file with its includes spliced in, ready for `mlir-pdll`.
//
// Doing the includes here makes each count once, lets them come from the
// embedded library, and shows exactly what text a compilation depends on.

#ifndef REFOLD_LOADING_SOURCE_H
#define REFOLD_LOADING_SOURCE_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringSet.h"

namespace refold {

constexpr llvm::StringLiteral sourceSuffix = ".pdll";
constexpr llvm::StringLiteral preludeName = "refold.pdll";

inline bool isSourcePath(llvm::StringRef path) {
  return path.ends_with_insensitive(sourceSuffix);
}

struct SourceFile {
  std::string path, text;
  bool isOnDisk = true;
  /// Includes are searched beside it, although it is not on disk.
  bool isPiped = false;

  /// Reads `path`, or reports at `from` why it cannot.
  static llvm::FailureOr<SourceFile> read(llvm::StringRef path,
                                          mlir::Location from);
  static llvm::FailureOr<SourceFile> readStandardInput(mlir::Location from);
};

class Source {
public:
  /// Finds an include that is not beside the file that names it.
  using IncludeFinder =
      llvm::function_ref<std::optional<SourceFile>(llvm::StringRef)>;

  struct Line {
    mlir::FileLineColLoc location;
    std::string text;
    /// The rule or helper that the line belongs to, if it has a name.
    std::string declaration;
    bool isInRule;
    bool isInclude;
    /// The line is part of `refold.pdll`.
    bool isPrelude;
    /// Its columns in `text` are no longer those of the file.
    bool isEdited;
    /// The place in `libraryIncludes` of the include that it came through.
    std::optional<unsigned> library;
  };

  static llvm::FailureOr<Source> flatten(const SourceFile &file,
                                         IncludeFinder findInclude,
                                         mlir::MLIRContext *context);

  /// The 1-based line `number` of `text`, or the nearest that exists.
  const Line &line(unsigned number) const;
  /// The first paragraph of the `///` comment above line `number`.
  std::string commentAbove(unsigned number) const;
  /// A hash of all lines, whatever their indentation and their ends.
  uint64_t fingerprint() const;
  /// Line `number` of `text`, from `column` on.
  llvm::StringRef codeAt(unsigned number, unsigned column) const;
  /// Starts an error about a place in `text` that names its rule.
  mlir::InFlightDiagnostic emitError(unsigned number,
                                     unsigned column = 0) const;

  /// `mlir-pdll` drops or crashes on literals that it cannot parse, so the n-th
  /// stands here as `attr<"n : i61">` or `type<"tuple<in>">`.
  std::string text;
  std::vector<std::string> literals;
  std::vector<Line> lines;
  /// The files that were read from disk, the main one first.
  std::vector<std::string> files;
  /// The includes of the user's own files that were not found beside them.
  std::vector<std::string> libraryIncludes;
  bool includesTableGen = false;
  /// Where the main file starts, for errors that have no better place.
  mlir::LocationAttr location;

private:
  /// `current` says where the file's lines come from.
  mlir::LogicalResult append(const SourceFile &file, IncludeFinder findInclude,
                             Line current);
  mlir::LogicalResult appendCode(llvm::StringRef code);

  llvm::StringSet<> included;
};

} // namespace refold

#endif // REFOLD_LOADING_SOURCE_H
