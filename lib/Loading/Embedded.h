// The rules and scripts that the build puts into the library.

#ifndef REFOLD_LOADING_EMBEDDED_H
#define REFOLD_LOADING_EMBEDDED_H

// This header is all that the generated file includes, so that it recompiles
// quickly after a rule is edited.
#include <cstdint>
#include <string_view>

namespace refold {

/// Enough of a rule to select it and to tell that an op cannot match. Most runs
/// need few rules, so the rest is read only on first use.
struct EmbeddedRule {
  /// Its position in `embeddedFiles`, and its line there.
  unsigned file, line;
  unsigned benefit;
  std::string_view name, equation, root, firstProducer, settings;
  /// Its program, for `readImage`.
  std::string_view image;
};

struct EmbeddedFile {
  /// Relative to `rules/` or `transforms/`.
  std::string_view path;
  std::string_view text;
  /// For a rule file, that of its `Source`.
  uint64_t fingerprint;
};

extern const EmbeddedRule *const embeddedRules;
extern const unsigned embeddedRuleCount;
extern const EmbeddedFile *const embeddedFiles;
extern const unsigned embeddedFileCount;

/// The file whose helpers, with those that it includes, stand in for natives.
inline constexpr std::string_view standInsPath = "ods.pdll";
/// These helpers, compiled.
extern const std::string_view embeddedStandIns;

/// The file with this `path`, or null.
const EmbeddedFile *embeddedAt(std::string_view path);

} // namespace refold

#endif // REFOLD_LOADING_EMBEDDED_H
