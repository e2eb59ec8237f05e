#include "columns/ColumnOperations.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// Checks for two integers, and returns the type of the wider one, signed if either is.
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
        if (const size_t width = type.width(); type.isInteger()) {
            const auto loop = [=](const void* left, const void* right, void* out, size_t rows) {
                onBytes(left, right, out, rows * width);
            };
            return call.returns(type, blockKernel(loop, width, {0, 1}));
        }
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

void invertBytes(const void* bytes, void* out, size_t size) {
    vectorized([size, from = static_cast<const char*>(bytes), to = static_cast<char*>(out)] {
        for (size_t i = 0; i < size; ++i) to[i] = static_cast<char>(~from[i]);
    });
}

ExprPtr bindBitNot(Call& call) {
    const DataType type = call.type(0).is(TypeId::Bool) ? TypeId::UInt8 : call.type(0);
    call.require(0, type.isInteger() || type.isText(), "an integer or a string");
    if (const size_t width = type.width(); type.isInteger()) {
        const auto loop = [=](const void* numbers, const void* /*second*/, void* out, size_t rows) {
            invertBytes(numbers, out, rows * width);
        };
        return call.returns(type, blockKernel(loop, width, {0}));
    }
    return call.returns(type, [](const KernelInput& input) {
        const ColumnPtr column = input.flat(0);
        PodVector<char> bytes(allBytes(*column).size());
        invertBytes(allBytes(*column).data(), bytes.data(), bytes.size());
        return withBytes(*column, std::move(bytes));
    });
}

[[noreturn]] void refuseShift(Int64 count) { fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Cannot shift by {} bits", count); }

/// Appends `size` bytes of a big-endian string of bits, from bit `first` on. Bits outside it are zero.
void appendBits(Text& out, std::string_view bytes, Int64 first, size_t size) {
    const auto byteAt = [&](Int64 index) {
        return index < 0 || index >= std::ssize(bytes) ? 0 : static_cast<UInt8>(bytes[index]);
    };
    for (Int64 index = first >> 3; char& byte : std::span(out.extend(size), size)) {
        byte = static_cast<char>(((byteAt(index) << 8) | byteAt(index + 1)) >> (8 - (first & 7)));
        ++index;
    }
}

/// A String grows or shrinks with its bits, and a FixedString keeps its length.
ExprPtr bindTextShift(Call& call, bool left) {
    const DataType type = call.type(0);
    const ExprPtr text =
        bindRows(call, [left, fixed = !type.isString()](Text& out, std::string_view bytes, Int64 count) {
            if (count < 0) refuseShift(count);
            count = std::min(count, 8 * std::ssize(bytes));
            if (!fixed && count == 8 * std::ssize(bytes)) return;
            const Int64 growth = left ? (count + 7) / 8 : -(count / 8);
            const Int64 added = fixed ? 0 : growth;
            appendBits(out, bytes, (left ? count : -count) - (8 * added), bytes.size() + added);
        });
    return convertTo(call, text, type);
}

/// Positions count from 1, or back from -1. A negative length leaves that many bits off the end.
void bitSlice(Text& out, std::string_view bytes, Int64 position, Int64 length) {
    const Int64 size = 8 * std::ssize(bytes);
    const Int64 start = position > 0 ? std::min(position - 1, size) : size + position;
    const Int64 begin = std::max<Int64>(start, 0);
    const Int64 reach = start < 0 ? start + length : start + std::min(length, size);
    const Int64 end = std::clamp(length < 0 ? size + length : reach, begin, size);
    if (position == 0 || begin == end) return;
    appendBits(out, bytes, begin, divideRoundingUp(end - begin, 8));
    out.back() = static_cast<char>(out.back() & (0xFF << ((begin - end) & 7)));
}

enum class Shift : UInt8 { Left, Right, RotateLeft, RotateRight };

/// Works in a T that may be wider than `type`, whose values are extended with their sign.
template <class T>
Formula shifted(const Formula& number, const Formula& count, Shift shift, const DataType& type) {
    constexpr T kLast = (8 * sizeof(T)) - 1;
    const T bits = 8 * type.width();
    if (shift == Shift::Left) {
        return inVectors([bits](T x, T by) -> T { return by < bits ? x << (by & kLast) : 0; }, number, count);
    }
    if (shift == Shift::Right) {
        if (!hasSign(type)) {
            return inVectors([bits](T x, T by) -> T { return by < bits ? x >> (by & kLast) : 0; }, number, count);
        }
        const auto down = [bits](std::make_signed_t<T> x, T by) -> T { return by < bits ? x >> (by & kLast) : 0; };
        return inVectors(down, number, count);
    }
    const T flip = shift == Shift::RotateLeft ? 0 : ~T{0};
    const auto rotate = [bits, flip, own = ~T{0} >> (kLast + 1 - bits)](T x, T by) -> T {
        const T left = ((by ^ flip) - flip) & (bits - 1);
        return (x << left) | ((x & own) >> ((bits - left) & (bits - 1)));
    };
    return inVectors(rotate, number, count);
}

Binding shifting(Shift shift) {
    return [shift](Call& call) {
        const bool rotates = shift > Shift::Right;
        if (call.type(0).isText() && !rotates) return bindTextShift(call, shift == Shift::Left);
        const DataType type = bindBitOperands(call);
        Formula count = Formula::argument(call, 1);
        if (!rotates)
            count = requireWithin(count, IntegerRange::of(Physical::UInt128),
                                  [](const Value& by) { refuseShift(by.as<Int64>()); });
        const auto inLanes = [&]<class T>() { return shifted<T>(Formula::argument(call, 0), count, shift, type); };
        return dispatchLane(type.width(), inLanes).bind(call, type);
    };
}

ExprPtr bindBitTest(Call& call) {
    for (size_t i = 0; i < 2; ++i) call.require(i, call.type(i).isInteger(), "an integer");
    const size_t bits = 8 * call.type(0).width();
    const auto refuse = [bits](const Value& bit) {
        fail(ErrorCode::PARAMETER_OUT_OF_BOUND, "A number of {} bits has no bit {}", bits, bit.as<Int64>());
    };
    const Formula position = requireWithin(Formula::argument(call, 1), {.least = 0, .most = bits - 1}, refuse);
    const auto test = [&]<class T>() {
        return inVectors([](T x, T bit) -> UInt8 { return (x >> bit) & 1; }, Formula::argument(call, 0), position);
    };
    return dispatchLane(call.type(0).width(), test).bind(call, TypeId::UInt8);
}

Binding bitTests(std::string_view connective) {
    return [connective](Call& call) {
        Exprs tests;
        for (size_t i = 1; i < call.size(); ++i) tests.push_back(call.apply("bitTest", {call[0], call[i]}));
        return combineAll(call, connective, tests);
    };
}

/// An argument of fixed width, as an unsigned integer.
Formula bitsOf(const Call& call) { return Formula::argument(0, DataType::integer(false, call.type(0).width())); }

ExprPtr bindBitCount(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger() || type.isFloat() || type.isText(), "a number or a string");
    if (!type.isText()) {
        const auto count = [&]<class T>() {
            return inVectors([](T x) -> UInt8 { return std::popcount(x); }, bitsOf(call));
        };
        return dispatchLane(type.width(), count).bind(call, TypeId::UInt8);
    }
    const ExprPtr count = bindRows(call, [](std::string_view bytes) {
        UInt64 ones = 0;
        for (const char byte : bytes) ones += std::popcount(static_cast<UInt8>(byte));
        return ones;
    });
    return type.isString() ? count : convertTo(call, count, TypeId::UInt16);
}

ExprPtr bindHammingDistance(Call& call) {
    // A sign fills all 64 bits.
    const bool anySigned = hasSign(call.type(0)) || hasSign(call.type(1));
    for (size_t i = 0; i < 2; ++i) {
        if (anySigned && call.type(i).isInteger() && call.type(i).width() < sizeof(UInt64))
            call.cast(i, TypeId::UInt64);
    }
    return call.apply("bitCount", {call.apply("bitXor", call.arguments())});
}

ExprPtr bindByteSwap(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger(), "an integer");
    const auto swap = [&]<class T>() {
        const unsigned spare = 8 * (sizeof(T) - type.width());
        return inVectors([spare](T x) { return std::byteswap(x) >> spare; }, bitsOf(call));
    };
    return dispatchLane(type.width(), swap).bind(call, type);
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
