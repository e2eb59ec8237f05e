#pragma once

#include <atomic>
#include <memory>

#include "columns/Chunk.h"
#include "columns/Header.h"

namespace millrace {

class InputPort;
class OutputPort;
class Processor;

/// One end of a connection between two processors. Only its owner's prepare() may use it.
///
/// The two ends share one slot, which is the back-pressure: the input asks for a chunk, the output pushes one, and the
/// input pulls it and must ask again. So nothing upstream works until its result is needed.
class Port {
public:
    Port(Processor& owner, std::shared_ptr<const Header> header, size_t index, bool isInput)
        : owner_(owner), header_(std::move(header)), index_(index), isInput_(isInput) {}
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;

    const Header& header() const { return *header_; }
    Processor& owner() const { return owner_; }
    /// Its position among its owner's inputs, or outputs.
    size_t index() const { return index_; }
    bool isInput() const { return isInput_; }
    /// The other end, or null before connect().
    Port* peer() const { return peer_; }

    /// What this end has pushed or pulled.
    UInt64 rows() const { return rows_; }
    UInt64 bytes() const { return bytes_; }
    /// The connection's flags in words, for the report on a stuck pipeline.
    std::string describeState() const;

protected:
    friend void connect(OutputPort& output, InputPort& input);

    static constexpr UInt8 kNeeded = 1;
    static constexpr UInt8 kHasData = 2;
    static constexpr UInt8 kFinished = 4;
    static constexpr UInt8 kClosed = 8;

    struct Slot {
        std::atomic<UInt8> flags = 0;
        Chunk chunk;
        size_t bytes = 0;
        Int64 memory = 0;  // The part of `bytes` that the sender's profile gives up to the receiver's.
    };

    UInt8 flags() const { return slot_->flags.load(std::memory_order_acquire); }
    /// Sets a flag and, if that is news, has the other end's owner prepared.
    void raise(UInt8 flag);
    Int64& ownerMemory() const;

    Processor& owner_;
    std::shared_ptr<const Header> header_;
    size_t index_;
    bool isInput_;
    Port* peer_ = nullptr;
    std::shared_ptr<Slot> slot_;
    UInt64 rows_ = 0;
    UInt64 bytes_ = 0;
};

class InputPort : public Port {
public:
    InputPort(Processor& owner, std::shared_ptr<const Header> header, size_t index)
        : Port(owner, std::move(header), index, true) {}

    bool hasData() const { return (flags() & kHasData) != 0; }
    /// No chunk is here, and none will come.
    bool isFinished() const { return (flags() & (kFinished | kHasData)) == kFinished; }

    /// Asks for one chunk.
    void setNeeded() { raise(kNeeded); }
    /// Requires hasData().
    Chunk pull();
    /// Says that no more is wanted, which stops the work upstream.
    void close() { raise(kClosed); }
};

class OutputPort : public Port {
public:
    OutputPort(Processor& owner, std::shared_ptr<const Header> header, size_t index)
        : Port(owner, std::move(header), index, false) {}

    /// A chunk has been asked for, and has not been pushed yet.
    bool canPush() const { return flags() == kNeeded; }
    bool isClosed() const { return (flags() & kClosed) != 0; }

    /// Requires that canPush() has been true since the last push.
    void push(Chunk chunk);
    /// Says that no more will come. A chunk already pushed is still delivered.
    void finish() { raise(kFinished); }
};

/// The headers must have the same layout.
void connect(OutputPort& output, InputPort& input);

}  // namespace millrace
