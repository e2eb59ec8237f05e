#include "base/Usage.h"

#include "base/Cancellation.h"
#include "base/Error.h"

namespace millrace {

void countRowsRead(UInt64 rows) {
    Cancellation& query = *Cancellation::current();
    const UInt64 total = query.usage.readRows += rows;
    if (query.rowLimit != 0 && total > query.rowLimit) {
        fail(ErrorCode::TOO_MANY_ROWS, "Limit for rows exceeded: {} were read, and max_rows_to_read is {}", total,
             query.rowLimit);
    }
}

void countRowsToRead(UInt64 rows) { Cancellation::current()->usage.totalRows += rows; }

void countBytesRead(UInt64 bytes) { Cancellation::current()->usage.readBytes += bytes; }

void countWritten(UInt64 rows, UInt64 bytes) {
    Usage& usage = Cancellation::current()->usage;
    usage.writtenRows += rows;
    usage.writtenBytes += bytes;
}

}  // namespace millrace
