// A rewrite that skips a view uses the view's source later than the program
// did. If the source's buffer changes in between, bufferization has to copy it,
// cannot, or does not notice.

#ifndef REFOLD_PIPELINE_LIFETIMES_H
#define REFOLD_PIPELINE_LIFETIMES_H

#include "Pipeline/Survey.h"

namespace refold {

/// Why `rewrite` must not take place; empty if it may.
llvm::StringRef lifetimeObjectionTo(const BuiltRewrite &rewrite,
                                    Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_LIFETIMES_H
