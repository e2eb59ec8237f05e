#include "api/Boundary.h"
#include "interpreter/ExecuteQuery.h"
#include "pipeline/Executors.h"
#include "pipeline/Pipe.h"
#include "processors/ColumnPositions.h"
#include "sql/Statement.h"

namespace millrace::api {

struct Database::State : Instance {
    using Instance::Instance;
};

struct Connection::State {
    explicit State(std::shared_ptr<Instance> shared) : instance(std::move(shared)) {}

    std::shared_ptr<Instance> instance;
    Session session{*instance};
    /// The ids of its statements begin with this.
    const std::string idPrefix = fmt::format("library-{}-", fmt::ptr(this));
    UInt64 statements = 0;
};

namespace {

using ConnectionPtr = std::shared_ptr<Connection::State>;
using StatementPtr = std::shared_ptr<const ast::Statement>;

/// Gives a session parameters for one call.
class ParameterScope {
public:
    ParameterScope(Session& session, const Parameters& given) : parameters_(session.parameters) {
        for (const auto& [name, value] : given) {
            hidden_.emplace_back(name, parameters_.extract(name));
            parameters_.emplace(name, value);
        }
    }
    ParameterScope(const ParameterScope&) = delete;
    ParameterScope& operator=(const ParameterScope&) = delete;
    ~ParameterScope() {
        for (auto& [name, before] : hidden_) {
            parameters_.erase(name);
            parameters_.insert(std::move(before));
        }
    }

private:
    QueryParameters& parameters_;
    std::vector<std::pair<std::string, QueryParameters::node_type>> hidden_;
};

/// A statement from its beginning to its end, with all that it refers to.
class Running {
public:
    Running(ConnectionPtr connection, StatementPtr statement, std::string_view text)
        : connection_(std::move(connection)), statement_(std::move(statement)) {
        Session& session = connection_->session;
        session.client.queryId = fmt::format("{}{}", connection_->idPrefix, ++connection_->statements);
        io_ = executeQuery(*statement_, text, session);
    }

    const BlockIO& io() const { return io_; }

    /// Does a part of the work. An error ends the statement, and is thrown again by every later call.
    void run(const std::function<void(QueryPipeline&)>& work) {
        if (failure_) std::rethrow_exception(failure_);
        if (!io_.process) fail(ErrorCode::BAD_ARGUMENTS, "The statement has ended");
        try {
            io_.process->run([&] { work(io_.pipeline); });
        } catch (...) {
            failure_ = std::current_exception();
            end();
            throw;
        }
    }

    void commit() {
        run([this](QueryPipeline&) {
            pulling.reset();
            pushing.reset();
            io_.finish();
        });
        end();
    }

private:
    void end() {
        pulling.reset();
        pushing.reset();
        const BlockIO ended = std::move(io_);
    }

    ConnectionPtr connection_;
    StatementPtr statement_;
    BlockIO io_;
    std::exception_ptr failure_;

public:
    /// Last, since they must not outlive the pipeline.
    std::optional<PullingExecutor> pulling;
    std::optional<PushingExecutor> pushing;
};

class QueryResult final : public Result::State {
public:
    QueryResult(ConnectionPtr connection, StatementPtr statement, std::string_view text)
        : running_(std::move(connection), std::move(statement), text) {
        settings = running_.io().settings;
        running_.run([this](QueryPipeline& pipeline) {
            if (!pipeline.isPulling()) fail(ErrorCode::BAD_ARGUMENTS, "The statement gives no rows: use execute()");
            header = pipeline.header();
            running_.pulling.emplace(pipeline);
        });
    }

    std::optional<engine::Chunk> pull() override {
        if (hasEnded_) return {};
        std::optional<engine::Chunk> chunk;
        running_.run([&](QueryPipeline&) { chunk = running_.pulling->pull(); });
        if (!chunk) running_.commit();
        hasEnded_ = !chunk;
        return chunk;
    }

private:
    Running running_;
    bool hasEnded_ = false;
};

class ProgramTable final : public Table {
public:
    ProgramTable(const Header& header, std::function<Source()> open)
        : Table(TableSchema::of(header)), header_(header), open_(std::move(open)) {}

    std::string_view engine() const override { return "Program"; }

    Pipe read(const ScanRequest& request) override {
        std::vector<size_t> wanted;
        for (const engine::Field& field : request.columns) wanted.push_back(*findColumnNamed(header_, field.name));
        return Pipe(makeSource("ProgramSource", request.columns, [all = header_, wanted, next = forEngine(open_)] {
            return forEngine(next).transform([&](const Chunk& given) {
                const engine::Chunk chunk = importChunk(given, all);
                return engine::Chunk(columnsAt(chunk.columns(), wanted), chunk.rows());
            });
        }));
    }

private:
    Header header_;
    std::function<Source()> open_;
};

}  // namespace

struct Insertion::State {
    Running running;
    Header header = running.io().pipeline.isPushing() ? running.io().pipeline.header() : Header();
};

Database::Database(const std::string& path) : state_(forProgram([&] { return std::make_shared<State>(path); })) {}

Connection Database::connect() { return Connection(std::make_shared<Connection::State>(state_)); }

void Connection::execute(std::string_view sql, const Parameters& parameters) {
    forProgram([&] {
        const ParameterScope scope(state_->session, parameters);
        size_t end = 0;
        for (size_t begin = 0; StatementPtr statement = parseStatement(sql, end, parseOptionsOf(state_->session));
             begin = end) {
            Running running(state_, std::move(statement), sql.substr(begin, end - begin));
            running.run([](QueryPipeline& pipeline) {
                if (pipeline.isPushing()) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT has no data: use insert()");
                if (pipeline.isCompleted()) return CompletedExecutor(pipeline).execute();
                if (pipeline.isEmpty()) return;
                for (PullingExecutor executor(pipeline); executor.pull();) {
                }
            });
            running.commit();
        }
    });
}

Result Connection::query(std::string_view sql, const Parameters& parameters) {
    return forProgram([&] {
        const ParameterScope scope(state_->session, parameters);
        return Result(std::make_shared<QueryResult>(state_, parseStatement(sql, parseOptionsOf(state_->session)), sql));
    });
}

Insertion Connection::insert(std::string_view sql, const Parameters& parameters) {
    return forProgram([&] {
        const ParameterScope scope(state_->session, parameters);
        const StatementPtr statement = parseStatement(sql, parseOptionsOf(state_->session));
        const auto* insert = std::get_if<ast::Insert>(&statement->body);
        if (insert == nullptr || insert->query || !insert->data.empty() || !insert->inputFile.empty()) {
            fail(ErrorCode::BAD_ARGUMENTS, "The statement is not an INSERT that waits for its rows: use execute()");
        }
        const std::shared_ptr<Insertion::State> state(new Insertion::State{.running = {state_, statement, sql}});
        state->running.run([&](QueryPipeline& pipeline) { state->running.pushing.emplace(pipeline); });
        return Insertion(state);
    });
}

void Connection::cancel() {
    for (const ProcessPtr& process : state_->instance->processes.snapshot()) {
        if (process->client.queryId.starts_with(state_->idPrefix)) process->cancellation->cancel();
    }
}

void Connection::addTable(const std::string& name, const Schema& schema, std::function<Source()> open) {
    forProgram([&] {
        TablePtr table = std::make_shared<ProgramTable>(toHeader(schema), std::move(open));
        state_->session.externalTables[name] = [table = std::move(table)](const FunctionContext&) { return table; };
    });
}

Schema Insertion::schema() const { return toSchema(state_->header); }

void Insertion::push(const Chunk& chunk) {
    Running& running = state_->running;
    forProgram([&] {
        running.run(
            [&](QueryPipeline&) { running.pushing->push(importChunk(chunk, state_->header, running.io().settings)); });
    });
}

void Insertion::commit() {
    Running& running = state_->running;
    forProgram([&] {
        running.run([&](QueryPipeline&) { running.pushing->finish(); });
        running.commit();
    });
}

}  // namespace millrace::api
