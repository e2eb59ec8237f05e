#pragma once

#include "columns/Chunk.h"

namespace millrace {

/// The rows of all the chunks, of which there is at least one. Several come back flat, and one as it is.
Chunk concatenateChunks(std::vector<Chunk> chunks);

}  // namespace millrace
