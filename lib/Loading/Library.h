// Finds rule files: embedded, under REFOLD_RULE_PATH, or by their own path.

#ifndef REFOLD_LOADING_LIBRARY_H
#define REFOLD_LOADING_LIBRARY_H

#include "Loading/Rule.h"
#include "Loading/Source.h"
#include "Natives/Table.h"

#include "mlir/IR/Dialect.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>
#include <mutex>

namespace refold {

struct EmbeddedFile;
using RuleFilePtr = std::shared_ptr<const RuleFile>;

/// Has no ops. It ties the natives and the embedded rules to a context.
class RefoldDialect : public mlir::Dialect {
public:
  explicit RefoldDialect(mlir::MLIRContext *context);
  static constexpr llvm::StringLiteral getDialectNamespace() {
    return "refold";
  }

  NativeTable natives;
  /// Held while rules load, since that may load dialects.
  std::recursive_mutex loading;
  llvm::DenseMap<const EmbeddedFile *, RuleFilePtr> embeddedRules;
  mlir::OwningOpRef<mlir::ModuleOp> scripts;

  /// As `StandIns`.
  mlir::ModuleOp getStandIns();

private:
  std::once_flag standInsRead;
  mlir::OwningOpRef<mlir::ModuleOp> standIns;
};

/// Selectors from a list that was split at each comma, where pieces that make
/// up the path of a rule file are one again.
std::vector<std::string> rejoinPaths(llvm::ArrayRef<std::string> pieces);

/// One view of the rule files. Files on disk are read afresh by each view.
class Library {
public:
  /// Errors with no place of their own are reported at `from`.
  explicit Library(mlir::Location from);

  /// The files of the pack, such as "tensor/reshape", in order.
  std::vector<std::string> packFiles() const;
  mlir::LogicalResult loadFromPack(llvm::ArrayRef<std::string> names,
                                   std::vector<RuleFilePtr> &loaded);
  /// Loads a `.pdll` or `.mlirbc` file. Null after an error.
  RuleFilePtr loadPath(llvm::StringRef path);
  RuleFilePtr loadBytecode(llvm::MemoryBufferRef bytes);

  /// Reads a `.pdll` file with its includes.
  llvm::FailureOr<Source> readSource(llvm::StringRef path);
  llvm::FailureOr<Source> flatten(const SourceFile &file);
  /// `rules`, or null with an error if there are none.
  RuleFilePtr requireRules(RuleFilePtr rules, llvm::StringRef path);
  /// Null after an error.
  mlir::OwningOpRef<mlir::ModuleOp> compile(const Source &source);
  /// Checks a compiled module. Null after an error, or if `module` is null.
  RuleFilePtr translate(mlir::ModuleOp module);
  const NativeTable &getNatives() const { return dialect.natives; }

  /// Searched for includes after the folder of the including file.
  std::vector<std::string> includeFolders;

private:
  std::optional<SourceFile> findEmbedded(llvm::StringRef name) const;
  std::optional<SourceFile> findInclude(llvm::StringRef name) const;
  bool hasEdits() const;
  RuleFilePtr loadEmbedded(const EmbeddedFile &file);

  mlir::Location from;
  RefoldDialect &dialect;
  std::lock_guard<std::recursive_mutex> lock;
  /// The name and path of each file under REFOLD_RULE_PATH.
  std::map<std::string, std::string> overrides;
  /// Why a folder of REFOLD_RULE_PATH could not be searched, if so.
  std::string unreadable;
};

} // namespace refold

MLIR_DECLARE_EXPLICIT_TYPE_ID(refold::RefoldDialect)

#endif // REFOLD_LOADING_LIBRARY_H
