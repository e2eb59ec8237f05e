#pragma once

#include "formats/BlockReader.h"

// One block of the Native format, as files and the native protocol hold it. `revision` is that of the protocol, which
// adds a few fields; it is 0 for a file. A block with no rows still has the names and types of its columns.

namespace millrace {

void writeNativeBlock(const Header& header, const Chunk& chunk, UInt64 revision, PodVector<char>& out);

/// Waits for no byte past the end of the block, and allocates only for bytes that have come.
Block readNativeBlock(ByteSource& source, UInt64 revision);

/// For a file: finds where each block ends, and leaves decoding it to any thread. It reads ahead.
NextBlock cutNativeBlocks(ByteSourcePtr source);

}  // namespace millrace
