#include "Commands.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

LogicalResult refold::checkDistinct(StringRef output,
                                    ArrayRef<std::string> inputs,
                                    Location from) {
  for (const std::string &input : inputs)
    if (fs::equivalent(output, input) && fs::is_regular_file(output))
      return emitError(from) << "writing '" << output
                             << "' would destroy the input '" << input << "'";
  return success();
}

/// For what a rename would replace and not fill.
static llvm::Error writeInPlace(StringRef path, StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  if (!error) {
    (os << bytes).flush();
    error = os.error();
    os.clear_error();
  }
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

static llvm::Error write(StringRef path, StringRef bytes) {
  SmallString<256> target;
  if (path != "-" && fs::is_regular_file(path) && !fs::real_path(path, target))
    path = target;
  else if (path == "-" || fs::exists(path) || fs::is_symlink_file(path))
    return writeInPlace(path, bytes);
  return llvm::writeToOutput(path, [&](raw_ostream &os) {
    os << bytes;
    return llvm::Error::success();
  });
}

LogicalResult refold::writeFile(StringRef path, StringRef bytes,
                                Location from) {
  if (llvm::Error error = write(path, bytes))
    return emitError(from) << "cannot write "
                           << llvm::toString(std::move(error));
  return success();
}

raw_ostream &refold::printPlace(raw_ostream &os, Location location) {
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return os << place.getFilename().getValue() << ':' << place.getLine() << ':'
              << place.getColumn() << ": ";
  return os << "<unknown>: ";
}
