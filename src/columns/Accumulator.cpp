#include "columns/Accumulator.h"

#include <numeric>

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "columns/StoredStates.h"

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

void Accumulator::mergeStored(const Column& states, size_t firstRow, Rows groups) {
    forEachStoredState(states, firstRow, groups, [this](UInt32 group, ByteReader& in) { mergeSerialized(group, in); });
}

void failStateVersion(UInt8 version) {
    fail(ErrorCode::INCORRECT_DATA, "An aggregate state has version {}, and this program reads version {}", version,
         kStateVersion);
}

void failStateLength(size_t extraBytes) {
    fail(ErrorCode::INCORRECT_DATA, "An aggregate state has {} bytes more than its function reads", extraBytes);
}

}  // namespace millrace
