// Bufferization updates a tensor in place unless its old value is still needed.

#ifndef REFOLD_PIPELINE_UPDATES_H
#define REFOLD_PIPELINE_UPDATES_H

#include "Pipeline/Survey.h"

namespace refold {

/// Whether that holds as before if `source` is needed throughout `stretch`.
bool keepsUpdatesInPlace(const BuiltRewrite &rewrite, const UsedTensor &source,
                         const Buffers::Spans &stretch, Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_UPDATES_H
