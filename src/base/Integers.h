#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace {

using std::size_t;

using UInt8 = std::uint8_t;
using UInt16 = std::uint16_t;
using UInt32 = std::uint32_t;
using UInt64 = std::uint64_t;
using UInt128 = unsigned __int128;
using Int8 = std::int8_t;
using Int16 = std::int16_t;
using Int32 = std::int32_t;
using Int64 = std::int64_t;
using Int128 = __int128;
using Float32 = float;
using Float64 = double;

constexpr size_t divideRoundingUp(size_t amount, size_t unit) { return (amount / unit) + (amount % unit != 0 ? 1 : 0); }

}  // namespace millrace
