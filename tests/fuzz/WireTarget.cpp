// An input is a byte that says who speaks and how, and then all that this side of a native connection sends.

#include "Harness.h"
#include "columns/BinaryForm.h"
#include "functions/scalar/hash/Algorithms.h"
#include "protocol/Packets.h"

namespace millrace::fuzz {
namespace {

enum Mode : UInt8 { kFromServer = 1, kCompressed = 2 };

/// Gives whatever looks like a compressed frame its right checksum.
void seal(std::span<char> bytes) {
    constexpr size_t kHeaderBytes = 9;
    constexpr std::array kMethods{FrameMethod::None, FrameMethod::Lz4, FrameMethod::Zstd};
    for (size_t at = sizeof(UInt128); at + kHeaderBytes <= bytes.size(); ++at) {
        const std::string_view rest(bytes.subspan(at));
        ByteReader header(rest);
        if (!std::ranges::contains(kMethods, header.read<FrameMethod>())) continue;
        const auto size = header.read<UInt32>();
        if (size < kHeaderBytes || size > rest.size()) continue;
        const UInt128 checksum = cityHash128(rest.substr(0, size));
        std::memcpy(&bytes[at - sizeof(checksum)], &checksum, sizeof(checksum));
        at += size;
    }
}

void readData(PacketReader& in) {
    const Block block = in.data().block;
    for (size_t i = 0; i < block.header.size(); ++i) inspect(block.chunk[i], block.header[i].type, block.chunk.rows());
}

void readClient(PacketReader& in) {
    while (const std::optional<ClientPacket> type = in.next()) {
        switch (*type) {
            case ClientPacket::Hello:
                in.hello();
                in.addendum();
                break;
            case ClientPacket::Query: in.query(); break;
            case ClientPacket::TablesStatus: in.tablesStatus(); break;
            case ClientPacket::Data: readData(in); break;
            default: break;
        }
    }
}

void readServer(PacketReader& in) {
    while (true) {
        switch (in.nextFromServer()) {
            case ServerPacket::Hello: in.serverHello(); break;
            case ServerPacket::Exception: in.exception().describe(); break;
            case ServerPacket::Progress: in.progress(); break;
            case ServerPacket::ProfileInfo: in.profileInfo(); break;
            case ServerPacket::Data: readData(in); break;
            default: return;
        }
    }
}

void run(std::string_view input) {
    if (input.empty()) return;
    const UInt8 mode = input.front();
    PodVector<char> bytes(input.substr(1));
    if ((mode & kCompressed) != 0) seal(bytes);
    PacketReader in(bufferSource(std::move(bytes), "the connection"));
    in.compressed = (mode & kCompressed) != 0;
    (mode & kFromServer) != 0 ? readServer(in) : readClient(in);
}

void writeClient(const Block& block, PacketWriter& out) {
    out.clientHello({.database = "default", .user = "someone", .password = "secret"});
    out.addendum();
    out.put(ClientPacket::Ping);
    out.query({.id = "id",
               .settings = {{.name = "max_threads", .value = "1"}},
               .compressed = out.compression.has_value(),
               .text = "INSERT INTO t VALUES",
               .parameters = {{.name = "p", .value = "'1'"}}});
    out.data(block.header, block.chunk);
    out.data({}, {});
}

void writeServer(const Block& block, PacketWriter& out) {
    out.hello("UTC");
    out.block(ServerPacket::Data, block.header, block.chunk);
    out.progress({.readRows = 3});
    out.profileInfo({.rows = 3, .rowsBeforeLimit = 5});
    out.exception(Error(ErrorCode::UNKNOWN_TABLE, "There is no table"));
}

Inputs seeds(const std::filesystem::path& /*tests*/) {
    constexpr auto kCompressions = std::to_array<std::optional<FrameMethod>>(
        {std::nullopt, FrameMethod::None, FrameMethod::Lz4, FrameMethod::Zstd});
    Inputs inputs;
    for (const std::string_view structure : kStructures) {
        const Block block = blockOf(randomRows(structure, 3));
        for (const std::optional<FrameMethod> compression : kCompressions) {
            for (const bool fromServer : {false, true}) {
                PacketWriter out;
                out.revision = kProtocolRevision;
                out.compression = compression;
                fromServer ? writeServer(block, out) : writeClient(block, out);
                const auto mode = static_cast<char>((fromServer ? kFromServer : 0) | (compression ? kCompressed : 0));
                inputs.push_back(mode + std::string(std::string_view(out.take())));
            }
        }
    }
    return inputs;
}

}  // namespace

const Target kWire{"wire", seeds, run};

}  // namespace millrace::fuzz
