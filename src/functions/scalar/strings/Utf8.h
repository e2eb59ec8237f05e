#pragma once

#include "base/PodVector.h"
#include "functions/scalar/strings/ByteSet.h"

// Steps through UTF-8. Nothing here fails on invalid text: a character is a byte with the continuation bytes that
// follow it.

namespace millrace {

/// What positions and lengths count.
enum class TextUnit : UInt8 { Byte, Character };

constexpr bool isContinuation(char byte) { return (static_cast<UInt8>(byte) & 0xC0) == 0x80; }

/// A bit for each continuation byte in a word of bytes.
inline UInt64 continuationsAt(const char* at) {
    return bitsWhere(at, [](ByteBlock block) { return (block & 0xC0) == 0x80; });
}

/// Whether padded text has no byte past ASCII.
inline bool isAscii(std::string_view text) {
    for (size_t at = 0; at < text.size(); at += kWordOfBytes) {
        const UInt64 high = bitsWhere(text.data() + at, [](ByteBlock block) { return block >= 0x80; });
        if ((high & lowBits(text.size() - at)) != 0) return false;
    }
    return true;
}

/// Of padded text.
bool isValidUtf8(std::string_view text);

/// Of padded text.
inline size_t textLength(std::string_view text, TextUnit unit) {
    if (unit == TextUnit::Byte) return text.size();
    size_t length = text.size();
    size_t at = 0;
    for (; text.size() - at > kWordOfBytes; at += kWordOfBytes) length -= std::popcount(continuationsAt(&text[at]));
    return length - std::popcount(continuationsAt(text.data() + at) & lowBits(text.size() - at));
}

/// The byte offset that is `count` units after the start, or before the end. It stops at the edge of the text.
inline size_t offsetFromStart(std::string_view text, size_t count, TextUnit unit) {
    if (unit == TextUnit::Byte || count >= text.size()) return std::min(count, text.size());
    size_t offset = 0;
    while (count > 0 && offset < text.size()) {
        ++offset;
        if (offset < text.size() && !isContinuation(text[offset])) --count;
    }
    return offset;
}
inline size_t offsetFromEnd(std::string_view text, size_t count, TextUnit unit) {
    size_t offset = text.size();
    if (unit == TextUnit::Byte) return offset - std::min(count, offset);
    while (count > 0 && offset > 0) {
        if (!isContinuation(text[--offset])) --count;
    }
    return offset;
}

/// Removes and returns the first unit of a text that is not empty.
inline std::string_view takeUnit(std::string_view& text, TextUnit unit) {
    size_t size = 1;
    while (unit == TextUnit::Character && size < text.size() && isContinuation(text[size])) ++size;
    const std::string_view first(text.data(), size);
    text.remove_prefix(size);
    return first;
}

/// The code point that one character's bytes spell, or a negative number if they are invalid.
Int32 codePointOf(std::string_view character);
void appendCodePoint(PodVector<char>& out, Int32 codePoint);

}  // namespace millrace
