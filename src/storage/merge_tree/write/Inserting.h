#pragma once

#include "storage/merge_tree/PartSet.h"

namespace millrace {

/// Table::write for a MergeTree. Rows gather in batches of bounded size, and each becomes a part for each partition.
SinkFactory insertParts(const PartSetPtr& set, QueryPipelineBuilder& rows, Transaction& transaction,
                        const FunctionContext& context);

}  // namespace millrace
