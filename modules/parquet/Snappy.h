#pragma once

#include <string_view>

#include "base/PodVector.h"

namespace millrace::pq {

/// Appends what a padded block of Snappy holds. Most Parquet files are compressed so, and this is the larger part of
/// reading them. The padding of both buffers lets every short copy be one fixed move, which the library cannot assume.
void decompressSnappy(std::string_view block, PodVector<char>& out);

}  // namespace millrace::pq
