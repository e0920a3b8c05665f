// The top-level declarations of a PDLL text, found without parsing them.

#ifndef REFOLD_LOADING_DECLARATIONS_H
#define REFOLD_LOADING_DECLARATIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace refold {

struct Token {
  /// The white space in front of it.
  llvm::StringRef space;
  std::string text;
  /// From 1.
  unsigned line;

  bool operator==(llvm::StringRef other) const { return text == other; }
  bool operator!=(llvm::StringRef other) const { return text != other; }
  bool isWord() const;
};

using Tokens = llvm::MutableArrayRef<Token>;

/// `text` must have no comments. The last token is empty.
std::vector<Token> tokenize(llvm::StringRef text);

/// The parts of `tokens` between the `separator`s that no bracket holds.
llvm::SmallVector<Tokens> splitAt(Tokens tokens, llvm::StringRef separator);

/// A `Pattern`, a `Constraint` or a `Rewrite`.
struct Declaration {
  /// The one that `tokens` start with. Unset if its brackets do not match.
  static std::optional<Declaration> at(Tokens tokens);

  Token &keyword() const { return all.front(); }
  /// Null if it has no name.
  Token *name() const;
  bool isLambda() const { return !body.empty() && body.front() == "=>"; }

  Tokens all;
  /// In front of the body, or of the semicolon if there is none.
  Tokens heading;
  /// From `{` to `}`, or from `=>` to `;`.
  Tokens body;
};

/// Empty if the text is malformed, which `mlir-pdll` then reports.
std::vector<Declaration> findDeclarations(Tokens tokens);

} // namespace refold

#endif // REFOLD_LOADING_DECLARATIONS_H
