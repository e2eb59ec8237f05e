#pragma once

#include "pipeline/Processor.h"

namespace millrace {

/// Of the rows of each distinct key, skips `offset` and passes up to `limit`.
ProcessorPtr makeLimitByTransform(const Header& header, const Header& keys, size_t limit, size_t offset,
                                  size_t threads);

}  // namespace millrace
