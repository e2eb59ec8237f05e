#pragma once

#include <string>
#include <vector>

namespace millrace {

bool hasGlobs(std::string_view path);

/// The files that match, sorted within each choice of `{a,b}` or `{1..9}`. `*` and `?` stay within one name, and a
/// `**` between slashes stands for any number of folders.
std::vector<std::string> expandGlobs(const std::string& pattern);

}  // namespace millrace
