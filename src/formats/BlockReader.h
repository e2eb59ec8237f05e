#pragma once

#include "formats/FormatRegistry.h"

namespace millrace {

/// Rows with their own names and types.
struct Block {
    Header header;
    Chunk chunk;
};

/// The reader of a format that can only be decoded from start to end. `next` gives nothing at the end. Each block's
/// columns are matched to those wanted by name, and converted.
std::unique_ptr<FormatReader> makeBlockReader(const ReadRequest& request, const Settings& settings,
                                              std::move_only_function<std::optional<Block>()> next);

}  // namespace millrace
