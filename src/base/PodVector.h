#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "base/Memory.h"

namespace millrace {

/// The untyped half of PodVector, which keeps growth out of line and out of every instantiation.
class RawVector {
public:
    RawVector() = default;
    RawVector(RawVector&& other) noexcept { swap(other); }
    RawVector& operator=(RawVector&& other) noexcept {
        swap(other);
        return *this;
    }
    ~RawVector() { deallocate(begin_); }

    bool empty() const { return begin_ == end_; }
    void clear() { end_ = begin_; }
    size_t sizeInBytes() const { return end_ - begin_; }
    size_t capacityInBytes() const { return limit_ - begin_; }

protected:
    friend class Buffer;

    /// Makes room for `count` elements in all, at least doubling the capacity.
    void grow(size_t count, size_t width);

    void swap(RawVector& other) noexcept {
        std::swap(begin_, other.begin_);
        std::swap(end_, other.end_);
        std::swap(limit_, other.limit_);
    }

    char* begin_ = nullptr;
    char* end_ = nullptr;
    char* limit_ = nullptr;
};

/// The container for all data that grows with the input: accounted, padded by kPadding once it has allocated, and
/// left uninitialised unless a fill value is given. Move-only, so that no copy is an accident.
template <class T>
class PodVector : public RawVector {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);

public:
    using value_type = T;

    PodVector() = default;
    explicit PodVector(size_t count) {
        grow(count, sizeof(T));
        end_ = begin_ + (count * sizeof(T));
    }
    PodVector(size_t count, T fill) : PodVector(count) { std::fill_n(data(), count, fill); }
    explicit PodVector(std::span<const T> values) { append(values); }

    size_t size() const { return end() - begin(); }
    size_t capacity() const { return capacityInBytes() / sizeof(T); }
    T* data() { return reinterpret_cast<T*>(begin_); }
    const T* data() const { return reinterpret_cast<const T*>(begin_); }
    T* begin() { return data(); }
    const T* begin() const { return data(); }
    T* end() { return reinterpret_cast<T*>(end_); }
    const T* end() const { return reinterpret_cast<const T*>(end_); }
    T& operator[](size_t index) { return data()[index]; }
    const T& operator[](size_t index) const { return data()[index]; }
    T& back() { return end()[-1]; }
    const T& back() const { return end()[-1]; }

    void reserve(size_t count) {
        if (count > capacity()) grow(count, sizeof(T));
    }
    void resize(size_t count) {
        reserve(count);
        end_ = begin_ + (count * sizeof(T));
    }
    void resize(size_t count, T fill) {
        const size_t old = size();
        resize(count);
        if (count > old) std::fill_n(data() + old, count - old, fill);
    }
    /// Adds `count` uninitialised elements and returns the first.
    T* extend(size_t count) {
        if (count > static_cast<size_t>(limit_ - end_) / sizeof(T)) [[unlikely]] {
            grow(std::max(size() + count, count), sizeof(T));
        }
        T* added = end();
        end_ += count * sizeof(T);
        return added;
    }
    void push_back(T value) { *extend(1) = value; }
    void pop_back() { end_ -= sizeof(T); }
    /// `values` must not lie inside this vector.
    void append(std::span<const T> values) {
        if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
    }
};

}  // namespace millrace
