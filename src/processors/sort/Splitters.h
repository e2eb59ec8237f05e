#pragma once

#include "processors/sort/SortColumns.h"

namespace millrace {

/// Keys that cut an order into consecutive ranges of about equal size. A key that is common enough to fill a range
/// gets one to itself.
class Splitters {
public:
    /// `samples` has a column for each key, and at least one row. If its rows differ, they fall into several ranges.
    Splitters(const SortDescription& description, const Columns& samples, size_t rows, size_t wantedRanges);

    size_t rangeCount() const { return isTied_.size(); }
    /// Whether all rows of a range have one key.
    bool isTied(size_t range) const { return isTied_[range] != 0; }

    /// The range of each row. Whole keys are compared only if 128 bits do not decide.
    PodVector<UInt32> rangesOf(const SortColumns& rows) const;

private:
    SortColumns choose(const SortDescription& description, const Columns& samples, size_t rows, size_t wantedRanges);

    PodVector<UInt8> isTied_;
    /// The last key of each range but the last. A range that comes before a tied one stops just short of its key.
    SortColumns keys_;
    PodVector<UInt64> first_;
    PodVector<UInt64> second_;
    /// Where the splitters that share each one's first prefix end.
    PodVector<UInt32> tiesEnd_;
};

}  // namespace millrace
