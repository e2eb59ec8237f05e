#pragma once

#include "columns/Column.h"

namespace millrace {

/// The words of a filter for these values, as a UInt64 column. It is wrong for about one absent value in 200.
ColumnPtr makeBloomFilter(const ColumnPtr& values);

/// What a filter is asked about values.
PodVector<UInt64> bloomHashes(const ColumnPtr& values);
bool mayHaveAny(std::span<const UInt64> words, std::span<const UInt64> hashes);

}  // namespace millrace
