#include "server/native/NativeHandler.h"

#include "base/Blocking.h"
#include "base/SettingsTable.h"
#include "formats/FileConversion.h"
#include "formats/FormatPipes.h"
#include "formats/binary/NativeBlock.h"
#include "formats/text/FieldRules.h"
#include "interpreter/SystemTables.h"
#include "server/Request.h"
#include "sql/Statement.h"
#include "storage/file/FileTable.h"
#include "types/TimeZone.h"

namespace millrace {
namespace {

/// A result as packets. Small ones wait for the end of the query, and then all go in one write.
class NativeResult final : public RenderingWriter {
public:
    NativeResult(Header header, PacketWriter& out, ByteSink& sink, BlockingMutex& writing)
        : header_(std::move(header)), out_(out), sink_(sink), writing_(writing) {}

    Buffer render(const Chunk& chunk) const override {
        PacketWriter packet;
        packet.revision = out_.revision;
        packet.compression = out_.compression;
        packet.block(ServerPacket::Data, header_, chunk);
        bytes_ += chunk.byteSize();
        return packet.take();
    }

    void writeRendered(std::string_view packet, size_t rows) override {
        constexpr size_t kMostHeld = 1 << 16;
        constexpr std::chrono::milliseconds kLongestHeld(20);
        profile_.rows += rows;
        ++profile_.blocks;
        const auto lock = beginWriting();
        if (out_.size() + packet.size() < kMostHeld && std::chrono::steady_clock::now() - began_ < kLongestHeld)
            return out_.append(packet);
        out_.flush(sink_);
        sink_.write(packet);
    }

    void writeTotals(const Chunk& totals) override { put(ServerPacket::Totals, totals); }
    void writeExtremes(const Chunk& extremes) override { put(ServerPacket::Extremes, extremes); }
    void setRowsBeforeLimit(UInt64 rows) override { profile_.rowsBeforeLimit = rows; }

    void finish() override {
        profile_.bytes = bytes_;
        const auto lock = beginWriting();
        out_.profileInfo(profile_);
    }

private:
    /// A block with no rows goes before anything else.
    std::unique_lock<BlockingMutex> beginWriting() {
        std::unique_lock lock(writing_);
        if (!std::exchange(hasBegun_, true)) out_.block(ServerPacket::Data, header_, Chunk());
        return lock;
    }

    void put(ServerPacket type, const Chunk& chunk) {
        const auto lock = beginWriting();
        out_.block(type, header_, chunk);
    }

    Header header_;
    PacketWriter& out_;
    ByteSink& sink_;
    BlockingMutex& writing_;
    bool hasBegun_ = false;
    ProfileInfo profile_;
    mutable std::atomic<UInt64> bytes_ = 0;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// A client's block as rows of an INSERT, whose columns it must have, in order.
Chunk conform(const Block& block, const Header& wanted, const Settings& settings) {
    if (!std::ranges::equal(block.header, wanted, {}, &Field::name, &Field::name)) {
        fail(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "A block has the columns ({}), but the INSERT takes ({})",
             describe(block.header), describe(wanted));
    }
    return convertChunk(block.chunk, typesOf(block.header), typesOf(wanted), settings);
}

class NativeHandler {
public:
    NativeHandler(Server& server, const ConnectionPtr& connection)
        : server_(server), connection_(*connection), in_(connection) {}

    void serve() {
        try {
            if (!greet()) return;
            while (const std::optional<ClientPacket> packet = nextWithin("idle_connection_timeout")) {
                answer(*packet);
                out_.flush(connection_);
            }
        } catch (...) {
            out_.exception(Error::current());
            out_.flush(connection_);
        }
    }

private:
    bool greet() {
        const std::optional<ClientPacket> packet = in_.next();
        if (!packet) return false;
        if (std::string_view("GP").contains(static_cast<char>(*packet))) {
            connection_.write(
                "HTTP/1.0 400 Bad Request\r\n\r\nThis port is for the native protocol, not for HTTP.\r\n");
            return false;
        }
        if (packet != ClientPacket::Hello) refuse(*packet);
        const ClientHello hello = in_.hello();
        session_ = server_.logIn({.user = hello.user, .password = hello.password, .isLocal = connection_.isLoopback()},
                                 connection_);
        if (!hello.database.empty()) {
            requireDatabase(server_.instance.catalog, hello.database);
            session_->database = hello.database;
        }
        out_.revision = hello.revision;
        out_.hello(TimeZone::system().name());
        out_.flush(connection_);
        in_.addendum();
        return true;
    }

    /// `timeout` names the setting that limits the wait for the packet to start.
    std::optional<ClientPacket> nextWithin(std::string_view timeout) {
        const auto useTimeout = [&](std::string_view setting) {
            connection_.setTimeout(
                std::chrono::seconds(static_cast<Int64>(std::clamp(session_->settings.real(setting), 1.0, 1e6))));
        };
        useTimeout(timeout);
        const std::optional<ClientPacket> packet = in_.next();
        useTimeout("receive_timeout");
        return packet;
    }

    [[noreturn]] static void refuse(ClientPacket packet) {
        fail(ErrorCode::UNEXPECTED_PACKET_FROM_CLIENT, "The client sent a packet of type {} out of turn",
             std::to_underlying(packet));
    }

    void answer(ClientPacket packet) {
        switch (packet) {
            case ClientPacket::Query: return query(in_.query());
            case ClientPacket::Ping: return out_.put(ServerPacket::Pong);
            case ClientPacket::TablesStatus: return out_.tablesStatus(in_.tablesStatus());
            // These two may trail a query that has already ended or failed.
            case ClientPacket::Cancel: return;
            case ClientPacket::Data: in_.data(); return;
            default: refuse(packet);
        }
    }

    /// The next block of a series, or nothing at the empty one that ends it.
    std::optional<NamedBlock> nextBlock() {
        isBetweenPackets_ = false;
        std::optional<ClientPacket> packet = nextWithin("receive_timeout");
        for (; packet == ClientPacket::Scalar; packet = in_.next()) in_.data();
        isBetweenPackets_ = packet == ClientPacket::Cancel;
        if (!packet || packet == ClientPacket::Cancel)
            fail(ErrorCode::QUERY_WAS_CANCELLED, "The client gave up the query");
        if (packet != ClientPacket::Data) refuse(*packet);
        NamedBlock data = in_.data();
        isBetweenPackets_ = true;
        return data.block.header.empty() ? std::nullopt : std::optional(std::move(data));
    }

    void receiveExternalTables() {
        std::map<std::string, std::pair<Header, PodVector<char>>> tables;
        while (const std::optional<NamedBlock> data = nextBlock()) {
            auto& [header, bytes] = tables[data->name.empty() ? "_data" : data->name];
            header = data->block.header;
            writeNativeBlock(header, data->block.chunk, 0, bytes);
        }
        for (auto& [name, table] : tables) {
            addExternalTable(*session_, name, std::move(table.second), {.format = "Native", .structure = table.first});
        }
    }

    void applySettings(const QueryPacket& packet) {
        ast::SettingChanges changes;
        for (const SentSetting& setting : packet.settings) {
            if (!setting.important && !SettingsTable::forQueries().find(setting.name)) continue;
            changes.push_back({.name = setting.name, .value = setting.value});
        }
        session_->set(changes);
        for (const SentSetting& parameter : packet.parameters)
            session_->parameters[parameter.name] = fieldString(parameter.value, TextStyle::Quoted);
        out_.compression.reset();
        if (packet.compressed)
            out_.compression = frameMethodNamed(session_->settings.text("network_compression_method"));
    }

    /// One that came on the heels of its query was read with it, so the watchdog never sees it.
    bool isCancelAtHand() {
        return connection_.hasUnread() && connection_.peek(1).starts_with(static_cast<char>(ClientPacket::Cancel));
    }

    void query(const QueryPacket& packet) {
        Header result;
        bool isSelect = false;
        try {
            Request request(server_, *session_, connection_, packet.id);
            receiveExternalTables();
            applySettings(packet);
            if (!packet.wantsFinalResult) fail(ErrorCode::NOT_IMPLEMENTED, "Millrace cannot be one shard of several");
            const auto statement = request.parse(packet.text);
            isSelect = std::holds_alternative<ast::SelectStatement>(statement->body);
            const auto* insert = std::get_if<ast::Insert>(&statement->body);
            const bool sendsNoRows = !insert || (insert->query && insert->format.empty());
            BlockIO& io = request.begin(*statement, packet.text, {}, sendsNoRows);
            if (sendsNoRows && isCancelAtHand()) io.process->cancellation->cancel();
            if (io.pipeline.isPulling()) {
                result = io.pipeline.header();
                io.sendResultTo(makeOutputFormat("Packets", result,
                                                 std::make_shared<NativeResult>(result, out_, connection_, writing_)));
            }
            if (io.pipeline.isPushing()) {
                receiveRows(request, io);
            } else {
                runWithProgress(request);
            }
        } catch (...) {
            if (!isBetweenPackets_) throw;
            const Error error = Error::current();
            // A client that has asked to cancel expects its result simply to end, but must hear of an unmade change.
            const bool wasAsked = error.code() == ErrorCode::QUERY_WAS_CANCELLED && (isSelect || !result.empty()) &&
                                  (isCancelAtHand() || connection_.activity() == Connection::Activity::Sent);
            if (!wasAsked) return out_.exception(error);
            if (!result.empty()) out_.block(ServerPacket::Data, result, Chunk());  // It may not have begun.
        }
        out_.put(ServerPacket::EndOfStream);
    }

    /// Clients that send rows do not expect Progress packets.
    void runWithProgress(Request& request) {
        Progress reported;
        request.run(std::chrono::milliseconds(100), [&](const Progress& progress) {
            const std::scoped_lock lock(writing_);
            out_.progress(progress - reported);
            out_.flush(connection_);
            reported = progress;
        });
        out_.progress(request.progress() - reported);
    }

    void receiveRows(Request& request, const BlockIO& io) {
        const Header header = io.pipeline.header();
        out_.block(ServerPacket::Data, header, Chunk());
        out_.flush(connection_);
        request.push([&] {
            return nextBlock().transform(
                [&](const NamedBlock& data) { return conform(data.block, header, io.settings); });
        });
    }

    Server& server_;
    Connection& connection_;
    PacketReader in_;
    PacketWriter out_;
    /// Guards `out_` and the connection while a pipeline runs.
    BlockingMutex writing_;
    std::unique_ptr<Session> session_;
    /// After an error inside a packet, nothing more can be understood.
    bool isBetweenPackets_ = true;
};

}  // namespace

void serveNative(Server& server, const ConnectionPtr& connection) { NativeHandler(server, connection).serve(); }

}  // namespace millrace
