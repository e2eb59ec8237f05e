// mysql() and the MySQL engine, for MariaDB too.

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>
#include <poll.h>

#include "base/Installation.h"
#include "storage/outside/ForeignLogin.h"
#include "storage/outside/ForeignTable.h"
#include "storage/outside/ForeignText.h"

namespace millrace {
namespace {

/// Instants are spelled in UTC, a value that does not fit is refused, and a slow reader is not cut off.
constexpr std::string_view kSessionSettings =
    "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES', net_write_timeout = 86400";

/// `declaration` is as in `decimal(9,2) unsigned`. `collation` is empty for numbers and bytes.
ForeignColumn columnOf(std::string_view declaration, std::string_view collation, const std::string& quotedName) {
    using enum ForeignColumn::Comparisons;
    const std::vector<std::string_view> words = absl::StrSplit(declaration, absl::ByAnyChar("(,) "), absl::SkipEmpty());
    const std::string_view type = words.empty() ? "" : words[0];
    const auto number = [&](size_t position) {
        unsigned value = 0;
        return position < words.size() && absl::SimpleAtoi(words[position], &value) ? value : 0;
    };
    constexpr std::array<std::pair<std::string_view, size_t>, 5> kIntegers{
        {{"tinyint", 1}, {"smallint", 2}, {"mediumint", 4}, {"int", 4}, {"bigint", 8}}};
    for (const auto& [name, bytes] : kIntegers) {
        if (type == name)
            return {.type = DataType::integer(!declaration.contains("unsigned"), bytes), .comparisons = All};
    }
    if (type == "year") return {.type = TypeId::UInt16};
    if (type == "bit") return {.type = TypeId::UInt64, .selected = quotedName + " + 0"};
    if (type == "float") return {.type = TypeId::Float32};
    if (type == "double") return {.type = TypeId::Float64};
    if (type == "decimal" && number(1) <= DataType::kMaxDecimalDigits)
        return {.type = DataType::decimal(number(1), number(2)), .comparisons = All};
    if (type == "date") return {.type = TypeId::Date32, .comparisons = All};
    if (type == "datetime") return {.type = DataType::dateTime64(number(1)), .comparisons = All};
    if (type == "timestamp") {
        const DataType instant = number(1) == 0 ? TypeId::DateTime : DataType::dateTime64(number(1));
        return {.type = instant, .comparisons = All, .isUtc = true};
    }
    if (type == "binary" && number(1) != 0) return {.type = DataType::fixedString(number(1)), .typeThere = "binary"};
    if (type == "varbinary" || type.ends_with("blob")) return {.type = TypeId::String, .typeThere = "binary"};
    if (type == "char" || type == "varchar" || type.ends_with("text"))
        return {.type = TypeId::String, .comparisons = collation.starts_with("utf8mb4") ? Equality : AsciiEquality};
    return {.type = TypeId::String};
}

/// Where the library puts one column of the current row. Numbers come in binary, which spares the server printing them.
struct Cell {
    void bindTo(MYSQL_BIND& bind) {
        bind = {
            .length = &length, .is_null = &isNull, .buffer = &number, .buffer_type = kind, .is_unsigned = isUnsigned};
        if (kind != MYSQL_TYPE_STRING) return;
        bind.buffer = bytes.data();
        bind.buffer_length = bytes.size();
    }

    std::string_view text() const { return std::string_view(bytes).substr(0, isNull != 0 ? 0 : length); }

    void addTo(ForeignRows& rows, size_t column) const {
        ColumnBuilder& builder = rows.builder(column);
        if (isNull != 0) return rows.addNull(column);
        if (kind == MYSQL_TYPE_STRING) return rows.add(column, text());
        if (kind == MYSQL_TYPE_LONGLONG) {
            const auto digits = isUnsigned != 0 ? fmt::format_int(number) : fmt::format_int(static_cast<Int64>(number));
            return rows.add(column, {digits.data(), digits.size()});
        }
        const auto real = std::bit_cast<Float64>(number);
        if (builder.type().is(TypeId::Float64)) return builder.pushNotNull().push(real);
        rows.add(column, fmt::to_string(real));
    }

    enum_field_types kind = MYSQL_TYPE_STRING;
    my_bool isUnsigned = 0;
    my_bool isNull = 0;
    unsigned long length = 0;
    UInt64 number = 0;
    std::string bytes = std::string(64, '\0');
};

/// What goes before and after the rows of an insert.
struct InsertWords {
    std::string verb;
    std::string ending;
};

class MysqlSession final : public ForeignSession {
public:
    MysqlSession(ForeignLogin login, InsertWords words, Settings settings)
        : login_(std::move(login)), words_(std::move(words)), settings_(std::move(settings)) {
        connect();
        run(kSessionSettings);
    }
    MysqlSession(const MysqlSession&) = delete;
    MysqlSession& operator=(const MysqlSession&) = delete;

    /// Closing the socket first keeps the library from reading the rest of a result.
    ~MysqlSession() override {
        if (statement_ || isWaiting_) mariadb_cancel(connection_.get());
    }

    ForeignColumns describe() override {
        enum Shown : UInt8 { kName, kType, kCollation, kNull, kKey, kDefault, kExtra, kCount };
        query("SHOW FULL COLUMNS FROM " + table(), ForeignColumns(kCount));
        ForeignColumns columns;
        while (nextRow()) {
            const auto field = [&](size_t position) { return cells_[position].text(); };
            ForeignColumn& column =
                columns.emplace_back(columnOf(field(kType), field(kCollation), quoteName(field(kName))));
            column.name = field(kName);
            column.hasDefault = cells_[kDefault].isNull == 0 || field(kExtra).contains("auto_increment") ||
                                field(kExtra).contains("GENERATED");
            column.hasZeroDate = column.type.isTemporal();
            column.type = column.type.nullable(field(kNull) == "YES");
        }
        return columns;
    }

    std::string table() override { return quoteName(login_.table); }

    /// The library has no function for this. Within backquotes, only they are special.
    std::string quoteName(std::string_view name) override {
        return fmt::format("`{}`", absl::StrReplaceAll(name, {{"`", "``"}}));
    }

    std::string quoteValue(std::string_view text, const ForeignColumn& column) override {
        std::string escaped((2 * text.size()) + 1, '\0');
        escaped.resize(mysql_real_escape_string(connection_.get(), escaped.data(), text.data(), text.size()));
        // A decimal is compared with a string as a float.
        if (column.declared.isDecimal()) return escaped;
        return fmt::format("{}'{}'", column.typeThere == "binary" ? "_binary" : "", escaped);
    }

    ChunkGenerator select(const std::string& sql, const ForeignColumns& columns) override {
        query(sql, columns);
        return [this, rows = ForeignRows(columns, settings_)]() mutable {
            while (nextRow()) {
                for (size_t i = 0; i < rows.width(); ++i) cells_[i].addTo(rows, i);
                if (!rows.endRow()) break;
            }
            return rows.takeChunk();
        };
    }

    std::function<void(const Chunk&)> beginInsert(const std::string& target, const ForeignColumns& columns) override {
        run("START TRANSACTION");
        const std::vector<ValueWriter> writers = foreignWriters(columns, settings_);
        return [=, this](const Chunk& chunk) {
            constexpr size_t kStatementBytes = 512 << 10;
            std::string values;
            PodVector<char> text;
            for (size_t row = 0; row < chunk.rows(); ++row) {
                values += values.empty() ? "(" : ",(";
                for (size_t i = 0; i < columns.size(); ++i) {
                    text.clear();
                    writers[i].write(*chunk[i], row, text);
                    const std::string_view value(text.data(), text.size());
                    if (chunk[i]->isNullAt(row)) {
                        values += "NULL";
                    } else {
                        values += columns[i].declared.isInteger() ? std::string(value) : quoteValue(value, columns[i]);
                    }
                    values += i + 1 == columns.size() ? ')' : ',';
                }
                if (values.size() >= kStatementBytes || row + 1 == chunk.rows())
                    run(fmt::format("{} INTO {} VALUES {}{}", words_.verb, target, std::exchange(values, {}),
                                    words_.ending));
            }
        };
    }

    void commit() override { run("COMMIT"); }

private:
    void connect() {
        MYSQL* mysql = connection_.get();
        if (mysql == nullptr) throw std::bad_alloc();
        const my_bool yes = 1;
        const my_bool no = 0;
        const unsigned never = 0;
        // "localhost" would otherwise mean a local socket, which trusts the owner of the process.
        const unsigned protocol = MYSQL_PROTOCOL_TCP;
        mysql_optionsv(mysql, MYSQL_OPT_PROTOCOL, &protocol);
        mysql_optionsv(mysql, MYSQL_OPT_NONBLOCK, nullptr);
        mysql_optionsv(mysql, MYSQL_OPT_LOCAL_INFILE, &never);
        mysql_optionsv(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
        mysql_optionsv(mysql, MYSQL_PLUGIN_DIR, (dependencyFolder() / "lib/mariadb/plugin").c_str());
        mysql_optionsv(mysql, MARIADB_OPT_RESTRICTED_AUTH,
                       "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec");
        // Together: TLS wherever the server offers it.
        mysql_optionsv(mysql, MYSQL_OPT_SSL_ENFORCE, &yes);
        mysql_optionsv(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &no);
        MYSQL* connected = nullptr;
        int waits = mysql_real_connect_start(&connected, mysql, login_.host.c_str(), login_.user.c_str(),
                                             login_.password.c_str(), login_.database.c_str(), std::stoi(login_.port),
                                             nullptr, 0);
        while (waits != 0) waits = mysql_real_connect_cont(&connected, mysql, await(waits, login_.connectTimeout));
        check();
    }

    /// Waits as the library asks, and returns what to tell it.
    int await(int waits, std::chrono::seconds timeout) {
        isWaiting_ = true;
        const short events =
            ((waits & MYSQL_WAIT_READ) != 0 ? POLLIN : 0) | ((waits & MYSQL_WAIT_WRITE) != 0 ? POLLOUT : 0);
        if (awaitDescriptor(mysql_get_socket(connection_.get()), events, timeout) == 0)
            failWith(ErrorCode::SOCKET_TIMEOUT, fmt::format("no answer in {} s", timeout.count()));
        isWaiting_ = false;
        return waits & (MYSQL_WAIT_READ | MYSQL_WAIT_WRITE);
    }

    [[noreturn]] void failWith(ErrorCode code, std::string_view message) const {
        fail(code, "MySQL at {}:{}: {}", login_.host, login_.port, message);
    }

    void check() const {
        const bool ofStatement = statement_ && mysql_stmt_errno(statement_.get()) != 0;
        const unsigned number = ofStatement ? mysql_stmt_errno(statement_.get()) : mysql_errno(connection_.get());
        if (number == 0) return;
        const char* message = ofStatement ? mysql_stmt_error(statement_.get()) : mysql_error(connection_.get());
        if (number == ER_NO_SUCH_TABLE) failWith(ErrorCode::UNKNOWN_TABLE, message);
        const bool isOwn = number >= CR_MIN_ERROR && number <= CR_MAX_ERROR;
        failWith(isOwn ? ErrorCode::NETWORK_ERROR : ErrorCode::EXTERNAL_LIBRARY_ERROR, message);
    }

    /// Makes one of the library's calls, which come as a pair of functions so that they never block.
    template <class Handle, class... Arguments>
    int call(auto start, int (*resume)(int*, Handle*, int), Handle* handle, Arguments... arguments) {
        int status = 0;
        for (int waits = start(&status, handle, arguments...); waits != 0;)
            waits = resume(&status, handle, await(waits, login_.timeout));
        if (status == 1 || status < 0) {
            check();
            failWith(ErrorCode::NETWORK_ERROR, "the exchange failed");
        }
        return status;
    }

    void run(std::string_view sql) {
        call(mysql_real_query_start, mysql_real_query_cont, connection_.get(), sql.data(), sql.size());
    }

    /// Begins a statement whose result has at least these columns.
    void query(std::string_view sql, const ForeignColumns& columns) {
        statement_.reset(mysql_stmt_init(connection_.get()));
        if (!statement_) throw std::bad_alloc();
        call(mysql_stmt_prepare_start, mysql_stmt_prepare_cont, statement_.get(), sql.data(), sql.size());
        call(mysql_stmt_execute_start, mysql_stmt_execute_cont, statement_.get());
        cells_.assign(mysql_stmt_field_count(statement_.get()), {});
        if (cells_.size() < columns.size()) failWith(ErrorCode::INCORRECT_DATA, "it sent too few columns");
        for (size_t i = 0; i < columns.size(); ++i) {
            const DataType& type = columns[i].type;
            if (type.isFloat() || type.isInteger())
                cells_[i].kind = type.isFloat() ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_LONGLONG;
            cells_[i].isUnsigned = type.isUnsigned();
        }
        bindCells();
    }

    void bindCells() {
        binds_.resize(cells_.size());
        for (size_t i = 0; i < cells_.size(); ++i) cells_[i].bindTo(binds_[i]);
        if (mysql_stmt_bind_result(statement_.get(), binds_.data()) != 0) check();
    }

    bool nextRow() {
        if (!statement_) return false;
        const int status = call(mysql_stmt_fetch_start, mysql_stmt_fetch_cont, statement_.get());
        if (status == MYSQL_NO_DATA) statement_.reset();
        if (status == MYSQL_DATA_TRUNCATED) fetchLongCells();
        return status != MYSQL_NO_DATA;
    }

    void fetchLongCells() {
        for (size_t i = 0; i < cells_.size(); ++i) {
            Cell& cell = cells_[i];
            if (cell.kind != MYSQL_TYPE_STRING || cell.isNull != 0 || cell.length <= cell.bytes.size()) continue;
            cell.bytes.resize(2 * cell.length);
            cell.bindTo(binds_[i]);
            if (mysql_stmt_fetch_column(statement_.get(), &binds_[i], i, 0) != 0) check();
        }
        // Last, since the library then forgets the row.
        bindCells();
    }

    ForeignLogin login_;
    InsertWords words_;
    Settings settings_;
    std::unique_ptr<MYSQL, decltype(&mysql_close)> connection_{mysql_init(nullptr), mysql_close};
    std::vector<Cell> cells_;
    std::vector<MYSQL_BIND> binds_;
    std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_{nullptr, mysql_stmt_close};
    bool isWaiting_ = false;
};

TablePtr makeMysqlTable(OutsideCall call) {
    const ForeignLogin login = ForeignLogin::of(call, "3306");
    bool replaces = false;
    if (!absl::SimpleAtob(call.takeNext("replace_query").value_or("0"), &replaces))
        fail(ErrorCode::BAD_ARGUMENTS, "replace_query is 0 or 1");
    const std::string clause = call.takeNext("on_duplicate_clause").value_or("");
    if (replaces && !clause.empty())
        fail(ErrorCode::BAD_ARGUMENTS, "Give replace_query or on_duplicate_clause, not both");
    const InsertWords words{replaces ? "REPLACE" : "INSERT", clause.empty() ? "" : " ON DUPLICATE KEY " + clause};
    return makeForeignTable("MySQL", call, [=, settings = call.settings](bool /*toWrite*/) {
        return std::make_unique<MysqlSession>(login, words, settings);
    });
}

}  // namespace

extern "C" const OutsideFactory kMysqlTable = makeMysqlTable;

}  // namespace millrace
