// Resolves selectors, and indexes rules by their root.

#include "refold/RuleSet.h"

#include "Loading/Library.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace refold;

struct RuleSet::Impl {
  Owners owners;
  llvm::SetVector<const Rule *> rules;
  DenseMap<OperationName, SmallVector<const Rule *>> byRoot;
  SmallVector<const Rule *> forAnyRoot;
};

RuleSet::RuleSet(Owners owners, ArrayRef<const Rule *> rules) {
  auto index = std::make_shared<Impl>();
  index->owners = std::move(owners);
  index->rules.insert_range(rules);
  SmallVector<const Rule *> ranked(index->rules.getArrayRef());
  llvm::stable_sort(ranked, [](const Rule *a, const Rule *b) {
    return a->benefit > b->benefit;
  });
  for (const Rule *rule : ranked) {
    if (rule->root) {
      index->byRoot.try_emplace(*rule->root, index->forAnyRoot)
          .first->second.push_back(rule);
      continue;
    }
    index->forAnyRoot.push_back(rule);
    for (auto &entry : index->byRoot)
      entry.second.push_back(rule);
  }
  impl = std::move(index);
}

ArrayRef<const Rule *> RuleSet::getRules() const {
  return impl->rules.getArrayRef();
}

ArrayRef<const Rule *> RuleSet::rootedAt(OperationName name) const {
  auto found = impl->byRoot.find(name);
  if (found == impl->byRoot.end())
    return impl->forAnyRoot;
  return found->second;
}

static SmallVector<const Rule *> rulesIn(ArrayRef<RuleFilePtr> files) {
  SmallVector<const Rule *> rules;
  for (const RuleFilePtr &file : files)
    llvm::append_range(rules, llvm::make_pointer_range(*file));
  return rules;
}

static SmallVector<StringRef> namesOf(ArrayRef<const Rule *> rules) {
  return llvm::map_to_vector(
      rules, [](const Rule *rule) { return rule->name.getValue(); });
}

/// Adds the files that `selector` needs to `files`, and gives its rules.
static FailureOr<SmallVector<const Rule *>>
select(StringRef selector, Library &library, Location from,
       StringRef baseFolder, std::vector<RuleFilePtr> &files) {
  size_t before = files.size();
  if (selector.ends_with(".pdll") || selector.ends_with(".mlirbc")) {
    SmallString<256> path(llvm::sys::path::is_absolute(selector) ? ""
                                                                 : baseFolder);
    llvm::sys::path::append(path, selector);
    if (!files.emplace_back(library.loadPath(path)))
      return failure();
    return rulesIn(files.back());
  }

  std::vector<std::string> pack = library.packFiles(), chosen;
  llvm::copy_if(pack, std::back_inserter(chosen), [&](StringRef name) {
    return name.consume_front(selector) && (name.empty() || name[0] == '/');
  });
  if (failed(library.loadFromPack(chosen.empty() ? pack : chosen, files)))
    return failure();
  SmallVector<const Rule *> rules = rulesIn(ArrayRef(files).drop_front(before));
  if (!chosen.empty())
    return rules;

  SmallVector<StringRef> known = namesOf(rules);
  llvm::erase_if(rules,
                 [&](const Rule *rule) { return rule->name != selector; });
  if (!rules.empty())
    return rules;
  for (StringRef name : pack)
    for (; !name.empty(); name = llvm::sys::path::parent_path(name))
      known.push_back(name);
  return emitError(from) << "'" << selector
                         << "' is no family, file or rule, and no path of a "
                            ".pdll or .mlirbc file"
                         << suggest(selector, known);
}

FailureOr<RuleSet> RuleSet::load(ArrayRef<std::string> selectors, Location from,
                                 StringRef baseFolder) {
  Library library(from);
  Owners files;
  SmallVector<const Rule *> rules;
  for (const std::string &selector : selectors) {
    auto selected = select(selector, library, from, baseFolder, files);
    if (failed(selected))
      return failure();
    rules.append(*selected);
  }
  return RuleSet(std::move(files), rules);
}

FailureOr<RuleSet> RuleSet::load(llvm::MemoryBufferRef compiled,
                                 MLIRContext *context) {
  RuleFilePtr file = Library(UnknownLoc::get(context)).loadBytecode(compiled);
  if (!file)
    return failure();
  return RuleSet({file}, rulesIn(file));
}

RuleSet RuleSet::merged(const RuleSet &other) const {
  Owners owners = impl->owners;
  llvm::append_range(owners, other.impl->owners);
  SmallVector<const Rule *> rules(getRules());
  llvm::append_range(rules, other.getRules());
  return {std::move(owners), rules};
}

/// Fails unless each of `names` is among the `wordsOf` the rules, or else of
/// the pack: a sequence hands the same names to each of its rule sets.
static LogicalResult
checkNames(ArrayRef<StringRef> names, ArrayRef<const Rule *> rules,
           SmallVector<StringRef> (*wordsOf)(ArrayRef<const Rule *>),
           StringRef complaint, Location from) {
  SmallVector<StringRef> known = wordsOf(rules);
  auto isKnown = [&](StringRef name) {
    return llvm::is_contained(known, name);
  };
  if (llvm::all_of(names, isKnown))
    return success();
  Library library(from);
  std::vector<RuleFilePtr> pack;
  if (failed(library.loadFromPack(library.packFiles(), pack)))
    return failure();
  known.append(wordsOf(rulesIn(pack)));
  const StringRef *typo = llvm::find_if_not(names, isKnown);
  if (typo == names.end())
    return success();
  return emitError(from) << complaint << " '" << *typo << "'"
                         << suggest(*typo, known);
}

FailureOr<RuleSet> RuleSet::without(ArrayRef<std::string> names,
                                    Location from) const {
  if (failed(checkNames(llvm::to_vector_of<StringRef>(names), getRules(),
                        namesOf, "cannot exclude the unknown rule", from)))
    return failure();
  return RuleSet(impl->owners,
                 llvm::filter_to_vector(getRules(), [&](const Rule *rule) {
                   return !llvm::is_contained(names, rule->name.getValue());
                 }));
}

static SmallVector<StringRef> settingsOf(ArrayRef<const Rule *> rules) {
  SmallVector<StringRef> names;
  for (const Rule *rule : rules)
    StringRef(rule->settings).split(names, ' ', -1, /*KeepEmpty=*/false);
  return names;
}

LogicalResult RuleSet::checkSettings(DictionaryAttr settings,
                                     Location from) const {
  if (!settings)
    return success();
  auto names = llvm::map_to_vector(
      settings, [](NamedAttribute entry) { return entry.getName().strref(); });
  return checkNames(names, getRules(), settingsOf, "no rule reads the setting",
                    from);
}
