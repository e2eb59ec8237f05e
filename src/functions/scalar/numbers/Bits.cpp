#include "columns/ColumnOperations.h"
#include "functions/scalar/Pairwise.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// Casts two integers to the wider one's width, signed if either is.
DataType bindBitOperands(Call& call) {
    for (size_t i = 0; i < 2; ++i) {
        if (call.type(i).is(TypeId::IPv4)) call.cast(i, TypeId::UInt32);
        if (call.type(i).is(TypeId::IPv6)) call.cast(i, TypeId::UInt128);
        call.require(i, call.type(i).isInteger(), "an integer");
    }
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    return DataType::integer(hasSign(left) || hasSign(right), std::max(left.width(), right.width()));
}

/// Bitwise operations are the same on bytes as on wider values.
Binding bitwise(PairLoop onBytes) {
    return [onBytes](Call& call) {
        const DataType type =
            call.type(0).isText() && call.type(0) == call.type(1) ? call.type(0) : bindBitOperands(call);
        call.castAll(type);
        const Kernel kernel = [onBytes, strings = type.isString()](const KernelInput& input) {
            const Columns operands = flatten(input.columns);
            for (size_t row = 0; strings && row < input.rows; ++row) {
                if (operands[0]->bytesAt(row).size() == operands[1]->bytesAt(row).size()) continue;
                fail(ErrorCode::BAD_ARGUMENTS, "A bitwise operation needs strings of equal lengths");
            }
            PodVector<char> out(allBytes(*operands[0]).size());
            onBytes(allBytes(*operands[0]).data(), allBytes(*operands[1]).data(), out.data(), out.size());
            return withBytes(*operands[0], std::move(out));
        };
        return call.returns(type, kernel);
    };
}

ExprPtr bindBitNot(Call& call) {
    const DataType type = call.type(0).is(TypeId::Bool) ? TypeId::UInt8 : call.type(0);
    call.require(0, type.isInteger() || type.isText(), "an integer or a string");
    return call.returns(type, [](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        PodVector<char> bytes{std::span(allBytes(*column))};
        std::ranges::transform(bytes, bytes.begin(), std::bit_not<>());
        return withBytes(*column, std::move(bytes));
    });
}

void checkShift(Int64 count) {
    if (count < 0) fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Cannot shift by {} bits", count);
}

/// Appends `size` bytes of a big-endian string of bits, from bit `first` on. Bits outside it are zero.
void appendBits(Text& out, std::string_view bytes, Int64 first, size_t size) {
    const auto byteAt = [&](Int64 index) {
        return index < 0 || index >= std::ssize(bytes) ? 0 : static_cast<UInt8>(bytes[index]);
    };
    for (Int64 index = first >> 3; size-- > 0; ++index) {
        out.push_back(static_cast<char>(((byteAt(index) << 8) | byteAt(index + 1)) >> (8 - (first & 7))));
    }
}

/// A String grows or shrinks with its bits, and a FixedString keeps its length.
ExprPtr bindTextShift(Call& call, bool left) {
    const DataType type = call.type(0);
    const ExprPtr shifted =
        bindRows(call, [left, fixed = !type.isString()](Text& out, std::string_view bytes, Int64 count) {
            checkShift(count);
            count = std::min(count, 8 * std::ssize(bytes));
            if (!fixed && count == 8 * std::ssize(bytes)) return;
            const Int64 growth = left ? (count + 7) / 8 : -(count / 8);
            const Int64 added = fixed ? 0 : growth;
            appendBits(out, bytes, (left ? count : -count) - (8 * added), bytes.size() + added);
        });
    return convertTo(call, shifted, type);
}

/// Positions count from 1, or back from -1. A negative length leaves that many bits off the end.
void bitSlice(Text& out, std::string_view bytes, Int64 position, Int64 length) {
    const Int64 size = 8 * std::ssize(bytes);
    const Int128 start = position > 0 ? position - 1 : size + position;
    const auto begin = static_cast<Int64>(std::clamp<Int128>(start, 0, size));
    const auto end = static_cast<Int64>(std::clamp<Int128>(length < 0 ? size + length : start + length, begin, size));
    if (position == 0 || begin == end) return;
    appendBits(out, bytes, begin, divideRoundingUp(end - begin, 8));
    out.back() = static_cast<char>(out.back() & (0xFF << ((begin - end) & 7)));
}

enum class Shift : UInt8 { Left, Right, RotateLeft, RotateRight };

template <class T>
Kernel shiftKernel(Shift shift, const DataType& type) {
    return rowKernel(
        [shift, isSigned = hasSign(type), bits = static_cast<Int64>(8 * type.width())](T x, Int64 count) -> T {
            if (shift == Shift::RotateLeft || shift == Shift::RotateRight) {
                const Int64 by = (shift == Shift::RotateLeft ? count : -count) & (bits - 1);
                x &= ~T{0} >> ((8 * sizeof(T)) - bits);
                return (x << by) | (x >> ((bits - by) & (bits - 1)));
            }
            checkShift(count);
            if (count >= bits) return 0;
            if (shift == Shift::Left) return x << count;
            return isSigned ? static_cast<std::make_signed_t<T>>(x) >> count : x >> count;
        });
}

Binding shifting(Shift shift) {
    return [shift](Call& call) {
        if (call.type(0).isText() && shift <= Shift::Right) return bindTextShift(call, shift == Shift::Left);
        const DataType type = bindBitOperands(call);
        const DataType wide = DataType::integer(false, std::max(type.width(), sizeof(UInt64)));
        call.cast(0, wide);
        call.cast(1, TypeId::Int64);
        const Kernel kernel =
            wide.is(TypeId::UInt64) ? shiftKernel<UInt64>(shift, type) : shiftKernel<UInt128>(shift, type);
        return convertTo(call, call.returns(wide, kernel), type);
    };
}

ExprPtr bindBitTest(Call& call) {
    for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isInteger(), "an integer");
    call.cast(1, TypeId::Int64);
    return call.returns(TypeId::UInt8, rowKernel([](std::string_view bytes, Int64 bit) {
                            if (bit < 0 || bit >= 8 * std::ssize(bytes)) {
                                fail(ErrorCode::PARAMETER_OUT_OF_BOUND, "A number of {} bits has no bit {}",
                                     8 * bytes.size(), bit);
                            }
                            return ((bytes[bit / 8] >> (bit % 8)) & 1) != 0;
                        }));
}

Binding bitTests(std::string_view connective) {
    return [connective](Call& call) {
        Exprs tests;
        for (size_t i = 1; i < call.size(); ++i) tests.push_back(call.apply("bitTest", {call[0], call[i]}));
        return combineAll(call, connective, tests);
    };
}

ExprPtr bindBitCount(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger() || type.isFloat() || type.isText(), "a number or a string");
    ExprPtr count = call.returns(TypeId::UInt64, rowKernel([](std::string_view bytes) {
                                     UInt64 ones = 0;
                                     for (const char byte : bytes) ones += std::popcount(static_cast<UInt8>(byte));
                                     return ones;
                                 }));
    if (type.isString()) return count;
    return convertTo(call, count, type.isText() ? TypeId::UInt16 : TypeId::UInt8);
}

ExprPtr bindHammingDistance(Call& call) {
    for (size_t i = 0; i < 2; ++i) {
        if (call.type(i).isInteger() && call.type(i).width() < sizeof(UInt64)) call.cast(i, TypeId::UInt64);
    }
    return call.apply("bitCount", {call.apply("bitXor", call.arguments())});
}

ExprPtr bindByteSwap(Call& call) {
    call.require(0, call.type(0).isInteger(), "an integer");
    return call.returns(call.type(0), [](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        PodVector<char> bytes{std::span(allBytes(*column))};
        for (char* at = bytes.begin(); at != bytes.end(); at += column->width()) std::reverse(at, at + column->width());
        return withBytes(*column, std::move(bytes));
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"bitAnd",
                  "a, b",
                  "The bits that are set in both.",
                  "bitAnd(12, 10) => 8",
                  {2},
                  bitwise(pairLoop<UInt8, std::bit_and<>>)});
    registry.add({"bitOr",
                  "a, b",
                  "The bits that are set in either.",
                  "bitOr(12, 10) => 14",
                  {2},
                  bitwise(pairLoop<UInt8, std::bit_or<>>)});
    registry.add({"bitXor",
                  "a, b",
                  "The bits that differ.",
                  "bitXor(12, 10) => 6",
                  {2},
                  bitwise(pairLoop<UInt8, std::bit_xor<>>)});
    registry.add({"bitNot", "x", "Flips every bit.", "bitNot(1) => 254", {1}, bindBitNot});
    registry.add(
        {"bitShiftLeft", "x, count", "Moves the bits up.", "bitShiftLeft(3, 2) => 12", {2}, shifting(Shift::Left)});
    registry.add({"bitShiftRight",
                  "x, count",
                  "Moves the bits down, keeping any sign.",
                  "bitShiftRight(-8, 1) => -4",
                  {2},
                  shifting(Shift::Right)});
    registry.add({"bitRotateLeft",
                  "x, count",
                  "Moves the bits up, and the top ones round to the bottom.",
                  "bitRotateLeft(129, 1) => 3",
                  {2},
                  shifting(Shift::RotateLeft)});
    registry.add({"bitRotateRight",
                  "x, count",
                  "Moves the bits down, and the bottom ones round to the top.",
                  "bitRotateRight(3, 1) => 129",
                  {2},
                  shifting(Shift::RotateRight)});
    registry.add(
        {"bitTest", "x, bit", "Whether a bit is set. The lowest is bit 0.", "bitTest(5, 2) => 1", {2}, bindBitTest});
    registry.add({"bitTestAll",
                  "x, bit, ...",
                  "Whether all of the bits are set.",
                  "bitTestAll(5, 0, 1) => 0",
                  {2, kAny},
                  bitTests("and")});
    registry.add({"bitTestAny",
                  "x, bit, ...",
                  "Whether any of the bits is set.",
                  "bitTestAny(5, 0, 1) => 1",
                  {2, kAny},
                  bitTests("or")});
    registry.add({"bitCount", "x", "The number of bits that are set.", "bitCount(13) => 3", {1}, bindBitCount});
    registry.add({"bitHammingDistance",
                  "a, b",
                  "The number of bits that differ.",
                  "bitHammingDistance(12, 10) => 2",
                  {2},
                  bindHammingDistance});
    registry.add({"byteSwap*", "x", "Reverses the bytes of an integer.", "byteSwap(258) => 513", {1}, bindByteSwap});
    registry.add({"bitSlice",
                  "text, position[, length]",
                  "As substring, in bits. The last byte is filled with zeros.",
                  "hex(bitSlice('abc', 5, 8)) => 16",
                  {2, 3},
                  [](Call& call) {
                      bindCount(call, 2, std::numeric_limits<Int64>::max());
                      return bindRows(call, [](Text& out, std::string_view bytes, Int64 position, Int64 length) {
                          bitSlice(out, bytes, position, length);
                      });
                  }});
}

const FunctionFamily kFamily("Bits", define);

}  // namespace
}  // namespace millrace
