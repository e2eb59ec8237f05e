#pragma once

#include <string>
#include <string_view>

// What queries that differ only in their values have in common. Literals, lists of them, and names that look generated
// give way to placeholders. Comments go, and so does all from a token that is not SQL.

namespace millrace::sql {

/// For people: `SELECT ? FROM t WHERE a IN (?..)`.
std::string normalizedText(std::string_view query);
/// With no spaces: the bytes that ClickHouse hashes.
std::string normalizedKey(std::string_view query);

}  // namespace millrace::sql
