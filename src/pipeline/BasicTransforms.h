#pragma once

#include <functional>

#include "columns/ChunkOperations.h"
#include "pipeline/QueryPipeline.h"
#include "pipeline/Transform.h"

namespace millrace {

/// A SimpleTransform whose transform() is a function.
std::unique_ptr<SimpleTransform> makeTransform(std::string name, const Header& input, const Header& output,
                                               std::move_only_function<void(Chunk&)> transform);

/// Adds the rows that pass to a counter.
ProcessorPtr makeCountingTransform(const Header& header, RowCounterPtr counter);

/// Fails with TOO_MANY_ROWS_OR_BYTES, or ends the stream, once it has passed a limit.
ProcessorPtr makeLimitsCheckingTransform(const Header& header, const ResultLimits& limits);

/// Joins chunks until they have `minRows` rows or `minBytes` bytes. A chunk that is large enough alone is not copied.
ProcessorPtr makeSquashingTransform(const Header& header, size_t minRows, size_t minBytes);

}  // namespace millrace
