#pragma once

#include "base/Error.h"
#include "formats/ByteSource.h"

namespace millrace {

/// Consumes little-endian numbers, varints and strings from a source. A view lasts until the next call.
class BinaryInput {
public:
    explicit BinaryInput(ByteSource& source) : source_(source) {}

    std::string_view bytes(size_t count) {
        const std::string_view held = source_.peekAtLeast(count);
        if (held.size() < count) failShort(count, held.size());
        source_.skip(count);
        return {held.data(), count};
    }

    /// As bytes(), but read straight into new memory, which grows only as they come.
    PodVector<char> copyOf(size_t count) {
        constexpr size_t kStep = 4 << 20;
        PodVector<char> copy;
        while (copy.size() < count) {
            const size_t step = std::min(count - copy.size(), kStep);
            const size_t added = source_.read({copy.extend(step), step});
            if (added < step) failShort(count, copy.size() - step + added);
        }
        return copy;
    }

    /// The padded bytes that have come and are not yet consumed.
    std::string_view held() { return source_.peekAtLeast(0); }

    template <class T>
    T number() {
        T value;
        std::memcpy(&value, bytes(sizeof(T)).data(), sizeof(T));
        return value;
    }

    UInt64 varint() {
        UInt64 value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = number<UInt8>();
            value |= UInt64{byte & 0x7FU} << shift;
            if (byte < 0x80) return value;
        }
        fail(ErrorCode::INCORRECT_DATA, "A varint has more than 64 bits");
    }

    std::string_view string() { return bytes(varint()); }

private:
    [[noreturn]] static void failShort(size_t needed, size_t found) {
        fail(ErrorCode::CANNOT_READ_ALL_DATA, "The data ends too soon: {} bytes are needed and {} remain", needed,
             found);
    }

    ByteSource& source_;
};

}  // namespace millrace
