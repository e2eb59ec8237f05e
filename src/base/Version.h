#pragma once

#include <array>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

inline constexpr std::string_view kVersion = "0.1.0";
/// The ClickHouse release whose behaviour Millrace matches, which is the version that clients are told.
inline constexpr std::array<unsigned, 4> kMatchedVersion{26, 7, 2, 1};
inline constexpr std::string_view kDisplayName = "millrace";
/// Of the native protocol: the last before sparse columns and chunked framing. Two sides speak the lower of theirs.
inline constexpr UInt64 kProtocolRevision = 54460;

}  // namespace millrace
