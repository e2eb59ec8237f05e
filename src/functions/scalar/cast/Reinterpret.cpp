#include "columns/ColumnBuilder.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/cast/Converter.h"
#include "functions/scalar/strings/ByteSet.h"
#include "functions/scalar/strings/Text.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

ColumnPtr split(const Column& column, const DataType& type) {
    ColumnBuilder builder(type);
    for (size_t row = 0; row < column.size(); ++row) {
        const std::string_view bytes = column.bytesAt(row);
        if (bytes.size() % type.element().width() != 0) {
            fail(ErrorCode::BAD_ARGUMENTS, "Cannot reinterpret {} bytes as {}", bytes.size(), type);
        }
        builder.child().bytes().append(bytes);
        builder.endArray();
    }
    return builder.finish();
}

ExprPtr bindReinterpret(Call& call, const DataType& type) {
    const DataType from = call.type(0);
    call.require(0, from.width() > 0 || from.isString(), "a string or a value of fixed size");
    if (type.isString() && !type.isNullable()) {
        if (from.isString()) return call[0];
        return call.returns(type, rowKernel([](std::string_view bytes) { return withoutTrailingZeros(bytes); }));
    }
    const DataType& unit = type.isArray() ? type.element() : type;
    if (unit.width() == 0 || unit.isNullable() || unit.isEnum() || unit.is(TypeId::Bool) || unit.isNothing()) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Cannot reinterpret {} as {}", from, type);
    }
    return call.returns(type, [type](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        if (type.isArray()) return split(*column, type);
        const bool fits = column->layout() == Column::Layout::Fixed && column->width() == type.width();
        return fits ? column : cutOrPad(*column, type.width());
    });
}

/// Each block is copied as it is searched, and the next row overwrites what came after the cut.
ColumnPtr cutToZero(const KernelInput& input) {
    const ColumnPtr strings = flatStrings(input.columns[0]);
    Text chars(allBytes(*strings).size() + 1);
    PodVector<UInt64> offsets(strings->size() + 1);
    const char* const in = strings->chars();
    const UInt64* bounds = strings->offsets().data();
    char* const out = chars.data();
    UInt64 size = offsets[0] = 0;
    for (UInt64& offset : std::span(offsets).subspan(1)) {
        size_t at = *bounds++;
        const size_t end = *bounds;
        for (size_t kept = sizeof(ByteBlock); kept == sizeof(ByteBlock); at += kept, size += kept) {
            const ByteBlock block = loadBlock(in + at);
            std::memcpy(out + size, &block, sizeof(block));
            kept = std::min<size_t>(std::countr_zero(bitsOf(block == 0) | (1U << sizeof(block))), end - at);
        }
        offset = size;
    }
    chars.resize(size);
    return Column::strings(std::move(offsets), std::move(chars));
}

ExprPtr bindCutToZero(Call& call) {
    call.require(0, call.type(0).isText(), "a string");
    return call.returns(TypeId::String, cutToZero);
}

void define(FunctionRegistry& registry) {
    registry.add({"reinterpret",
                  "x, type",
                  "The bytes of a value, read as another type.",
                  "reinterpret(toInt8(-1), 'UInt8') => 255",
                  {2},
                  [](Call& call) { return bindReinterpret(call, parseType(call.constantString(1))); }});
    for (const DataType type :
         {TypeId::UInt8, TypeId::UInt16, TypeId::UInt32, TypeId::UInt64, TypeId::UInt128, TypeId::Int8, TypeId::Int16,
          TypeId::Int32, TypeId::Int64, TypeId::Int128, TypeId::Float32, TypeId::Float64, TypeId::Date,
          TypeId::DateTime, TypeId::UUID, TypeId::String}) {
        const std::string_view name = registry.keep("reinterpretAs" + type.name());
        registry.add({name,
                      "x",
                      "The bytes of a value, read as this type.",
                      registry.keep(fmt::format("reinterpretAsString({}('a')) => a", name)),
                      {1},
                      [type](Call& call) { return bindReinterpret(call, type); }});
    }
    registry.add({"reinterpretAsFixedString",
                  "x",
                  "All the bytes of a value of fixed size.",
                  "reinterpretAsFixedString(toUInt16(97)) => a\\0",
                  {1},
                  [](Call& call) {
                      call.require(0, call.type(0).width() > 0, "a value of fixed size");
                      return bindReinterpret(call, DataType::fixedString(call.type(0).width()));
                  }});
    registry.add({"toStringCutToZero",
                  "text",
                  "Text up to its first zero byte.",
                  "toStringCutToZero('ab\\0c') => ab",
                  {1},
                  bindCutToZero});
}

const FunctionFamily kFamily("Type conversion", define);

}  // namespace
}  // namespace millrace
