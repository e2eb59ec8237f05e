#pragma once

#include <optional>

#include "columns/Chunk.h"

namespace millrace {

/// Writes one result: any number of chunks, then perhaps totals, then perhaps extremes, then finish().
/// Nothing is written before the first of these calls.
class FormatWriter {
public:
    virtual ~FormatWriter() = default;

    virtual void write(const Chunk& chunk) = 0;
    /// One row. A format with no place for it leaves it out, as with extremes.
    virtual void writeTotals(const Chunk& /*totals*/) {}
    /// Two rows: the least values and the greatest.
    virtual void writeExtremes(const Chunk& /*extremes*/) {}
    virtual void setRowsBeforeLimit(UInt64 /*rows*/) {}
    /// Finishes the ByteSink too.
    virtual void finish() = 0;
};

/// A writer whose bytes for a chunk do not depend on other chunks, so that threads can share the work.
class RenderingWriter : public FormatWriter {
public:
    /// Thread-safe.
    virtual Buffer render(const Chunk& chunk) const = 0;
    virtual void writeRendered(std::string_view bytes, size_t rows) = 0;

    void write(const Chunk& chunk) final { writeRendered(render(chunk).view(), chunk.rows()); }
};

}  // namespace millrace
