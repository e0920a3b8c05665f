// The rules and scripts that the build puts into the library.

#ifndef REFOLD_LOADING_EMBEDDED_H
#define REFOLD_LOADING_EMBEDDED_H

// This header is all that the generated file includes, so that it recompiles
// quickly after a rule is edited.
#include <string_view>

namespace refold {

struct EmbeddedFile {
  /// Relative to `rules/` or `transforms/`.
  std::string_view path;
  std::string_view text;
  /// Empty for a script, and for a file of helpers only.
  std::string_view bytecode;
};

extern const EmbeddedFile *const embeddedFiles;
extern const unsigned embeddedFileCount;

} // namespace refold

#endif // REFOLD_LOADING_EMBEDDED_H
