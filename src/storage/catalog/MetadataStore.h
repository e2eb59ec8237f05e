#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/Integers.h"

namespace millrace {

class FileSystem;

/// Of the catalog and of parts. A directory with a later one is refused.
inline constexpr UInt32 kFormatVersion = 1;

/// Something that a CREATE statement made.
struct ObjectRecord {
    enum class Kind : UInt8 { Database, Table, Function };

    Kind kind = Kind::Table;
    /// Of a table, and otherwise empty.
    std::string database;
    std::string name;
    /// Of a table. It is never used again, so a table that replaces another has none of its parts.
    UInt64 id = 0;
    /// SQL: a table's or a view's CREATE statement, or a function's lambda.
    std::string definition;
};

struct PartRecord {
    /// Names its file.
    UInt64 id = 0;
    UInt64 tableId = 0;
    std::string partitionId;
    /// Inserted parts are numbered within their table. A merged one covers a range of them, at a higher level.
    UInt64 firstInsert = 0;
    UInt64 lastInsert = 0;
    UInt64 level = 0;
    UInt64 rows = 0;
    UInt64 bytes = 0;
};

/// The durable truth about a data directory: what is defined, and which parts are live. One thread uses it at a time.
class MetadataStore {
public:
    virtual ~MetadataStore() = default;

    /// Whether nothing was ever committed to it.
    virtual bool isNew() const = 0;
    virtual std::vector<ObjectRecord> objects() = 0;
    virtual std::vector<PartRecord> parts() = 0;

    /// Runs `changes`, which calls the methods below. When it returns they are durable; if it throws none happened.
    virtual void atomically(const std::function<void()>& changes) = 0;
    /// Replaces any object of that kind and name.
    virtual void put(const ObjectRecord& object) = 0;
    /// A table goes with its parts.
    virtual void erase(const ObjectRecord& object) = 0;
    virtual void put(const PartRecord& part) = 0;
    virtual void erase(const PartRecord& part) = 0;
};

/// Opens the SQLite database at this path, or starts one.
std::unique_ptr<MetadataStore> openSqliteStore(FileSystem& files, const std::string& path);

}  // namespace millrace
