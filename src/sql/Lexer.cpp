#include "sql/Lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace millrace::sql {
namespace {

using Kind = Token::Kind;
constexpr size_t kNotFound = std::string_view::npos;

constexpr std::string_view kOpenString = "\u2018";
constexpr std::string_view kCloseString = "\u2019";
constexpr std::string_view kOpenName = "\u201C";
constexpr std::string_view kCloseName = "\u201D";
constexpr std::string_view kMinusSign = "\u2212";

char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isBinaryDigit(char c) { return c == '0' || c == '1'; }
bool isHexDigit(char c) { return isDigit(c) || (upper(c) >= 'A' && upper(c) <= 'F'); }
bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool isAsciiWordCharacter(char c) { return isDigit(c) || c == '_' || (upper(c) >= 'A' && upper(c) <= 'Z'); }

/// Bytes in the blank that `rest` starts with, or 0. Text pasted from documents brings the Unicode ones.
size_t blankLength(std::string_view rest) {
    if (isAscii(rest[0])) return rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r') ? 1 : 0;
    if (rest.starts_with("\u0085") || rest.starts_with("\u00A0")) return 2;
    const std::string_view character = rest.substr(0, 3);
    if (character >= "\u2000" && character <= "\u200D") return 3;
    static constexpr std::array<std::string_view, 8> kOthers = {"\u180E", "\u2028", "\u2029", "\u202F",
                                                                "\u205F", "\u2060", "\u3000", "\uFEFF"};
    return std::ranges::contains(kOthers, character) ? 3 : 0;
}

class Scanner {
public:
    Scanner(std::string_view text, size_t offset) : text_(text), position_(offset) {}

    Token scan() {
        const bool commentsClosed = skipBlanksAndComments();
        const size_t begin = position_;
        const Kind kind = commentsClosed ? scanKind() : runToEnd();
        const std::string_view text = text_.substr(begin, position_ - begin);
        return {.kind = kind, .text = text == kMinusSign ? "-" : text, .begin = begin, .end = position_};
    }

private:
    char at(size_t ahead = 0) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }
    char previous() const { return position_ > 0 ? text_[position_ - 1] : '\0'; }
    std::string_view rest() const { return text_.substr(position_); }
    bool sees(std::string_view prefix) const { return rest().starts_with(prefix); }

    Kind runToEnd() {
        position_ = text_.size();
        return Kind::Invalid;
    }

    /// False, at its start, for a comment that is never closed.
    bool skipBlanksAndComments() {
        while (position_ < text_.size()) {
            if (const size_t length = blankLength(rest())) {
                position_ += length;
            } else if (sees("--") || sees("//") || sees("# ") || sees("#!")) {
                position_ = std::min(text_.find('\n', position_), text_.size());
            } else if (!sees("/*")) {
                break;
            } else if (!skipBlockComment()) {
                return false;
            }
        }
        return true;
    }

    bool skipBlockComment() {
        size_t open = 0;
        for (size_t index = position_; index + 1 < text_.size(); ++index) {
            const std::string_view pair = text_.substr(index, 2);
            if (pair != "/*" && pair != "*/") continue;
            ++index;
            open = pair == "/*" ? open + 1 : open - 1;
            if (open == 0) {
                position_ = index + 1;
                return true;
            }
        }
        return false;
    }

    Kind scanKind() {
        if (position_ == text_.size()) return Kind::End;
        const char first = at();
        if (first == '\'') return scanQuoted(Kind::String);
        if (first == '"' || first == '`') return scanQuoted(Kind::QuotedName);
        if (isDigit(first) || (first == '.' && isDigit(at(1)) && !followsOperand())) return scanNumber();
        if (at(1) == '\'' && (upper(first) == 'X' || upper(first) == 'B')) return scanEncodedString();
        if (sees(kOpenString)) return scanUntil(kCloseString, Kind::String);
        if (sees(kOpenName)) return scanUntil(kCloseName, Kind::QuotedName);
        if (const std::string_view tag = heredocTag(); !tag.empty()) return scanUntil(tag, Kind::String);
        return atWordCharacter() ? scanWord() : scanSymbol();
    }

    /// Tells the dot of `t.1` from that of `.1`.
    bool followsOperand() const {
        const char last = previous();
        return isAsciiWordCharacter(last) || !isAscii(last) || std::string_view(")]}`\"'").contains(last);
    }

    bool atWordCharacter() const {
        if (isAscii(at())) return isAsciiWordCharacter(at()) || at() == '$';
        return blankLength(rest()) == 0 && !sees(kMinusSign) && !sees(kOpenString) && !sees(kOpenName);
    }

    Kind scanWord() {
        while (atWordCharacter()) ++position_;
        return Kind::Word;
    }

    Kind scanQuoted(Kind kind) {
        const char mark = at();
        for (++position_; position_ < text_.size(); ++position_) {
            if (at() == '\\' || (at() == mark && at(1) == mark)) {
                ++position_;
            } else if (at() == mark) {
                ++position_;
                return kind;
            }
        }
        return runToEnd();
    }

    /// x'4142' or b'01000001'
    Kind scanEncodedString() {
        const auto isValid = upper(at()) == 'X' ? isHexDigit : isBinaryDigit;
        ++position_;
        const size_t digits = position_ + 1;
        if (scanQuoted(Kind::String) == Kind::Invalid) return Kind::Invalid;
        return std::ranges::all_of(text_.substr(digits, position_ - 1 - digits), isValid) ? Kind::String
                                                                                          : Kind::Invalid;
    }

    /// The token opens with as many bytes as `close` has.
    Kind scanUntil(std::string_view close, Kind kind) {
        const size_t found = text_.find(close, position_ + close.size());
        if (found == kNotFound) return runToEnd();
        position_ = found + close.size();
        return kind;
    }

    /// `$tag$`
    std::string_view heredocTag() const {
        if (at() != '$') return {};
        size_t length = 1;
        while (isAsciiWordCharacter(at(length))) ++length;
        return at(length) == '$' ? rest().substr(0, length + 1) : std::string_view();
    }

    void skipDigits(bool (*isValid)(char)) {
        while (isValid(at()) || (at() == '_' && isValid(previous()) && isValid(at(1)))) ++position_;
    }

    void skipFractionAndExponent(bool (*isValid)(char), char exponentLetter) {
        if (at() == '.') {
            ++position_;
            skipDigits(isValid);
        }
        const size_t sign = at(1) == '+' || at(1) == '-' ? 1 : 0;
        if (upper(at()) == exponentLetter && isDigit(at(1 + sign))) {
            position_ += 1 + sign;
            skipDigits(isDigit);
        }
    }

    /// Digits that run on into letters, as in `1st`, make a Word.
    Kind scanNumber() {
        const size_t begin = position_;
        if (previous() == '.') {
            skipDigits(isDigit);
        } else if (at() == '0' && upper(at(1)) == 'X' && isHexDigit(at(2))) {
            position_ += 2;
            skipDigits(isHexDigit);
            skipFractionAndExponent(isHexDigit, 'P');
        } else if (at() == '0' && upper(at(1)) == 'B' && isBinaryDigit(at(2))) {
            position_ += 2;
            skipDigits(isBinaryDigit);
        } else {
            skipDigits(isDigit);
            skipFractionAndExponent(isDigit, 'E');
        }
        if (!atWordCharacter()) return Kind::Number;
        const bool isWord = std::ranges::all_of(text_.substr(begin, position_ - begin), isAsciiWordCharacter);
        scanWord();
        return isWord ? Kind::Word : Kind::Invalid;
    }

    Kind scanSymbol() {
        static constexpr std::array<std::string_view, 11> kLong = {
            "<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||", "@@", kMinusSign};
        for (const std::string_view symbol : kLong) {
            if (!sees(symbol)) continue;
            position_ += symbol.size();
            return Kind::Symbol;
        }
        const bool isKnown = std::string_view("()[]{},;.*/%+-=<>?:").contains(at());
        ++position_;
        return isKnown ? Kind::Symbol : Kind::Invalid;
    }

    std::string_view text_;
    size_t position_;
};

char parseByte(std::string_view digits, int base) {
    unsigned value = 0;
    std::from_chars(digits.begin(), digits.end(), value, base);
    return static_cast<char>(value);
}

/// Bytes from groups of digits, of which the first may be short.
std::string decodeDigits(std::string_view digits, size_t groupSize, int base) {
    std::string bytes;
    while (!digits.empty()) {
        const size_t length = ((digits.size() - 1) % groupSize) + 1;
        bytes += parseByte(digits.substr(0, length), base);
        digits.remove_prefix(length);
    }
    return bytes;
}

std::string unescape(std::string_view body, char mark) {
    static constexpr std::string_view kLetters = "abefnrtv0";
    static constexpr std::string_view kControls{"\a\b\x1B\f\n\r\t\v\0", kLetters.size()};
    std::string result;
    result.reserve(body.size());
    for (size_t index = 0; index < body.size(); ++index) {
        if (body[index] != '\\') {
            result += body[index];
            if (body[index] == mark) ++index;
            continue;
        }
        const char escaped = body[++index];
        if (const size_t letter = kLetters.find(escaped); letter != kNotFound) {
            result += kControls[letter];
        } else if (escaped == 'x' && index + 2 < body.size() && isHexDigit(body[index + 1]) &&
                   isHexDigit(body[index + 2])) {
            result += parseByte(body.substr(index + 1, 2), 16);
            index += 2;
        } else if (escaped != 'N') {
            // Any other escape keeps its backslash, so that patterns such as '\d' and '100\%' read as written.
            const bool isControl = isAscii(escaped) && escaped < ' ';
            if (!isControl && !std::string_view("\\'\"`/=").contains(escaped)) result += '\\';
            result += escaped;
        }
    }
    return result;
}

std::string_view trimmed(std::string_view text, size_t front, size_t back) {
    return text.substr(front, text.size() - front - back);
}

}  // namespace

bool Token::spells(std::string_view upperCase) const {
    if (text.size() != upperCase.size() || !(is(Kind::Word) || is(Kind::Symbol))) return false;
    for (size_t index = 0; index < text.size(); ++index) {
        if (upper(text[index]) != upperCase[index]) return false;
    }
    return true;
}

Token scanToken(std::string_view text, size_t offset) { return Scanner(text, offset).scan(); }

std::string decode(const Token& token) {
    const std::string_view text = token.text;
    if (token.is(Kind::Word)) return std::string(text);
    switch (upper(text[0])) {
        case '\'':
        case '"':
        case '`': return unescape(trimmed(text, 1, 1), text[0]);
        case 'X': return decodeDigits(trimmed(text, 2, 1), 2, 16);
        case 'B': return decodeDigits(trimmed(text, 2, 1), 8, 2);
        case '$': {
            const size_t tag = text.find('$', 1) + 1;
            return std::string(trimmed(text, tag, tag));
        }
        default: return std::string(trimmed(text, kOpenString.size(), kCloseString.size()));
    }
}

std::string toUpperAscii(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = upper(c);
    return result;
}

}  // namespace millrace::sql
