#pragma once

#include <optional>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// A signed integer of any length, with its high byte first, as Avro and Parquet store a decimal. Nothing if it needs
/// more than 128 bits.
inline std::optional<Int128> fromBigEndian(std::string_view bytes) {
    const bool isNegative = !bytes.empty() && static_cast<Int8>(bytes.front()) < 0;
    for (; bytes.size() > sizeof(Int128); bytes.remove_prefix(1)) {
        const bool repeatsSign = static_cast<Int8>(bytes[0]) == static_cast<Int8>(bytes[1]) >> 7;
        if (!repeatsSign) return std::nullopt;
    }
    UInt128 bits = isNegative ? ~UInt128{0} : 0;
    for (const char byte : bytes) bits = (bits << 8) | static_cast<UInt8>(byte);
    return static_cast<Int128>(bits);
}

}  // namespace millrace
