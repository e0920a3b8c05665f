#include "Loading/Outline.h"

#include "Loading/Declarations.h"
#include "Support/KindNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace refold;

namespace {
/// A `Constraint` whose parameters and results have plain kinds.
struct Helper {
  /// `name: Kind`, where a result may have no name.
  SmallVector<Tokens> parameters, results;
  /// What it returns.
  Tokens returned;
  /// Its parameters and results, on one line.
  std::string signature;
  bool isCalledInRewrite = false;
};

class Outliner {
public:
  explicit Outliner(Source &source)
      : source(source), tokens(tokenize(source.text)),
        declarations(findDeclarations(tokens)) {}

  std::string run(bool keepsAll);

private:
  void edit(Token &token, const Twine &text) {
    token.text = text.str();
    source.lines[std::min<size_t>(token.line, source.lines.size()) - 1]
        .isEdited = true;
  }
  void hideLibraryNames();
  bool canOutline(const Declaration &declaration, const Helper &helper) const;
  void findHelpers();
  void renameCallsInRewrite(Tokens section);
  void outline(const Declaration &declaration, const Helper &helper);

  Source &source;
  std::vector<Token> tokens;
  std::vector<Declaration> declarations;
  /// Natives, and helpers that can be outlined.
  StringMap<Helper> helpers;
  /// The helpers that are left to `mlir-pdll`, and whether each matches ops.
  StringMap<bool> expanded;
};
} // namespace

/// Whether `token` may name a declaration, and not a member or an op.
static bool isReference(const Token &token) {
  return token.isWord() && (&token)[-1] != ".";
}

/// A word that a later release adds must not clash with a user's own.
void Outliner::hideLibraryNames() {
  StringSet<> taken, hidden;
  for (const Declaration &declaration : declarations) {
    Token *name = declaration.name();
    if (source.line(declaration.keyword().line).library) {
      if (name)
        taken.insert(name->text);
      continue;
    }
    if (name && taken.contains(name->text))
      hidden.insert(name->text);
    for (Token &token : declaration.all.drop_front())
      if (isReference(token) && hidden.contains(token.text))
        edit(token, token.text + ownSuffix);
  }
}

/// Unset unless all of the heading is understood.
static std::optional<Helper> readHeading(const Declaration &declaration) {
  auto inBrackets = [](Tokens part) {
    return part.size() >= 2 && part.front() == "(" && part.back() == ")";
  };
  SmallVector<Tokens> parts = splitAt(declaration.heading.drop_front(2), "->");
  if (parts.empty() || parts.size() > 2 || !inBrackets(parts[0]) ||
      declaration.heading.back() == "->")
    return std::nullopt;
  Helper helper;
  helper.parameters = splitAt(parts[0].drop_front().drop_back(), ",");
  if (parts.size() == 2)
    helper.results = splitAt(
        inBrackets(parts[1]) ? parts[1].drop_front().drop_back() : parts[1],
        ",");
  auto isNamed = [](Tokens part) {
    return part.size() == 3 && part[0].isWord() && part[0] != "_" &&
           part[1] == ":" && is_contained(kindNames, part[2].text);
  };
  // No constraint of PDL gives an op.
  auto isResult = [&](Tokens part) {
    return (isNamed(part) ||
            (part.size() == 1 && is_contained(kindNames, part[0].text))) &&
           part.back() != "Op";
  };
  if (!all_of(helper.parameters, isNamed) || !all_of(helper.results, isResult))
    return std::nullopt;
  for (const Token &token : declaration.heading.drop_front(2))
    helper.signature += token.text + ' ';
  return helper;
}

/// Whether `token` starts an `op<>` that is not given to `New`, and that asks
/// for more than `op<>;` does.
static bool matchesOp(const Token &token) {
  const Token *at = &token;
  return (token == "op" && at[1] == "<" && !(at[2] == ">" && at[3] == ";") &&
          !(at[-1] == "(" && at[-2] == "New")) ||
         (token == "Op" && at[-1] != "->" && at[1] == "<");
}

bool Outliner::canOutline(const Declaration &declaration,
                          const Helper &helper) const {
  auto isForeign = [&](const Token &token) {
    return matchesOp(token) || token == "Constraint" || token == "Rewrite" ||
           (isReference(token) && expanded.lookup(token.text));
  };
  if (any_of(declaration.body, isForeign) ||
      helper.results.empty() != helper.returned.empty() ||
      (declaration.isLambda() && helper.results.empty()))
    return false;
  // What a helper hands back as it is may be yet to be matched.
  auto handsBack = [&](Tokens result) {
    result = result.drop_front(result.size() > 2 && result[1] == "=" ? 2 : 0);
    return result.empty() || expanded.contains(result[0].text) ||
           any_of(helper.parameters, [&](Tokens parameter) {
             return parameter[0] == result[0].text;
           });
  };
  if (helper.results.size() > 1 && helper.returned.front() == "(" &&
      helper.returned.size() > 2)
    return none_of(splitAt(helper.returned.drop_front().drop_back(), ","),
                   handsBack);
  return helper.returned.empty() || !handsBack(helper.returned);
}

void Outliner::findHelpers() {
  for (const Declaration &declaration : declarations) {
    if (declaration.keyword() != "Constraint" || !declaration.name())
      continue;
    std::optional<Helper> helper = readHeading(declaration);
    Tokens body = declaration.body;
    if (helper && declaration.isLambda()) {
      helper->returned = body.drop_front().drop_back();
    } else if (helper && body.size() > 4 && body[body.size() - 2] == ";") {
      Tokens last = splitAt(body.drop_front().drop_back(), ";").back();
      if (!last.empty() && last.front() == "return")
        helper->returned = last.drop_front();
    }
    bool returnsLast =
        helper && count(body, "return") ==
                      (!declaration.isLambda() && !helper->returned.empty());
    if (helper &&
        (body.empty() || (returnsLast && canOutline(declaration, *helper))))
      helpers.try_emplace(declaration.name()->text, std::move(*helper));
    else
      expanded[declaration.name()->text] =
          any_of(body, [&](const Token &token) {
            return matchesOp(token) || expanded.lookup(token.text);
          });
  }
}

void Outliner::renameCallsInRewrite(Tokens section) {
  for (Token &token : section) {
    auto found = helpers.find(token.text);
    if (found == helpers.end() || !isReference(token) || (&token)[1] != "(")
      continue;
    found->second.isCalledInRewrite = true;
    edit(token, token.text + rewriteSuffix);
  }
}

void Outliner::outline(const Declaration &declaration, const Helper &helper) {
  std::string name = declaration.name()->text;
  std::string closing = declaration.isLambda() ? ";" : "";
  std::string opening =
      formatv("Pattern {0}{1} {{ let refold_root = op<>;", name, bodySuffix);
  for (Tokens parameter : helper.parameters)
    opening += formatv(parameter[2] == "Op" ? " let {0} = op<>; {1}{2}({0});"
                                            : " let {0} = {1}{2}(refold_root);",
                       parameter[0].text, argumentPrefix, parameter[2].text);

  for (auto [number, result] : enumerate(helper.results))
    closing +=
        formatv(" {0}{1}(refold_results{2});", resultPrefix, result.back().text,
                helper.results.size() == 1 ? "" : "." + utostr(number));
  closing += " erase refold_root; } Constraint " + name;
  // PDL has no constraint without arguments.
  if (helper.parameters.empty())
    closing +=
        formatv("{1}(unused: Attr{2}; Constraint {0}{3} => {0}{1}(attr<"
                "\"unit\">);",
                name, callSuffix, StringRef(helper.signature).drop_front(),
                helper.signature);
  else
    closing += helper.signature + ";";

  for (Token &token : declaration.heading)
    edit(token, "");
  edit(declaration.body.front(), "");
  edit(declaration.keyword(), opening);
  if (!helper.returned.empty())
    edit(helper.returned.begin()[-1], "let refold_results =");
  edit(declaration.body.back(), closing);
}

std::string Outliner::run(bool keepsAll) {
  hideLibraryNames();
  findHelpers();
  // A helper is declared before its callers, so they are seen first.
  StringSet<> needed;
  Token *first = nullptr;
  for (const Declaration &declaration : reverse(declarations)) {
    std::string name = declaration.name() ? declaration.name()->text : "";
    bool isConstraint = declaration.keyword() == "Constraint";
    if (isConstraint && !keepsAll && !needed.contains(name) &&
        !is_contained(declaration.body, "Rewrite"))
      continue;
    for (const Token &token : declaration.all)
      if (token.isWord())
        needed.insert(token.text);
    for (auto [position, token] : enumerate(declaration.all)) {
      Tokens rest = declaration.all.drop_front(position);
      if (token == "replace" || token == "rewrite")
        renameCallsInRewrite(
            rest.drop_until([](const Token &next) { return next == "with"; }));
      if (token == "Rewrite")
        renameCallsInRewrite(
            Declaration::at(rest).value_or(Declaration()).body);
    }
    auto helper = isConstraint ? helpers.find(name) : helpers.end();
    if (helper == helpers.end())
      continue;
    if (!declaration.body.empty()) {
      outline(declaration, helper->second);
      first = &declaration.keyword();
    }
    if (Token &last = declaration.all.back(); helper->second.isCalledInRewrite)
      edit(last, last.text + " Rewrite " + name + rewriteSuffix +
                     helper->second.signature + ";");
  }
  for (StringRef kind : first ? ArrayRef(kindNames) : ArrayRef<StringLiteral>())
    edit(*first, formatv("Constraint {0}{2}(root: Op){3}; Constraint "
                         "{1}{2}(result: {2}); {4}",
                         argumentPrefix, resultPrefix, kind,
                         kind == "Op" ? "" : (" -> " + kind).str(), first->text)
                     .str());

  std::string text;
  for (const Token &token : tokens)
    (text += token.space) += token.text;
  return text;
}

void refold::outlineHelpers(Source &source, bool keepsAll) {
  source.text = Outliner(source).run(keepsAll);
}

std::string refold::withoutSuffixes(StringRef text) {
  std::string result = text.str();
  for (StringRef suffix : {bodySuffix, rewriteSuffix, callSuffix, ownSuffix})
    for (size_t at = 0; (at = result.find(suffix, at)) != std::string::npos;)
      result.erase(at, suffix.size());
  return result;
}
