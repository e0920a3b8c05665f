// A program as bytes that belong to no context. The build translates the
// shipped rules and embeds them so, since reading PDL and translating it costs
// more than most runs. Only the build that wrote an image can read it.

#ifndef REFOLD_LOADING_IMAGE_H
#define REFOLD_LOADING_IMAGE_H

#include "Loading/Rule.h"

namespace refold {

/// `program` may call only refold's own natives.
std::string writeImage(const Program &program, const NativeTable &natives);

/// The program of `rule`, which refers to `image`. Null after an error.
std::unique_ptr<Program> readImage(llvm::StringRef image, const Rule &rule,
                                   const NativeTable &natives);

} // namespace refold

#endif // REFOLD_LOADING_IMAGE_H
