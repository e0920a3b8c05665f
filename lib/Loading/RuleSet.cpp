// Resolves selectors, and indexes rules by their root.

#include "refold/RuleSet.h"

#include "Loading/Library.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <atomic>

using namespace mlir;
using namespace refold;

struct RuleSet::Impl {
  Owners owners;
  llvm::SetVector<const Rule *> rules;
  DenseMap<OperationName, SmallVector<const Rule *, 0>> byRoot;
  SmallVector<const Rule *, 0> forAnyRoot;
  /// The last settings that passed, since each `apply` asks again.
  mutable std::atomic<const void *> soundSettings = nullptr;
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

static bool isRulePath(StringRef selector) {
  return isSourcePath(selector) || selector.ends_with_insensitive(".mlirbc");
}

std::vector<std::string> refold::rejoinPaths(ArrayRef<std::string> pieces) {
  std::vector<std::string> selectors;
  while (!pieces.empty()) {
    size_t taken = 1;
    selectors.push_back(pieces.front());
    for (size_t count = 2; count <= pieces.size(); ++count) {
      // MLIR's options drop the space after a comma.
      for (StringRef comma : {",", ", "}) {
        if (!isRulePath(pieces[count - 1]))
          break;
        std::string path = llvm::join(pieces.take_front(count), comma);
        if (llvm::sys::fs::exists(path)) {
          selectors.back() = path;
          taken = count;
        }
      }
    }
    pieces = pieces.drop_front(taken);
  }
  return selectors;
}

/// Adds the files that `selector` needs to `files`, and gives its rules. An
/// error also suggests from `otherNames`.
static FailureOr<SmallVector<const Rule *>>
select(StringRef selector, Library &library, Location from,
       StringRef baseFolder, std::vector<RuleFilePtr> &files,
       ArrayRef<StringRef> otherNames = {}) {
  size_t before = files.size();
  if (isRulePath(selector)) {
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
  llvm::append_range(known, otherNames);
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

RuleSet RuleSet::only(const Rule *rule) const { return {impl->owners, rule}; }

FailureOr<RuleSet> RuleSet::without(ArrayRef<std::string> selectors,
                                    Location from, StringRef baseFolder) const {
  if (selectors.empty())
    return *this;
  // By name, since a sequence hands the same selectors to each of its sets.
  SmallVector<StringRef> own = namesOf(getRules());
  llvm::StringSet<> names;
  Library library(from);
  Owners files;
  for (const std::string &selector : selectors) {
    names.insert(selector);
    if (llvm::is_contained(own, selector))
      continue;
    auto selected = select(selector, library, from, baseFolder, files, own);
    if (failed(selected))
      return failure();
    names.insert_range(namesOf(*selected));
  }
  return RuleSet(impl->owners,
                 llvm::filter_to_vector(getRules(), [&](const Rule *rule) {
                   return !names.contains(rule->name.getValue());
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
  if (!settings || impl->soundSettings == settings.getAsOpaquePointer())
    return success();
  SmallVector<StringRef> known = settingsOf(getRules());
  std::vector<RuleFilePtr> pack;
  for (NamedAttribute setting : settings) {
    StringRef name = setting.getName();
    // A sequence hands the same settings to each of its rule sets.
    if (!llvm::is_contained(known, name) && pack.empty()) {
      Library library(from);
      if (failed(library.loadFromPack(library.packFiles(), pack)))
        return failure();
      known.append(settingsOf(rulesIn(pack)));
    }
    if (!llvm::is_contained(known, name))
      return emitError(from) << "no rule reads the setting '" << name << "'"
                             << suggest(name, known);
    if (!isa<IntegerAttr>(setting.getValue()))
      return emitError(from) << "the setting '" << name
                             << "' must be an integer or a truth value";
  }
  impl->soundSettings = settings.getAsOpaquePointer();
  return success();
}
