#pragma once

#include "expression/RowKernel.h"

// What the string functions share. Functions on UTF-8 never fail on invalid text: a character is a byte with the
// continuation bytes that follow it.

namespace millrace {

class ColumnBuilder;

/// What positions and lengths count.
enum class TextUnit : UInt8 { Byte, Character };

constexpr bool isContinuation(char byte) { return (static_cast<UInt8>(byte) & 0xC0) == 0x80; }

/// Tokens are runs of ASCII letters and digits, and of all characters past ASCII.
constexpr bool isTokenByte(char byte) {
    return static_cast<UInt8>(byte) >= 0x80 || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

size_t countCharacters(std::string_view text);
inline size_t textLength(std::string_view text, TextUnit unit) {
    return unit == TextUnit::Byte ? text.size() : countCharacters(text);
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
void appendCodePoint(Text& out, Int32 codePoint);

/// Whether padded text has no byte past ASCII.
inline bool isAscii(std::string_view text) {
    using Block = char __attribute__((vector_size(16)));
    using Mask = bool __attribute__((ext_vector_type(16)));
    constexpr size_t kStride = 64;
    for (size_t at = 0; at < text.size(); at += kStride) {
        UInt64 high = 0;
        for (size_t part = 0; part < kStride; part += sizeof(Block)) {
            Block block;
            std::memcpy(&block, text.data() + at + part, sizeof(block));
            high |= UInt64{std::bit_cast<UInt16>(__builtin_convertvector(block < 0, Mask))} << part;
        }
        if (high != 0 && at + std::countr_zero(high) < text.size()) return false;
    }
    return true;
}

/// Of padded text.
bool isValidUtf8(std::string_view text);

/// Which bytes are of some kind.
class ByteSet {
public:
    constexpr explicit ByteSet(std::string_view members) {
        for (const char byte : members) has_[static_cast<UInt8>(byte)] = true;
    }
    explicit ByteSet(bool (*belongs)(char)) {
        for (size_t byte = 0; byte < has_.size(); ++byte) has_[byte] = belongs(static_cast<char>(byte));
    }
    constexpr bool operator()(char byte) const { return has_[static_cast<UInt8>(byte)]; }

private:
    std::array<bool, 256> has_{};
};

/// A String or FixedString argument, flat and in the String layout.
ColumnPtr flatStrings(const ColumnPtr& column);

/// The bytes of all the rows of a String or Fixed column.
std::string_view allBytes(const Column& column);

/// A column with the row lengths of `like`, and other bytes.
ColumnPtr withBytes(const Column& like, Text&& bytes);

void requireText(const Call& call, size_t index);

/// Makes an argument an Int64 position or count, or adds `fallback` if the call ends before it.
void bindCount(Call& call, size_t index, Int64 fallback = 0);

/// One row of a kernel's input, for functions whose arguments or results are not of a fixed C++ type.
struct InputRow {
    const KernelInput& input;
    size_t row;

    std::string_view text(size_t index) const {
        const Column::Cell cell = input[index].cell(row);
        return cell.column.bytesAt(cell.row);
    }
    Int64 integer(size_t index) const { return *reinterpret_cast<const Int64*>(text(index).data()); }
};

/// A kernel that appends each row's result to a builder.
Kernel buildingKernel(const DataType& result, std::function<void(const InputRow&, ColumnBuilder&)> write);

/// For one row of a result, which is refused before it is built.
inline constexpr size_t kMostTextBytes = size_t{1} << 30;
[[noreturn]] void refuseTextSize(UInt128 bytes);
inline void checkTextSize(UInt128 bytes) {
    if (bytes > kMostTextBytes) refuseTextSize(bytes);
}

}  // namespace millrace
