#pragma once

#include <span>
#include <string>
#include <string_view>

namespace millrace {

/// `. Did you mean 'x' or 'y'?` for the candidates nearest to a name that is unknown, or nothing if none is near.
std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace millrace
