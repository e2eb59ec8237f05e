#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/Buffer.h"

namespace millrace {

class FileSystem;

/// Of the catalog and of parts. A directory with a later one is refused.
inline constexpr UInt32 kFormatVersion = 1;

/// Something that a CREATE statement made.
struct ObjectRecord {
    enum class Kind : UInt8 { Database, Table, Function, Access };

    Kind kind = Kind::Table;
    /// Of a table, and otherwise empty.
    std::string database;
    std::string name;
    /// Of a table. It is never used again, so a table that replaces another has none of its parts.
    UInt64 id = 0;
    /// SQL: a table's or a view's CREATE statement, a function's lambda, or the statements that make all users.
    std::string definition;
    /// Of a table: the storage id of each of its columns. Empty while those are their positions.
    std::vector<UInt32> columnIds;
    bool detached = false;
};

struct FileRecord {
    UInt64 id = 0;
    UInt64 bytes = 0;
    /// Of a small file, which the store itself keeps. Otherwise empty, and the id names a file on disk.
    Buffer contents;
};

struct PartRecord {
    /// That of its first file.
    UInt64 id = 0;
    UInt64 tableId = 0;
    std::string partitionId;
    /// Inserted parts are numbered within their table. A merged one covers a range of them, at a higher level.
    UInt64 firstInsert = 0;
    UInt64 lastInsert = 0;
    UInt64 level = 0;
    /// With those that are marked as deleted.
    UInt64 rows = 0;
    UInt64 deletedRows = 0;
    bool detached = false;
    std::vector<FileRecord> files;

    UInt64 bytes() const {
        UInt64 sum = 0;
        for (const FileRecord& file : files) sum += file.bytes;
        return sum;
    }
};

/// What is remembered of an insert, to know a retry of it.
struct TokenRecord {
    std::string token;
    /// The ids of the partitions that it wrote to, each between two commas.
    std::string partitions;
};

struct StoredTable {
    std::vector<PartRecord> parts;
    /// Of its latest inserts, oldest first.
    std::vector<TokenRecord> tokens;
};

/// The durable truth about a data directory: what is defined, and which parts are live. One thread uses it at a time.
class MetadataStore {
public:
    virtual ~MetadataStore() = default;

    /// Whether nothing was ever committed to it.
    virtual bool isNew() const = 0;
    virtual std::vector<ObjectRecord> objects() = 0;
    /// By id.
    virtual std::map<UInt64, StoredTable> tables() = 0;

    /// Runs `changes`, which calls the methods below. When it returns they are durable; if it throws none happened.
    virtual void atomically(const std::function<void()>& changes) = 0;
    /// Replaces any object of that kind and name.
    virtual void put(const ObjectRecord& object) = 0;
    virtual void erase(const ObjectRecord& object) = 0;
    /// All of a table's parts and tokens.
    virtual void eraseData(UInt64 tableId) = 0;
    virtual void put(const PartRecord& part) = 0;
    virtual void erase(const PartRecord& part) = 0;
    virtual void put(UInt64 tableId, const TokenRecord& token) = 0;
    virtual void erase(UInt64 tableId, const TokenRecord& token) = 0;
};

/// Opens the SQLite database at this path, or starts one.
std::unique_ptr<MetadataStore> openSqliteStore(FileSystem& files, const std::string& path);

}  // namespace millrace
