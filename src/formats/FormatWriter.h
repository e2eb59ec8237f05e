#pragma once

#include "columns/Chunk.h"

namespace millrace {

/// Writes one result: any number of chunks, then perhaps totals, then perhaps extremes, then finish().
class FormatWriter {
public:
    virtual ~FormatWriter() = default;

    /// Does ahead of write() whatever part of its work does not depend on other chunks, and leaves the outcome in the
    /// chunk's side information. It is optional, and the only method that many threads may call at once.
    virtual void prepare(Chunk& /*chunk*/) const {}
    virtual void write(Chunk chunk) = 0;
    /// One row. A format with no place for it leaves it out, as with extremes.
    virtual void writeTotals(const Chunk& /*totals*/) {}
    /// Two rows: the least values and the greatest.
    virtual void writeExtremes(const Chunk& /*extremes*/) {}
    /// Finishes the ByteSink too.
    virtual void finish() = 0;
};

}  // namespace millrace
