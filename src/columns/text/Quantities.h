#pragma once

#include <array>
#include <string_view>

namespace millrace {

/// The names of the powers of a thousand.
// clang-format off
inline constexpr auto kQuantities = std::to_array<std::string_view>({
    "", "thousand", "million", "billion", "trillion", "quadrillion", "quintillion", "sextillion", "septillion",
    "octillion", "nonillion", "decillion", "undecillion", "duodecillion", "tredecillion", "quattuordecillion",
    "quindecillion", "sexdecillion", "septendecillion", "octodecillion", "novemdecillion", "vigintillion"});
// clang-format on

}  // namespace millrace
