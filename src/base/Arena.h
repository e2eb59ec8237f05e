#pragma once

#include <string_view>
#include <vector>

#include "base/PodVector.h"

namespace millrace {

/// Accounted, padded memory for many small things that die together. Addresses are stable. Not thread-safe.
class Arena {
public:
    /// `alignment` is a power of two, at most 16.
    char* allocate(size_t bytes, size_t alignment = 1) {
        size_t start = (used_ + alignment - 1) & ~(alignment - 1);
        if (blocks_.empty() || start + bytes > blocks_.back().size()) [[unlikely]] {
            addBlock(bytes);
            start = 0;
        }
        used_ = start + bytes;
        return blocks_.back().data() + start;
    }

    std::string_view copy(std::string_view text) {
        char* memory = allocate(text.size());
        text.copy(memory, text.size());
        return {memory, text.size()};
    }

    size_t capacityInBytes() const { return capacity_; }

private:
    void addBlock(size_t atLeast);

    std::vector<PodVector<char>> blocks_;
    size_t used_ = 0;
    size_t capacity_ = 0;
};

}  // namespace millrace
