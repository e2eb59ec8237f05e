#pragma once

#include <array>
#include <string_view>

namespace millrace {

inline constexpr std::string_view kVersion = "0.1.0";
/// The ClickHouse release whose behaviour Millrace matches, which is the version that clients are told.
inline constexpr std::array<unsigned, 4> kMatchedVersion{26, 7, 2, 1};

}  // namespace millrace
