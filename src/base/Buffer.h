#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/PodVector.h"

namespace millrace {

/// Immutable, shared bytes, followed by at least kPadding readable ones. Copies and slices share the memory.
class Buffer {
public:
    Buffer();
    /// Takes over a PodVector's memory.
    Buffer(RawVector&& vector);  // NOLINT(google-explicit-constructor)
    /// Views memory that `owner` keeps alive. The caller vouches for the padding.
    Buffer(const void* data, size_t size, std::shared_ptr<const void> owner)
        : data_(static_cast<const char*>(data)), size_(size), owner_(std::move(owner)) {}

    const char* data() const { return data_; }
    size_t size() const { return size_; }
    std::string_view view() const { return {data_, size_}; }

    template <class T>
    std::span<const T> as() const {
        return {reinterpret_cast<const T*>(data_), size_ / sizeof(T)};
    }

    Buffer slice(size_t offset, size_t size) const { return {data_ + offset, size, owner_}; }

private:
    const char* data_;
    size_t size_ = 0;
    std::shared_ptr<const void> owner_;
};

}  // namespace millrace
