#pragma once

#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"

namespace millrace {

/// An aggregate of one argument whose state is the list of that argument's values: their own bytes if they have a
/// fixed width, and otherwise their binary form. A list is contiguous and aligned to 16 bytes.
struct ListLogic {
    /// The argument's `width()`.
    size_t width = 0;
    /// Appends the group's result. It may reorder the list.
    std::function<void(std::span<char> list, ColumnBuilder& out)> finish;
    /// Optional, and called now and then on a long list: rewrites it as a shorter one that gives the same result
    /// whatever rows come next, and returns its bytes.
    std::function<size_t(std::span<char> list)> compact;
    /// Values of a fixed width that would make the list longer than this are dropped.
    size_t mostBytes = ~size_t{0};
};

AggregateFunction listAggregate(const DataType& resultType, ListLogic logic);

template <class Record>
std::span<Record> recordsOf(std::span<char> list) {
    return {reinterpret_cast<Record*>(list.data()), list.size() / sizeof(Record)};
}

/// The aggregate whose argument is the bytes of a Record, and whose result `finish(std::span<Record>, out)` appends.
template <class Record, class Finish>
AggregateFunction recordAggregate(const DataType& resultType, const Finish& finish) {
    return listAggregate(resultType,
                         {.width = sizeof(Record), .finish = [finish](std::span<char> list, ColumnBuilder& out) {
                              finish(recordsOf<Record>(list), out);
                          }});
}

}  // namespace millrace
