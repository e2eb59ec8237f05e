#pragma once

#include "formats/FormatRegistry.h"
#include "storage/Table.h"

namespace millrace {

struct FileTableOptions {
    /// Empty or "auto": by the extension, or else by the first bytes.
    std::string format;
    /// Empty: inferred.
    Header structure;
    /// Empty or "auto": by the extension.
    std::string compression;
};

/// Fails if a URL was written where a file is named, with a message that leaves out its secrets.
void refuseUrl(std::string_view path);

/// The files that a path matches, which may have the globs `*`, `**`, `?`, `{a,b}` and `{1..9}`.
TablePtr makeFileTable(const std::string& path, FileTableOptions options, const Settings& settings);

/// A table that can be read once, such as standard input or the data of an INSERT.
TablePtr makeStreamTable(const ByteSourcePtr& source, FileTableOptions options, const Settings& settings);

}  // namespace millrace
