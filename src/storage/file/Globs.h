#pragma once

#include <string>
#include <vector>

/// In a pattern, `*` and `?` stay within one name and match no leading dot, and `**` at the start of a name stands for
/// any number of folders. `{a,b}` and `{01..12}` list choices.
namespace millrace {

bool hasGlobs(std::string_view pattern);
bool hasWildcards(std::string_view pattern);

/// A pattern without braces for each choice, in order.
std::vector<std::string> expandBraces(std::string_view pattern);
/// The names between the slashes of a pattern without braces. `**` stands alone, and is never the last.
std::vector<std::string> splitPattern(std::string_view pattern);
/// For one of those names.
bool matchesName(const std::string& part, const std::string& name);
/// For all of them.
bool matchesPath(const std::vector<std::string>& parts, std::string_view path);

}  // namespace millrace
