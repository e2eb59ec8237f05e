#include "columns/Accumulator.h"

#include <numeric>

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"

namespace millrace {

void Accumulator::addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) {
    std::array<UInt32, 1024> groups;
    std::fill_n(groups.begin(), std::min(rows, groups.size()), group);
    for (size_t done = 0; done < rows; done += groups.size()) {
        add(arguments, firstRow + done, Rows(groups.data(), std::min(rows - done, groups.size())));
    }
}

Columns aggregateArguments(Columns columns) {
    for (ColumnPtr& column : columns) {
        if (!column->isFlat() && column->dictionary()->layout() != Column::Layout::String) column = flatten(column);
    }
    return columns;
}

Columns takeArguments(const Columns& arguments, size_t firstRow, Rows rows) {
    if (firstRow == 0) return aggregateArguments(select(arguments, rows));
    PodVector<UInt32> shifted(rows);
    for (UInt32& row : shifted) row += firstRow;
    return aggregateArguments(select(arguments, shifted));
}

PodVector<UInt32> consecutive(size_t count, size_t first) {
    PodVector<UInt32> numbers(count);
    std::ranges::iota(numbers, static_cast<UInt32>(first));
    return numbers;
}

ColumnPtr serializeStates(const Accumulator& accumulator, Rows groups) {
    ColumnBuilder states(TypeId::String);
    ByteWriter out(states.bytes());
    for (const UInt32 group : groups) {
        out.write(kStateVersion);
        accumulator.serialize(group, out);
        states.endString();
    }
    return states.finish();
}

void mergeSerializedStates(Accumulator& accumulator, const Column& states, size_t firstRow, Rows groups) {
    const Column& strings = states.isFlat() ? states : *states.dictionary();
    const UInt64* offsets = strings.offsets().data();
    const char* chars = strings.chars();
    const bool isFlat = states.isFlat();
    for (size_t i = 0; i < groups.size(); ++i) {
        const size_t row = isFlat ? firstRow + i : states.cell(firstRow + i).row;
        ByteReader in({chars + offsets[row], chars + offsets[row + 1]});
        if (in.atEnd()) continue;
        if (const auto version = in.read<UInt8>(); version != kStateVersion) {
            fail(ErrorCode::INCORRECT_DATA, "An aggregate state has version {}, and this program reads version {}",
                 version, kStateVersion);
        }
        accumulator.mergeSerialized(groups[i], in);
        if (!in.atEnd()) {
            fail(ErrorCode::INCORRECT_DATA, "An aggregate state has {} bytes more than its function reads",
                 in.rest().size());
        }
    }
}

}  // namespace millrace
