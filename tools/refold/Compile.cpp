#include "Commands.h"

#include "Loading/Compiler.h"
#include "Loading/Format.h"
#include "Loading/Library.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace refold;

/// Writes the whole file or none of it.
static LogicalResult write(StringRef path, StringRef bytes, Location from) {
  if (llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &os) {
        os << bytes;
        return llvm::Error::success();
      }))
    return emitError(from) << "cannot write "
                           << llvm::toString(std::move(error));
  return success();
}

/// A rule in Make's syntax, for build systems.
static std::string dependencies(StringRef output, const Source &source) {
  std::string text;
  auto append = [&](StringRef path) {
    SmallString<256> absolute(path);
    (void)llvm::sys::fs::make_absolute(absolute);
    for (char c : absolute) {
      if (c == ' ' || c == '#' || c == '$')
        text += c == '$' ? '$' : '\\';
      text += c;
    }
  };
  append(output);
  text += ':';
  for (const std::string &file : source.files) {
    text += ' ';
    append(file);
  }
  return text + '\n';
}

int refold::compileCommand(const Request &request, StringRef output,
                           ArrayRef<std::string> includeFolders,
                           StringRef depfile) {
  Library library(request.commandLine);
  llvm::append_range(library.includeFolders, includeFolders);
  FailureOr<Source> source = library.readSource(request.input);
  if (failed(source))
    return 1;
  OwningOpRef<ModuleOp> module =
      compile(*source, library.getNatives(), library.includeFolders);
  if (!module)
    return 1;
  // Written first, because checking the rules resolves their literals.
  std::string bytes = writeRuleFile(*module);
  if (!library.requireRules(library.translate(*module), request.input))
    return 1;
  if (output.empty())
    return 0;
  if (!depfile.empty() && failed(write(depfile, dependencies(output, *source),
                                       request.commandLine)))
    return 1;
  return failed(write(output, bytes, request.commandLine));
}
