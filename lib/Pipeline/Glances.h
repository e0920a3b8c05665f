// Most rewrites are plainly harmless to bufferization. A glance at the ops
// nearby shows that, and spares a walk over the whole function.

#ifndef REFOLD_PIPELINE_GLANCES_H
#define REFOLD_PIPELINE_GLANCES_H

#include "Pipeline/Survey.h"

namespace refold {

bool isPlainlyHarmless(const BuiltRewrite &rewrite, const UsedTensor &source,
                       Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_GLANCES_H
