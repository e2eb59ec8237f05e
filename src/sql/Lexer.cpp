#include "sql/Lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <absl/strings/ascii.h>

namespace millrace::sql {
namespace {

using Kind = Token::Kind;
using DigitTest = bool (*)(unsigned char);

constexpr size_t kNotFound = std::string_view::npos;

constexpr std::string_view kOpenString = "\u2018";
constexpr std::string_view kCloseString = "\u2019";
constexpr std::string_view kOpenName = "\u201C";
constexpr std::string_view kCloseName = "\u201D";
constexpr std::string_view kMinusSign = "\u2212";

bool isBinaryDigit(unsigned char c) { return c == '0' || c == '1'; }
bool isAsciiWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

/// Bytes in the blank beyond ASCII that `rest` starts with, or 0. Text pasted from documents brings them.
size_t unicodeBlankLength(std::string_view rest) {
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
        std::string_view text(text_.data() + begin, position_ - begin);
        if (kind == Kind::Symbol && text.size() == kMinusSign.size() && text == kMinusSign) text = "-";
        return {.kind = kind, .text = text, .begin = begin, .end = position_};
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
            const char first = text_[position_];
            if (absl::ascii_isspace(first)) {
                ++position_;
            } else if (first == '/' && at(1) == '*') {
                if (!skipBlockComment()) return false;
            } else if ((first == '-' || first == '/' || first == '#') && atLineComment()) {
                position_ = std::min(text_.find('\n', position_), text_.size());
            } else if (const size_t length = absl::ascii_isascii(first) ? 0 : unicodeBlankLength(rest())) {
                position_ += length;
            } else {
                break;
            }
        }
        return true;
    }

    bool atLineComment() const { return sees("--") || sees("//") || sees("# ") || sees("#!"); }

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
        if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(at(1)) && !followsOperand())) {
            return scanNumber();
        }
        if (at(1) == '\'' && (absl::ascii_toupper(first) == 'X' || absl::ascii_toupper(first) == 'B')) {
            return scanEncodedString();
        }
        if (isAsciiWordCharacter(first)) return scanWord();
        if (absl::ascii_isascii(first) && first != '$') return scanSymbol();
        if (sees(kOpenString)) return scanUntil(kCloseString, Kind::String);
        if (sees(kOpenName)) return scanUntil(kCloseName, Kind::QuotedName);
        if (const std::string_view tag = heredocTag(); !tag.empty()) return scanUntil(tag, Kind::String);
        return atWordCharacter() ? scanWord() : scanSymbol();
    }

    /// Tells the dot of `t.1` from that of `.1`.
    bool followsOperand() const {
        const char last = previous();
        return isAsciiWordCharacter(last) || !absl::ascii_isascii(last) || std::string_view(")]}`\"'").contains(last);
    }

    bool atWordCharacter() const {
        return absl::ascii_isascii(at()) ? isAsciiWordCharacter(at()) || at() == '$' : atUnicodeWordCharacter();
    }

    [[gnu::noinline]] bool atUnicodeWordCharacter() const {
        return unicodeBlankLength(rest()) == 0 && !sees(kMinusSign) && !sees(kOpenString) && !sees(kOpenName);
    }

    Kind scanWord() {
        while (position_ < text_.size() && (isAsciiWordCharacter(text_[position_]) || atWordCharacter())) ++position_;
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
        const DigitTest isValid = absl::ascii_toupper(at()) == 'X' ? absl::ascii_isxdigit : isBinaryDigit;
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

    void skipDigits(DigitTest isValid) {
        while (isValid(at()) || (at() == '_' && isValid(previous()) && isValid(at(1)))) ++position_;
    }

    void skipFractionAndExponent(DigitTest isValid, char exponentLetter) {
        if (at() == '.') {
            ++position_;
            skipDigits(isValid);
        }
        const size_t sign = at(1) == '+' || at(1) == '-' ? 1 : 0;
        if (absl::ascii_toupper(at()) == exponentLetter && absl::ascii_isdigit(at(1 + sign))) {
            position_ += 1 + sign;
            skipDigits(absl::ascii_isdigit);
        }
    }

    /// Digits that run on into letters, as in `1st`, make a Word.
    Kind scanNumber() {
        const size_t begin = position_;
        if (previous() == '.' && absl::ascii_isdigit(at())) {
            skipDigits(absl::ascii_isdigit);
        } else if (at() == '0' && absl::ascii_toupper(at(1)) == 'X' && absl::ascii_isxdigit(at(2))) {
            position_ += 2;
            skipDigits(absl::ascii_isxdigit);
            skipFractionAndExponent(absl::ascii_isxdigit, 'P');
        } else if (at() == '0' && absl::ascii_toupper(at(1)) == 'B' && isBinaryDigit(at(2))) {
            position_ += 2;
            skipDigits(isBinaryDigit);
        } else {
            skipDigits(absl::ascii_isdigit);
            skipFractionAndExponent(absl::ascii_isdigit, 'E');
        }
        if (!atWordCharacter()) return Kind::Number;
        const bool isWord = std::ranges::all_of(text_.substr(begin, position_ - begin), isAsciiWordCharacter);
        scanWord();
        return isWord ? Kind::Word : Kind::Invalid;
    }

    Kind scanSymbol() {
        static constexpr std::array<std::string_view, 11> kLong = {
            "<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||", "@@", kMinusSign};
        const char first = at();
        if (first == ',' || first == '(' || first == ')') {
            ++position_;
            return Kind::Symbol;
        }
        for (const std::string_view symbol : kLong) {
            if (symbol[0] != first || !sees(symbol)) continue;
            position_ += symbol.size();
            return Kind::Symbol;
        }
        const bool isKnown = std::string_view("[]{};.*/%+-=<>?:").contains(first);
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
    if (!body.contains('\\') && !body.contains(mark)) return std::string(body);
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
        } else if (escaped == 'x' && index + 2 < body.size() && absl::ascii_isxdigit(body[index + 1]) &&
                   absl::ascii_isxdigit(body[index + 2])) {
            result += parseByte(body.substr(index + 1, 2), 16);
            index += 2;
        } else if (escaped != 'N') {
            // Any other escape keeps its backslash, so that patterns such as '\d' and '100\%' read as written.
            const bool isControl = absl::ascii_isascii(escaped) && escaped < ' ';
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
        if (absl::ascii_toupper(text[index]) != upperCase[index]) return false;
    }
    return true;
}

Token scanToken(std::string_view text, size_t offset) { return Scanner(text, offset).scan(); }

std::string decode(const Token& token) {
    const std::string_view text = token.text;
    if (token.is(Kind::Word)) return std::string(text);
    switch (absl::ascii_toupper(text[0])) {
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

}  // namespace millrace::sql
