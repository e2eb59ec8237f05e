#pragma once

#include <optional>

#include "columns/Chunk.h"
#include "types/Value.h"

namespace millrace {

/// What an input says of a column's values in one piece, without decoding them.
struct ColumnBounds {
    /// Of the values that are not NULL.
    Value least;
    Value greatest;
    bool mayHoldNull = true;
};

/// Consecutive rows of an input, such as a row group or a megabyte of text, that one thread decodes batch by batch.
/// Columns are numbered as in ReadRequest::wanted.
class InputPiece {
public:
    virtual ~InputPiece() = default;

    virtual std::optional<ColumnBounds> bounds(size_t /*column*/) const { return std::nullopt; }
    /// Moves to the next batch and returns its rows: at most `limit`, and 0 at the end.
    virtual size_t nextBatch(size_t limit) = 0;
    /// A column of the batch, in any encoding. A format that can does no work for a column until it is asked for.
    virtual ColumnPtr column(size_t column) = 0;
    /// The given rows of column(), which ascend.
    virtual ColumnPtr columnAt(size_t column, Rows rows);
};

/// One input, being read by any number of threads.
class FormatReader {
public:
    virtual ~FormatReader() = default;

    /// Hands out the pieces in the order of the input, then null. Thread-safe.
    virtual std::unique_ptr<InputPiece> nextPiece() = 0;
    /// How many threads it can keep busy.
    virtual size_t parallelism() const = 0;
    /// If that is known without reading them.
    virtual std::optional<size_t> rowCount() const { return std::nullopt; }
};

}  // namespace millrace
