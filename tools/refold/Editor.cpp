// What `mlir-pdll-lsp-server` needs to open a rule file.
//
// PDLL has no include guards, so the server would read the prelude once for
// each of our includes. Here each include gets only what the earlier ones lack.

#include "Commands.h"

#include "Loading/Source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/YAMLParser.h"

#include <map>

using namespace mlir;
using namespace refold;
namespace fs = llvm::sys::fs;

static std::string absolute(StringRef path) {
  SmallString<256> whole = path;
  (void)fs::make_absolute(whole);
  llvm::sys::path::remove_dots(whole, /*remove_dot_dot=*/true);
  return std::string(whole);
}

LogicalResult refold::writeEditorFolder(const Source &source, StringRef folder,
                                        ArrayRef<std::string> includeFolders) {
  if (source.files.empty())
    return emitError(source.location) << "--editor needs a file on disk";
  std::map<std::string, std::string> files;
  for (const std::string &name : source.libraryIncludes)
    files["include/" + name];
  for (const Source::Line &line : source.lines)
    if (line.library && !line.isInclude)
      files["include/" + source.libraryIncludes[*line.library]] +=
          line.text + "\n";

  std::vector<std::string> folders = {absolute((folder + "/include").str())};
  for (const std::string &other : includeFolders)
    folders.push_back(absolute(other));
  for (StringRef other : llvm::split(REFOLD_MLIR_INCLUDE_DIRS, ':'))
    folders.push_back(other.str());
  auto quoted = [](StringRef text) {
    return '"' + llvm::yaml::escape(text, /*EscapePrintable=*/false) + '"';
  };
  files["pdll_compile_commands.yml"] =
      "--- !FileInfo:\n  filepath: " + quoted(absolute(source.files.front())) +
      "\n  includes: " + quoted(llvm::join(folders, ";")) + "\n";

  for (const auto &[name, text] : files) {
    std::string path = (folder + "/" + name).str();
    if (std::error_code error =
            fs::create_directories(llvm::sys::path::parent_path(path)))
      return emitError(source.location)
             << "cannot write '" << path << "': " << error.message();
    if (failed(checkDistinct(path, source.files, source.location)) ||
        failed(writeFile(path, text, source.location)))
      return failure();
  }
  return success();
}
