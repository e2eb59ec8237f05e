#pragma once

#include <string_view>

// Finds the parts of a padded URL as ClickHouse does, which asks for no valid one. A part is a view of the URL, and
// one that is absent is empty.

namespace millrace::url {

/// Without its colon.
std::string_view scheme(std::string_view url);

/// With `rfc`, user information may hold a password, and the host may be an IPv6 address in brackets.
std::string_view host(std::string_view url, bool rfc);

/// With the query string and the fragment.
std::string_view fullPath(std::string_view url);

// These begin with their `?` or `#`.
std::string_view query(std::string_view url);
std::string_view fragment(std::string_view url);
std::string_view queryAndFragment(std::string_view url);

/// The first `name=value` of that name.
std::string_view parameter(std::string_view url, std::string_view name);

}  // namespace millrace::url

namespace millrace {

/// What the suffixes module exports: whether anyone can register names under this one, as under `co.uk`.
using SuffixTest = bool (*)(const char* name);

}  // namespace millrace
