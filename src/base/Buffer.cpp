#include "base/Buffer.h"

#include <array>

namespace millrace {

alignas(16) constexpr std::array<char, kPadding> kOnlyPadding{};

Buffer::Buffer() : data_(kOnlyPadding.data()) {}

Buffer::Buffer(RawVector&& vector) : Buffer() {
    if (vector.empty()) return;
    data_ = vector.begin_;
    size_ = vector.sizeInBytes();
    owner_ = std::make_shared<RawVector>(std::move(vector));
}

}  // namespace millrace
