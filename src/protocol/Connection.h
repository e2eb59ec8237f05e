#pragma once

#include <chrono>
#include <functional>

#include "formats/ByteSink.h"
#include "formats/ByteSource.h"

namespace millrace {

/// A socket, with or without TLS, as blocking streams of bytes. A wait longer than the timeout fails with
/// SOCKET_TIMEOUT, and any other fault with NETWORK_ERROR. One thread at a time reads or writes.
class Connection : public ByteSource, public ByteSink {
public:
    /// What the other side has done since it was last read from.
    enum class Activity : UInt8 { None, Sent, Left };

    /// `peer` is the other side's address.
    Connection(std::string peer, bool isLoopback)
        : ByteSource("the connection"), peer_(std::move(peer)), isLoopback_(isLoopback) {}

    const std::string& peer() const { return peer_; }
    bool isLoopback() const { return isLoopback_; }

    virtual void setTimeout(std::chrono::seconds timeout) = 0;
    /// May throw, to give up the wait. During a wait to read, it may also write.
    using Waiting = std::function<void(bool toWrite)>;
    /// Has waits call `action` at this interval, or with an empty one nothing.
    virtual void whileWaiting(std::chrono::milliseconds interval, Waiting action) = 0;

    /// The bytes that have come and are not yet consumed, after waiting for some. Empty once the peer has closed.
    /// They are apart from those that peek() holds, so a protocol uses these two or ByteSource's methods, not both.
    virtual std::string_view arrived() = 0;
    virtual void consume(size_t count) = 0;
    /// Whether bytes have left the socket and are yet to be consumed. activity() does not see those.
    virtual bool hasUnread() = 0;

    /// These two may be called from any thread.
    virtual Activity activity() const = 0;
    /// Makes every present and later wait fail.
    virtual void interrupt() = 0;

protected:
    size_t readSome(std::span<char> out) final {
        const size_t count = arrived().copy(out.data(), out.size());
        consume(count);
        return count;
    }

private:
    std::string peer_;
    bool isLoopback_;
};

using ConnectionPtr = std::shared_ptr<Connection>;

struct ServerAddress {
    std::string host;
    std::string port;
    bool secure = false;
    bool checksCertificate = true;
    /// The certificates to trust, or else $SSL_CERT_FILE, or else the usual ones.
    std::string authorityFile;
};

/// What the sockets module exports to clients. It fails with NETWORK_ERROR. `waiting` is called many times a second
/// while the connection is made, and stays its action.
using Connect = ConnectionPtr (*)(const ServerAddress& server, const Connection::Waiting& waiting);

}  // namespace millrace
