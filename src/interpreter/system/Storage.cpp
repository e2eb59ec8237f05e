// The system tables of what is stored: parts, the disk, and the contents of dictionaries.

#include <filesystem>

#include <absl/strings/ascii.h>

#include "interpreter/system/Listing.h"
#include "sql/Inspecting.h"
#include "sql/Printer.h"
#include "storage/PartInfo.h"
#include "storage/engines/DerivedTable.h"

namespace millrace::system_tables {
namespace {

constexpr std::string_view kDisk = "default";

/// None unless its engine has parts.
std::vector<PartInfo> partsOf(const Catalog& catalog, const ast::CreateTable& table) {
    if (table.temporary || !ast::isMergeTree(table.storage)) return {};
    return catalog.get(table.name.database, table.name.table).table->parts();
}

/// Those that the partition key reads.
Header partitionColumns(const ast::CreateTable& table) {
    if (!table.storage.partitionBy) return {};
    const std::set<std::string> names = ast::namesRead(table.storage.partitionBy);
    Header columns = TableSchema::of(table).storedColumns();
    std::erase_if(columns, [&](const Field& column) { return !names.contains(column.name); });
    return columns;
}

/// The least and greatest value of the one column of this type among those of the partition key, or else zeros.
Value::List boundsOf(const Header& keyColumns, const PartInfo& part, TypeId type) {
    const auto isOfType = [&](const Field& column) { return column.type.is(type); };
    const bool hasOne = std::ranges::count_if(keyColumns, isOfType) == 1 && !part.detached;
    const ValueRange range =
        hasOne ? part.column(std::ranges::find_if(keyColumns, isOfType)->name).range : ValueRange();
    return {range.low.value_or(0), range.high.value_or(0)};
}

Int64 modificationTimeOf(const PartInfo& part, FileSystem& files) {
    return part.writtenAt ? *part.writtenAt : files.status(part.path).value_or(FileStatus()).modified;
}

TablePtr partsThatAre(const Subject& subject, bool detached) {
    Listing rows;
    for (const auto& table : storedDefinitions(subject)) {
        const Header keyColumns = partitionColumns(*table);
        for (const PartInfo& part : partsOf(subject.catalog(), *table)) {
            if (part.detached != detached) continue;
            rows.push_back({part.partition,
                            part.name,
                            !detached,
                            part.rows,
                            part.bytes,
                            part.bytes,
                            part.uncompressedBytes,
                            part.partitionId,
                            part.firstInsert,
                            part.lastInsert,
                            part.level,
                            table->name.database,
                            table->name.table,
                            table->storage.engine,
                            part.deletedRows != 0,
                            "Compact",
                            part.marks,
                            1,
                            modificationTimeOf(part, subject.session.instance.files),
                            kDisk,
                            part.path,
                            part.bytes});
            for (const TypeId type : {TypeId::Date, TypeId::DateTime}) {
                rows.back().append_range(boundsOf(keyColumns, part, type));
            }
        }
    }
    return tableOf(
        fmt::format(
            "partition String, name String, active UInt8, rows UInt64, bytes_on_disk UInt64,"
            "data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, partition_id String,"
            "min_block_number Int64, max_block_number Int64,"
            "level UInt32, database String, table String, engine String, has_lightweight_delete UInt8,"
            "part_type String, marks UInt64, refcount UInt32, modification_time DateTime, {} String, path String,"
            "bytes UInt64, min_date Date, max_date Date, min_time DateTime, max_time DateTime",
            detached ? "disk" : "disk_name"),
        std::move(rows));
}

struct ColumnSize {
    UInt64 stored = 0;
    UInt64 flat = 0;
};
using ColumnSizes = std::map<std::string, ColumnSize>;

/// A part knows only the flat size of whole rows. What columns of fixed width leave of that, the others share as they
/// share the disk.
void addSizes(const PartInfo& part, const Header& columns, ColumnSizes& sizes) {
    auto flatLeft = static_cast<double>(part.uncompressedBytes);
    double storedLeft = 0;
    std::map<std::string, UInt64> varying;
    for (const Field& column : columns) {
        const UInt64 stored = part.column(column.name).bytes;
        const UInt64 width = column.type.bare().width();
        const UInt64 flat = width == 0 ? 0 : part.rows * (width + (column.type.isNullable() ? 1 : 0));
        sizes[column.name].stored += stored;
        sizes[column.name].flat += flat;
        flatLeft -= static_cast<double>(flat);
        if (width == 0) storedLeft += static_cast<double>(varying[column.name] = stored);
    }
    for (const auto& [name, stored] : varying) {
        sizes[name].flat +=
            static_cast<UInt64>(std::max(flatLeft, 0.0) * static_cast<double>(stored) / std::max(storedLeft, 1.0));
    }
}

/// `ComplexKeyHashed` for COMPLEX_KEY_HASHED.
std::string camelCase(std::string_view upper) {
    std::string name;
    for (size_t i = 0; i < upper.size(); ++i) {
        if (upper[i] != '_') name += i == 0 || upper[i - 1] == '_' ? upper[i] : absl::ascii_tolower(upper[i]);
    }
    return name;
}

/// Only the options that name a table, since others may be secret.
std::string describeSource(const ast::CreateTable& table) {
    const auto& [kind, options] = table.dictionary->source;
    ast::TableName source{.database = table.name.database};
    for (const auto& [key, value] : options) {
        const std::string& text = ast::wordOf(*value);
        if (key == "DB") source.database = text;
        if (key == "TABLE") source.table = text;
    }
    const std::string name = kind == "CLICKHOUSE" ? "ClickHouse" : camelCase(kind);
    return source.table.empty() ? name : fmt::format("{}: {}.{}", name, source.database, source.table);
}

}  // namespace

TablePtr parts(const Subject& subject) { return partsThatAre(subject, false); }
TablePtr detachedParts(const Subject& subject) { return partsThatAre(subject, true); }

TablePtr merges(const Subject& subject) {
    Listing rows;
    for (const auto& table : storedDefinitions(subject)) {
        std::map<std::string, Value::List> sources;
        for (const PartInfo& part : partsOf(subject.catalog(), *table)) {
            if (part.merging) sources[part.partitionId].emplace_back(part.name);
        }
        for (const auto& [partition, names] : sources) {
            rows.push_back({table->name.database, table->name.table, partition, names.size(), names});
        }
    }
    return tableOf(
        "database String, table String, partition_id String, num_parts UInt64, source_part_names Array(String)",
        std::move(rows));
}

TablePtr disks(const Subject& subject) {
    const std::string& directory = subject.session.instance.directory;
    const std::string path = directory.empty() ? std::filesystem::temp_directory_path().string() : directory;
    const std::filesystem::space_info space = std::filesystem::space(path);
    return tableOf(
        "name String, path String, free_space UInt64, total_space UInt64, unreserved_space UInt64,"
        "keep_free_space UInt64, type String",
        {Value::List{kDisk, path + '/', space.available, space.capacity, space.available, 0, "Local"}});
}

TablePtr dictionaries(const Subject& subject) {
    Listing rows;
    for (const auto& table : storedDefinitions(subject)) {
        if (!table->dictionary) continue;
        const TablePtr opened = subject.catalog().get(table->name.database, table->name.table).table;
        const LookupPtr contents = dynamic_cast<DictionaryTable&>(*opened).kept();
        UInt64 bytes = 0;
        for (const ColumnPtr& column : contents ? contents->columns() : Columns()) bytes += column->byteSize();
        // The names and types of the keys, and then those of the attributes.
        std::array<Value::List, 4> described;
        for (const TableColumn& column : opened->schema().columns) {
            const size_t first = ast::mentionsColumn(table->storage.primaryKey, column.name) ? 0 : 2;
            described.at(first).emplace_back(column.name);
            described.at(first + 1).emplace_back(column.type.name());
        }
        rows.push_back({table->name.database, table->name.table, contents ? 1 : 0,
                        camelCase(table->dictionary->layout.name), described[0], described[1], described[2],
                        described[3], bytes, contents ? contents->size() : 0, describeSource(*table),
                        table->dictionary->minLifetime, table->dictionary->maxLifetime, table->comment});
    }
    return tableOf(
        "database String, name String, status Enum8('NOT_LOADED' = 0, 'LOADED' = 1, 'FAILED' = 2, 'LOADING' = 3,"
        "'FAILED_AND_RELOADING' = 4, 'LOADED_AND_RELOADING' = 5, 'NOT_EXIST' = 6), type String,"
        "`key.names` Array(String), `key.types` Array(String), `attribute.names` Array(String),"
        "`attribute.types` Array(String), bytes_allocated UInt64, element_count UInt64, source String,"
        "lifetime_min UInt64, lifetime_max UInt64, comment String",
        std::move(rows));
}

std::vector<ComputedColumn> columnSizes(const Subject& subject, std::vector<ListedColumn> listed) {
    // These open every table, so they wait until they are read.
    struct Measured {
        std::vector<ListedColumn> listed;
        std::map<const ast::CreateTable*, ColumnSizes> tables;
    };
    const auto measured = std::make_shared<Measured>(std::move(listed));
    const auto size = [&](const char* name, UInt64 ColumnSize::* figure) {
        const auto valueAt = [&catalog = subject.catalog(), measured, figure](size_t row) -> Value {
            const auto& [table, column] = measured->listed[row];
            const auto [sizes, isNew] = measured->tables.try_emplace(table.get());
            if (isNew) {
                const Header stored = TableSchema::of(*table).storedColumns();
                for (const PartInfo& part : partsOf(catalog, *table)) {
                    if (!part.detached) addSizes(part, stored, sizes->second);
                }
            }
            return sizes->second[column].*figure;
        };
        return ComputedColumn{name, TypeId::UInt64, valueAt};
    };
    return {size("data_compressed_bytes", &ColumnSize::stored), size("data_uncompressed_bytes", &ColumnSize::flat)};
}

}  // namespace millrace::system_tables
