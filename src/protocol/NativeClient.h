#pragma once

#include "protocol/Connection.h"
#include "protocol/Packets.h"

namespace millrace {

/// One connection to Millrace's or ClickHouse's native port, which runs a query at a time. One thread at a time uses
/// it. After any error but the server's own, it is of no use.
///
/// An INSERT that has no data in its text first gives a block with no rows, which has the columns that the server
/// wants. send() those, then an empty block, and receive() to the end.
class NativeClient {
public:
    struct Options {
        ServerAddress address;
        ClientHello hello;
        /// By default, unless the server is on this machine.
        std::optional<bool> compressed;
        /// The longest silence from the server.
        std::chrono::seconds timeout{300};
        /// Called many times a second during a wait. By default it is checkCancelled().
        Connection::Waiting waiting;
    };

    /// What the server says about a query: Data, Totals, Extremes, Progress or ProfileInfo. Only the field that the
    /// type names is set.
    struct Reply {
        ServerPacket type;
        Block block;
        Progress progress;
        ProfileInfo profile;
    };

    /// Connects and logs in.
    explicit NativeClient(const Options& options);

    const std::string& timeZone() const { return timeZone_; }
    /// During a query that takes rows, this means that it has failed. Between queries, that the server has left.
    bool hasSpoken() const { return connection_->activity() != Connection::Activity::None; }
    bool isRunning() const { return state_ != State::Idle; }

    void begin(QueryPacket query);
    void send(const Header& header, const Chunk& chunk);
    /// Nothing at the end of the query. Throws the server's error.
    std::optional<Reply> receive();
    /// Asks the server to end the query, whose remaining replies are still to be received.
    void cancel();

private:
    enum class State : UInt8 { Idle, Running, Cancelling };

    ServerPacket next();

    State state_ = State::Idle;
    ConnectionPtr connection_;
    PacketReader in_;
    PacketWriter out_;
    std::string timeZone_;
};

}  // namespace millrace
