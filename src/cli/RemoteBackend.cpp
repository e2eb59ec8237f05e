#include <absl/strings/match.h>
#include <unistd.h>

#include "cli/Backend.h"
#include "cli/Interrupts.h"
#include "formats/ColumnMatching.h"
#include "interpreter/insert/InsertData.h"
#include "pipeline/Executors.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "protocol/NativeClient.h"
#include "sql/Printer.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

std::string passwordOf(const Options& options) {
    if (!options.password.empty()) return options.password;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread uses the terminal or changes the environment.
    const char* password = options.askPassword ? getpass("Password: ") : std::getenv("CLICKHOUSE_PASSWORD");
    return password != nullptr ? password : "";
}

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
        // Formats take their statistics from here.
        const auto counted = std::make_shared<Cancellation>();
        const CancellationScope scope(counted);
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
        NativeClient::Options options{
            .address = {.host = options_.host,
                        .port = !options_.port.empty() ? options_.port : (options_.secure ? "9440" : "9000"),
                        .secure = options_.secure,
                        .checksCertificate = !options_.acceptInvalidCertificate,
                        .authorityFile = options_.authorityFile},
            .hello = {.database = session_.database, .user = options_.user, .password = password_},
            .timeout = std::chrono::years(1),
            .waiting = [this](bool toWrite) { noticeInterrupt(!toWrite); }};
        if (!options_.compression.empty()) {
            options.compressed = options_.compression != "0" && options_.compression != "false";
        }
        auto fresh = std::make_unique<NativeClient>(options);
        if (!changes_.empty()) fresh->begin({.text = ast::toSql(ast::Statement{.body = ast::Set{changes_}})});
        while (fresh->isRunning()) fresh->receive();
        server_ = std::move(fresh);
    }

    /// Ctrl-C asks the server to cancel the query that is running, or else ends the wait.
    void noticeInterrupt(bool mayWrite) {
        if (!server_ || !server_->isRunning()) return interrupts_.check();
        if (mayWrite && interrupts_.received()) server_->cancel();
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
    std::optional<NativeClient::Reply> receive() {
        while (true) {
            noticeInterrupt(true);
            std::optional<NativeClient::Reply> reply = server_->receive();
            if (!reply || reply->type != ServerPacket::Progress) return reply;
            setProgress(progress() + reply->progress);
            countRowsRead(reply->progress.readRows);
            countBytesRead(reply->progress.readBytes);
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
        while (const std::optional<NativeClient::Reply> reply = receive()) {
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
        // A result that was cancelled ends as a whole one does, perhaps before its header.
        if (writer || std::holds_alternative<ast::SelectStatement>(job.statement.body)) interrupts_.check();
        if (!writer) return std::nullopt;
        writer->finish();
        return rows;
    }

    /// For data from a file or standard input.
    void sendInsert(const Job& job, const ast::Insert& insert) {
        const InsertData found = findData(insert, job.input);
        const auto& [source, format] = found;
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
            const std::optional<NativeClient::Reply> wanted = receive();
            if (!wanted) fail(ErrorCode::UNEXPECTED_PACKET_FROM_SERVER, "The server did not ask for the rows");
            const Header& header = wanted->block.header;
            Header values = header;
            std::erase_if(values, [](const Field& field) { return flaggedName(field).has_value(); });
            sendRows(*dataAsTable(insert, found, values, formatSettings(sent)), header);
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
    std::unique_ptr<NativeClient> server_;
    mutable std::mutex mutex_;
    Progress progress_;
};

}  // namespace

std::unique_ptr<Backend> makeRemoteBackend(const Options& options, Session& session, const Interrupts& interrupts) {
    return std::make_unique<RemoteBackend>(options, session, interrupts);
}

}  // namespace millrace
