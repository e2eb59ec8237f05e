#include "protocol/NativeClient.h"

#include "base/Cancellation.h"
#include "base/Module.h"

namespace millrace {
namespace {

[[noreturn]] void refuse(ServerPacket type) {
    fail(ErrorCode::UNEXPECTED_PACKET_FROM_SERVER,
         "The server sent a packet of type {} out of turn. Is this the port of its native protocol?",
         std::to_underlying(type));
}

void giveUpIfCancelled(bool /*toWrite*/) { checkCancelled(); }

}  // namespace

NativeClient::NativeClient(const Options& options)
    : connection_(moduleExport<Connect>("sockets", "kConnect")(options.address,
                                                               options.waiting ? options.waiting : giveUpIfCancelled)),
      in_(connection_) {
    out_.clientHello(options.hello);
    out_.flush(*connection_);
    if (const ServerPacket type = next(); type != ServerPacket::Hello) refuse(type);
    const ServerHello answer = in_.serverHello();
    timeZone_ = answer.timeZone;
    out_.revision = answer.revision;
    out_.addendum();
    out_.flush(*connection_);
    in_.compressed = options.compressed.value_or(!connection_->isLoopback());
    if (in_.compressed) out_.compression = FrameMethod::Lz4;
    connection_->setTimeout(options.timeout);
}

void NativeClient::begin(QueryPacket query) {
    query.compressed = in_.compressed;
    out_.query(std::move(query));
    state_ = State::Running;
    send({}, {});  // There are no external tables.
}

void NativeClient::send(const Header& header, const Chunk& chunk) {
    out_.data(header, chunk);
    out_.flush(*connection_);
}

std::optional<NativeClient::Reply> NativeClient::receive() {
    using enum ServerPacket;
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

void NativeClient::cancel() {
    if (state_ != State::Running) return;
    state_ = State::Cancelling;
    out_.put(ClientPacket::Cancel);
    out_.flush(*connection_);
}

ServerPacket NativeClient::next() {
    const ServerPacket type = in_.nextFromServer();
    if (type != ServerPacket::Exception) return type;
    const Error error = in_.exception();
    state_ = State::Idle;
    fail(error.code(), "{}", error.message());
}

}  // namespace millrace
