#pragma once

#include "storage/merge_tree/PartSet.h"

namespace millrace {

/// Merges the parts of one partition, or of each if none is given, into one.
void mergePartitions(const PartSetPtr& set, const std::optional<std::string>& partitionId, size_t threads);

/// Merges some parts of any partition that has too many. Does nothing while another merge runs.
void limitPartCount(const PartSetPtr& set, size_t threads);

}  // namespace millrace
