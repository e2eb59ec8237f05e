#include "protocol/Packets.h"

#include "base/Version.h"
#include "columns/BinaryForm.h"
#include "formats/binary/BinaryInput.h"
#include "formats/binary/NativeBlock.h"

namespace millrace {
namespace {

// The revisions that brought each field. Those of kOldestRevision are always there.
constexpr UInt64 kOldestRevision = 54406;
constexpr UInt64 kWithWrittenRows = 54420;
constexpr UInt64 kWithSettingsAsText = 54429;
constexpr UInt64 kWithInterserverSecret = 54441;
constexpr UInt64 kWithTraceContext = 54442;
constexpr UInt64 kWithForwardedFor = 54443;
constexpr UInt64 kWithReferer = 54447;
constexpr UInt64 kWithDistributedDepth = 54448;
constexpr UInt64 kWithStartTime = 54449;
constexpr UInt64 kWithParallelReplicas = 54453;
constexpr UInt64 kWithAddendum = 54458;
constexpr UInt64 kWithParameters = 54459;
constexpr UInt64 kWithElapsedTime = 54460;

constexpr size_t kLongestText = 1 << 30;
constexpr size_t kMostListed = 10000;

}  // namespace

std::optional<ClientPacket> PacketReader::next() {
    if (source_->peek(1).empty()) return std::nullopt;
    return static_cast<ClientPacket>(std::min<UInt64>(BinaryInput(*source_).varint(), 0xFF));
}

std::string PacketReader::string(size_t longest) {
    BinaryInput in(*source_);
    const UInt64 size = in.varint();
    if (size > longest)
        fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A packet has a string of {} bytes, and the most is {}", size, longest);
    return std::string(in.bytes(size));
}

ClientHello PacketReader::hello() {
    BinaryInput in(*source_);
    string();  // The client's name and version.
    in.varint();
    in.varint();
    revision_ = std::min(in.varint(), kProtocolRevision);
    if (revision_ < kOldestRevision) {
        fail(ErrorCode::NOT_IMPLEMENTED, "The client speaks revision {}, and the oldest supported is {}", revision_,
             kOldestRevision);
    }
    return {.revision = revision_, .database = string(), .user = string(), .password = string()};
}

void PacketReader::addendum() {
    if (revision_ >= kWithAddendum) string();  // A quota key.
}

void PacketReader::skipClientInfo() {
    constexpr UInt8 kOverTcp = 1;
    constexpr UInt8 kOverHttp = 2;
    constexpr size_t kTraceAndSpanBytes = 24;
    BinaryInput in(*source_);
    const auto skipStrings = [&](int count) {
        while (count-- > 0) string();
    };
    const auto skipVarints = [&](int count) {
        while (count-- > 0) in.varint();
    };
    if (in.number<UInt8>() == 0) return;
    skipStrings(3);  // The first user, query id and address.
    if (revision_ >= kWithStartTime) in.number<Int64>();
    const auto interface = in.number<UInt8>();
    if (interface == kOverTcp) {
        skipStrings(3);  // The system user, host and program.
        skipVarints(3);  // Its version.
    } else if (interface == kOverHttp) {
        in.number<UInt8>();  // The method, then the user agent.
        skipStrings(1 + int{revision_ >= kWithForwardedFor} + int{revision_ >= kWithReferer});
    }
    string();  // A quota key.
    skipVarints(int{revision_ >= kWithDistributedDepth} + int{interface == kOverTcp});
    if (revision_ >= kWithTraceContext && in.number<UInt8>() != 0) {
        in.bytes(kTraceAndSpanBytes);
        string();
        in.number<UInt8>();
    }
    if (revision_ >= kWithParallelReplicas) skipVarints(3);
}

std::vector<SentSetting> PacketReader::settings() {
    constexpr UInt64 kImportant = 1;
    std::vector<SentSetting> all;
    for (std::string name = string(); !name.empty(); name = string()) {
        if (revision_ < kWithSettingsAsText) {
            fail(ErrorCode::NOT_IMPLEMENTED, "The client is too old to send settings such as {}: use SET", name);
        }
        if (all.size() == kMostListed)
            fail(ErrorCode::INCORRECT_DATA, "A query has more than {} settings", kMostListed);
        const bool important = (BinaryInput(*source_).varint() & kImportant) != 0;
        all.push_back({.name = name, .value = string(kLongestText), .important = important});
    }
    return all;
}

QueryPacket PacketReader::query() {
    constexpr UInt64 kCompleteStage = 2;
    BinaryInput in(*source_);
    QueryPacket packet{.id = string()};
    skipClientInfo();
    packet.settings = settings();
    if (revision_ >= kWithInterserverSecret) string();
    packet.wantsFinalResult = in.varint() == kCompleteStage;
    packet.compressed = compressed_ = in.varint() != 0;
    packet.text = string(kLongestText);
    if (revision_ >= kWithParameters) packet.parameters = settings();
    return packet;
}

NamedBlock PacketReader::data() {
    return {.name = string(), .block = readNativeBlock(*(compressed_ ? unframed(source_) : source_), revision_)};
}

std::vector<std::pair<std::string, std::string>> PacketReader::tablesStatus() {
    const UInt64 count = BinaryInput(*source_).varint();
    if (count > kMostListed) fail(ErrorCode::INCORRECT_DATA, "A packet asks about {} tables", count);
    std::vector<std::pair<std::string, std::string>> tables(count);
    for (auto& [database, name] : tables) {
        database = string();
        name = string();
    }
    return tables;
}

void PacketWriter::put(ServerPacket type) { ByteWriter(bytes_).writeVarint(std::to_underlying(type)); }

void PacketWriter::hello(std::string_view timeZone) {
    put(ServerPacket::Hello);
    ByteWriter out(bytes_);
    out.writeString("ClickHouse");
    out.writeVarint(kMatchedVersion[0]);
    out.writeVarint(kMatchedVersion[1]);
    out.writeVarint(kProtocolRevision);
    out.writeString(timeZone);
    out.writeString("millrace");
    out.writeVarint(kMatchedVersion[2]);
}

void PacketWriter::block(ServerPacket type, const Header& header, const Chunk& chunk) {
    // Nothing is added until the block is whole, so that an error can still be sent in its place.
    PodVector<char> plain;
    writeNativeBlock(header, chunk, revision, plain);
    PodVector<char> frames;
    if (compression) appendFrames(std::string_view(plain), *compression, frames);
    const PodVector<char>& body = compression ? frames : plain;
    bytes_.reserve(bytes_.size() + 2 + body.size());
    put(type);
    ByteWriter(bytes_).writeString("");
    bytes_.append(body);
}

void PacketWriter::exception(const Error& error) {
    put(ServerPacket::Exception);
    ByteWriter out(bytes_);
    out.write<Int32>(std::to_underlying(error.code()));
    out.writeString("DB::Exception");
    out.writeString("DB::Exception: " + error.message());
    out.writeString("");  // A stack trace.
    out.write(false);     // A nested exception.
}

void PacketWriter::progress(const Progress& progress) {
    put(ServerPacket::Progress);
    ByteWriter out(bytes_);
    out.writeVarint(progress.readRows);
    out.writeVarint(progress.readBytes);
    out.writeVarint(progress.readRows);  // The rows to read in all.
    if (revision >= kWithWrittenRows) {
        out.writeVarint(progress.writtenRows);
        out.writeVarint(progress.writtenBytes);
    }
    if (revision >= kWithElapsedTime) out.writeVarint(progress.elapsed.count());
}

void PacketWriter::profileInfo(const ProfileInfo& profile) {
    put(ServerPacket::ProfileInfo);
    ByteWriter out(bytes_);
    out.writeVarint(profile.rows);
    out.writeVarint(profile.blocks);
    out.writeVarint(profile.bytes);
    out.write(profile.rowsBeforeLimit.has_value());
    out.writeVarint(profile.rowsBeforeLimit.value_or(0));
    out.write(true);  // The figure before has been worked out.
}

void PacketWriter::tablesStatus(const std::vector<std::pair<std::string, std::string>>& tables) {
    put(ServerPacket::TablesStatus);
    ByteWriter out(bytes_);
    out.writeVarint(tables.size());
    for (const auto& [database, name] : tables) {
        out.writeString(database);
        out.writeString(name);
        out.write(false);  // It is not replicated.
    }
}

void PacketWriter::flush(ByteSink& sink) {
    const PodVector<char> sent = std::exchange(bytes_, {});
    sink.write(std::string_view(sent));
}

}  // namespace millrace
