#include "sql/Normalization.h"

#include <algorithm>

#include "sql/Lexer.h"

namespace millrace::sql {
namespace {

struct Placeholders {
    std::string_view literal;
    std::string_view list;
    std::string_view name;
    std::string_view space;
    /// Whether a list goes on past a sign.
    bool listsSigns = false;
};

bool isLiteral(const Token& token) { return token.is(Token::Kind::Number) || token.is(Token::Kind::String); }

/// Where the list of literals ends that has reached `end`.
size_t endOfList(std::string_view query, size_t end, bool withSigns) {
    while (true) {
        Token next = scanToken(query, end);
        if (next.spells(",")) {
            next = scanToken(query, next.end);
            if (withSigns && (next.spells("-") || next.spells("+"))) next = scanToken(query, next.end);
        }
        if (!isLiteral(next)) return end;
        end = next.end;
    }
}

bool looksGenerated(std::string_view query, const Token& token) {
    constexpr size_t kUuidLength = 36;
    if (!token.isName() || (token.is(Token::Kind::Word) && query.substr(token.end).starts_with('('))) return false;
    return token.text.size() >= kUuidLength || token.text.find_first_of(" \t\r\n") != std::string_view::npos ||
           std::ranges::count_if(token.text, [](char byte) { return byte >= '0' && byte <= '9'; }) > 2;
}

std::string normalized(std::string_view query, const Placeholders& placeholders) {
    std::string out;
    for (size_t end = 0;;) {
        const Token token = scanToken(query, end);
        if (end != 0 && token.begin > end) out += placeholders.space;
        if (token.is(Token::Kind::End) || token.is(Token::Kind::Invalid)) return out;
        end = isLiteral(token) ? endOfList(query, token.end, placeholders.listsSigns) : token.end;
        if (isLiteral(token)) {
            out += end == token.end ? placeholders.literal : placeholders.list;
        } else {
            out += looksGenerated(query, token) ? placeholders.name : token.text;
        }
    }
}

}  // namespace

std::string normalizedText(std::string_view query) {
    return normalized(query, {.literal = "?", .list = "?..", .name = "`?`", .space = " ", .listsSigns = true});
}

std::string normalizedKey(std::string_view query) {
    return normalized(query, {.literal = {"\0", 1}, .list = {"\0\0", 2}, .name = "\1"});
}

}  // namespace millrace::sql
