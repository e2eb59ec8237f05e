#include "functions/scalar/strings/Text.h"

#include <simdutf.h>
#include <utf8proc.h>

#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"

namespace millrace {

bool isValidUtf8(std::string_view text) { return isAscii(text) || simdutf::validate_utf8(text.data(), text.size()); }

size_t countCharacters(std::string_view text) { return text.size() - std::ranges::count_if(text, isContinuation); }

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

std::string_view allBytes(const Column& column) {
    if (column.layout() == Column::Layout::Fixed) return {column.chars(), column.size() * column.width()};
    return {column.chars() + column.offsets().front(), column.chars() + column.offsets().back()};
}

ColumnPtr withBytes(const Column& like, Text&& bytes) {
    if (like.layout() == Column::Layout::Fixed) return Column::fixed(std::move(bytes), like.width());
    const UInt64 first = like.offsets().front();
    if (first == 0) return Column::strings(like.offsetsBuffer(), std::move(bytes));
    PodVector<UInt64> offsets(like.offsets());
    for (UInt64& offset : offsets) offset -= first;
    return Column::strings(std::move(offsets), std::move(bytes));
}

void requireText(const Call& call, size_t index) { call.require(index, call.type(index).isText(), "a string"); }

void bindCount(Call& call, size_t index, Int64 fallback) {
    if (index == call.size()) call.append(makeConstant(TypeId::Int64, Value(fallback)));
    call.require(index, call.type(index).isInteger() || call.type(index).isFloat(), "an integer");
    call.cast(index, TypeId::Int64);
}

Kernel buildingKernel(const DataType& result, std::function<void(const InputRow&, ColumnBuilder&)> write) {
    return [result, write = std::move(write)](const KernelInput& input) {
        ColumnBuilder out(result);
        out.reserve(input.rows);
        for (size_t row = 0; row < input.rows; ++row) write({.input = input, .row = row}, out);
        return out.finish();
    };
}

void refuseTextSize(UInt128 bytes) {
    fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A string of {} bytes is over the limit of {}", bytes, kMostTextBytes);
}

}  // namespace millrace
