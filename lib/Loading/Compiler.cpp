#include "Loading/Compiler.h"

#include "Loading/Format.h"
#include "Loading/Outline.h"
#include "Loading/Rule.h"
#include "Natives/Table.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace refold;

/// What a refold user needs to know beyond the message of `mlir-pdll`, which is
/// about the start of `code`.
static std::string adviceFor(StringRef message, StringRef code,
                             const Source &source, const NativeTable &natives) {
  if (StringRef digits = code.take_while(llvm::isDigit); !digits.empty())
    return ("; PDLL has no numbers, so write `Ints(attr<\"" + digits + "\">)`")
        .str();
  if (message.consume_front("undefined reference to `")) {
    StringRef name = message.split('`').first;
    SmallVector<StringRef> known;
    for (const Source::Line &line : source.lines)
      if (!line.isInRule && !line.declaration.empty())
        known.push_back(line.declaration);
    if (llvm::none_of(source.lines, std::mem_fn(&Source::Line::isPrelude)) &&
        (natives.lookup(name) || code.drop_front(name.size()).starts_with("(")))
      return "; add `#include \"refold.pdll\"`";
    return suggest(name, known);
  }
  if (message.contains("`Constraint` within a rewrite section"))
    return "; declare the results of this helper, or call it above the rewrite";
  if (message.contains("connected component"))
    return "; the rewrite can use what `Defines` binds only through a `let` "
           "above it, such as `let same = First(bound);`";
  if (message.contains("bindable user"))
    return "; give such an op to `Exists`, and let a helper that returns "
           "something match ops in its `return` or `=>`, not in a `let`";
  return "";
}

/// Repeats the errors of `mlir-pdll` at the user's own lines. Says if any.
static bool reportErrors(StringRef log, StringRef inputPath,
                         const Source &source, const NativeTable &natives) {
  static const llvm::Regex located(
      "^(loc\\(\")?(.*[^\"])\"?:([0-9]+):([0-9]+)\\)?: error: (.*)$");
  for (StringRef entry : llvm::split(log, '\n')) {
    SmallVector<StringRef> parts;
    unsigned number = 0, column = 0;
    if (located.match(entry, &parts) && parts[2] == inputPath &&
        llvm::to_integer(parts[3], number) &&
        llvm::to_integer(parts[4], column)) {
      source.emitError(number, column)
          << withoutSuffixes(parts[5])
          << adviceFor(parts[5], source.codeAt(number, column), source,
                       natives);
      return true;
    }
    if (entry.contains("error: ")) {
      emitError(source.location) << entry;
      return true;
    }
  }
  return false;
}

namespace {
struct PdllOutput {
  std::string pdl, log;
};
} // namespace

static FailureOr<PdllOutput> runPdll(const Source &source,
                                     const NativeTable &natives,
                                     ArrayRef<std::string> includeFolders) {
  constexpr unsigned timeLimitSeconds = 20, memoryLimitMegabytes = 4096;
  // Unlike a folder, these files go even if a signal ends the process.
  SmallVector<llvm::sys::fs::TempFile, 3> files;
  llvm::scope_exit cleanUp([&] {
    for (llvm::sys::fs::TempFile &file : files)
      llvm::consumeError(file.discard());
  });
  SmallString<128> model;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
  llvm::sys::path::append(model, "refold-%%%%%%%%%%%%");
  while (files.size() < 3) {
    auto file = llvm::sys::fs::TempFile::create(
        model, llvm::sys::fs::owner_read | llvm::sys::fs::owner_write);
    if (!file)
      return emitError(source.location) << "cannot create a temporary file: "
                                        << llvm::toString(file.takeError());
    files.push_back(std::move(*file));
  }
  StringRef input = files[0].TmpName, output = files[1].TmpName,
            log = files[2].TmpName;
  llvm::raw_fd_ostream stream(files[0].FD, /*shouldClose=*/false);
  (stream << source.text).flush();
  if (std::error_code error = stream.error()) {
    stream.clear_error();
    return emitError(source.location)
           << "cannot write '" << input << "': " << error.message();
  }

  std::string program =
      llvm::sys::Process::GetEnv("REFOLD_PDLL").value_or(REFOLD_MLIR_PDLL);
  SmallVector<StringRef> arguments = {program, "-x=mlir", input};
  if (source.includesTableGen)
    arguments.push_back("--dump-ods");
  for (const std::string &file : source.files) {
    StringRef beside = llvm::sys::path::parent_path(file);
    arguments.append({"-I", beside.empty() ? "." : beside});
  }
  for (const std::string &includeFolder : includeFolders)
    arguments.append({"-I", includeFolder});
  for (StringRef includeFolder : llvm::split(REFOLD_MLIR_INCLUDE_DIRS, ':'))
    arguments.append({"-I", includeFolder});

  std::string trouble;
  int status = llvm::sys::ExecuteAndWait(
      program, arguments, /*Env=*/std::nullopt, {StringRef(), output, log},
      timeLimitSeconds, memoryLimitMegabytes, &trouble);
  auto logText = llvm::MemoryBuffer::getFile(log);
  auto outputText = llvm::MemoryBuffer::getFile(output);
  // It can print an error, drop the faulty part and still exit with 0.
  if (logText && reportErrors((*logText)->getBuffer(), input, source, natives))
    return failure();
  if (status != 0 || !outputText || !logText)
    return emitError(source.location)
           << "'" << program << "' failed on this file: " << trouble;
  return PdllOutput{(*outputText)->getBuffer().str(),
                    (*logText)->getBuffer().str()};
}

static unsigned lineOf(Operation *op) {
  auto location = dyn_cast<FileLineColLoc>(op->getLoc());
  return location ? location.getLine() : 1;
}

/// The number that `Source` put in place of a literal, or 0.
static size_t literalNumber(Operation *op) {
  if (auto attribute = dyn_cast<pdl::AttributeOp>(op)) {
    auto integer = dyn_cast_or_null<IntegerAttr>(attribute.getValueAttr());
    return integer && integer.getType().isInteger(61) ? integer.getInt() : 0;
  }
  auto type = dyn_cast<pdl::TypeOp>(op);
  auto tuple = dyn_cast_or_null<TupleType>(
      type ? type.getConstantType().value_or(Type()) : Type());
  return tuple && tuple.size() == 1 && tuple.getType(0).isInteger()
             ? tuple.getType(0).getIntOrFloatBitWidth()
             : 0;
}

/// Gives a pattern back its literals and its places in the user's files.
static LogicalResult restore(pdl::PatternOp pattern, const Source &source) {
  Builder builder(pattern.getContext());
  FileLineColLoc start = source.line(lineOf(pattern)).location;
  if (!pattern.getSymName())
    pattern.setSymName((llvm::sys::path::stem(start.getFilename()) + ":" +
                        Twine(start.getLine()))
                           .str());
  if (source.line(lineOf(pattern)).isPrelude)
    pattern->setAttr(preludeAttrName, builder.getUnitAttr());
  pattern->setAttr(equationAttrName,
                   builder.getStringAttr(source.commentAbove(lineOf(pattern))));
  pattern->walk([&](Operation *op) {
    if (size_t number = literalNumber(op);
        number != 0 && number <= source.literals.size()) {
      op->setAttr(literalAttrName,
                  builder.getStringAttr(source.literals[number - 1]));
      // The same stand-in for all, so that equal literals can be shared.
      if (auto attribute = dyn_cast<pdl::AttributeOp>(op))
        attribute.setValueAttr(builder.getUnitAttr());
      else
        cast<pdl::TypeOp>(op).setConstantType(builder.getNoneType());
    }
    const Source::Line &line = source.line(lineOf(op));
    Location location = line.location;
    // `refold explain` quotes the guard that declined.
    if (isa<pdl::ApplyNativeConstraintOp>(op) && op->getNumResults() == 0)
      location = NameLoc::get(
          builder.getStringAttr(line.isInRule ? line.text : line.declaration),
          location);
    op->setLoc(location);
  });
  Rule rule{
      builder.getStringAttr(withoutSuffixes(*pattern.getSymName())), {}, start};
  return parseDeferredLiterals(
      pattern, [&](Location where) { return rule.emitError(where); },
      [](StringRef text) {
        return text.find_first_of("#!") == StringRef::npos;
      });
}

/// Notes on each op of a rule what `mlir-pdll --dump-ods` says of its groups.
static void noteDefinitions(ModuleOp module, StringRef dump) {
  llvm::StringMap<SmallVector<bool>> results;
  StringRef name;
  for (StringRef line : llvm::split(dump, '\n')) {
    line = line.trim();
    if (line.consume_front("Operation `"))
      results[name = line.split('`').first];
    else if (line.consume_front("Results {"))
      for (StringRef group : llvm::split(line, ','))
        results[name].push_back(group.contains(": Variadic<") ||
                                group.contains(": Optional<"));
  }
  Builder builder(module.getContext());
  module.walk([&](pdl::OperationOp op) {
    auto found = results.find(op.getOpName().value_or(""));
    if (found == results.end())
      return;
    op->setAttr(byGroupsAttrName, builder.getUnitAttr());
    op->setAttr(resultGroupsAttrName,
                builder.getDenseBoolArrayAttr(found->second));
  });
}

static OwningOpRef<ModuleOp>
compileUnlinked(Source source, bool keepsAll, const NativeTable &natives,
                ArrayRef<std::string> includeFolders) {
  outlineHelpers(source, keepsAll);
  FailureOr<PdllOutput> output = runPdll(source, natives, includeFolders);
  if (failed(output))
    return nullptr;
  // `mlir-pdll` has verified it.
  ParserConfig config(source.location.getContext(), /*verifyAfterParse=*/false);
  OwningOpRef<ModuleOp> module =
      parseSourceString<ModuleOp>(output->pdl, config);
  if (!module) {
    emitError(source.location) << "cannot read what mlir-pdll made of this";
    return nullptr;
  }
  (*module)->setLoc(source.location);
  noteDefinitions(*module, output->log);
  for (pdl::PatternOp pattern : module->getOps<pdl::PatternOp>())
    if (failed(restore(pattern, source)))
      return nullptr;
  return module;
}

OwningOpRef<ModuleOp> refold::compile(const Source &source,
                                      const NativeTable &natives,
                                      ArrayRef<std::string> includeFolders,
                                      StandIns standIns) {
  OwningOpRef<ModuleOp> module =
      compileUnlinked(source, /*keepsAll=*/false, natives, includeFolders);
  if (!module || failed(link(*module, natives, standIns)))
    return nullptr;
  return module;
}

OwningOpRef<ModuleOp> refold::compileHelpers(const Source &source,
                                             const NativeTable &natives) {
  return compileUnlinked(source, /*keepsAll=*/true, natives, {});
}
