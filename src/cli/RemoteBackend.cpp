#include <absl/strings/match.h>
#include <unistd.h>

#include "cli/Backend.h"
#include "cli/Interrupts.h"
#include "formats/ColumnMatching.h"
#include "interpreter/Insert.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "server/Listener.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "storage/FileTable.h"

namespace millrace {
namespace {

std::string passwordOf(const Options& options) {
    if (!options.password.empty()) return options.password;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread uses the terminal or changes the environment.
    const char* password = options.askPassword ? getpass("Password: ") : std::getenv("CLICKHOUSE_PASSWORD");
    return password != nullptr ? password : "";
}

/// One connection to a server, which runs a query at a time. After any error but the server's own, it is of no use.
class Conversation {
public:
    /// Logs in. Ctrl-C asks the server to cancel the query that is running.
    Conversation(const Options& options, const ClientHello& hello, const Interrupts& interrupts)
        : interrupts_(interrupts),
          connection_(connectTo({.host = options.host,
                                 .port = !options.port.empty() ? options.port : (options.secure ? "9440" : "9000"),
                                 .secure = options.secure,
                                 .checksCertificate = !options.acceptInvalidCertificate,
                                 .authorityFile = options.authorityFile},
                                [this] { noticeInterrupt(); })),
          in_(connection_) {
        out_.clientHello(hello);
        out_.flush(*connection_);
        if (const ServerPacket type = next(); type != ServerPacket::Hello) refuse(type);
        const ServerHello answer = in_.serverHello();
        timeZone_ = answer.timeZone;
        out_.revision = answer.revision;
        out_.addendum();
        out_.flush(*connection_);
        in_.compressed = options.compression.empty() ? !connection_->isLoopback()
                                                     : options.compression != "0" && options.compression != "false";
        if (in_.compressed) out_.compression = FrameMethod::Lz4;
    }

    const std::string& timeZone() const { return timeZone_; }
    /// During a query that takes rows, this means that it has failed. Between queries, that the server has left.
    bool hasSpoken() const { return connection_->activity() != Connection::Activity::None; }
    bool isRunning() const { return state_ != State::Idle; }

    void begin(QueryPacket query) {
        query.compressed = in_.compressed;
        out_.query(std::move(query));
        state_ = State::Running;
        send({}, {});  // There are no external tables.
    }

    void send(const Header& header, const Chunk& chunk) {
        out_.data(header, chunk);
        out_.flush(*connection_);
    }

    /// What the server says about a query. Only the field that the type names is set.
    struct Reply {
        ServerPacket type;
        Block block;
        Progress progress;
        ProfileInfo profile;
    };

    /// Nothing at the end of the query. Throws the server's error.
    std::optional<Reply> receive() {
        using enum ServerPacket;
        noticeInterrupt();
        switch (const ServerPacket type = next()) {
            case Data:
            case Totals:
            case Extremes: return Reply{.type = type, .block = in_.data().block};
            case Progress: return Reply{.type = type, .progress = in_.progress()};
            case ProfileInfo: return Reply{.type = type, .profile = in_.profileInfo()};
            case EndOfStream: state_ = State::Idle; return std::nullopt;
            default: refuse(type);
        }
    }

    void cancel() {
        if (state_ != State::Running) return;
        state_ = State::Cancelling;
        out_.put(ClientPacket::Cancel);
        out_.flush(*connection_);
    }

private:
    enum class State : UInt8 { Idle, Running, Cancelling };

    ServerPacket next() {
        const ServerPacket type = in_.nextFromServer();
        if (type != ServerPacket::Exception) return type;
        const Error error = in_.exception();
        state_ = State::Idle;
        fail(error.code(), "{}", error.message());
    }

    [[noreturn]] static void refuse(ServerPacket type) {
        fail(ErrorCode::UNEXPECTED_PACKET_FROM_SERVER,
             "The server sent a packet of type {} out of turn. Is this Millrace's native port?",
             std::to_underlying(type));
    }

    void noticeInterrupt() {
        if (state_ == State::Idle) interrupts_.check();
        if (interrupts_.received()) cancel();
    }

    const Interrupts& interrupts_;
    State state_ = State::Idle;
    ConnectionPtr connection_;
    PacketReader in_;
    PacketWriter out_;
    std::string timeZone_;
};

class RemoteBackend final : public Backend {
public:
    RemoteBackend(const Options& options, Session& session, const Interrupts& interrupts)
        : options_(options),
          session_(session),
          interrupts_(interrupts),
          password_(passwordOf(options)),
          changes_(options.settings) {
        connect();
    }

    std::optional<UInt64> run(const Job& job) override {
        if (!server_ || server_->hasSpoken()) connect();
        setProgress({});
        try {
            const auto* insert = std::get_if<ast::Insert>(&job.statement.body);
            if (insert != nullptr && !insert->query && insert->data.empty()) {
                sendInsert(job, *insert);
                return std::nullopt;
            }
            ast::Statement sent = job.statement;
            sent.outputFile.reset();
            server_->begin({.text = job.statement.outputFile ? ast::toSql(sent) : std::string(job.text)});
            const std::optional<UInt64> rows = receiveResult(job);
            follow(job.statement);
            return rows;
        } catch (...) {
            abandonQuery();
            throw;
        }
    }

    Progress progress() const override {
        const std::scoped_lock lock(mutex_);
        return progress_;
    }

private:
    void connect() {
        server_.reset();
        auto fresh = std::make_unique<Conversation>(
            options_, ClientHello{.database = session_.database, .user = options_.user, .password = password_},
            interrupts_);
        if (!changes_.empty()) fresh->begin({.text = ast::toSql(ast::Statement{.body = ast::Set{changes_}})});
        while (fresh->isRunning()) fresh->receive();
        server_ = std::move(fresh);
    }

    /// Keeps what a new connection, the parser and the formats need to know.
    void follow(const ast::Statement& statement) {
        if (const auto* use = std::get_if<ast::Use>(&statement.body)) session_.database = use->database;
        if (const auto* set = std::get_if<ast::Set>(&statement.body)) {
            session_.set(set->changes);
            changes_.append_range(set->changes);
        }
    }

    /// Leaves the connection ready for another query, or drops it.
    void abandonQuery() {
        try {
            server_->cancel();
            while (server_->isRunning()) server_->receive();
        } catch (const Error&) {
            if (server_->isRunning()) server_.reset();
        }
    }

    void setProgress(const Progress& progress) {
        const std::scoped_lock lock(mutex_);
        progress_ = progress;
    }

    /// The next reply that is not about progress.
    std::optional<Conversation::Reply> receive() {
        while (true) {
            std::optional<Conversation::Reply> reply = server_->receive();
            if (!reply || reply->type != ServerPacket::Progress) return reply;
            setProgress(progress() + reply->progress);
        }
    }

    /// Times are read and written in the server's zone.
    Settings formatSettings(const ast::Statement& statement) const {
        Settings settings = withChanges(session_.settings, statement.settings);
        if (settings.text("session_timezone").empty()) settings.set("session_timezone", server_->timeZone());
        return settings;
    }

    std::optional<UInt64> receiveResult(const Job& job) {
        std::unique_ptr<FormatWriter> writer;
        UInt64 rows = 0;
        while (const std::optional<Conversation::Reply> reply = receive()) {
            const auto& [header, chunk] = reply->block;
            if (!writer) {
                const auto [format, sink] = job.openDestination();
                writer = makeFormatWriter(format, sink, header, formatSettings(job.statement));
            }
            if (reply->profile.rowsBeforeLimit) writer->setRowsBeforeLimit(*reply->profile.rowsBeforeLimit);
            if (chunk.rows() == 0) continue;
            interrupts_.check();
            if (reply->type == ServerPacket::Totals) writer->writeTotals(chunk);
            if (reply->type == ServerPacket::Extremes) writer->writeExtremes(chunk);
            if (reply->type != ServerPacket::Data) continue;
            writer->write(chunk);
            rows += chunk.rows();
        }
        if (!writer) return std::nullopt;
        interrupts_.check();  // A result that was cancelled ends as a whole one does.
        writer->finish();
        return rows;
    }

    /// For data from a file or standard input.
    void sendInsert(const Job& job, const ast::Insert& insert) {
        const auto [source, format] = findData(insert, job.input);
        if (!source) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT was given no data");
        ast::Statement sent = job.statement;
        std::get<ast::Insert>(sent.body).inputFile.clear();
        std::get<ast::Insert>(sent.body).format = format;
        if (absl::EqualsIgnoreCase(format, "Values")) {
            // They may be expressions, which only the server can evaluate.
            const std::string values = readAll(*source);
            if (values.find_first_not_of(" \t\r\n") == std::string::npos) return;
            server_->begin({.text = fmt::format("{} {}", ast::toSql(sent), values)});
        } else {
            server_->begin({.settings = {{.name = "insert_header_marks_defaults", .value = "1", .important = true}},
                            .text = ast::toSql(sent)});
            const std::optional<Conversation::Reply> wanted = receive();
            if (!wanted) fail(ErrorCode::UNEXPECTED_PACKET_FROM_SERVER, "The server did not ask for the rows");
            const Header& header = wanted->block.header;
            Header values = header;
            std::erase_if(values, [](const Field& field) { return flaggedName(field).has_value(); });
            sendRows(*makeStreamTable(source, {.format = format, .structure = values}, formatSettings(sent)), header);
        }
        while (server_->isRunning()) receive();
    }

    void sendRows(Table& input, const Header& header) {
        QueryPipeline pipeline = QueryPipelineBuilder(input.read({.columns = header}), 1).finish();
        PullingExecutor executor(pipeline);
        while (const std::optional<Chunk> chunk = executor.pull()) {
            interrupts_.check();
            if (server_->hasSpoken()) return;
            server_->send(header, *chunk);
            setProgress(progress() + Progress{.readRows = chunk->rows(), .readBytes = chunk->byteSize()});
        }
        // Ctrl-C may have ended the program that wrote the data, too.
        interrupts_.check();
        server_->send({}, {});
    }

    const Options& options_;
    Session& session_;
    const Interrupts& interrupts_;
    const std::string password_;
    ast::SettingChanges changes_;
    std::unique_ptr<Conversation> server_;
    mutable std::mutex mutex_;
    Progress progress_;
};

}  // namespace

std::unique_ptr<Backend> makeRemoteBackend(const Options& options, Session& session, const Interrupts& interrupts) {
    return std::make_unique<RemoteBackend>(options, session, interrupts);
}

}  // namespace millrace
