#pragma once

#include <optional>

#include "pipeline/Transform.h"

namespace millrace {

/// Counts the rows that reach a query's LIMIT, for `rows_before_limit_at_least`.
using RowCounterPtr = std::shared_ptr<std::atomic<UInt64>>;

/// The end of a pulling pipeline. It takes the result's rows, then its totals, then its extremes.
class OutputFormat : public Processor {
public:
    explicit OutputFormat(Header header) : Processor({}, 0, {}, 0), header_(std::move(header)) {}

    Status prepare() final;
    void work() final;

    const Header& header() const { return header_; }

protected:
    /// Called once before anything else, but not until the first chunk or the end has come: a query that fails
    /// early writes nothing.
    virtual void start() {}
    virtual void consume(Chunk chunk) = 0;
    /// One row.
    virtual void consumeTotals(Chunk /*chunk*/) {}
    /// Two rows: the minimums and the maximums.
    virtual void consumeExtremes(Chunk /*chunk*/) {}
    /// Called last, and never after an error or a cancellation.
    virtual void finish() {}

    /// A format that can render chunks independently returns a transform that does so, and which keeps the chunk's
    /// info. Several then run in parallel, and consume() takes their results in the order of the rows.
    virtual std::unique_ptr<SimpleTransform> makeRenderer() { return nullptr; }
    /// A format that hands chunks to another thread returns false while it has no room, and is then woken.
    virtual bool isReady() { return true; }

    /// For finish(). Nothing if the query has no LIMIT.
    std::optional<UInt64> rowsBeforeLimit() const;

private:
    friend class QueryPipeline;

    enum class Part : UInt8 { Rows, Totals, Extremes };

    Header header_;
    std::vector<Part> parts_;  // What each input carries.
    RowCounterPtr rowsBeforeLimit_;
    size_t current_ = 0;
    std::optional<Chunk> received_;
    bool started_ = false;
    bool done_ = false;
};

}  // namespace millrace
