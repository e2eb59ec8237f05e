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
    explicit ByteSource(std::string name) : name_(std::move(name)) {}
    virtual ~ByteSource() = default;

    /// For errors: a path, or a description.
    const std::string& name() const { return name_; }

    /// Of the whole input, if that is known without reading it.
    virtual std::optional<size_t> expectedSize() const { return std::nullopt; }

    /// The next `count` bytes, or all that are left if fewer, without consuming them. Valid until the next call.
    std::string_view peek(size_t count);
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

private:
    size_t fill(std::span<char> out);

    std::string name_;
    PodVector<char> peeked_;
    size_t peekedStart_ = 0;
    bool ended_ = false;
};

using ByteSourcePtr = std::shared_ptr<ByteSource>;

ByteSourcePtr fileSource(const std::string& path);
ByteSourcePtr memorySource(std::string bytes, std::string name = "the inline data");
/// The process has one, so that what a schema's inference has peeked at is still there for the read.
ByteSourcePtr standardInputSource();

}  // namespace millrace
