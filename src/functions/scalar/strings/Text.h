#pragma once

#include "expression/RowKernel.h"
#include "functions/scalar/strings/Utf8.h"

// What the string functions share.

namespace millrace {

/// Tokens are runs of ASCII letters and digits, and of all characters past ASCII.
inline constexpr ByteSet kTokenBytes([](char byte) {
    const int lower = byte | 0x20;
    return static_cast<UInt8>(byte) >= 0x80 || (byte >= '0' && byte <= '9') || (lower >= 'a' && lower <= 'z');
});

inline bool hasOnlyTokenBytes(std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return kTokenBytes.contains(byte); });
}

/// A String or FixedString argument, flat and in the String layout.
ColumnPtr flatStrings(const ColumnPtr& column);

/// The bytes of all the rows of a String or Fixed column.
std::string_view allBytes(const Column& column);

/// A column with the row lengths of `like`, and other bytes.
ColumnPtr withBytes(const Column& like, Text&& bytes);

/// Copies padded text, except that `rewrite(at)` appends what stands for the text at each of the `special` bytes, and
/// returns where to go on from.
void appendRewritten(Text& out, std::string_view text, const ByteSet& special, auto rewrite) {
    for (const char* at = text.begin();; at = rewrite(at)) {
        const char* plain = std::exchange(at, special.find(at, text.end()));
        appendPadded(out, {plain, at});
        if (at == text.end()) return;
    }
}

void requireText(const Call& call, size_t index);

/// Makes an argument an Int64 position or count, or adds `fallback` if the call ends before it.
void bindCount(Call& call, size_t index, Int64 fallback = 0);

/// For one row of a result, which is refused before it is built.
inline constexpr size_t kMostTextBytes = size_t{1} << 30;
[[noreturn]] void refuseTextSize(UInt128 bytes);
inline void checkTextSize(UInt128 bytes) {
    if (bytes > kMostTextBytes) refuseTextSize(bytes);
}

}  // namespace millrace
