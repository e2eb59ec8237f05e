#pragma once

#include "expression/WindowFunction.h"

namespace millrace {

/// The aggregate of each row's frame. Rows are added in their order.
ColumnPtr aggregateFrames(const AggregateFunction& function, const Columns& arguments, const Frames& frames);

}  // namespace millrace
