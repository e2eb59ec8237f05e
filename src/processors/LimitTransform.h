#pragma once

#include "pipeline/OutputFormat.h"
#include "processors/sort/SortColumns.h"

namespace millrace {

/// Skips `offset` rows, passes up to `limit`, and then ends the work upstream.
class LimitTransform final : public SimpleTransform {
public:
    struct Options {
        std::optional<size_t> limit;
        size_t offset = 0;
        /// Further rows pass while they equal the last in these columns.
        Header ties;
        /// Reads and drops the rest of the input, for the sake of totals.
        bool readsToEnd = false;
        /// If set, counts the input.
        RowCounterPtr rowsRead;
    };

    LimitTransform(const Header& header, const Options& options);
    std::string name() const override { return end_ == kNoEnd ? "Offset" : "Limit"; }

private:
    static constexpr size_t kNoEnd = ~size_t{0};

    void transform(Chunk& chunk) override;
    /// Where the rows that tie with the limit's last row end. `end` is where the limit does, within the chunk.
    size_t endOfTies(const Chunk& chunk, size_t end);

    size_t begin_;
    size_t end_;
    SortDescription ties_;
    bool readsToEnd_;
    RowCounterPtr rowsRead_;
    size_t seen_ = 0;
    std::optional<SortColumns> lastRow_;
};

}  // namespace millrace
