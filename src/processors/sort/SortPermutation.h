#pragma once

#include "columns/Column.h"
#include "columns/SortDescription.h"

namespace millrace {

class SortColumns;

/// The positions of the rows in sorted order; equal rows keep theirs. `columns` match `header`, in any encoding, and
/// only the keys among them are read.
PodVector<UInt32> sortPermutation(const Header& header, const Columns& columns, size_t rows,
                                  const SortDescription& description, size_t maxThreads = 1);

/// Likewise, but gives only the first `limit` positions.
PodVector<UInt32> sortPermutation(const SortColumns& keys, size_t limit, size_t maxThreads = 1);

}  // namespace millrace
