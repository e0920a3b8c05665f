#include "Loading/Declarations.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace refold;

static bool isWordPart(char c) { return isAlnum(c) || c == '_'; }

bool Token::isWord() const { return !text.empty() && isWordPart(text[0]); }

static size_t lengthOfToken(StringRef text) {
  if (text.starts_with("->") || text.starts_with("=>"))
    return 2;
  if (!text.starts_with("\""))
    return std::max<size_t>(text.take_while(isWordPart).size(), 1);
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end +=
        text.substr(end, 2) == "\\\"" || text.substr(end, 2) == "\\\\" ? 2 : 1;
  return end + text.substr(end).starts_with("\"");
}

std::vector<Token> refold::tokenize(StringRef text) {
  std::vector<Token> tokens;
  unsigned line = 1;
  do {
    StringRef space = text.take_while(isSpace);
    line += space.count('\n');
    text = text.substr(space.size());
    tokens.push_back({space, text.take_front(lengthOfToken(text)).str(), line});
    text = text.substr(tokens.back().text.size());
  } while (!tokens.back().text.empty());
  return tokens;
}

/// By how much `token` changes the number of open brackets.
static int nesting(const Token &token) {
  char c = token.text.size() == 1 ? token.text[0] : ' ';
  return (c == '(' || c == '{' || c == '[') -
         (c == ')' || c == '}' || c == ']');
}

SmallVector<Tokens> refold::splitAt(Tokens tokens, StringRef separator) {
  SmallVector<Tokens> parts;
  size_t start = 0;
  int depth = 0;
  for (auto [position, token] : enumerate(tokens)) {
    depth += nesting(token);
    if (depth != 0 || token != separator)
      continue;
    parts.push_back(tokens.slice(start, position - start));
    start = position + 1;
  }
  if (start < tokens.size())
    parts.push_back(tokens.drop_front(start));
  return parts;
}

Token *Declaration::name() const {
  return heading.size() > 1 && heading[1].isWord() && heading[1] != "with"
             ? &heading[1]
             : nullptr;
}

std::optional<Declaration> Declaration::at(Tokens tokens) {
  std::optional<size_t> start;
  int depth = 0;
  for (auto [position, token] : enumerate(tokens)) {
    if (depth == 0 && !start && (token == "{" || token == "=>"))
      start = position;
    depth += nesting(token);
    if (depth < 0)
      break;
    if (depth != 0 ||
        !(token == ";" || (token == "}" && start && tokens[*start] == "{")))
      continue;
    Tokens all = tokens.take_front(position + 1);
    return Declaration{all, all.take_front(start.value_or(position)),
                       all.drop_front(start.value_or(all.size()))};
  }
  return std::nullopt;
}

std::vector<Declaration> refold::findDeclarations(Tokens tokens) {
  std::vector<Declaration> found;
  while (tokens.size() > 1) {
    if (tokens.size() > 3 && tokens[0] == "#") {
      tokens = tokens.drop_front(3);
      continue;
    }
    std::optional<Declaration> next = Declaration::at(tokens);
    if (!next || !is_contained({"Pattern", "Constraint", "Rewrite"},
                               StringRef(tokens[0].text)))
      return {};
    found.push_back(*next);
    tokens = tokens.drop_front(next->all.size());
  }
  return found;
}
