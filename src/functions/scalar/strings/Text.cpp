#include "functions/scalar/strings/Text.h"

#include <utf8proc.h>

#include "columns/ColumnOperations.h"

namespace millrace {

size_t textLength(std::string_view text, TextUnit unit) {
    return text.size() - (unit == TextUnit::Byte ? 0 : std::ranges::count_if(text, isContinuation));
}

size_t offsetFromStart(std::string_view text, size_t count, TextUnit unit) {
    if (unit == TextUnit::Byte || count >= text.size()) return std::min(count, text.size());
    std::string_view rest = text;
    for (; count > 0 && !rest.empty(); --count) takeUnit(rest, unit);
    return text.size() - rest.size();
}

size_t offsetFromEnd(std::string_view text, size_t count, TextUnit unit) {
    size_t offset = text.size();
    if (unit == TextUnit::Byte) return offset - std::min(count, offset);
    while (count > 0 && offset > 0) {
        if (!isContinuation(text[--offset])) --count;
    }
    return offset;
}

Int32 codePointOf(std::string_view character) {
    Int32 codePoint = 0;
    const auto size = std::ssize(character);
    return utf8proc_iterate(reinterpret_cast<const UInt8*>(character.data()), size, &codePoint) == size ? codePoint
                                                                                                        : -1;
}

void appendCodePoint(Text& out, Int32 codePoint) {
    const size_t start = out.size();
    const auto size = utf8proc_encode_char(codePoint, reinterpret_cast<UInt8*>(out.extend(4)));
    out.resize(start + size);
}

ColumnPtr flatStrings(const ColumnPtr& column) {
    ColumnPtr flat = flatten(column);
    if (flat->layout() == Column::Layout::String) return flat;
    PodVector<UInt64> offsets(flat->size() + 1);
    for (size_t row = 0; row < offsets.size(); ++row) offsets[row] = row * flat->width();
    return Column::strings(std::move(offsets), flat->dataBuffer());
}

void requireText(const Call& call, size_t index) { call.require(index, call.type(index).isText(), "a string"); }

void checkTextSize(UInt128 bytes) {
    constexpr size_t kLimit = size_t{1} << 30;
    if (bytes > kLimit)
        fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A string of {} bytes is over the limit of {}", bytes, kLimit);
}

}  // namespace millrace
