#pragma once

#include <cstring>
#include <string_view>

#include "base/Error.h"
#include "columns/BinaryForm.h"

namespace millrace::pq {

[[noreturn]] inline void failDamaged(std::string_view what) {
    fail(ErrorCode::INCORRECT_DATA, "The Parquet data is damaged: {}", what);
}

template <class T = UInt64>
T load(const char* at) {
    T value;
    std::memcpy(&value, at, sizeof(T));
    return value;
}

// These consume the start of `bytes`. Unlike a ByteReader, they take bytes that end too soon for damage.

inline std::string_view takeBytes(std::string_view& bytes, size_t count) {
    if (count > bytes.size()) failDamaged("it ends too soon");
    const std::string_view taken(bytes.data(), count);
    bytes.remove_prefix(count);
    return taken;
}

inline UInt8 takeByte(std::string_view& bytes) { return takeBytes(bytes, 1).front(); }

inline std::string_view takeLengthPrefixed(std::string_view& bytes) {
    return takeBytes(bytes, load<UInt32>(takeBytes(bytes, sizeof(UInt32)).data()));
}

inline UInt64 takeVarint(std::string_view& bytes) {
    UInt64 number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const UInt8 byte = takeByte(bytes);
        number |= UInt64{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
    failDamaged("a number is too long");
}

inline Int64 takeSignedVarint(std::string_view& bytes) { return fromZigzag(takeVarint(bytes)); }

}  // namespace millrace::pq
