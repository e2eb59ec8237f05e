#include "functions/scalar/strings/Text.h"

#include "columns/ColumnOperations.h"

namespace millrace {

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

void refuseTextSize(UInt128 bytes) {
    fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A string of {} bytes is over the limit of {}", bytes, kMostTextBytes);
}

}  // namespace millrace
