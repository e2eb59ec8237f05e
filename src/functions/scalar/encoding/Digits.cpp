#include "functions/scalar/encoding/Digits.h"

#include "base/Sequence.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/cast/NumberKernels.h"

namespace millrace {
namespace {

/// Which of a value's bytes are spelled, and in what order.
enum class ByteOrder : UInt8 { Stored, Integer, Uuid };

ByteOrder byteOrderOf(const DataType& type) {
    if (type.is(TypeId::UUID)) return ByteOrder::Uuid;
    return isInteger(type.physical()) && !type.isDecimal() ? ByteOrder::Integer : ByteOrder::Stored;
}

/// The digits of each byte. A digit has `Bits` bits, which is 1 or 4.
template <unsigned Bits>
constexpr auto kSpellings = [] {
    std::array<std::array<char, 8 / Bits>, 256> spellings{};
    for (size_t byte = 0; byte < spellings.size(); ++byte) {
        for (unsigned shift = 8; char& digit : spellings[byte])
            digit = kHexDigits[(byte >> (shift -= Bits)) % (1U << Bits)];
    }
    return spellings;
}();

template <unsigned Bits>
char* spell(UInt8 byte, char* to) {
    std::memcpy(to, kSpellings<Bits>[byte].data(), 8 / Bits);
    return to + (8 / Bits);
}

template <unsigned Bits>
void appendDigits(Text& out, std::string_view bytes, ByteOrder order) {
    if (order == ByteOrder::Integer) bytes = bytes.substr(0, std::max<size_t>(withoutTrailingZeros(bytes).size(), 1));
    char* to = out.extend(bytes.size() * 8 / Bits);
    for (size_t i = 0; i < bytes.size(); ++i) {
        const size_t reversed = order == ByteOrder::Uuid ? i ^ 7 : bytes.size() - 1 - i;
        to = spell<Bits>(bytes[order == ByteOrder::Stored ? i : reversed], to);
    }
}

/// appendDigits() for an integer of up to `Width` bytes, with no branch on its length. It writes into the padding.
template <unsigned Bits, size_t Width>
void appendIntegerDigits(Text& out, UInt64 number) {
    const size_t bytes = (std::bit_width(number | 1) + 7) / 8;
    const UInt64 highFirst = std::byteswap(number) >> (64 - (8 * bytes));
    char* to = out.extend(bytes * 8 / Bits);
    for (size_t i = 0; i < Width; ++i) to = spell<Bits>(highFirst >> (8 * i), to);
}

template <unsigned Bits>
ExprPtr bindDigits(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.physical() < Physical::Array && !type.isEnum() && !type.is(TypeId::DateTime64),
                 "a number, a string, a date or an address");
    const ByteOrder order = byteOrderOf(type);
    if (order != ByteOrder::Integer || type.width() > sizeof(UInt64)) {
        return call.returns(TypeId::String, rowKernel([order](Text& out, std::string_view bytes) {
                                appendDigits<Bits>(out, bytes, order);
                            }));
    }
    call.replace(0, retyped(call[0], DataType::integer(false, type.width())));
    if (type.width() <= sizeof(UInt32))
        return bindRows(call, [](Text& out, UInt32 x) { appendIntegerDigits<Bits, sizeof(x)>(out, x); });
    return bindRows(call, [](Text& out, UInt64 x) { appendIntegerDigits<Bits, sizeof(x)>(out, x); });
}

/// If the digits do not fill whole bytes, the first byte is the short one.
template <unsigned Bits>
void appendBytes(Text& out, std::string_view digits) {
    static constexpr auto kValues = [] {
        std::array<UInt8, 256> values{};
        for (size_t i = 0; i < values.size(); ++i) values[i] = Bits == 1 ? i != '0' : hexValue(static_cast<char>(i));
        return values;
    }();
    constexpr size_t kPerByte = 8 / Bits;
    const auto byteOf = [](const char* first, size_t count) {
        unsigned byte = 0;
        for (size_t i = 0; i < count; ++i) byte = (byte << Bits) + kValues[static_cast<UInt8>(first[i])];
        return static_cast<char>(byte);
    };
    char* to = out.extend(divideRoundingUp(digits.size(), kPerByte));
    size_t at = digits.size() % kPerByte;
    if (at != 0) *to++ = byteOf(digits.data(), at);
#pragma clang loop unroll(disable) vectorize(disable)
    for (; at < digits.size(); at += kPerByte) *to++ = byteOf(&digits[at], kPerByte);
}

ExprPtr bindChar(Call& call) {
    for (size_t i = 0; i < call.size(); ++i) {
        call.require(i, call.type(i).isInteger() || call.type(i).isFloat(), "a number");
        call.cast(i, TypeId::UInt8);
    }
    return call.returns(TypeId::String, [](const KernelInput& input) {
        const size_t length = input.size();
        const size_t rows = input.rows;
        PodVector<char> chars(rows * length);
        for (size_t i = 0; i < length; ++i) {
            const ColumnPtr column = input.flat(i);
            const char* codes = column->chars();
            char* out = chars.data() + i;
#pragma clang loop unroll_count(4) vectorize(disable)
            for (size_t row = 0; row < rows; ++row) out[row * length] = codes[row];
        }
        PodVector<UInt64> offsets(rows + 1);
        fillPadded(offsets.data(), offsets.size(), 0, length);
        return Column::strings(std::move(offsets), std::move(chars));
    });
}

/// For each of some unsigned Ts, an array of the positions of its set bits, or else of their values.
template <class T>
ColumnPtr setBitsOf(const Column& column, bool positions) {
    const std::span<const T> numbers = column.values<T>();
    PodVector<UInt64> offsets(numbers.size() + 1);
    offsets[0] = 0;
    for (size_t row = 0; row < numbers.size(); ++row) offsets[row + 1] = offsets[row] + std::popcount(numbers[row]);
    PodVector<T> elements(offsets.back());
    // Whole groups run on into the next row or the padding, and spare most rows a mispredicted branch.
    constexpr size_t kGroup = kPadding / sizeof(T);
    for (size_t row = 0; row < numbers.size(); ++row) {
        T* out = elements.data() + offsets[row];
        for (T bits = numbers[row]; bits != 0;) {
            for (size_t i = 0; i < kGroup; ++i, bits &= bits - 1)
                *out++ = positions ? std::countr_zero(bits) : bits & -bits;
        }
    }
    return Column::array(std::move(offsets), Column::fixed(std::move(elements)));
}

Binding setBits(bool positions) {
    return [positions](Call& call) {
        const DataType type = call.type(0);
        call.require(0, type.isInteger(), "an integer");
        const Physical element = positions ? Physical::UInt64 : type.physical();
        const Physical own = DataType::integer(false, type.width()).physical();
        const Physical word = std::max(own, Physical::UInt64);
        const auto kernel = [=](const KernelInput& input) {
            const ColumnPtr words = castNumbers(input.flat(0), own, word);
            const ColumnPtr arrays =
                (word == Physical::UInt64 ? setBitsOf<UInt64> : setBitsOf<UInt128>)(*words, positions);
            return Column::array(arrays->offsetsBuffer(), castNumbers(arrays->elements(), word, element));
        };
        return call.returns(DataType::array(positions ? TypeId::UInt64 : type), kernel);
    };
}

ExprPtr bindBitmaskToList(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isInteger(), "an integer");
    if (type.width() > sizeof(UInt64)) {
        return call.apply("arrayStringConcat", {call.apply("bitmaskToArray", {call[0]}), stringLiteral(",")});
    }
    struct Term {
        std::array<char, kShortText> text;
        size_t size;
    };
    std::vector<Term> terms(8 * type.width());
    for (size_t bit = 0; bit < terms.size(); ++bit) {
        const std::string_view sign = bit + 1 == terms.size() && type.isSignedInteger() ? "-" : "";
        terms[bit].size = fmt::format("{}{},", sign, UInt64{1} << bit).copy(terms[bit].text.data(), kShortText);
    }
    call.replace(0, retyped(call[0], DataType::integer(false, type.width())));
    return bindRows(call, [terms](Text& out, UInt64 bits) {
        if (bits == 0) return;
        char* to = out.extend(std::popcount(bits) * kShortText);
        for (; bits != 0; bits &= bits - 1) {
            const Term& term = terms[std::countr_zero(bits)];
            std::memcpy(to, term.text.data(), kShortText);
            to += term.size;
        }
        out.resize(to - 1 - out.data());
    });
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
                  perRow([](Text& out, std::string_view digits) { appendBytes<4>(out, digits); })});
    registry.add({"unbin*",
                  "digits",
                  "The bytes that binary digits spell.",
                  "unbin('1000001') => A",
                  {1},
                  perRow([](Text& out, std::string_view digits) { appendBytes<1>(out, digits); })});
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
