#pragma once

#include <atomic>

#include "base/Integers.h"

namespace millrace {

/// What a query has read and written so far. Bytes are those of columns in memory.
struct Usage {
    /// Rows that scans have looked at, whether or not a filter kept them.
    std::atomic<UInt64> readRows = 0;
    /// Of the rows that scans have kept.
    std::atomic<UInt64> readBytes = 0;
    /// The rows that scans expect to look at, as far as they know.
    std::atomic<UInt64> totalRows = 0;
    std::atomic<UInt64> writtenRows = 0;
    std::atomic<UInt64> writtenBytes = 0;
};

/// These add to the usage of this thread's query. Reading past max_rows_to_read fails with TOO_MANY_ROWS.
void countRowsRead(UInt64 rows);
void countRowsToRead(UInt64 rows);
void countBytesRead(UInt64 bytes);
void countWritten(UInt64 rows, UInt64 bytes);

}  // namespace millrace
