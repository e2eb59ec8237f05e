// postgresql() and the PostgreSQL engine.

#include <absl/strings/ascii.h>
#include <libpq-fe.h>
#include <poll.h>

#include "CopyText.h"
#include "base/UserFiles.h"
#include "storage/outside/ForeignLogin.h"
#include "storage/outside/ForeignTable.h"

namespace millrace::postgresql {
namespace {

using Result = std::unique_ptr<PGresult, decltype([](PGresult* result) { PQclear(result); })>;
using Text = std::unique_ptr<char, decltype([](char* text) { PQfreemem(text); })>;

/// For each column: its name, the built-in type of it or of its elements, that type's modifier, the dimensions of an
/// array, NOT NULL, and whether a row may leave it out. A domain counts as its base type.
constexpr std::string_view kColumnsQuery = R"(
    SELECT a.attname, CASE WHEN s.typnamespace = 'pg_catalog'::regnamespace THEN s.typname END,
           greatest(a.atttypmod, d.typtypmod),
           CASE WHEN t.typcategory = 'A' AND s.oid <> t.oid THEN greatest(a.attndims, 1) ELSE 0 END,
           a.attnotnull, a.atthasdef OR a.attidentity <> '' OR d.typdefault IS NOT NULL
    FROM pg_attribute a
    JOIN pg_type d ON d.oid = a.atttypid
    JOIN pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
    JOIN pg_type s ON s.oid = coalesce((SELECT e.oid FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid AND e.typdelim = ','), t.oid)
    WHERE a.attrelid = {}::regclass AND a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attnum)";
enum Described : UInt8 { kName, kType, kModifier, kDimensions, kNotNull, kHasDefault, kDescribedCount };

/// The spellings that CopyText reads, whatever the defaults of the server.
constexpr std::string_view kSessionSettings =
    "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET extra_float_digits = 3; SET bytea_output = 'hex'";

ForeignColumn scalarColumn(const std::string& type, int modifier, bool isUnicode) {
    using enum ForeignColumn::Comparisons;
    if (type == "int2" || type == "int4" || type == "int8")
        return {.type = DataType::integer(true, type[3] - '0'), .comparisons = All};
    if (type == "float4" || type == "float8") return {.type = type == "float4" ? TypeId::Float32 : TypeId::Float64};
    if (type == "bool") return {.type = TypeId::UInt8};
    if (type == "date") return {.type = TypeId::Date32, .comparisons = All};
    if (type == "timestamp" || type == "timestamptz")
        return {.type = DataType::dateTime64(6), .comparisons = All, .isUtc = type == "timestamptz"};
    if (type == "uuid") return {.type = TypeId::UUID, .comparisons = Equality};
    if (type == "text" || type == "varchar")
        return {.type = TypeId::String, .comparisons = isUnicode ? Equality : AsciiEquality};
    if (type == "numeric") {
        constexpr int kModifierBase = 4;
        if (modifier < kModifierBase) return {.type = DataType::decimal(38, 19), .hasAnyScale = true};
        const unsigned precision = (modifier - kModifierBase) >> 16;
        const unsigned scale = (modifier - kModifierBase) & 0xffff;
        if (precision <= DataType::kMaxDecimalDigits && scale <= precision)
            return {.type = DataType::decimal(precision, scale), .comparisons = All};
    }
    return {.type = TypeId::String};
}

class PostgresqlSession final : public ForeignSession {
public:
    PostgresqlSession(ForeignLogin login, std::string schema, Settings settings)
        : login_(std::move(login)), schema_(std::move(schema)), settings_(std::move(settings)) {
        connect();
        run(std::string(kSessionSettings));
    }

    ForeignColumns describe() override {
        const Result rows = run(fmt::format(kColumnsQuery, quoteValue(table(), {})));
        const char* encoding = PQparameterStatus(connection_.get(), "server_encoding");
        const bool isUnicode = encoding != nullptr && std::string_view(encoding) == "UTF8";
        ForeignColumns columns;
        for (int row = 0; row < PQntuples(rows.get()) && PQnfields(rows.get()) == kDescribedCount; ++row) {
            const auto field = [&](int position) { return std::string(PQgetvalue(rows.get(), row, position)); };
            ForeignColumn& column =
                columns.emplace_back(scalarColumn(field(kType), std::stoi(field(kModifier)), isUnicode));
            column.name = field(kName);
            column.typeThere = field(kType);
            column.hasDefault = field(kHasDefault) == "t";
            constexpr int kMostDimensions = 6;
            const int dimensions = std::min(std::stoi(field(kDimensions)), kMostDimensions);
            column.type = column.type.nullable(dimensions > 0 || field(kNotNull) != "t");
            for (int i = 0; i < dimensions; ++i) column.type = DataType::array(column.type);
        }
        if (columns.empty()) fail(ErrorCode::UNKNOWN_TABLE, "The PostgreSQL table {} has no columns", table());
        return columns;
    }

    std::string table() override { return (schema_.empty() ? "" : quoteName(schema_) + ".") + quoteName(login_.table); }

    std::string quoteName(std::string_view name) override {
        return taken(PQescapeIdentifier(connection_.get(), name.data(), name.size()));
    }

    std::string quoteValue(std::string_view text, const ForeignColumn& /*column*/) override {
        return taken(PQescapeLiteral(connection_.get(), text.data(), text.size()));
    }

    ChunkGenerator select(const std::string& sql, const ForeignColumns& columns) override {
        run(fmt::format("COPY ({}) TO STDOUT", sql));
        return [this, reader = CopyReader(columns, settings_), isCopying = true]() mutable {
            while (isCopying) {
                Text line;
                const int size = PQgetCopyData(connection_.get(), std::out_ptr(line), 1);
                if (size > 0 && !reader.addRow({line.get(), static_cast<size_t>(size)})) break;
                if (size == 0) receive();
                if (size < 0) {
                    check(size == -1);
                    lastResult();
                    isCopying = false;
                }
            }
            return reader.takeChunk();
        };
    }

    std::function<void(const Chunk&)> beginInsert(const std::string& target, const ForeignColumns& columns) override {
        run(fmt::format("BEGIN; COPY {} FROM STDIN", target));
        return [this, writer = CopyWriter(columns, settings_)](const Chunk& chunk) {
            constexpr size_t kMessageBytes = 256 << 10;
            PodVector<char> text;
            for (size_t row = 0; row < chunk.rows(); ++row) {
                writer.writeRow(chunk, row, text);
                if (text.size() < kMessageBytes && row + 1 < chunk.rows()) continue;
                const bool isSent =
                    std::in_range<int>(text.size()) && PQputCopyData(connection_.get(), text.data(), text.size()) == 1;
                check(isSent);
                flush();
                text.clear();
            }
        };
    }

    void commit() override {
        check(PQputCopyEnd(connection_.get(), nullptr) == 1);
        lastResult();
        run("COMMIT");
    }

private:
    void connect() {
        // libpq would otherwise offer the owner's saved passwords, certificates and tickets for whoever asks.
        const bool isShared = servesOthers();
        const char* methods = login_.password.empty() ? "none" : "none,password,md5,scram-sha-256";
        constexpr std::array<const char*, 11> kKeys{
            "host",       "port",         "dbname",     "user", "password", "client_encoding", "application_name",
            "gssencmode", "require_auth", "sslcertmode"};
        const std::array<const char*, 11> values{login_.host.c_str(),
                                                 login_.port.c_str(),
                                                 login_.database.c_str(),
                                                 login_.user.c_str(),
                                                 login_.password.c_str(),
                                                 "UTF8",
                                                 "millrace",
                                                 "disable",
                                                 isShared ? methods : "",
                                                 isShared ? "disable" : ""};
        connection_.reset(PQconnectStartParams(kKeys.data(), values.data(), 0));
        check(PQstatus(connection_.get()) != CONNECTION_BAD);
        PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
        for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK; state = PQconnectPoll(connection_.get())) {
            check(state != PGRES_POLLING_FAILED);
            await(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, login_.connectTimeout);
        }
        check(PQsetnonblocking(connection_.get(), 1) == 0);
    }

    [[noreturn]] void failWith(ErrorCode code, std::string_view message) const {
        fail(code, "PostgreSQL at {}:{}: {}", login_.host, login_.port, absl::StripAsciiWhitespace(message));
    }

    void check(bool succeeded) const {
        if (!succeeded) failWith(ErrorCode::POSTGRESQL_CONNECTION_FAILURE, PQerrorMessage(connection_.get()));
    }

    std::string taken(char* escaped) const {
        const Text text(escaped);
        check(text != nullptr);
        return text.get();
    }

    void await(short events, std::chrono::seconds timeout) const {
        check(PQsocket(connection_.get()) >= 0);
        if (awaitDescriptor(PQsocket(connection_.get()), events, timeout) == 0)
            failWith(ErrorCode::SOCKET_TIMEOUT, fmt::format("no answer in {} s", timeout.count()));
    }

    void receive(short events = POLLIN) const {
        await(events, login_.timeout);
        check(PQconsumeInput(connection_.get()) == 1);
    }

    void flush() const {
        int state = 0;
        while ((state = PQflush(connection_.get())) == 1) receive(POLLIN | POLLOUT);
        check(state == 0);
    }

    /// Waits until the statements that were sent have ended, or one has begun a COPY.
    Result lastResult() const {
        flush();
        for (Result last;;) {
            while (PQisBusy(connection_.get()) != 0) receive();
            Result next(PQgetResult(connection_.get()));
            if (!next) return last;
            const ExecStatusType status = PQresultStatus(next.get());
            if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return next;
            if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) refuse(*next);
            last = std::move(next);
        }
    }

    [[noreturn]] void refuse(const PGresult& result) const {
        const char* state = PQresultErrorField(&result, PG_DIAG_SQLSTATE);
        if (state != nullptr && std::string_view(state) == "42P01")
            failWith(ErrorCode::UNKNOWN_TABLE, PQresultErrorField(&result, PG_DIAG_MESSAGE_PRIMARY) ?: "");
        failWith(state == nullptr ? ErrorCode::POSTGRESQL_CONNECTION_FAILURE : ErrorCode::EXTERNAL_LIBRARY_ERROR,
                 PQresultErrorMessage(&result));
    }

    Result run(const std::string& sql) const {
        check(PQsendQuery(connection_.get(), sql.c_str()) == 1);
        return lastResult();
    }

    ForeignLogin login_;
    std::string schema_;
    Settings settings_;
    std::unique_ptr<PGconn, decltype([](PGconn* open) { PQfinish(open); })> connection_;
};

TablePtr makePostgresqlTable(OutsideCall call) {
    const ForeignLogin login = ForeignLogin::of(call, "5432");
    const std::string schema = call.takeNext("schema").value_or("");
    return makeForeignTable("PostgreSQL", call, [=, settings = call.settings](bool /*toWrite*/) {
        return std::make_unique<PostgresqlSession>(login, schema, settings);
    });
}

}  // namespace

extern "C" const OutsideFactory kPostgresqlTable = makePostgresqlTable;

}  // namespace millrace::postgresql
