#pragma once

#include "expression/WindowFunction.h"

namespace millrace {

class Accumulator;

/// Rows that every frame has, and that are missing from the arguments.
struct FrameGap {
    /// Its only group has them. Null if there are none.
    const Accumulator* state = nullptr;
    /// The row that they come before.
    size_t row = 0;
};

/// The aggregate of each frame, whose positions are among the `rows` rows of the arguments. Rows are added in their
/// order.
ColumnPtr aggregateFrames(const AggregateFunction& function, const Columns& arguments, size_t rows,
                          const Frames& frames, const FrameGap& gap = {});

}  // namespace millrace
