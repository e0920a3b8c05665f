#include "Commands.h"

#include "llvm/Support/Error.h"

using namespace mlir;

LogicalResult refold::writeFile(StringRef path, StringRef bytes,
                                Location from) {
  if (llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &os) {
        os << bytes;
        return llvm::Error::success();
      }))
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
