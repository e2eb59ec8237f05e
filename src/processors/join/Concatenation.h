#pragma once

#include "columns/Chunk.h"

namespace millrace {

/// The columns of all the chunks, of which there is at least one, flat. Threads share the copying of numbers and
/// strings, Nullable or not, which take no more memory than they fill.
Columns concatenateInParallel(std::vector<Chunk> chunks, size_t threads);

}  // namespace millrace
