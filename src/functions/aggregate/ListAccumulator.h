#pragma once

#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"
#include "functions/aggregate/Words.h"

namespace millrace {

/// A field of a list's values, of at most 64 bits. A stored state holds it in 64 or 128.
struct StoredField {
    size_t width;
    size_t storedWidth = width;
    bool isSigned = false;

    static StoredField asInt128(size_t width, WordKind kind) {
        return {width, sizeof(Int128), kind == WordKind::Signed};
    }
};

/// An aggregate of one argument whose state is the list of that argument's values: their own bytes if they have a
/// fixed width, and otherwise their binary form. A list is contiguous and aligned to 16 bytes.
///
/// A value that is a 64-bit word and one of at most that width may come as two arguments instead, unless `mostBytes` is
/// set.
struct ListLogic {
    /// The argument's `width()`.
    size_t width = 0;
    /// Appends the group's result. It may reorder the list.
    std::function<void(std::span<char> list, ColumnBuilder& out)> finish;
    /// Optional, and called now and then on a long list: rewrites it as a shorter one that gives the same result
    /// whatever rows come next, and returns its bytes.
    std::function<size_t(std::span<char> list)> compact;
    /// A list is long, for `compact`, once it has filled this many bytes.
    size_t longBytes = 8192;
    /// Values of a fixed width that would make the list longer than this are dropped.
    size_t mostBytes = ~size_t{0};
    /// If set, the parts of a value. Otherwise it is stored as it is.
    std::vector<StoredField> storedFields;
};

AggregateFunction listAggregate(const DataType& resultType, ListLogic logic);

template <class Record>
std::span<Record> recordsOf(std::span<char> list) {
    return {reinterpret_cast<Record*>(list.data()), list.size() / sizeof(Record)};
}

/// The aggregate whose argument is the bytes of a Record, and whose result `finish(std::span<Record>, out)` appends.
template <class Record, class Finish>
AggregateFunction recordAggregate(const DataType& resultType, const Finish& finish,
                                  const std::vector<StoredField>& storedFields = {}) {
    const auto finishBytes = [finish](std::span<char> list, ColumnBuilder& out) {
        finish(recordsOf<Record>(list), out);
    };
    return listAggregate(resultType, {.width = sizeof(Record), .finish = finishBytes, .storedFields = storedFields});
}

/// Appends the values of a list to a builder of their type.
void appendList(std::span<const char> list, ColumnBuilder& out);

/// Fewer values that stand for these, in no more bytes.
using ReduceValues = std::function<ColumnPtr(const ColumnPtr& values)>;
using FinishValues = std::function<void(const ColumnPtr& values, ColumnBuilder& out)>;

/// A list aggregate that works on columns of any type. `reduce` is optional, and `finish` is given what it leaves.
AggregateFunction columnAggregate(const DataType& type, const DataType& resultType, const ReduceValues& reduce,
                                  const FinishValues& finish);
/// The same, for a result that is the array of those values.
AggregateFunction arrayAggregate(const DataType& type, const ReduceValues& reduce);

}  // namespace millrace
