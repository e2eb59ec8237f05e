#include "sql/Normalization.h"

#include <utility>

#include <absl/strings/ascii.h>

#include "sql/Lexer.h"

namespace millrace::sql {
namespace {

struct Placeholders {
    std::string_view literal;
    std::string_view list;
    std::string_view name;
    bool keepsSpaces = false;
    /// Whether a list goes on past a sign.
    bool listsSigns = false;
};

bool isLiteral(const Token& token) { return token.is(Token::Kind::Number) || token.is(Token::Kind::String); }

/// Reads on from a literal to the end of its list, where it leaves `end`. Returns the token after that.
Token skipList(std::string_view query, size_t& end, bool withSigns) {
    while (true) {
        const Token following = scanToken(query, end);
        Token item = following;
        if (item.spells(",")) {
            item = scanToken(query, item.end);
            if (withSigns && (item.spells("-") || item.spells("+"))) item = scanToken(query, item.end);
        }
        if (!isLiteral(item)) return following;
        end = item.end;
    }
}

bool looksGenerated(std::string_view query, const Token& token) {
    constexpr size_t kUuidLength = 36;
    constexpr size_t kMostDigits = 2;
    if (!token.isName() || (token.is(Token::Kind::Word) && query.substr(token.end).starts_with('('))) return false;
    if (token.text.size() >= kUuidLength) return true;
    size_t digits = 0;
    for (const char byte : token.text) {
        if (absl::ascii_isspace(byte) || (absl::ascii_isdigit(byte) && ++digits > kMostDigits)) return true;
    }
    return false;
}

std::string normalized(std::string_view query, const Placeholders& placeholders) {
    std::string out;
    size_t end = 0;
    for (Token token = scanToken(query, 0);;) {
        if (end != 0 && token.begin > end && placeholders.keepsSpaces) out += ' ';
        if (token.is(Token::Kind::End) || token.is(Token::Kind::Invalid)) return out;
        end = token.end;
        if (isLiteral(token)) {
            const Token first = std::exchange(token, skipList(query, end, placeholders.listsSigns));
            out += end == first.end ? placeholders.literal : placeholders.list;
        } else {
            out += looksGenerated(query, token) ? placeholders.name : token.text;
            token = scanToken(query, end);
        }
    }
}

}  // namespace

std::string normalizedText(std::string_view query) {
    return normalized(query, {.literal = "?", .list = "?..", .name = "`?`", .keepsSpaces = true, .listsSigns = true});
}

std::string normalizedKey(std::string_view query) {
    return normalized(query, {.literal = {"\0", 1}, .list = {"\0\0", 2}, .name = "\1"});
}

}  // namespace millrace::sql
