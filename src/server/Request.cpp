#include "server/Request.h"

#include <random>

#include "base/ThreadHeap.h"
#include "pipeline/Executors.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

std::string newQueryId() {
    thread_local std::mt19937_64 random = [] {
        std::random_device device;
        std::seed_seq seed{device(), device(), device(), device()};
        return std::mt19937_64(seed);
    }();
    const UInt64 high = random();
    const UInt64 low = random();
    return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xFFFF, high & 0xFFF,
                       (low >> 50) | 0x8000, low & 0xFFFFFFFFFFFF);
}

}  // namespace

Request::Request(Server& server, Session& session, Connection& connection, std::string queryId)
    : server_(server),
      session_(session),
      connection_(connection),
      settings_(session.settings),
      parameters_(session.parameters),
      database_(session.database) {
    session.client.queryId = queryId.empty() ? newQueryId() : std::move(queryId);
    // A client that has stalled must not keep its query from being killed or timing out.
    connection_.whileWaiting(std::chrono::seconds(1), [](bool /*toWrite*/) { checkCancelled(); });
}

Request::~Request() {
    connection_.whileWaiting({}, {});
    preferSharedHeap();
    session_.settings = std::move(settings_);
    session_.parameters = std::move(parameters_);
    session_.database = std::move(database_);
    session_.externalTables.clear();
}

std::shared_ptr<const ast::Statement> Request::parse(std::string_view text) const {
    const ParseOptions options = parseOptionsOf(session_);
    size_t offset = 0;
    auto statement = parseStatement(text, offset, options);
    if (!statement) fail(ErrorCode::SYNTAX_ERROR, "The query is empty");
    const auto* insert = std::get_if<ast::Insert>(&statement->body);
    if ((!insert || insert->format.empty()) && parseStatement(text, offset, options)) {
        fail(ErrorCode::SYNTAX_ERROR, "A request may have only one statement");
    }
    if (statement->outputFile || (insert && !insert->inputFile.empty())) {
        fail(ErrorCode::NOT_IMPLEMENTED, "INTO OUTFILE and FROM INFILE are for a client to carry out, not a server");
    }
    return statement;
}

BlockIO& Request::begin(const ast::Statement& statement, std::string_view text, const InsertData& data,
                        bool anyDataCancels) {
    watch_.emplace(server_.watchdog, connection_, session_.client, anyDataCancels);
    io_ = executeQuery(statement, text, session_, data);
    if (std::holds_alternative<ast::Use>(statement.body)) database_ = session_.database;
    if (const auto* set = std::get_if<ast::Set>(&statement.body)) {
        session_.settings = settings_;
        session_.parameters = parameters_;
        session_.set(set->changes);
        settings_ = session_.settings;
        parameters_ = session_.parameters;
    }
    return io_;
}

void Request::run(std::chrono::milliseconds interval, const std::function<void(const Progress&)>& report) {
    io_.process->run([&] {
        if (io_.pipeline.isEmpty()) return;
        CompletedExecutor executor(io_.pipeline);
        if (!report) return executor.execute();
        while (!executor.executeFor(interval)) report(progressOf(*io_.process));
    });
    commit();
}

void Request::push(const std::function<std::optional<Chunk>()>& next) {
    io_.process->run([&] {
        std::optional<Chunk> chunk = next();
        const auto pushAll = [&](PushingExecutor&& executor) {
            for (; chunk; chunk = next()) executor.push(*std::move(chunk));
            executor.finish();
        };
        // With many rows, this thread keeps the client sending while the pool stores them.
        if (chunk && chunk->rows() >= kChunkRows) return pushAll(PushingAsyncExecutor(io_.pipeline));
        pushAll(PushingExecutor(io_.pipeline));
    });
    commit();
}

void Request::commit() {
    io_.finish();
    progress_ = progressOf(*io_.process);
    // The client may use the query's id again as soon as it hears of the end.
    watch_.reset();
    io_ = {};
}

Progress progressOf(const Process& process) {
    const Usage& usage = process.usage();
    return {.readRows = usage.readRows,
            .readBytes = usage.readBytes,
            .totalRows = usage.totalRows,
            .writtenRows = usage.writtenRows,
            .writtenBytes = usage.writtenBytes,
            .elapsed = process.elapsed()};
}

void addExternalTable(Session& session, const std::string& name, Buffer bytes, FileTableOptions options) {
    session.externalTables[name] = [name, bytes = std::move(bytes),
                                    options = std::move(options)](const FunctionContext& context) {
        return makeStreamTable(memorySource(bytes.view(), name), options, context.settings);
    };
}

}  // namespace millrace
