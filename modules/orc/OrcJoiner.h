#pragma once

#include <array>
#include <vector>

#include "base/PodVector.h"
#include "formats/ByteSink.h"

namespace millrace {

/// Writes whole ORC files, which have one schema and one set of options, as one file. Stripes and their statistics are
/// copied. Of several files' own statistics, only the counts are kept.
class OrcJoiner {
public:
    explicit OrcJoiner(ByteSinkPtr sink) : sink_(std::move(sink)) {}

    void add(PodVector<char> file);
    /// After at least one add().
    void finish();

private:
    struct Counts {
        UInt64 values = 0;
        bool hasNull = false;
    };

    void write(std::string_view bytes);
    std::string joinedFooter(std::string_view firstFooter) const;

    ByteSinkPtr sink_;
    size_t position_ = 0;
    size_t files_ = 0;
    size_t rows_ = 0;
    /// The first file's bytes after its stripes, and the same as a FileTail message.
    std::string firstEnding_;
    std::string firstTail_;
    /// 0 if the files are not compressed.
    size_t blockSize_ = 0;

    /// The fields of each StripeInformation message, in order.
    std::vector<std::array<UInt64, 5>> stripes_;
    std::string stripeStatistics_;
    std::vector<Counts> columns_;
};

}  // namespace millrace
