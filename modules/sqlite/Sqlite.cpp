// sqlite() and the SQLite engine.

#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include "base/Cancellation.h"
#include "base/Quoting.h"
#include "base/UserFiles.h"
#include "columns/ColumnOperations.h"
#include "storage/outside/ForeignTable.h"
#include "storage/outside/ForeignText.h"

namespace millrace {
namespace {

using Statement = std::shared_ptr<sqlite3_stmt>;

/// For each column: its name, its type, NOT NULL, and whether it has a default, is generated or may number the rows.
constexpr const char* kColumnsQuery = R"(
    SELECT name, type, "notnull",
           dflt_value IS NOT NULL OR hidden <> 0 OR (pk = 1 AND max(pk) OVER () = 1 AND upper(type) = 'INTEGER')
    FROM pragma_table_xinfo(%Q) WHERE hidden <> 1 ORDER BY cid)";

std::string_view bytesOf(sqlite3_value* value) {
    const auto* bytes = static_cast<const char*>(sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value)
                                                                                          : sqlite3_value_text(value));
    return {bytes, static_cast<size_t>(sqlite3_value_bytes(value))};
}

/// `format` is one of sqlite3_mprintf's, which quote.
std::string quoted(const char* format, std::string_view text) {
    const std::unique_ptr<char, decltype(&sqlite3_free)> result(sqlite3_mprintf(format, std::string(text).c_str()),
                                                                sqlite3_free);
    if (!result) throw std::bad_alloc();
    return result.get();
}

/// By SQLite's rules of affinity. A column that may hold anything is read as text.
ForeignColumn columnOf(std::string name, std::string_view declaration) {
    using enum ForeignColumn::Comparisons;
    const std::string words = absl::AsciiStrToUpper(declaration);
    const auto has = [&](auto... parts) { return (words.contains(parts) || ...); };
    if (has("INT")) return {std::move(name), TypeId::Int64, All};
    if (has("CHAR", "CLOB", "TEXT")) return {std::move(name), TypeId::String, Equality};
    if (has("BLOB")) return {std::move(name), TypeId::String, None, "BLOB"};
    return {std::move(name), has("REAL", "FLOA", "DOUB") ? TypeId::Float64 : TypeId::String};
}

void readValue(sqlite3_value* value, size_t column, ForeignRows& rows) {
    ColumnBuilder& builder = rows.builder(column);
    const int kind = sqlite3_value_type(value);
    if (kind == SQLITE_NULL) return rows.addNull(column);
    if (kind == SQLITE_INTEGER && builder.type().is(TypeId::Int64))
        return builder.pushNotNull().push(sqlite3_value_int64(value));
    if (kind != SQLITE_FLOAT) return rows.add(column, bytesOf(value));
    if (builder.type().is(TypeId::Float64)) return builder.pushNotNull().push(sqlite3_value_double(value));
    // SQLite's own text may have too few digits.
    rows.add(column, fmt::to_string(sqlite3_value_double(value)));
}

class SqliteSession final : public ForeignSession {
public:
    SqliteSession(std::string path, std::string table, Settings settings, bool toWrite)
        : path_(std::move(path)), table_(std::move(table)), settings_(std::move(settings)) {
        checkUserFile(path_);
        // An absolute path is never taken for a URI.
        check(sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), std::out_ptr(database_),
                              (toWrite ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX, nullptr));
        sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
        constexpr int kStepsPerCheck = 100'000;
        sqlite3_progress_handler(database_.get(), kStepsPerCheck, mustStop, nullptr);
        sqlite3_busy_handler(database_.get(), waitForLock, this);
    }

    ForeignColumns describe() override {
        const Statement rows = prepare(quoted(kColumnsQuery, table_));
        ForeignColumns columns;
        while (step(rows)) {
            const auto text = [&](int position) { return bytesOf(sqlite3_column_value(rows.get(), position)); };
            ForeignColumn& column = columns.emplace_back(columnOf(std::string(text(0)), text(1)));
            column.type = column.type.nullable(text(2) == "0");
            column.hasDefault = text(3) == "1";
        }
        if (columns.empty())
            fail(ErrorCode::UNKNOWN_TABLE, "The SQLite database {} has no table {}", path_, quote(table_));
        return columns;
    }

    std::string table() override { return quoteName(table_); }
    std::string quoteName(std::string_view name) override { return quoted(R"("%w")", name); }

    /// A text column can hold blobs too, which are read as the same bytes.
    std::string quoteValue(std::string_view text, const ForeignColumn& /*column*/) override {
        return fmt::format("{0}, CAST({0} AS BLOB)", quoted("%Q", text));
    }

    ChunkGenerator select(const std::string& sql, const ForeignColumns& columns) override {
        return [this, statement = prepare(sql), rows = ForeignRows(columns, settings_)]() mutable {
            while (statement) {
                if (!step(statement)) {
                    statement.reset();
                    break;
                }
                for (size_t i = 0; i < rows.width(); ++i) readValue(sqlite3_column_value(statement.get(), i), i, rows);
                if (!rows.endRow()) break;
            }
            return rows.takeChunk();
        };
    }

    std::function<void(const Chunk&)> beginInsert(const std::string& target, const ForeignColumns& columns) override {
        step(prepare("BEGIN IMMEDIATE"));
        // A writer that cannot empty its cache goes on without, and the reader in its way may be this very statement.
        waitsForLocks_ = false;
        const std::vector<ValueWriter> writers = foreignWriters(columns, settings_);
        const std::vector marks(columns.size(), '?');
        return [=, this, statement = prepare(fmt::format("INSERT INTO {} VALUES ({})", target, fmt::join(marks, ",")))](
                   const Chunk& chunk) {
            for (size_t row = 0; row < chunk.rows(); ++row) {
                for (size_t i = 0; i < columns.size(); ++i)
                    check(bind(statement.get(), i + 1, columns[i], writers[i], *chunk[i], row));
                step(statement);
                sqlite3_reset(statement.get());
            }
        };
    }

    void commit() override {
        waitsForLocks_ = true;
        step(prepare("COMMIT"));
    }

private:
    /// For SQLite's callbacks, through which nothing may be thrown.
    static int mustStop(void* /*unused*/) noexcept try {
        checkCancelled();
        return 0;
    } catch (const Error&) {
        return 1;
    }

    static int waitForLock(void* session, int tries) noexcept {
        const auto& self = *static_cast<SqliteSession*>(session);
        const std::chrono::seconds patience(self.settings_.number("external_storage_connect_timeout_sec"));
        if (!self.waitsForLocks_ || tries * kCancelCheckInterval >= patience || mustStop(nullptr) != 0) return 0;
        std::this_thread::sleep_for(kCancelCheckInterval);
        return 1;
    }

    void check(int status) const {
        if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
        checkCancelled();
        fail(ErrorCode::SQLITE_ENGINE_ERROR, "SQLite, for {}: {}", path_, sqlite3_errmsg(database_.get()));
    }

    Statement prepare(const std::string& sql) const {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr));
        return {statement, sqlite3_finalize};
    }

    bool step(const Statement& statement) const {
        const int status = sqlite3_step(statement.get());
        check(status);
        return status == SQLITE_ROW;
    }

    int bind(sqlite3_stmt* statement, int place, const ForeignColumn& column, const ValueWriter& writer,
             const Column& values, size_t row) {
        const DataType& type = column.declared;
        if (values.isNullAt(row)) return sqlite3_bind_null(statement, place);
        if (type.isInteger() || type.isFloat()) {
            const Value number = valueAt(values, row, type);
            if (type.isFloat() && !std::isnan(number.as<Float64>()))
                return sqlite3_bind_double(statement, place, number.as<Float64>());
            if (type.isInteger() && Value(number.as<Int64>()) == number)
                return sqlite3_bind_int64(statement, place, number.as<Int64>());
        }
        text_.clear();
        writer.write(values, row, text_);
        const std::string_view text = text_.empty() ? "" : std::string_view(text_.data(), text_.size());
        if ((type.isInteger() || type.isFloat()) && column.type.isNumber()) {
            fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "SQLite cannot hold {} in the column {}", text,
                 quoteIfNeeded(column.name));
        }
        if (column.typeThere == "BLOB")
            return sqlite3_bind_blob64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT);
        return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }

    std::string path_;
    std::string table_;
    Settings settings_;
    std::unique_ptr<sqlite3, decltype([](sqlite3* open) { sqlite3_close_v2(open); })> database_;
    bool waitsForLocks_ = true;
    PodVector<char> text_;
};

TablePtr makeSqliteTable(OutsideCall call) {
    const std::string path = call.require("database");
    const std::string table = call.require("table");
    if ((path + table).contains('\0')) fail(ErrorCode::BAD_ARGUMENTS, "An argument of {} has a zero byte", call.name);
    checkUserFile(path);
    return makeForeignTable("SQLite", call, [=, settings = call.settings](bool toWrite) {
        return std::make_unique<SqliteSession>(path, table, settings, toWrite);
    });
}

}  // namespace

extern "C" const OutsideFactory kSqliteTable = makeSqliteTable;

}  // namespace millrace
