#pragma once

#include <string_view>

#include "base/PodVector.h"

// What queries that differ only in their values have in common. Literals, lists of them, and names that look generated
// give way to placeholders. Comments go, and so does all from a token that is not SQL.

namespace millrace::sql {

/// For people: `SELECT ? FROM t WHERE a IN (?..)`.
void appendNormalizedText(PodVector<char>& out, std::string_view query);
/// With no spaces: the bytes that ClickHouse hashes.
void appendNormalizedKey(PodVector<char>& out, std::string_view query);

}  // namespace millrace::sql
