#pragma once

#include "formats/FormatRegistry.h"

namespace millrace {

/// Rows with their own names and types.
struct Block {
    Header header;
    Chunk chunk;
};

/// A block that has been cut from its input, and that any thread may decode.
struct PendingBlock {
    size_t rows;
    std::move_only_function<Block()> decode;
};
/// Gives nothing at the end. One thread at a time calls it.
using NextBlock = std::move_only_function<std::optional<PendingBlock>()>;

/// The reader of a format whose blocks follow each other. Each one's columns are matched to those wanted by name, and
/// converted.
std::unique_ptr<FormatReader> makeBlockReader(const ReadRequest& request, const Settings& settings, NextBlock next);

}  // namespace millrace
