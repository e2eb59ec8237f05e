#include "columns/text/Escaping.h"

#include <array>
#include <charconv>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/Integers.h"
#include "base/Quoting.h"

namespace millrace {
namespace {

/// For each byte, the letter that follows the backslash of its escape, or 0.
using EscapeTable = std::array<char, 256>;

constexpr EscapeTable escapeTable(std::string_view bytes, std::string_view letters) {
    EscapeTable table{};
    for (size_t i = 0; i < bytes.size(); ++i) table[static_cast<UInt8>(bytes[i])] = letters[i];
    return table;
}

using namespace std::string_view_literals;
constexpr EscapeTable kSqlEscapes = escapeTable("\0\b\f\n\r\t\\'"sv, "0bfnrt\\'");
constexpr EscapeTable kJsonEscapes = escapeTable("\b\f\n\r\t\\\"/", "bfnrt\\\"/");
constexpr EscapeTable kUnescapes = escapeTable("abefnrtv\\'\"`/=", "\a\b\x1B\f\n\r\t\v\\'\"`/=");

using Block = UInt8 __attribute__((vector_size(16)));

/// The length of the start of `text` that has no control characters and none of the `Special` bytes.
template <char... Special>
size_t plainLength(std::string_view text) {
    size_t at = 0;
    for (; at + sizeof(Block) <= text.size(); at += sizeof(Block)) {
        Block block;
        std::memcpy(&block, text.data() + at, sizeof(block));
        const auto hits = std::bit_cast<UInt128>(((block < 0x20) | ... | (block == static_cast<UInt8>(Special))));
        if (hits != 0) return at + (std::countr_zero(hits) / 8);
    }
    while (at < text.size() && static_cast<UInt8>(text[at]) >= 0x20 && ((text[at] != Special) && ...)) ++at;
    return at;
}

/// Copies the first `count` bytes, and drops them from `text`.
void move(std::string_view& text, size_t count, PodVector<char>& out) {
    const std::string_view start = text.substr(0, count);
    out.append(start);
    text.remove_prefix(start.size());
}

}  // namespace

void writeEscaped(std::string_view text, PodVector<char>& out) {
    while (true) {
        move(text, plainLength<'\\', '\''>(text), out);
        if (text.empty()) return;
        const char letter = kSqlEscapes[static_cast<UInt8>(text.front())];
        if (letter != 0) out.push_back('\\');
        out.push_back(letter != 0 ? letter : text.front());
        text.remove_prefix(1);
    }
}

void writeQuoted(std::string_view text, PodVector<char>& out) {
    out.push_back('\'');
    writeEscaped(text, out);
    out.push_back('\'');
}

void writeCsvString(std::string_view text, PodVector<char>& out) {
    out.push_back('"');
    for (size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"')) {
        move(text, at + 1, out);
        out.push_back('"');
    }
    out.append(text);
    out.push_back('"');
}

void writeJsonString(std::string_view text, PodVector<char>& out, bool escapeSlashes) {
    out.push_back('"');
    while (true) {
        move(text, plainLength<'\\', '"', '/', '\xE2'>(text), out);
        if (text.empty()) break;
        const auto byte = static_cast<UInt8>(text.front());
        if (text.starts_with("\u2028") || text.starts_with("\u2029")) {
            // JavaScript reads these as the ends of lines.
            out.append(text.starts_with("\u2028") ? "\\u2028"sv : "\\u2029"sv);
            text.remove_prefix(2);
        } else if (kJsonEscapes[byte] != 0 && (escapeSlashes || byte != '/')) {
            out.push_back('\\');
            out.push_back(kJsonEscapes[byte]);
        } else if (byte < 0x20) {
            fmt::format_to(out.extend(6), "\\u{:04X}", byte);
        } else {
            out.push_back(text.front());
        }
        text.remove_prefix(1);
    }
    out.push_back('"');
}

void writeXmlString(std::string_view text, PodVector<char>& out) {
    while (true) {
        move(text, plainLength<'<', '&', '>'>(text), out);
        if (text.empty()) return;
        // XML forbids `]]>` in text, and allows any other `>`.
        if (text.front() == '>' && std::string_view(out).ends_with("]]")) {
            out.append("&gt;"sv);
        } else if (text.front() == '<' || text.front() == '&') {
            out.append(text.front() == '<' ? "&lt;"sv : "&amp;"sv);
        } else {
            out.push_back(text.front());
        }
        text.remove_prefix(1);
    }
}

void writeMarkdownString(std::string_view text, PodVector<char>& out) {
    for (const char letter : text) {
        if (absl::ascii_ispunct(letter)) out.push_back('\\');
        out.push_back(letter);
    }
}

std::string excerpt(std::string_view text) {
    constexpr size_t kShownBytes = 80;
    return quote(text.substr(0, kShownBytes)) + (text.size() > kShownBytes ? "..." : "");
}

bool needsNoEscapes(std::string_view text, TextStyle style) {
    switch (style) {
        case TextStyle::Raw: return true;
        case TextStyle::Escaped:
        case TextStyle::Quoted: return plainLength<'\\', '\''>(text) == text.size();
        case TextStyle::Csv: return !text.contains('"');
        case TextStyle::Json: return plainLength<'\\', '"', '/', '\xE2'>(text) == text.size();
        case TextStyle::Xml: return plainLength<'<', '&', '>'>(text) == text.size();
        case TextStyle::Markdown: break;
    }
    return false;
}

void unescape(std::string_view text, PodVector<char>& out, char mark) {
    const std::array special{'\\', mark};
    while (true) {
        move(text, mark == 0 ? text.find('\\') : text.find_first_of(special.data(), 0, special.size()), out);
        if (text.size() < 2) return out.append(text);
        const char letter = text[1];
        UInt8 byte = 0;
        size_t length = 2;
        if (text[0] != '\\') {
            out.push_back(mark);
            length = letter == mark ? 2 : 1;
        } else if (letter == 'x' && text.size() >= 4 &&
                   std::from_chars(&text[2], &text[2] + 2, byte, 16).ptr == &text[2] + 2) {
            out.push_back(static_cast<char>(byte));
            length = 4;
        } else if (letter == '0' || kUnescapes[static_cast<UInt8>(letter)] != 0) {
            out.push_back(kUnescapes[static_cast<UInt8>(letter)]);
        } else if (static_cast<UInt8>(letter) < 0x20) {
            out.push_back(letter);
        } else if (letter != 'N') {
            // An unknown escape stays as it is, for the sake of patterns such as `\%`.
            out.append(text.substr(0, 2));
        }
        text.remove_prefix(length);
    }
}

void unquoteCsv(std::string_view field, PodVector<char>& out) {
    if (field.size() < 2 || field.front() != '"' || field.back() != '"') return out.append(field);
    field = field.substr(1, field.size() - 2);
    for (size_t at = field.find('"'); at != std::string_view::npos; at = field.find('"')) {
        move(field, at + 1, out);
        if (field.starts_with('"')) field.remove_prefix(1);
    }
    out.append(field);
}

}  // namespace millrace
