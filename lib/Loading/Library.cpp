#include "Loading/Library.h"

#include "Loading/Compiler.h"
#include "Loading/Embedded.h"
#include "Loading/Format.h"
#include "Loading/Image.h"
#include "Loading/Migration.h"

#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <set>

using namespace mlir;
using namespace refold;

MLIR_DEFINE_EXPLICIT_TYPE_ID(refold::RefoldDialect)

RefoldDialect::RefoldDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, TypeID::get<RefoldDialect>()) {
  // All that the natives and the shipped rules name. Loading a dialect later,
  // while passes run on other threads, would be a race.
  context->loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                       linalg::LinalgDialect, pdl::PDLDialect, scf::SCFDialect,
                       shape::ShapeDialect, ub::UBDialect,
                       vector::VectorDialect>();
  // What guards know of ranges must not depend on the host.
  DialectRegistry bounds;
  affine::registerValueBoundsOpInterfaceExternalModels(bounds);
  arith::registerValueBoundsOpInterfaceExternalModels(bounds);
  linalg::registerValueBoundsOpInterfaceExternalModels(bounds);
  memref::registerValueBoundsOpInterfaceExternalModels(bounds);
  scf::registerValueBoundsOpInterfaceExternalModels(bounds);
  tensor::registerValueBoundsOpInterfaceExternalModels(bounds);
  context->appendDialectRegistry(bounds);
}

ModuleOp RefoldDialect::getStandIns() {
  std::call_once(standInsRead, [&] {
    standIns =
        readRuleFile({StringRef(embeddedStandIns), StringRef(standInsPath)},
                     getContext())
            .module;
  });
  return *standIns;
}

namespace {
struct UserNatives : DialectExtension<UserNatives, RefoldDialect> {
  void apply(MLIRContext *, RefoldDialect *dialect) const override {
    for (const Native &native : natives)
      dialect->natives.add(native);
  }
  std::vector<Native> natives;
};
} // namespace

void refold::registerNatives(DialectRegistry &registry,
                             ArrayRef<Native> natives) {
  for (const Native &native : natives) {
    auto extension = std::make_unique<UserNatives>();
    extension->natives = {native};
    // A registry keeps one extension for each ID.
    registry.addExtension(
        TypeID::getFromOpaquePointer(reinterpret_cast<void *>(native.function)),
        std::move(extension));
  }
}

static ArrayRef<EmbeddedFile> allEmbedded() {
  return {embeddedFiles, embeddedFileCount};
}

const EmbeddedFile *refold::embeddedAt(std::string_view path) {
  const EmbeddedFile *found =
      llvm::find_if(allEmbedded(), [&](const EmbeddedFile &file) {
        return path == file.path;
      });
  return found == allEmbedded().end() ? nullptr : found;
}

Library::Library(Location from)
    : from(from),
      dialect(*from.getContext()->getOrLoadDialect<RefoldDialect>()),
      lock(dialect.loading) {
  std::string path =
      llvm::sys::Process::GetEnv("REFOLD_RULE_PATH").value_or("");
  for (StringRef folder : llvm::split(path, llvm::sys::EnvPathSeparator)) {
    if (folder.empty())
      continue;
    includeFolders.push_back(folder.str());
    std::error_code error;
    for (llvm::sys::fs::recursive_directory_iterator entry(folder, error), end;
         entry != end && !error; entry.increment(error)) {
      StringRef name = StringRef(entry->path()).drop_front(folder.size());
      // Editors leave hidden lock files that end in ".pdll" too.
      if (!llvm::sys::path::filename(name).starts_with(".") &&
          name.consume_back_insensitive(sourceSuffix))
        overrides.emplace(name.ltrim('/'), entry->path());
    }
    if (error)
      unreadable = ("cannot read '" + folder +
                    "' of REFOLD_RULE_PATH: " + error.message())
                       .str();
  }
}

std::vector<std::string> Library::packFiles() const {
  std::set<std::string> names;
  std::optional<unsigned> lastFile;
  for (const EmbeddedRule &rule : ArrayRef(embeddedRules, embeddedRuleCount))
    if (std::exchange(lastFile, rule.file) != rule.file)
      names.emplace(StringRef(embeddedFiles[rule.file].path)
                        .drop_back(sourceSuffix.size()));
  for (const auto &[name, path] : overrides)
    names.insert(name);
  return {names.begin(), names.end()};
}

std::optional<SourceFile> Library::findEmbedded(StringRef name) const {
  if (name == "natives.pdll")
    return SourceFile{name.str(), dialect.natives.declarations(), false};
  if (const EmbeddedFile *file = embeddedAt(name))
    return SourceFile{("rules/" + name).str(), std::string(file->text), false};
  return std::nullopt;
}

std::optional<SourceFile> Library::findInclude(StringRef name) const {
  if (auto found = overrides.find(name.drop_back(sourceSuffix.size()).str());
      found != overrides.end())
    return SourceFile::read(found->second, from);
  for (const std::string &folder : includeFolders) {
    std::string path = (folder + "/" + name).str();
    if (llvm::sys::fs::exists(path))
      return SourceFile::read(path, from);
  }
  return findEmbedded(name);
}

/// Whether REFOLD_RULE_PATH has other text for some embedded file.
bool Library::hasEdits() const {
  return llvm::any_of(overrides, [](const auto &entry) {
    const EmbeddedFile *file = embeddedAt((entry.first + sourceSuffix).str());
    auto own = llvm::MemoryBuffer::getFile(entry.second);
    return file && (!own || (*own)->getBuffer() != StringRef(file->text));
  });
}

FailureOr<Source> Library::readSource(StringRef path) {
  FailureOr<SourceFile> file = SourceFile::read(path, from);
  if (failed(file))
    return failure();
  return flatten(*file);
}

FailureOr<Source> Library::flatten(const SourceFile &file) {
  return Source::flatten(
      file, [&](StringRef name) { return findInclude(name); },
      from.getContext());
}

RuleFilePtr Library::translate(ModuleOp module) {
  if (!module)
    return nullptr;
  FailureOr<RuleFile> rules = translateRules(module, dialect.natives);
  return failed(rules) ? nullptr
                       : std::make_shared<RuleFile>(std::move(*rules));
}

RuleFilePtr Library::loadBytecode(llvm::MemoryBufferRef bytes) {
  auto [module, version] = readRuleFile(bytes, from.getContext());
  if (!module || failed(migrate(*module, version, dialect.natives,
                                [&] { return dialect.getStandIns(); })))
    return nullptr;
  return translate(*module);
}

OwningOpRef<ModuleOp> Library::compile(const Source &source) {
  return refold::compile(source, dialect.natives, includeFolders,
                         [&] { return dialect.getStandIns(); });
}

static Rule deferredRule(const EmbeddedRule &embedded, RefoldDialect &dialect) {
  MLIRContext *context = dialect.getContext();
  StringRef path = embeddedFiles[embedded.file].path;
  auto opNamed = [&](StringRef name) {
    return name.empty() ? std::nullopt
                        : std::optional(OperationName(name, context));
  };
  Rule rule{StringAttr::get(context, embedded.name),
            StringAttr::get(context, embedded.equation),
            FileLineColLoc::get(StringAttr::get(context, "rules/" + path),
                                embedded.line, 1),
            embedded.benefit,
            opNamed(embedded.root),
            opNamed(embedded.firstProducer),
            std::string(embedded.settings)};
  rule.deferred = std::make_shared<Rule::Deferred>();
  rule.deferred->load = [&embedded, &dialect](const Rule &rule) {
    return readImage(embedded.image, rule, dialect.natives);
  };
  return rule;
}

RuleFilePtr Library::loadEmbedded(const EmbeddedFile &file) {
  RuleFilePtr &cached = dialect.embeddedRules[&file];
  if (cached)
    return cached;
  auto rules = std::make_shared<RuleFile>();
  for (const EmbeddedRule &rule : ArrayRef(embeddedRules, embeddedRuleCount))
    if (&embeddedFiles[rule.file] == &file)
      rules->push_back(deferredRule(rule, dialect));
  return cached = rules;
}

RuleFilePtr Library::loadPath(StringRef path) {
  RuleFilePtr rules;
  if (isSourcePath(path)) {
    if (FailureOr<Source> source = readSource(path); succeeded(source))
      rules = translate(compile(*source).get());
  } else if (auto file = SourceFile::read(path, from); succeeded(file)) {
    rules = loadBytecode({file->text, path});
  }
  return requireRules(rules, path);
}

RuleFilePtr Library::requireRules(RuleFilePtr rules, StringRef path) {
  if (!rules || !rules->empty())
    return rules;
  emitError(FileLineColLoc::get(from.getContext(), path, 1, 1))
      << "this file holds no rules";
  return nullptr;
}

LogicalResult Library::loadFromPack(ArrayRef<std::string> names,
                                    std::vector<RuleFilePtr> &loaded) {
  if (!unreadable.empty())
    return emitError(from) << unreadable;
  struct Edited {
    size_t position;
    Source source;
    OwningOpRef<ModuleOp> module;
  };
  std::vector<Edited> edited;
  // An embedded file may include an edited one.
  bool checksEmbedded = hasEdits();
  for (const std::string &name : names) {
    std::string fileName = (name + sourceSuffix).str();
    auto found = overrides.find(name);
    if (found != overrides.end() || checksEmbedded) {
      FailureOr<Source> source = found != overrides.end()
                                     ? readSource(found->second)
                                     : flatten(*findEmbedded(fileName));
      if (failed(source))
        return failure();
      const EmbeddedFile *shipped = embeddedAt(fileName);
      if (!shipped || shipped->fingerprint != source->fingerprint()) {
        edited.push_back({loaded.size(), std::move(*source), nullptr});
        loaded.emplace_back();
        continue;
      }
    }
    loaded.push_back(loadEmbedded(*embeddedAt(fileName)));
  }

  // An edited include touches many files.
  if (failed(failableParallelForEach(from.getContext(), edited, [&](Edited &e) {
        e.module = compile(e.source);
        return success(bool(e.module));
      })))
    return failure();
  for (Edited &file : edited) {
    loaded[file.position] = translate(*file.module);
    if (!loaded[file.position])
      return failure();
  }
  return success();
}
