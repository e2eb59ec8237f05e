#pragma once

#include "expression/RowKernel.h"

// What the string functions share. Functions on UTF-8 never fail on invalid text: a character is a byte with the
// continuation bytes that follow it.

namespace millrace {

/// What positions and lengths count.
enum class TextUnit : UInt8 { Byte, Character };

constexpr bool isContinuation(char byte) { return (static_cast<UInt8>(byte) & 0xC0) == 0x80; }

size_t textLength(std::string_view text, TextUnit unit);

/// The byte offset that is `count` units after the start, or before the end. It stops at the edge of the text.
size_t offsetFromStart(std::string_view text, size_t count, TextUnit unit);
size_t offsetFromEnd(std::string_view text, size_t count, TextUnit unit);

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
void appendCodePoint(Text& out, Int32 codePoint);

/// Appends bytes of a column, whose padding lets a short copy be a fixed one.
inline void appendPadded(Text& out, std::string_view text) {
    constexpr size_t kShort = 32;
    char* to = out.extend(text.size());
    if (text.size() <= kShort) {
        std::memcpy(to, text.data(), kShort);
    } else {
        std::memcpy(to, text.data(), text.size());
    }
}

/// A String or FixedString argument, flat and in the String layout.
ColumnPtr flatStrings(const ColumnPtr& column);

/// The bytes of all the rows of a String column.
inline std::string_view allBytes(const Column& strings) {
    return {strings.chars() + strings.offsets().front(), strings.chars() + strings.offsets().back()};
}

void requireText(const Call& call, size_t index);

/// Refuses a result of more than a gigabyte for one row, before it is built.
void checkTextSize(UInt128 bytes);

}  // namespace millrace
