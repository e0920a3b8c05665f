// The build's own step: compiles the shipped rules before the library exists.
//
//   refold-embed OUTPUT.cpp NATIVES.pdll ROOT FILE...
//
// Each FILE is a rule file or a script, relative to ROOT.

#include "Loading/Compiler.h"
#include "Loading/Embedded.h"
#include "Loading/Format.h"
#include "Loading/Image.h"
#include "Natives/Table.h"

#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/IR/Threading.h"
#include "mlir/InitAllDialects.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace refold;

namespace {
struct Entry {
  SourceFile file;
  uint64_t fingerprint = 0;
  OwningOpRef<ModuleOp> module = {};
  RuleFile rules = {};
};
} // namespace

/// A C++ `string_view` of `bytes`.
static void printBytes(raw_ostream &os, StringRef bytes) {
  os << "   {\"";
  os.write_escaped(bytes);
  os << "\", " << bytes.size() << "},\n";
}

static void printRule(raw_ostream &os, size_t file, const Rule &rule,
                      const NativeTable &natives) {
  auto spelled = [](std::optional<OperationName> name) {
    return name ? name->getStringRef() : "";
  };
  os << "  {" << file << ", " << Place(rule.location).line << ", "
     << rule.benefit << ",\n";
  for (StringRef text :
       {rule.name.getValue(), rule.equation.getValue(), spelled(rule.root),
        spelled(rule.firstProducer), StringRef(rule.settings)})
    printBytes(os, text);
  printBytes(os, writeImage(*rule.program, natives));
  os << "  },\n";
}

static void printEntries(raw_ostream &os, ArrayRef<Entry> entries,
                         ModuleOp standIns, const NativeTable &natives) {
  os << "#include \"Loading/Embedded.h\"\n"
        "static constexpr refold::EmbeddedFile files[] = {\n";
  for (const Entry &entry : entries) {
    os << "  {\n";
    printBytes(os, StringRef(entry.file.path).split('/').second);
    printBytes(os, entry.file.text);
    os << "   " << entry.fingerprint << "ULL},\n";
  }
  os << "};\nstatic constexpr refold::EmbeddedRule rules[] = {\n";
  for (auto [file, entry] : llvm::enumerate(entries))
    for (const Rule &rule : entry.rules)
      printRule(os, file, rule, natives);
  os << "};\nstatic constexpr std::string_view standIns[] = {\n";
  printBytes(os, writeRuleFile(standIns));
  os << "};\nnamespace refold {\n"
        "const std::string_view embeddedStandIns = standIns[0];\n"
        "const EmbeddedFile *const embeddedFiles = files;\n"
        "const EmbeddedRule *const embeddedRules = rules;\n"
        "const unsigned embeddedFileCount = sizeof(files) / sizeof(*files);\n"
        "const unsigned embeddedRuleCount = sizeof(rules) / "
        "sizeof(*rules);\n}\n";
}

static void write(StringRef path, function_ref<void(raw_ostream &)> print) {
  llvm::ExitOnError()(llvm::writeToOutput(path, [&](raw_ostream &os) {
    print(os);
    return llvm::Error::success();
  }));
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  if (argc < 4) {
    llvm::errs() << "usage: refold-embed OUTPUT NATIVES ROOT FILE...\n";
    return 1;
  }
  MLIRContext context;
  registerAllDialects(context);
  context.loadDialect<pdl::PDLDialect>();
  llvm::SourceMgr sources;
  sources.setIncludeDirs({argv[3]});
  SourceMgrDiagnosticHandler handler(sources, &context);
  NativeTable natives;

  std::vector<Entry> entries;
  for (const char *path : ArrayRef(argv + 4, argv + argc)) {
    auto file = SourceFile::read((Twine(argv[3]) + "/" + path).str(),
                                 UnknownLoc::get(&context));
    if (failed(file))
      return 1;
    entries.push_back({{path, file->text, /*isOnDisk=*/false}});
  }
  auto findInclude = [&](StringRef name) -> std::optional<SourceFile> {
    if (name == "natives.pdll")
      return SourceFile{name.str(), natives.declarations(), false};
    for (const Entry &entry : entries)
      if (entry.file.path == "rules/" + name.str())
        return entry.file;
    return std::nullopt;
  };
  OwningOpRef<ModuleOp> standIns;
  auto compileEntry = [&](Entry &entry) {
    if (!StringRef(entry.file.path).ends_with(".pdll"))
      return success();
    FailureOr<Source> source =
        Source::flatten(entry.file, findInclude, &context);
    if (failed(source))
      return failure();
    entry.fingerprint = source->fingerprint();
    if (entry.file.path == "rules/" + std::string(standInsPath)) {
      standIns = compileHelpers(*source, natives);
      return success(bool(standIns));
    }
    if (llvm::none_of(source->lines, std::mem_fn(&Source::Line::isInRule)))
      return success();
    entry.module = compile(*source, natives);
    return success(bool(entry.module));
  };
  if (failed(failableParallelForEach(&context, entries, compileEntry)))
    return 1;
  // One after the other, because this loads dialects.
  for (Entry &entry : entries) {
    FailureOr<RuleFile> rules =
        entry.module ? translateRules(*entry.module, natives) : RuleFile();
    if (failed(rules))
      return 1;
    entry.rules = std::move(*rules);
  }

  write(argv[1], [&](raw_ostream &os) {
    printEntries(os, entries, *standIns, natives);
  });
  write(argv[2], [&](raw_ostream &os) { os << natives.declarations(); });
  return 0;
}
