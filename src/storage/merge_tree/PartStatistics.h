#pragma once

#include "storage/PartInfo.h"
#include "storage/merge_tree/part/Part.h"

/// What the optimizer and the system tables are told about parts. None of it reads a block.
namespace millrace {

TableStatistics statisticsOf(const Parts& parts);
/// Of a stored column, by its position in the layout.
ColumnStatistics columnStatisticsOf(const TableLayout& layout, const Parts& parts, size_t position);
PartInfo infoOf(const PartPtr& part, bool merging);

}  // namespace millrace
