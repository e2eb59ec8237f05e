#pragma once

#include "columns/SortDescription.h"
#include "pipeline/Processor.h"

namespace millrace {

/// Merges sorted streams into one. Of equal rows, those of an earlier input come first.
ProcessorPtr makeMergingSortedTransform(const Header& header, size_t inputs, const SortDescription& description);

}  // namespace millrace
