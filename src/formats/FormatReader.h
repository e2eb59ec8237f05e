#pragma once

#include <optional>

#include "columns/Chunk.h"
#include "expression/ValueRange.h"

namespace millrace {

/// Consecutive rows of an input, such as a row group or a megabyte of text, that one thread decodes batch by batch.
/// Columns are numbered as in ReadRequest::wanted.
class InputPiece {
public:
    virtual ~InputPiece() = default;

    /// What is known of a column over the whole piece, without decoding it.
    virtual ValueRange range(size_t /*column*/) const { return {}; }
    /// Moves to the next batch and returns its rows: at most `limit`, and 0 at the end.
    virtual size_t nextBatch(size_t limit) = 0;
    /// What is known of a column over the rows of the batch, from an index of pages.
    virtual ValueRange batchRange(size_t /*column*/) const { return {}; }
    /// A column of the batch, in any encoding. A format that can does no work for a column until it is asked for.
    virtual ColumnPtr column(size_t column) = 0;
    /// A UInt8 for each row of the batch, set where the input has no value for a column, or a NULL that it cannot hold.
    virtual ColumnPtr omissions(size_t column) = 0;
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
