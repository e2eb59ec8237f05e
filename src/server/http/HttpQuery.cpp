#include "server/http/HttpQuery.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "formats/Compression.h"
#include "formats/ContentType.h"
#include "formats/FormatPipes.h"
#include "interpreter/SystemTables.h"
#include "server/Request.h"
#include "sql/Statement.h"
#include "storage/TableSchema.h"
#include "types/TimeZone.h"

namespace millrace {
namespace {

/// URL parameters that are not settings.
constexpr auto kProtocolParameters = std::to_array<std::string_view>(
    {"query", "database", "default_format", "query_id", "session_id", "session_timeout", "session_check",
     "close_session", "user", "password", "quota_key", "wait_end_of_query", "buffer_size", "compress", "decompress",
     "stacktrace", "client_protocol_version"});

/// Data that was read along with its INSERT, and then the rest of it.
class JoinedSource final : public ByteSource {
public:
    JoinedSource(std::string_view start, ByteSourcePtr rest)
        : ByteSource("the request"), start_(memorySource(start)), rest_(std::move(rest)) {}

private:
    size_t readSome(std::span<char> out) override {
        const size_t count = start_->read(out);
        return count != 0 ? count : rest_->read(out);
    }

    ByteSourcePtr start_;
    ByteSourcePtr rest_;
};

bool isOn(const HttpRequest& http, std::string_view parameter) {
    const std::optional<std::string> value = http.parameter(parameter);
    return value == "1" || value == "true";
}

std::shared_ptr<Session> chooseSession(Server& server, std::unique_ptr<Session> fresh, const HttpRequest& http) {
    constexpr UInt32 kLongestTimeout = 3600;
    const std::string id = http.parameter("session_id").value_or("");
    if (id.empty()) return fresh;
    UInt32 timeout = 0;
    if (!absl::SimpleAtoi(http.parameter("session_timeout").value_or("60"), &timeout) || timeout > kLongestTimeout) {
        fail(ErrorCode::BAD_ARGUMENTS, "session_timeout is a number of seconds, at most {}", kLongestTimeout);
    }
    return server.sessions.borrow({.id = id,
                                   .timeout = std::chrono::seconds(isOn(http, "close_session") ? 0 : timeout),
                                   .mustExist = isOn(http, "session_check")},
                                  std::move(fresh));
}

/// A form's fields join the URL's parameters, and its files become tables.
void readForm(HttpRequest& http, ByteSource& body, Session& session) {
    constexpr size_t kLargest = 1 << 30;
    const std::string_view form = body.peek(kLargest + 1);
    if (form.size() > kLargest) fail(ErrorCode::BAD_ARGUMENTS, "A form may have at most {} bytes", kLargest);
    const std::vector<FormPart> parts = splitForm(http.header("content-type"), form);
    for (const FormPart& part : parts) {
        if (!part.isFile) http.parameters.emplace_back(part.name, part.content);
    }
    for (const FormPart& part : parts) {
        if (!part.isFile) continue;
        const auto take = [&](std::string_view suffix) {
            const std::string name = part.name + std::string(suffix);
            const std::optional<std::string> value = http.parameter(name);
            std::erase_if(http.parameters, [&](const auto& parameter) { return parameter.first == name; });
            return value;
        };
        FileTableOptions options{.format = take("_format").value_or("TabSeparated")};
        if (const auto types = take("_types")) {
            const DataType row = resolveStructure("row Tuple(" + *types + ")").front().type;
            for (const DataType& type : row.children()) {
                options.structure.push_back({.name = fmt::format("_{}", options.structure.size() + 1), .type = type});
            }
        }
        if (const auto structure = take("_structure")) options.structure = resolveStructure(*structure);
        addExternalTable(session, part.name, PodVector<char>(part.content), std::move(options));
    }
    body.skip(form.size());
}

void applyParameters(const HttpRequest& http, Session& session) {
    ast::SettingChanges changes;
    for (const auto& [name, value] : http.parameters) {
        if (!std::ranges::contains(kProtocolParameters, name)) changes.push_back({.name = name, .value = value});
    }
    session.set(changes);
    if (http.method != "POST" && !session.settings.flag("readonly")) session.settings.set("readonly", "2");
    const std::string database = http.option("database", "x-clickhouse-database");
    if (database.empty()) return;
    requireDatabase(session.instance.catalog, database);
    session.database = database;
}

ByteSourcePtr decodedBody(const HttpRequest& http) {
    ByteSourcePtr body = http.body;
    if (const std::string_view coding = http.header("content-encoding"); !coding.empty()) {
        body = decompressed(body, compressionNamed(coding));
    }
    return isOn(http, "decompress") ? unframed(body) : body;
}

ByteSinkPtr encodedBody(const HttpRequest& http, const std::shared_ptr<HttpResponse>& response,
                        const Settings& settings) {
    ByteSinkPtr sink = response;
    for (const std::string_view coding : {"zstd", "lz4", "br", "gzip", "deflate", "xz", "bz2"}) {
        if (!settings.flag("enable_http_compression") || !http.header("accept-encoding").contains(coding)) continue;
        response->contentEncoding = coding;
        sink = contentEncoded(sink, compressionNamed(coding));
        break;
    }
    return isOn(http, "compress") ? framed(sink, frameMethodNamed(settings.text("network_compression_method"))) : sink;
}

/// Adds to `text` until it has `most` bytes. Returns whether the body ended first.
bool readUpTo(size_t most, ByteSource& body, std::string& text) {
    constexpr size_t kLeastStep = 500;
    while (text.size() < most) {
        const size_t before = text.size();
        const size_t step = std::min(most - before, std::max(before, kLeastStep));
        text.resize(before + step);
        text.resize(before + body.read(std::span(text).subspan(before)));
        if (text.size() < before + step) return true;
    }
    return false;
}

std::string summaryOf(const Progress& progress) {
    return fmt::format(
        R"({{"read_rows":"{}","read_bytes":"{}","written_rows":"{}","written_bytes":"{}","total_rows_to_read":"{}","elapsed_ns":"{}"}})",
        progress.readRows, progress.readBytes, progress.writtenRows, progress.writtenBytes,
        std::max(progress.totalRows, progress.readRows), progress.elapsed.count());
}

/// `format` is the one that the statement names, if any.
void sendResult(BlockIO& io, std::string format, const HttpRequest& http,
                const std::shared_ptr<HttpResponse>& response) {
    // A client may ask for Native blocks as some revision of the native protocol has them.
    if (const auto revision = http.parameter("client_protocol_version"))
        io.settings.set("output_format_native_revision", *revision);
    if (format.empty()) format = http.option("default_format", "x-clickhouse-format");
    format = outputFormat(format.empty() ? "TabSeparated" : format).name;
    response->addHeader("X-ClickHouse-Format", format);
    response->contentType = contentTypeOf(format);
    const ProcessScope scope(*io.process);
    io.sendResultTo(
        makeOutputFormat(format, encodedBody(http, response, io.settings), io.pipeline.header(), io.settings));
}

void run(Request& request, const Settings& settings, const HttpRequest& http, HttpResponse& response) {
    if (!settings.flag("send_progress_in_http_headers")) return request.run();
    const auto interval = std::clamp<UInt64>(settings.number("http_headers_progress_interval_ms"), 1, UINT32_MAX);
    request.run(std::chrono::milliseconds(interval), [&](const Progress& progress) {
        // Until then another thread may be reading from the connection, and the client is not listening.
        if (http.body->hasArrived()) response.sendHeader("X-ClickHouse-Progress", summaryOf(progress));
    });
}

}  // namespace

void answerQuery(Server& server, std::unique_ptr<Session> fresh, Connection& connection, HttpRequest& http,
                 const std::shared_ptr<HttpResponse>& response) {
    const std::shared_ptr<Session> session = chooseSession(server, std::move(fresh), http);
    Request request(server, *session, connection, http.option("query_id", "x-clickhouse-query-id"));
    response->addHeader("X-ClickHouse-Query-Id", request.queryId());

    const ByteSourcePtr body = decodedBody(http);
    if (absl::StartsWithIgnoreCase(http.header("content-type"), "multipart/form-data")) readForm(http, *body, *session);
    applyParameters(http, *session);

    // Only an INSERT's data may be longer than max_query_size, and that stays in the source, to be read as it comes.
    std::string text =
        http.parameter("query").transform([](const std::string& sql) { return sql + '\n'; }).value_or("");
    const size_t limit = session->settings.number("max_query_size");
    const bool isWhole = readUpTo(limit == 0 ? std::string::npos : std::max(limit, limit + 2), *body, text);
    ast::Statement statement = *request.parse(text);
    InsertData data;
    size_t statementSize = text.size();
    if (auto* insert = std::get_if<ast::Insert>(&statement.body); insert && !insert->format.empty()) {
        if (!insert->data.empty()) statementSize = insert->data.data() - text.data();
        insert->data = {};
        const std::string_view start = std::string_view(text).substr(statementSize);
        data.source = isWhole ? memorySource(start, "the request") : std::make_shared<JoinedSource>(start, body);
    } else if (!isWhole) {
        fail(ErrorCode::SYNTAX_ERROR, "The query is longer than max_query_size, which is {} bytes", limit);
    }

    BlockIO& io = request.begin(statement, std::string_view(text).substr(0, statementSize), data, false);
    if (io.pipeline.isPushing()) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT was given no data");
    response->addHeader("X-ClickHouse-Timezone", TimeZone::session(io.settings).name());
    if (isOn(http, "wait_end_of_query") || io.settings.flag("http_wait_end_of_query")) response->holdAll();
    if (io.pipeline.isPulling()) sendResult(io, statement.format, http, response);
    run(request, io.settings, http, *response);
    response->addHeader("X-ClickHouse-Summary", summaryOf(request.progress()));
}

}  // namespace millrace
