#include "protocol/Packets.h"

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

constexpr size_t kLongestName = 1 << 16;
constexpr size_t kLongestText = 1 << 30;
constexpr size_t kMostListed = 10000;
constexpr std::string_view kExceptionPrefix = "DB::Exception: ";

/// Reads or writes one field at a time, so that each packet's layout is stated once for both directions. A method
/// that writes sends its argument, and one that reads ignores it. Either way it returns the value on the wire.
class Wire {
public:
    explicit Wire(ByteSource& source) : source_(&source) {}
    explicit Wire(PodVector<char>& out) : out_(&out) {}

    template <class T>
    T number(T value = {}) {
        if (source_) return BinaryInput(*source_).number<T>();
        ByteWriter(*out_).write(value);
        return value;
    }

    bool flag(bool value) { return number<UInt8>(value ? 1 : 0) != 0; }

    UInt64 varint(UInt64 value = 0) {
        if (source_) return BinaryInput(*source_).varint();
        ByteWriter(*out_).writeVarint(value);
        return value;
    }

    std::string string(std::string value = {}, size_t longest = kLongestName) {
        const UInt64 size = varint(value.size());
        if (size > longest) {
            fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A packet has a string of {} bytes, and the most is {}", size,
                 longest);
        }
        if (source_) return std::string(BinaryInput(*source_).bytes(size));
        ByteWriter(*out_).writeBytes(value);
        return value;
    }

private:
    ByteSource* source_ = nullptr;
    PodVector<char>* out_ = nullptr;
};

/// A program's name, version and revision. Returns the revision that both sides speak.
UInt64 transferProgram(Wire& wire, UInt64 revision) {
    wire.string("ClickHouse");
    wire.varint(kMatchedVersion[0]);
    wire.varint(kMatchedVersion[1]);
    return std::min(wire.varint(revision), kProtocolRevision);
}

UInt64 checkRevision(UInt64 revision) {
    if (revision >= kOldestRevision) return revision;
    fail(ErrorCode::NOT_IMPLEMENTED, "The other side speaks revision {}, and the oldest supported is {}", revision,
         kOldestRevision);
}

ClientHello transfer(Wire wire, const ClientHello& hello) {
    return {.revision = checkRevision(transferProgram(wire, hello.revision)),
            .database = wire.string(hello.database),
            .user = wire.string(hello.user),
            .password = wire.string(hello.password)};
}

ServerHello transfer(Wire wire, ServerHello hello) {
    hello.revision = checkRevision(transferProgram(wire, hello.revision));
    hello.timeZone = wire.string(hello.timeZone);
    wire.string(std::string(kDisplayName));
    wire.varint(kMatchedVersion[2]);
    return hello;
}

void transferAddendum(Wire wire, UInt64 revision) {
    if (revision >= kWithAddendum) wire.string();  // A quota key.
}

/// Nothing in it is kept.
void transferClientInfo(Wire& wire, UInt64 revision) {
    constexpr UInt8 kOverTcp = 1;
    constexpr UInt8 kOverHttp = 2;
    if (!wire.flag(true)) return;
    wire.string();  // The first user, query id and address.
    wire.string();
    wire.string("0.0.0.0:0");
    if (revision >= kWithStartTime) wire.number<Int64>();
    const UInt8 interface = wire.number(kOverTcp);
    if (interface == kOverTcp) {
        wire.string();  // The system user and host.
        wire.string();
        transferProgram(wire, revision);
    } else if (interface == kOverHttp) {
        wire.number<UInt8>();  // The method, then the user agent.
        wire.string();
        if (revision >= kWithForwardedFor) wire.string();
        if (revision >= kWithReferer) wire.string();
    }
    wire.string();  // A quota key.
    if (revision >= kWithDistributedDepth) wire.varint();
    if (interface == kOverTcp) wire.varint(kMatchedVersion[2]);
    if (revision >= kWithTraceContext && wire.flag(false)) {
        wire.number<UInt128>();  // The trace, span, state and flags.
        wire.number<UInt64>();
        wire.string();
        wire.number<UInt8>();
    }
    if (revision < kWithParallelReplicas) return;
    for (int field = 0; field < 3; ++field) wire.varint();
}

std::vector<SentSetting> transferSettings(Wire& wire, const std::vector<SentSetting>& settings, UInt64 revision) {
    constexpr UInt64 kImportant = 1;
    for (std::vector<SentSetting> all; all.size() <= kMostListed;) {
        // An empty name ends the list.
        SentSetting setting = all.size() < settings.size() ? settings[all.size()] : SentSetting();
        setting.name = wire.string(setting.name);
        if (setting.name.empty()) return all;
        if (revision < kWithSettingsAsText) {
            fail(ErrorCode::NOT_IMPLEMENTED, "Revision {} is too old to carry settings such as {}: use SET", revision,
                 setting.name);
        }
        setting.important = (wire.varint(setting.important ? kImportant : 0) & kImportant) != 0;
        setting.value = wire.string(setting.value, kLongestText);
        all.push_back(std::move(setting));
    }
    fail(ErrorCode::INCORRECT_DATA, "A query has more than {} settings", kMostListed);
}

QueryPacket transfer(Wire wire, QueryPacket packet, UInt64 revision) {
    constexpr UInt64 kCompleteStage = 2;
    packet.id = wire.string(packet.id);
    transferClientInfo(wire, revision);
    packet.settings = transferSettings(wire, packet.settings, revision);
    if (revision >= kWithInterserverSecret) wire.string();
    packet.wantsFinalResult = wire.varint(kCompleteStage) == kCompleteStage;
    packet.compressed = wire.varint(packet.compressed ? 1 : 0) != 0;
    packet.text = wire.string(std::move(packet.text), kLongestText);
    if (revision >= kWithParameters) packet.parameters = transferSettings(wire, packet.parameters, revision);
    return packet;
}

Error transfer(Wire wire, const Error& error) {
    const auto code = static_cast<ErrorCode>(wire.number<Int32>(std::to_underlying(error.code())));
    wire.string("DB::Exception");
    std::string message = wire.string(std::string(kExceptionPrefix) + error.message(), kLongestText);
    wire.string();     // A stack trace.
    wire.flag(false);  // A nested exception, which no server sends.
    if (message.starts_with(kExceptionPrefix)) message.erase(0, kExceptionPrefix.size());
    return {code, std::move(message)};
}

Progress transfer(Wire wire, Progress progress, UInt64 revision) {
    for (UInt64* figure : {&progress.readRows, &progress.readBytes, &progress.totalRows})
        *figure = wire.varint(*figure);
    if (revision >= kWithWrittenRows) {
        for (UInt64* figure : {&progress.writtenRows, &progress.writtenBytes}) *figure = wire.varint(*figure);
    }
    if (revision >= kWithElapsedTime)
        progress.elapsed = std::chrono::nanoseconds(wire.varint(progress.elapsed.count()));
    return progress;
}

ProfileInfo transfer(Wire wire, ProfileInfo profile) {
    for (UInt64* figure : {&profile.rows, &profile.blocks, &profile.bytes}) *figure = wire.varint(*figure);
    const bool hasLimit = wire.flag(profile.rowsBeforeLimit.has_value());
    const UInt64 rowsBeforeLimit = wire.varint(profile.rowsBeforeLimit.value_or(0));
    wire.flag(true);  // The figure before has been worked out.
    if (hasLimit) profile.rowsBeforeLimit = rowsBeforeLimit;
    return profile;
}

std::optional<UInt8> readType(ByteSource& source) {
    if (source.peek(1).empty()) return std::nullopt;
    return std::min<UInt64>(BinaryInput(source).varint(), 0xFF);
}

template <class Operation>
Progress combine(const Progress& left, const Progress& right, Operation operation) {
    return {.readRows = operation(left.readRows, right.readRows),
            .readBytes = operation(left.readBytes, right.readBytes),
            .totalRows = operation(left.totalRows, right.totalRows),
            .writtenRows = operation(left.writtenRows, right.writtenRows),
            .writtenBytes = operation(left.writtenBytes, right.writtenBytes),
            .elapsed = operation(left.elapsed, right.elapsed)};
}

}  // namespace

Progress Progress::operator+(const Progress& other) const { return combine(*this, other, std::plus()); }
Progress Progress::operator-(const Progress& other) const { return combine(*this, other, std::minus()); }

NamedBlock PacketReader::data() {
    return {.name = Wire(*source_).string(),
            .block = readNativeBlock(*(compressed ? unframed(source_) : source_), revision_)};
}

std::optional<ClientPacket> PacketReader::next() {
    return readType(*source_).transform([](UInt8 type) { return static_cast<ClientPacket>(type); });
}

ClientHello PacketReader::hello() {
    ClientHello hello = transfer(Wire(*source_), ClientHello());
    revision_ = hello.revision;
    return hello;
}

void PacketReader::addendum() { transferAddendum(Wire(*source_), revision_); }

QueryPacket PacketReader::query() {
    QueryPacket packet = transfer(Wire(*source_), QueryPacket(), revision_);
    compressed = packet.compressed;
    return packet;
}

std::vector<std::pair<std::string, std::string>> PacketReader::tablesStatus() {
    Wire wire(*source_);
    const UInt64 count = wire.varint();
    if (count > kMostListed) fail(ErrorCode::INCORRECT_DATA, "A packet asks about {} tables", count);
    std::vector<std::pair<std::string, std::string>> tables(count);
    for (auto& [database, name] : tables) {
        database = wire.string();
        name = wire.string();
    }
    return tables;
}

ServerPacket PacketReader::nextFromServer() {
    using enum ServerPacket;
    while (const std::optional<UInt8> number = readType(*source_)) {
        const auto type = static_cast<ServerPacket>(*number);
        if (type != Log && type != TableColumns && type != ProfileEvents) return type;
        Wire(*source_).string();  // A table's name.
        if (type == TableColumns) {
            Wire(*source_).string({}, kLongestText);
        } else {
            readNativeBlock(*source_, revision_);  // It is never compressed.
        }
    }
    fail(ErrorCode::NETWORK_ERROR, "The server closed the connection");
}

ServerHello PacketReader::serverHello() {
    ServerHello hello = transfer(Wire(*source_), ServerHello());
    revision_ = hello.revision;
    return hello;
}

Error PacketReader::exception() { return transfer(Wire(*source_), Error(ErrorCode::LOGICAL_ERROR, "")); }
Progress PacketReader::progress() { return transfer(Wire(*source_), Progress(), revision_); }
ProfileInfo PacketReader::profileInfo() { return transfer(Wire(*source_), ProfileInfo()); }

void PacketWriter::flush(ByteSink& sink) {
    const PodVector<char> sent = take();
    sink.write(std::string_view(sent));
}

void PacketWriter::putBlock(UInt8 type, const Header& header, const Chunk& chunk) {
    const size_t before = bytes_.size();
    try {
        Wire wire(bytes_);
        wire.varint(type);
        wire.string();
        if (!compression) return writeNativeBlock(header, chunk, revision, bytes_);
        PodVector<char> plain;
        writeNativeBlock(header, chunk, revision, plain);
        appendFrames(std::string_view(plain), *compression, bytes_);
    } catch (...) {
        bytes_.resize(before);  // The error can be sent in its place.
        throw;
    }
}

void PacketWriter::put(ServerPacket type) { Wire(bytes_).varint(std::to_underlying(type)); }

void PacketWriter::hello(std::string_view timeZone) {
    put(ServerPacket::Hello);
    transfer(Wire(bytes_), ServerHello{.timeZone = std::string(timeZone)});
}

void PacketWriter::block(ServerPacket type, const Header& header, const Chunk& chunk) {
    putBlock(std::to_underlying(type), header, chunk);
}

void PacketWriter::exception(const Error& error) {
    put(ServerPacket::Exception);
    transfer(Wire(bytes_), error);
}

void PacketWriter::progress(const Progress& progress) {
    put(ServerPacket::Progress);
    transfer(Wire(bytes_), progress, revision);
}

void PacketWriter::profileInfo(const ProfileInfo& profile) {
    put(ServerPacket::ProfileInfo);
    transfer(Wire(bytes_), profile);
}

void PacketWriter::tablesStatus(const std::vector<std::pair<std::string, std::string>>& tables) {
    put(ServerPacket::TablesStatus);
    Wire wire(bytes_);
    wire.varint(tables.size());
    for (const auto& [database, name] : tables) {
        wire.string(database);
        wire.string(name);
        wire.flag(false);  // It is not replicated.
    }
}

void PacketWriter::put(ClientPacket type) { Wire(bytes_).varint(std::to_underlying(type)); }

void PacketWriter::clientHello(const ClientHello& hello) {
    put(ClientPacket::Hello);
    transfer(Wire(bytes_), hello);
}

void PacketWriter::addendum() { transferAddendum(Wire(bytes_), revision); }

void PacketWriter::query(QueryPacket packet) {
    put(ClientPacket::Query);
    transfer(Wire(bytes_), std::move(packet), revision);
}

void PacketWriter::data(const Header& header, const Chunk& chunk) {
    putBlock(std::to_underlying(ClientPacket::Data), header, chunk);
}

}  // namespace millrace
