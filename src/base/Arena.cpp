#include "base/Arena.h"

namespace millrace {

void Arena::addBlock(size_t atLeast) {
    constexpr size_t kSmallestBlock = 4096;
    constexpr size_t kLargestBlock = 1 << 20;
    const size_t size = std::max(atLeast, std::clamp(capacity_, kSmallestBlock, kLargestBlock));
    blocks_.emplace_back(size);
    capacity_ += size;
}

}  // namespace millrace
