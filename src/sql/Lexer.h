#pragma once

#include <string>
#include <string_view>

#include "base/Integers.h"

namespace millrace::sql {

struct Token {
    /// Keywords are Words. Invalid is a stray character, or a quote or comment that is never closed.
    enum class Kind : UInt8 { End, Word, QuotedName, Number, String, Symbol, Invalid };

    Kind kind = Kind::End;
    /// As written, quotes included.
    std::string_view text;
    size_t begin = 0;
    size_t end = 0;

    bool is(Kind other) const { return kind == other; }
    bool isName() const { return is(Kind::Word) || is(Kind::QuotedName); }
    /// Whether it is this symbol, or this keyword in any case.
    bool spells(std::string_view upperCase) const;
};

/// The first token at or after `offset`, past blanks and comments. It never fails.
Token scanToken(std::string_view text, size_t offset);

/// What a Word, QuotedName or String stands for, without quotes and escapes.
std::string decode(const Token& token);

}  // namespace millrace::sql
