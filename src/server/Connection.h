#pragma once

#include <chrono>

#include "formats/ByteSink.h"
#include "formats/ByteSource.h"

namespace millrace {

/// A client's socket, with or without TLS, as blocking streams of bytes. A wait longer than the timeout fails with
/// SOCKET_TIMEOUT, and any other fault with NETWORK_ERROR. One thread at a time reads or writes.
class Connection : public ByteSource, public ByteSink {
public:
    /// What the client has done since it was last read from.
    enum class Activity : UInt8 { None, Sent, Left };

    /// `peer` is the client's address.
    Connection(std::string peer, bool isLoopback)
        : ByteSource("the connection"), peer_(std::move(peer)), isLoopback_(isLoopback) {}

    const std::string& peer() const { return peer_; }
    bool isLoopback() const { return isLoopback_; }

    virtual void setTimeout(std::chrono::seconds timeout) = 0;
    /// The bytes that have come and are not yet consumed, after waiting for some. Empty once the client has closed.
    /// They are apart from those that peek() holds, so a protocol uses these two or ByteSource's methods, not both.
    virtual std::string_view arrived() = 0;
    virtual void consume(size_t count) = 0;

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

}  // namespace millrace
