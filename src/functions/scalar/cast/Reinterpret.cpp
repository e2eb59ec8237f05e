#include "base/ByteScan.h"
#include "columns/ColumnBuilder.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/cast/Converter.h"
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

/// Measures all rows before it copies any, so that no copy waits for a search.
ColumnPtr cutToZero(const KernelInput& input) {
    const TextRows texts(input[0]);
    PodVector<UInt64> offsets(input.rows + 1);
    UInt64* ends = offsets.data();
    UInt64 size = ends[0] = 0;
    for (size_t row = 0, rows = input.rows; row < rows; ++row) {
        const std::string_view text = texts[row];
        ends[row + 1] = size += findByte(text.begin(), text.end(), '\0') - text.begin();
    }
    Text chars(size);
    char* out = chars.data();
    for (size_t row = 0, rows = input.rows; row < rows && size != 0; ++row) {
        copyPadded<kShortText>({texts[row].data(), ends[row + 1] - ends[row]}, out + ends[row]);
    }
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
