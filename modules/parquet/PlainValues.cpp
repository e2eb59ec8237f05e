#include "PlainValues.h"

#include <bit>

#include "Bytes.h"
#include "columns/PaddedCopy.h"
#include "formats/binary/BigEndian.h"

namespace millrace::pq {
namespace {

using Coding = Leaf::Coding;

std::string_view takeValue(const Leaf& leaf, std::string_view& bytes) {
    return leaf.width != 0 ? takeBytes(bytes, leaf.width) : takeLengthPrefixed(bytes);
}

template <class From, class To>
void resize(std::string_view values, ColumnBuilder& out) {
    const size_t count = values.size() / sizeof(From);
    To* resized = reinterpret_cast<To*>(out.bytes().extend(count * sizeof(To)));
    for (size_t i = 0; i < count; ++i) resized[i] = static_cast<To>(load<From>(values.data() + (i * sizeof(From))));
}

void resizeIntegers(const Leaf& leaf, std::string_view values, ColumnBuilder& out) {
    switch (leaf.type.width()) {
        case 1: resize<Int32, Int8>(values, out); break;
        case 2: resize<Int32, Int16>(values, out); break;
        case 4: resize<Int64, Int32>(values, out); break;
        default: resize<Int32, Int64>(values, out);
    }
}

Int64 julianNanoseconds(const char* stored) {
    constexpr Int64 kJulianDayOf1970 = 2440588;
    constexpr Int128 kNanosecondsPerDay = Int128{86400} * 1'000'000'000;
    const Int128 ticks = ((load<Int32>(stored + 8) - kJulianDayOf1970) * kNanosecondsPerDay) + load<Int64>(stored);
    if (ticks != static_cast<Int64>(ticks)) {
        fail(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "An INT96 timestamp is beyond the range of DateTime64(9)");
    }
    return static_cast<Int64>(ticks);
}

}  // namespace

void readStoredValue(const Leaf& leaf, std::string_view value, ColumnBuilder& out) {
    switch (leaf.coding) {
        case Coding::Verbatim:
            out.bytes().append(value);
            if (leaf.width == 0) out.endString();
            break;
        case Coding::ResizedInteger: resizeIntegers(leaf, value, out); break;
        case Coding::BigEndianDecimal: {
            const std::optional<Int128> number = fromBigEndian(value);
            if (!number) failDamaged("a decimal has more than 128 bits");
            out.bytes().append({reinterpret_cast<const char*>(&*number), leaf.type.width()});
            break;
        }
        case Coding::Uuid:
            out.push(std::byteswap(load<UInt64>(value.data())));
            out.push(std::byteswap(load<UInt64>(value.data() + 8)));
            break;
        case Coding::JulianTimestamp: out.push(julianNanoseconds(value.data())); break;
        case Coding::HalfFloat: out.push(static_cast<Float32>(load<_Float16>(value.data()))); break;
    }
}

void readPlain(const Leaf& leaf, std::string_view& bytes, size_t count, ColumnBuilder& out) {
    if (leaf.type.isString()) {
        std::string_view rest = bytes;
        for (size_t i = 0; i < count; ++i) {
            appendPadded(out.bytes(), takeLengthPrefixed(rest));
            out.endString();
        }
        bytes = rest;
    } else if (leaf.coding == Coding::Verbatim || leaf.coding == Coding::ResizedInteger) {
        readStoredValue(leaf, takeBytes(bytes, count * leaf.width), out);
    } else {
        for (size_t i = 0; i < count; ++i) readStoredValue(leaf, takeValue(leaf, bytes), out);
    }
}

void skipPlain(const Leaf& leaf, std::string_view& bytes, size_t count) {
    if (leaf.width != 0) {
        takeBytes(bytes, count * leaf.width);
    } else {
        for (size_t i = 0; i < count; ++i) takeValue(leaf, bytes);
    }
}

}  // namespace millrace::pq
