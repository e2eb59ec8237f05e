#include <sqlite3.h>

#include "base/Error.h"
#include "storage/catalog/MetadataStore.h"
#include "storage/catalog/SqliteVfs.h"

namespace millrace {
namespace {

// The directory's own lock keeps other processes out, so the log needs no shared memory.
constexpr const char* kSetUp = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
constexpr const char* kSchema = R"(
CREATE TABLE objects (kind INTEGER, database TEXT, name TEXT, id INTEGER, definition TEXT, column_ids BLOB,
                      detached INTEGER, PRIMARY KEY (kind, database, name));
CREATE TABLE parts (id INTEGER PRIMARY KEY, table_id INTEGER, partition_id TEXT, first_insert INTEGER,
                    last_insert INTEGER, level INTEGER, row_count INTEGER, deleted_rows INTEGER, detached INTEGER);
CREATE TABLE files (part_id INTEGER, position INTEGER, id INTEGER, bytes INTEGER, contents BLOB,
                    PRIMARY KEY (part_id, position));
CREATE TABLE tokens (table_id INTEGER, token TEXT, partitions TEXT, UNIQUE (table_id, token)))";

void check(sqlite3* database, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    const char* path = sqlite3_db_filename(database, "main");
    fail(status == SQLITE_FULL ? ErrorCode::NOT_ENOUGH_SPACE : ErrorCode::SQLITE_ENGINE_ERROR,
         "Cannot use the catalog {}: {}", path ? path : "", sqlite3_errmsg(database));
}

class Statement {
public:
    Statement(sqlite3* database, const char* sql) : database_(database) {
        check(database_, sqlite3_prepare_v2(database_, sql, -1, std::out_ptr(statement_), nullptr));
    }

    /// For one that gives no rows. It may be run again.
    template <class... Parameters>
    void run(const Parameters&... parameters) {
        sqlite3_reset(statement_.get());
        [[maybe_unused]] int index = 0;
        (bind(++index, parameters), ...);
        step();
    }

    /// Whether there is another row.
    bool step() {
        const int status = sqlite3_step(statement_.get());
        check(database_, status);
        return status == SQLITE_ROW;
    }

    UInt64 number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
    /// Valid until the next step.
    std::string_view bytes(int column) const {
        const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
        return {first, first + sqlite3_column_bytes(statement_.get(), column)};
    }
    std::string text(int column) const { return std::string(bytes(column)); }

private:
    struct Finalize {
        void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
    };

    void bind(int index, UInt64 number) {
        check(database_, sqlite3_bind_int64(statement_.get(), index, static_cast<Int64>(number)));
    }
    void bind(int index, ObjectRecord::Kind kind) { bind(index, static_cast<UInt64>(kind)); }
    void bind(int index, std::span<const std::byte> bytes) {
        check(database_, sqlite3_bind_blob64(statement_.get(), index, bytes.data(), bytes.size(), nullptr));
    }
    void bind(int index, const std::string& text) {
        check(database_, sqlite3_bind_text64(statement_.get(), index, text.data(), text.size(), nullptr, SQLITE_UTF8));
    }

    sqlite3* database_;
    std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

class SqliteStore final : public MetadataStore {
public:
    SqliteStore(FileSystem& files, const std::string& path) : vfs_(files) {
        const int status =
            sqlite3_open_v2(path.c_str(), std::out_ptr(database_),
                            SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, vfs_.name());
        check(database_.get(), status);
        execute(kSetUp);
        Statement version(database_.get(), "PRAGMA user_version");
        version.step();
        isNew_ = version.number(0) == 0;
        if (version.number(0) > kFormatVersion) {
            fail(ErrorCode::UNKNOWN_FORMAT_VERSION, "{} has format version {}, and this program reads up to {}", path,
                 version.number(0), kFormatVersion);
        }
    }

    bool isNew() const override { return isNew_; }

    std::vector<ObjectRecord> objects() override {
        std::vector<ObjectRecord> all;
        if (isNew_) return all;
        for (Statement row(database_.get(), "SELECT * FROM objects"); row.step();) {
            all.push_back({.kind = static_cast<ObjectRecord::Kind>(row.number(0)),
                           .database = row.text(1),
                           .name = row.text(2),
                           .id = row.number(3),
                           .definition = row.text(4),
                           .columnIds = std::vector<UInt32>(row.bytes(5).size() / sizeof(UInt32)),
                           .detached = row.number(6) != 0});
            std::copy_n(row.bytes(5).data(), all.back().columnIds.size() * sizeof(UInt32),
                        reinterpret_cast<char*>(all.back().columnIds.data()));
        }
        return all;
    }

    std::map<UInt64, StoredTable> tables() override {
        std::map<UInt64, StoredTable> all;
        if (isNew_) return all;
        std::map<UInt64, std::vector<FileRecord>> files;
        for (Statement row(database_.get(), "SELECT * FROM files ORDER BY part_id, position"); row.step();) {
            files[row.number(0)].push_back(
                {.id = row.number(2), .bytes = row.number(3), .contents = PodVector<char>(row.bytes(4))});
        }
        for (Statement row(database_.get(), "SELECT * FROM parts"); row.step();) {
            all[row.number(1)].parts.push_back({.id = row.number(0),
                                                .tableId = row.number(1),
                                                .partitionId = row.text(2),
                                                .firstInsert = row.number(3),
                                                .lastInsert = row.number(4),
                                                .level = row.number(5),
                                                .rows = row.number(6),
                                                .deletedRows = row.number(7),
                                                .detached = row.number(8) != 0,
                                                .files = std::move(files[row.number(0)])});
        }
        for (Statement row(database_.get(), "SELECT * FROM tokens ORDER BY rowid"); row.step();) {
            all[row.number(0)].tokens.push_back({.token = row.text(1), .partitions = row.text(2)});
        }
        return all;
    }

    void atomically(const std::function<void()>& changes) override {
        run("BEGIN IMMEDIATE");
        try {
            if (isNew_) execute(fmt::format("{}; PRAGMA user_version = {}", kSchema, kFormatVersion).c_str());
            changes();
            run("COMMIT");
        } catch (...) {
            // After some errors SQLite has rolled back by itself, and this fails harmlessly.
            sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
            throw;
        }
        isNew_ = false;
    }

    void put(const ObjectRecord& object) override {
        run("REPLACE INTO objects VALUES (?, ?, ?, ?, ?, ?, ?)", object.kind, object.database, object.name, object.id,
            object.definition, std::as_bytes(std::span(object.columnIds)), object.detached);
    }
    void erase(const ObjectRecord& object) override {
        run("DELETE FROM objects WHERE (kind, database, name) = (?, ?, ?)", object.kind, object.database, object.name);
    }
    void eraseData(UInt64 tableId) override {
        run("DELETE FROM files WHERE part_id IN (SELECT id FROM parts WHERE table_id = ?)", tableId);
        run("DELETE FROM parts WHERE table_id = ?", tableId);
        run("DELETE FROM tokens WHERE table_id = ?", tableId);
    }

    void put(const PartRecord& part) override {
        run("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", part.id, part.tableId, part.partitionId,
            part.firstInsert, part.lastInsert, part.level, part.rows, part.deletedRows, part.detached);
        for (const auto& [position, file] : std::views::enumerate(part.files)) {
            run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", part.id, position, file.id, file.bytes,
                file.contents.as<std::byte>());
        }
    }
    void erase(const PartRecord& part) override {
        run("DELETE FROM parts WHERE id = ?", part.id);
        run("DELETE FROM files WHERE part_id = ?", part.id);
    }

    void put(UInt64 tableId, const TokenRecord& token) override {
        run("REPLACE INTO tokens VALUES (?, ?, ?)", tableId, token.token, token.partitions);
    }
    void erase(UInt64 tableId, const TokenRecord& token) override {
        run("DELETE FROM tokens WHERE (table_id, token) = (?, ?)", tableId, token.token);
    }

private:
    struct Close {
        void operator()(sqlite3* database) const { sqlite3_close(database); }
    };

    void execute(const char* sql) {
        check(database_.get(), sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr));
    }

    template <class... Parameters>
    void run(const char* sql, const Parameters&... parameters) {
        prepared_.try_emplace(sql, database_.get(), sql).first->second.run(parameters...);
    }

    SqliteVfs vfs_;
    std::unique_ptr<sqlite3, Close> database_;
    /// By the address of their text.
    std::map<const char*, Statement> prepared_;
    bool isNew_ = false;
};

}  // namespace

std::unique_ptr<MetadataStore> openSqliteStore(FileSystem& files, const std::string& path) {
    return std::make_unique<SqliteStore>(files, path);
}

}  // namespace millrace
