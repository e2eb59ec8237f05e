#include "base/JsonText.h"

#include <charconv>

#include <utf8proc.h>

#include "base/Error.h"
#include "base/Quoting.h"

namespace millrace {
namespace {

/// Consumes `\uXXXX`.
std::optional<UInt16> takeCodeUnit(std::string_view& text) {
    UInt16 unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    if (std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16).ptr != text.begin() + 6) return std::nullopt;
    text.remove_prefix(6);
    return unit;
}

bool unescapeCodePoint(std::string_view& text, PodVector<char>& out) {
    const std::optional<UInt16> unit = takeCodeUnit(text);
    if (!unit) return false;
    Int32 point = *unit;
    if (point >> 10 == 0xD800 >> 10) {
        std::string_view rest = text;
        if (const auto low = takeCodeUnit(rest); low && *low >> 10 == 0xDC00 >> 10) {
            point = 0x10000 + ((point - 0xD800) << 10) + (*low - 0xDC00);
            text = rest;
        }
    }
    const size_t start = out.size();
    out.resize(start + utf8proc_encode_char(point, reinterpret_cast<UInt8*>(out.extend(4))));
    return true;
}

}  // namespace

const char* skipJsonValue(const char* at, const char* end) {
    if (at == end) return nullptr;
    if (*at != '"' && *at != '[' && *at != '{') {
        const char* stop = findByte(at, end, ',', '}', ']', ' ', '\n', '\r', '\t');
        return stop != at ? stop : nullptr;
    }
    for (size_t depth = 0; at != end; at = findByte(at, end, '"', '[', ']', '{', '}')) {
        if (*at == '"') {
            at = skipJsonString(at, end);
        } else {
            depth += *at == '[' || *at == '{' ? 1 : -1;
            ++at;
        }
        if (at == nullptr || depth == 0) return at;
    }
    return nullptr;
}

bool unescapeJson(std::string_view inside, PodVector<char>& out) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    while (true) {
        const char* escape = findByte(inside.begin(), inside.end(), '\\');
        out.append({inside.begin(), escape});
        inside = {escape, inside.end()};
        if (inside.size() < 2) return inside.empty();
        if (const size_t letter = kLetters.find(inside[1]); letter != std::string_view::npos) {
            out.push_back(kMeanings[letter]);
            inside.remove_prefix(2);
        } else if (!unescapeCodePoint(inside, out)) {
            return false;
        }
    }
}

std::string_view jsonStringText(std::string_view quoted, PodVector<char>& scratch) {
    const std::string_view inside(quoted.begin() + 1, quoted.end() - 1);
    if (findByte(inside.begin(), inside.end(), '\\') == inside.end()) return inside;
    scratch.clear();
    if (!unescapeJson(inside, scratch)) {
        fail(ErrorCode::CANNOT_PARSE_ESCAPE_SEQUENCE, "The JSON string {} has an invalid escape", quoted.substr(0, 80));
    }
    return std::string_view(scratch);
}

std::string_view JsonCursor::key(PodVector<char>& scratch) {
    if (peek() != '"') refuse("a name in double quotes");
    const std::string_view name = jsonStringText(value(), scratch);
    expect(':');
    return name;
}

void JsonCursor::refuse(std::string_view expected) const {
    fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected {}, but found {}", expected,
         at_ == end_ ? "the end of the data" : quote(std::string_view(at_, end_).substr(0, 40)));
}

}  // namespace millrace
