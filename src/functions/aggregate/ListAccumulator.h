#pragma once

#include "columns/Accumulator.h"
#include "columns/ColumnBuilder.h"
#include "functions/aggregate/Words.h"

namespace millrace {

/// What a word of a list becomes in a stored state, in which an integer has 128 bits.
enum class StoredWord : UInt8 { AsItIs, ZeroExtended, SignExtended };

inline StoredWord storedFormOf(WordKind kind) {
    if (kind == WordKind::Float) return StoredWord::AsItIs;
    return kind == WordKind::Signed ? StoredWord::SignExtended : StoredWord::ZeroExtended;
}

/// An aggregate of one argument whose state is the list of that argument's values: their own bytes if they have a
/// fixed width, and otherwise their binary form. A list is contiguous and aligned to 16 bytes.
///
/// A value of two 64-bit words may come as two arguments instead, unless `mostBytes` is set.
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
    /// If set, a value is as many 64-bit words, which are stored in these forms.
    std::vector<StoredWord> storedWords;
};

AggregateFunction listAggregate(const DataType& resultType, ListLogic logic);

template <class Record>
std::span<Record> recordsOf(std::span<char> list) {
    return {reinterpret_cast<Record*>(list.data()), list.size() / sizeof(Record)};
}

/// The aggregate whose argument is the bytes of a Record, and whose result `finish(std::span<Record>, out)` appends.
template <class Record, class Finish>
AggregateFunction recordAggregate(const DataType& resultType, const Finish& finish,
                                  std::vector<StoredWord> storedWords = {}) {
    const auto finishBytes = [finish](std::span<char> list, ColumnBuilder& out) {
        finish(recordsOf<Record>(list), out);
    };
    return listAggregate(resultType,
                         {.width = sizeof(Record), .finish = finishBytes, .storedWords = std::move(storedWords)});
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
