#pragma once

#include "storage/ScanRequest.h"
#include "storage/file/FileSet.h"

namespace millrace {

class Pipe;

/// `_path`, `_file`, `_size` and `_time`.
Header fileVirtualColumns();

/// Each stream takes an object of its own while there are any, and then helps with another's. So one stream reads
/// everything in order. An object whose name the filters rule out is never opened.
Pipe scanFiles(FileSet files, const ScanRequest& request);

}  // namespace millrace
