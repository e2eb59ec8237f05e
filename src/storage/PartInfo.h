#pragma once

#include <functional>

#include "expression/ValueRange.h"

namespace millrace {

/// A row of system.parts.
struct PartInfo {
    std::string name;
    std::string partitionId;
    /// The partition key's value, as system.parts spells it.
    std::string partition;
    /// With those that are marked as deleted.
    UInt64 rows = 0;
    UInt64 deletedRows = 0;
    UInt64 bytes = 0;
    UInt64 uncompressedBytes = 0;
    UInt64 firstInsert = 0;
    UInt64 lastInsert = 0;
    UInt64 level = 0;
    bool detached = false;
    /// A merge is reading it now.
    bool merging = false;
    /// Entries in its sparse index.
    UInt64 marks = 0;
    /// Of its first file, or of the catalog if that holds it. Empty if nothing lasts.
    std::string path;
    /// Seconds since 1970, if this process wrote it.
    std::optional<Int64> writtenAt;

    struct ColumnInfo {
        UInt64 bytes = 0;
        ValueRange range;
    };
    /// Of a stored column. It reads the column's directory.
    std::function<ColumnInfo(std::string_view name)> column;
};

/// A row of CHECK TABLE.
struct PartCheck {
    std::string name;
    /// Empty if every byte of it matches its checksum.
    std::string damage;
};

}  // namespace millrace
