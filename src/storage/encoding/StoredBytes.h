#pragma once

#include "base/Buffer.h"
#include "base/FileSystem.h"

namespace millrace {

UInt64 checksumOf(std::string_view bytes);

/// The contents of a part's file, which is on disk or, if it is small, in memory. Thread-safe.
class StoredBytes {
public:
    explicit StoredBytes(std::shared_ptr<const File> file) : file_(std::move(file)), name_(file_->path()) {}
    StoredBytes(Buffer bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {}

    /// For errors.
    const std::string& name() const { return name_; }

    void read(UInt64 offset, std::span<char> into) const;
    /// Fails, naming the file, unless the bytes that were read from `offset` have this checksum.
    void verify(std::string_view bytes, UInt64 checksum, UInt64 offset) const;

private:
    std::shared_ptr<const File> file_;
    Buffer bytes_;
    std::string name_;
};

using StoredBytesPtr = std::shared_ptr<const StoredBytes>;

}  // namespace millrace
