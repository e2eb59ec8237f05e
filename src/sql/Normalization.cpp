#include "sql/Normalization.h"

#include <algorithm>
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

constexpr Placeholders kForText{.literal = "?", .list = "?..", .name = "`?`", .keepsSpaces = true, .listsSigns = true};
constexpr Placeholders kForKey{.literal = {"\0", 1}, .list = {"\0\0", 2}, .name = "\1"};

bool isLiteral(const Token& token) { return token.is(Token::Kind::Number) || token.is(Token::Kind::String); }

/// What the tokens so far end with. Unless it is nothing, one more literal makes a list.
enum class ListPart : UInt8 { None, Literal, Comma, Sign };

ListPart partAfter(ListPart before, const Token& token, bool withSigns) {
    if (before == ListPart::Literal && token.text == ",") return ListPart::Comma;
    const bool isSign = before == ListPart::Comma && withSigns && (token.text == "-" || token.text == "+");
    return isSign ? ListPart::Sign : ListPart::None;
}

/// Writes a token that is no literal, or the placeholder if it is a name that looks generated. Returns the end.
char* writeToken(std::string_view query, const Token& token, std::string_view placeholder, char* start) {
    constexpr size_t kUuidLength = 36;
    constexpr size_t kMostDigits = 2;
    size_t digits = 0;
    bool hasSpace = false;
    char* to = start;
#pragma clang loop unroll(disable) vectorize(disable)
    for (const char byte : token.text) {
        *to++ = byte;
        digits += absl::ascii_isdigit(byte) ? 1 : 0;
        hasSpace |= absl::ascii_isspace(byte);
    }
    const bool looksGenerated = token.text.size() >= kUuidLength || digits > kMostDigits || hasSpace;
    if (!looksGenerated || !token.isName()) return to;
    const bool isCalled = token.is(Token::Kind::Word) && query.substr(token.end).starts_with('(');
    return isCalled ? to : std::ranges::copy(placeholder, start).out;
}

template <const Placeholders& Style>
void appendNormalized(PodVector<char>& out, std::string_view query) {
    // No placeholder is twice as long as what it stands for.
    char* to = out.extend(2 * query.size());
    char* listStart = to;
    ListPart part = ListPart::None;
    for (size_t end = 0; end < query.size();) {
        const Token token = scanToken(query, end);
        if (Style.keepsSpaces && end != 0 && token.begin > end) *to++ = ' ';
        if (token.is(Token::Kind::End) || token.is(Token::Kind::Invalid)) break;
        end = token.end;
        if (!isLiteral(token)) {
            to = writeToken(query, token, Style.name, to);
            part = partAfter(part, token, Style.listsSigns);
        } else if (std::exchange(part, ListPart::Literal) == ListPart::None) {
            listStart = to;
            to = std::ranges::copy(Style.literal, to).out;
        } else {
            to = std::ranges::copy(Style.list, listStart).out;
        }
    }
    out.resize(to - out.data());
}

}  // namespace

void appendNormalizedText(PodVector<char>& out, std::string_view query) { appendNormalized<kForText>(out, query); }

void appendNormalizedKey(PodVector<char>& out, std::string_view query) { appendNormalized<kForKey>(out, query); }

}  // namespace millrace::sql
