#pragma once

#include "base/ByteScan.h"

// Where SQL's literals end in padded text. Each of these gives `end` if the literal does not.

namespace millrace {

/// Just past the SQL string whose quote is at `at`.
inline const char* skipSqlString(const char* at, const char* end) {
    for (at = findByte(at + 1, end, '\'', '\\'); at != end; at = findByte(at + 2, end, '\'', '\\')) {
        if (*at == '\'' && (at + 1 == end || at[1] != '\'')) return at + 1;
    }
    return end;
}

/// Just past the bracket that closes the one at `at`.
inline const char* skipSqlBrackets(const char* at, const char* end) {
    for (size_t depth = 0; at != end; at = findByte(at, end, '\'', '(', ')', '[', ']', '{', '}')) {
        if (*at == '\'') {
            at = skipSqlString(at, end);
            continue;
        }
        depth += *at == '(' || *at == '[' || *at == '{' ? 1 : -1;
        if (++at; depth == 0) break;
    }
    return at;
}

/// The comma or bracket that follows the literal at `at`.
inline const char* endOfSqlLiteral(const char* at, const char* end) {
    while ((at = findByte(at, end, ',', ')', '\'', '(', '[', '{')) != end && *at != ',' && *at != ')') {
        at = *at == '\'' ? skipSqlString(at, end) : skipSqlBrackets(at, end);
    }
    return at;
}

}  // namespace millrace
