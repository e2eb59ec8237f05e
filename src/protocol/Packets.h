#pragma once

#include <chrono>

#include "base/Error.h"
#include "base/Version.h"
#include "formats/BlockReader.h"
#include "protocol/Frames.h"

// The packets of ClickHouse's native protocol, as both sides read and write them.

namespace millrace {

enum class ClientPacket : UInt8 { Hello = 0, Query = 1, Data = 2, Cancel = 3, Ping = 4, TablesStatus = 5, Scalar = 7 };
// clang-format off
enum class ServerPacket : UInt8 {
    Hello = 0, Data = 1, Exception = 2, Progress = 3, Pong = 4, EndOfStream = 5, ProfileInfo = 6, Totals = 7,
    Extremes = 8, TablesStatus = 9, Log = 10, TableColumns = 11, ProfileEvents = 14,
};
// clang-format on

struct ClientHello {
    UInt64 revision = kProtocolRevision;
    std::string database;
    std::string user;
    std::string password;
};

struct ServerHello {
    UInt64 revision = kProtocolRevision;
    std::string timeZone;
};

struct SentSetting {
    std::string name;
    std::string value;
    /// A server that does not know it must refuse the query.
    bool important = false;
};

struct QueryPacket {
    std::string id;
    std::vector<SentSetting> settings;
    /// False if the client wants partial states, to merge with those of other shards.
    bool wantsFinalResult = true;
    bool compressed = false;
    std::string text;
    std::vector<SentSetting> parameters;
};

struct NamedBlock {
    /// Of an external table; empty for the rows of an INSERT.
    std::string name;
    Block block;
};

/// In a packet, each figure is the growth since the last packet.
struct Progress {
    UInt64 readRows = 0;
    UInt64 readBytes = 0;
    /// The rows to read in all, as far as that is known.
    UInt64 totalRows = 0;
    UInt64 writtenRows = 0;
    UInt64 writtenBytes = 0;
    std::chrono::nanoseconds elapsed{};

    Progress operator+(const Progress& other) const;
    Progress operator-(const Progress& other) const;
};

struct ProfileInfo {
    UInt64 rows = 0;
    UInt64 blocks = 0;
    UInt64 bytes = 0;
    std::optional<UInt64> rowsBeforeLimit;
};

/// Each method but the next...() pair reads the body of the packet whose type one of those has given.
class PacketReader {
public:
    explicit PacketReader(ByteSourcePtr source) : source_(std::move(source)) {}

    /// Whether blocks come in frames. query() sets it as the client asks.
    bool compressed = false;

    /// The block of a Data, Totals or Extremes packet.
    NamedBlock data();

    // For a server.

    /// Nothing if the client has closed the connection.
    std::optional<ClientPacket> next();
    ClientHello hello();
    /// What a client sends after the server's hello, with no type before it.
    void addendum();
    QueryPacket query();
    /// The databases and names of the tables that the client asks about.
    std::vector<std::pair<std::string, std::string>> tablesStatus();

    // For a client.

    /// Passes over Log, TableColumns and ProfileEvents, which only ClickHouse sends.
    ServerPacket nextFromServer();
    ServerHello serverHello();
    Error exception();
    Progress progress();
    ProfileInfo profileInfo();

private:
    ByteSourcePtr source_;
    UInt64 revision_ = 0;
};

/// Gathers packets, to send in one write.
class PacketWriter {
public:
    UInt64 revision = 0;
    std::optional<FrameMethod> compression;

    size_t size() const { return bytes_.size(); }
    void flush(ByteSink& sink);
    /// These two carry packets from one writer to another.
    PodVector<char> take() { return std::exchange(bytes_, {}); }
    void append(std::string_view packets) { bytes_.append(packets); }

    // For a server.

    /// For a packet that is only its type.
    void put(ServerPacket type);
    void hello(std::string_view timeZone);
    /// `type` is Data, Totals or Extremes.
    void block(ServerPacket type, const Header& header, const Chunk& chunk);
    void exception(const Error& error);
    void progress(const Progress& progress);
    void profileInfo(const ProfileInfo& profile);
    void tablesStatus(const std::vector<std::pair<std::string, std::string>>& tables);

    // For a client.

    void put(ClientPacket type);
    void clientHello(const ClientHello& hello);
    void addendum();
    void query(QueryPacket packet);
    /// A block with no columns ends a series.
    void data(const Header& header, const Chunk& chunk);

private:
    void putBlock(UInt8 type, const Header& header, const Chunk& chunk);

    PodVector<char> bytes_;
};

}  // namespace millrace
