#pragma once

#include "columns/Accumulator.h"
#include "columns/BinaryForm.h"

namespace millrace {

[[noreturn]] void failStateVersion(UInt8 version);
[[noreturn]] void failStateLength(size_t extraBytes);

/// Calls `read(groups[i], ByteReader&)` with the state in row `firstRow + i` of an AggregateFunction column, unless it
/// is that of no rows, and checks that all of it is read.
void forEachStoredState(const Column& states, size_t firstRow, Rows groups, auto read) {
    const bool isFlat = states.isFlat();
    const Column& strings = isFlat ? states : *states.dictionary();
    const UInt64* offsets = strings.offsets().data();
    const char* chars = strings.chars();
    for (size_t i = 0; i < groups.size(); ++i) {
        const size_t row = isFlat ? firstRow + i : states.cell(firstRow + i).row;
        ByteReader in({chars + offsets[row], chars + offsets[row + 1]});
        if (in.atEnd()) continue;
        if (const auto version = in.read<UInt8>(); version != kStateVersion) failStateVersion(version);
        read(groups[i], in);
        if (!in.atEnd()) failStateLength(in.rest().size());
    }
}

}  // namespace millrace
