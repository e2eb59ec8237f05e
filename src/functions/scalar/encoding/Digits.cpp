#include "functions/scalar/encoding/Digits.h"

#include "base/Sequence.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"

namespace millrace {
namespace {

/// Which of a value's bytes are spelled, and in what order.
enum class ByteOrder : UInt8 { Stored, Integer, Uuid };

ByteOrder byteOrderOf(const DataType& type) {
    if (type.is(TypeId::UUID)) return ByteOrder::Uuid;
    return isInteger(type.physical()) && !type.isDecimal() ? ByteOrder::Integer : ByteOrder::Stored;
}

/// `Bits` is 1 or 4.
template <unsigned Bits>
void appendDigits(Text& out, std::string_view bytes, ByteOrder order) {
    if (order == ByteOrder::Integer) bytes = bytes.substr(0, std::max<size_t>(bytes.find_last_not_of('\0') + 1, 1));
    char* to = out.extend(bytes.size() * 8 / Bits);
    for (size_t i = 0; i < bytes.size(); ++i) {
        const size_t reversed = order == ByteOrder::Uuid ? i ^ 7 : bytes.size() - 1 - i;
        const auto byte = static_cast<UInt8>(bytes[order == ByteOrder::Stored ? i : reversed]);
        for (unsigned shift = 8; shift != 0; shift -= Bits) *to++ = kHexDigits[(byte >> (shift - Bits)) % (1U << Bits)];
    }
}

template <unsigned Bits>
ExprPtr bindDigits(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.physical() < Physical::Array && !type.isEnum() && !type.is(TypeId::DateTime64),
                 "a number, a string, a date or an address");
    return call.returns(TypeId::String, rowKernel([order = byteOrderOf(type)](Text& out, std::string_view bytes) {
                            appendDigits<Bits>(out, bytes, order);
                        }));
}

/// If the digits do not fill whole bytes, the first byte is the short one.
void appendBytes(Text& out, std::string_view digits, unsigned bits) {
    unsigned byte = 0;
    size_t left = digits.size() * bits;
    for (const char digit : digits) {
        byte = (byte << bits) + (bits == 1 ? static_cast<unsigned>(digit != '0') : hexValue(digit));
        left -= bits;
        if (left % 8 == 0) out.push_back(static_cast<char>(std::exchange(byte, 0)));
    }
}

ExprPtr bindChar(Call& call) {
    for (size_t i = 0; i < call.size(); ++i) {
        call.require(i, call.type(i).isInteger() || call.type(i).isFloat(), "a number");
        call.cast(i, TypeId::Int64);
    }
    return call.returns(TypeId::String, [](const KernelInput& input) {
        PodVector<char> chars(input.rows * input.size());
        for (size_t i = 0; i < input.size(); ++i) {
            const ColumnPtr codes = input.flat(i);
            char* out = chars.data() + i;
            for (const size_t step = input.size(); const Int64 code : codes->values<Int64>())
                *std::exchange(out, out + step) = static_cast<char>(code);
        }
        PodVector<UInt64> offsets(input.rows + 1);
        fillPadded(offsets.data(), offsets.size(), 0, input.size());
        return Column::strings(std::move(offsets), std::move(chars));
    });
}

/// An array with an element for each set bit: its position, or else its value.
Binding setBits(bool positions) {
    return [positions](Call& call) {
        call.require(0, call.type(0).isInteger(), "an integer");
        const DataType element = positions ? TypeId::UInt64 : call.type(0);
        return call.returns(DataType::array(element), [positions, width = element.width()](const KernelInput& input) {
            const ColumnPtr numbers = input.flat(0);
            PodVector<char> elements;
            PodVector<UInt64> offsets(1, 0);
            for (size_t row = 0; row < input.rows; ++row) {
                UInt128 bits = 0;
                numbers->bytesAt(row).copy(reinterpret_cast<char*>(&bits), sizeof(bits));
                for (; bits != 0; bits &= bits - 1) {
                    const UInt128 value = positions ? std::countr_zero(bits) : bits & -bits;
                    std::memcpy(elements.extend(width), &value, sizeof(value));
                }
                offsets.push_back(elements.size() / width);
            }
            return Column::array(std::move(offsets), Column::fixed(std::move(elements), width));
        });
    };
}

ExprPtr bindBitmaskToList(Call& call) {
    return call.apply("arrayStringConcat", {call.apply("bitmaskToArray", {call[0]}), stringLiteral(",")});
}

void define(FunctionRegistry& registry) {
    registry.add({"hex*",
                  "x",
                  "A number or a string in hexadecimal, two digits for each byte.",
                  "hex(258) => 0102",
                  {1},
                  bindDigits<4>});
    registry.add({"bin*",
                  "x",
                  "A number or a string in binary, eight digits for each byte.",
                  "bin(5) => 00000101",
                  {1},
                  bindDigits<1>});
    registry.add({"unhex*",
                  "digits",
                  "The bytes that hexadecimal digits spell.",
                  "unhex('4F6b') => Ok",
                  {1},
                  perRow([](Text& out, std::string_view digits) { appendBytes(out, digits, 4); })});
    registry.add({"unbin*",
                  "digits",
                  "The bytes that binary digits spell.",
                  "unbin('1000001') => A",
                  {1},
                  perRow([](Text& out, std::string_view digits) { appendBytes(out, digits, 1); })});
    registry.add(
        {"char*", "code, ...", "A string with a byte for each number.", "char(79, 107) => Ok", {1, kAny}, bindChar});
    registry.add({"bitmaskToArray",
                  "n",
                  "The powers of two that add up to an integer.",
                  "bitmaskToArray(22) => [2,4,16]",
                  {1},
                  setBits(false)});
    registry.add({"bitmaskToList",
                  "n",
                  "bitmaskToArray as text with commas.",
                  "bitmaskToList(22) => 2,4,16",
                  {1},
                  bindBitmaskToList});
    registry.add({"bitPositionsToArray",
                  "n",
                  "The positions of an integer's set bits.",
                  "bitPositionsToArray(22) => [1,2,4]",
                  {1},
                  setBits(true)});
}

const FunctionFamily kFamily("Encoding", define);

}  // namespace
}  // namespace millrace
