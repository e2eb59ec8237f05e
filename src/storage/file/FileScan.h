#pragma once

#include "formats/FormatRegistry.h"
#include "storage/ScanRequest.h"

namespace millrace {

class Pipe;

/// Inputs of one format and one schema.
struct FileSet {
    const FormatDefinition* format = nullptr;
    Header schema;
    bool inferred = false;
    Settings settings;
    size_t count = 0;
    std::function<ByteSourcePtr(size_t index)> open;

    std::unique_ptr<FormatReader> read(ByteSourcePtr source, std::vector<size_t> wanted) const;
};

/// `_path` and `_file`.
Header fileVirtualColumns();

/// The streams share out the pieces of each input in turn, so one stream reads everything in order.
Pipe scanFiles(FileSet files, const ScanRequest& request);

}  // namespace millrace
