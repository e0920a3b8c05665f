// Compiles PDLL to a module of PDL patterns by running `mlir-pdll`.

#ifndef REFOLD_LOADING_COMPILER_H
#define REFOLD_LOADING_COMPILER_H

#include "Loading/Link.h"
#include "Loading/Source.h"

namespace refold {

class NativeTable;

/// The patterns of `source`, each with a name, its equation and locations in
/// the user's files; null after an error. The PDL dialect must be loaded.
mlir::OwningOpRef<mlir::ModuleOp>
compile(const Source &source, const NativeTable &natives,
        llvm::ArrayRef<std::string> includeFolders = {},
        StandIns standIns = nullptr);

/// A pattern for each helper of `source`, as `StandIns` gives them.
mlir::OwningOpRef<mlir::ModuleOp> compileHelpers(const Source &source,
                                                 const NativeTable &natives);

} // namespace refold

#endif // REFOLD_LOADING_COMPILER_H
