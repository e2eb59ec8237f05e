#include "base/PodVector.h"

#include <limits>

namespace millrace {

void RawVector::grow(size_t count, size_t width) {
    size_t wanted = 0;
    if (__builtin_mul_overflow(count, width, &wanted)) wanted = std::numeric_limits<size_t>::max();
    // Each allocation has about this much overhead, so smaller steps would save nothing.
    const size_t capacity = std::max({wanted, 2 * capacityInBytes(), begin_ ? kPadding : 0});
    const size_t size = sizeInBytes();
    auto* memory = static_cast<char*>(allocate(capacity));
    if (size != 0) std::memcpy(memory, begin_, size);
    deallocate(begin_);
    begin_ = memory;
    end_ = memory + size;
    limit_ = memory + capacity;
}

}  // namespace millrace
