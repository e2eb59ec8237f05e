#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/Buffer.h"

namespace millrace {

/// Bytes for a format to read: either from start to end, or at any position, but not both.
class ByteSource {
public:
    /// The input begins with `first`.
    explicit ByteSource(std::string name, PodVector<char> first = {})
        : name_(std::move(name)), peeked_(std::move(first)) {}
    virtual ~ByteSource() = default;

    /// For errors: a path, or a description.
    const std::string& name() const { return name_; }

    /// Roughly, of the whole input. Nothing for a stream, which cannot be opened a second time.
    virtual std::optional<size_t> expectedSize() const { return std::nullopt; }

    /// Each readAt() is a request over a network, so few large ones are much faster than many small ones.
    virtual bool isRemote() const { return false; }
    /// Whether size() and readAt() are cheap, whatever has been peeked at.
    virtual bool isLocalFile() const { return false; }

    /// The bytes at hand, which are `count` or more unless the input ends first. They are padded, are not consumed, and
    /// last until the next call.
    std::string_view peekAtLeast(size_t count) {
        if (peeked_.size() - peekedStart_ < count) fetch(count);
        return {peeked_.begin() + peekedStart_, peeked_.end()};
    }
    /// Likewise, but no more than `count`.
    std::string_view peek(size_t count) { return peekAtLeast(count).substr(0, count); }
    /// Consumes bytes that peek() has shown.
    void skip(size_t count) { peekedStart_ += count; }
    /// Fills `out`, unless the input ends first. Returns the number of bytes.
    size_t read(std::span<char> out);

    /// Prepares for readAt(). A source that cannot seek is read into memory.
    virtual size_t size();
    /// Fills `out` from a range within size(). Thread-safe.
    virtual void readAt(size_t offset, std::span<char> out);

protected:
    /// Returns 0 only at the end.
    virtual size_t readSome(std::span<char> out) = 0;
    /// Says that the bytes given to the constructor are all that there are.
    void markEnded() { ended_ = true; }

private:
    void fetch(size_t count);

    std::string name_;
    PodVector<char> peeked_;
    size_t peekedStart_ = 0;
    bool ended_ = false;
};

using ByteSourcePtr = std::shared_ptr<ByteSource>;

/// Decompresses the file if its extension calls for that.
ByteSourcePtr fileSource(const std::string& path);
ByteSourcePtr rawFileSource(const std::string& path);
ByteSourcePtr bufferSource(PodVector<char> bytes, std::string name);
ByteSourcePtr memorySource(std::string_view bytes, std::string name = "the inline data");
/// Gives the bytes of `source`, and leaves them there.
ByteSourcePtr lookAhead(ByteSourcePtr source);
/// The process has one, so that what a schema's inference has peeked at is still there for the read.
ByteSourcePtr standardInputSource();

}  // namespace millrace
