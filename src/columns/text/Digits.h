#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "base/PodVector.h"
#include "types/Decimal.h"
#include "types/TimeZone.h"

// Numbers and dates as text, inline for loops over a column. Each `put` writes at `at` and returns where its text ends.
// It may store up to 16 bytes past that.

namespace millrace::digits {

inline constexpr UInt64 kEightDigits = 100'000'000;
inline constexpr size_t kDateLength = 10;
inline constexpr size_t kDateTimeLength = 19;
/// The longest text of a 64-bit integer, of a float, and of what putScaled() writes.
inline constexpr size_t kLongestNumber = 25;
/// The greatest scale that putScaled() takes.
inline constexpr unsigned kMostPlaces = 8;

/// The eight digits of a smaller number than kEightDigits, one to a byte, with the first in the lowest.
inline UInt64 spread(UInt64 number) {
    const UInt64 fours = (number / 10'000) | ((number % 10'000) << 32);
    const UInt64 hundreds = ((fours * 10486) >> 20) & 0x0000007F0000007F;
    const UInt64 twos = hundreds | ((fours - (hundreds * 100)) << 16);
    const UInt64 tens = ((twos * 103) >> 10) & 0x000F000F000F000F;
    return tens | ((twos - (tens * 10)) << 8);
}

/// The first `count` of some spread digits.
inline char* putSpread(UInt64 digits, size_t count, char* at) {
    digits |= 0x3030303030303030;
    std::memcpy(at, &digits, sizeof(digits));
    return at + count;
}

/// For each number below 1000, its three digits with zeros in front, and then how many it has without them.
inline constexpr auto kSmallNumbers = [] {
    std::array<std::array<char, 4>, 1000> texts{};
    for (int i = 0; i < 1000; ++i) {
        texts[i] = {static_cast<char>('0' + (i / 100)), static_cast<char>('0' + (i / 10 % 10)),
                    static_cast<char>('0' + (i % 10)), static_cast<char>(1 + int{i >= 10} + int{i >= 100})};
    }
    return texts;
}();

inline void putPair(UInt32 number, char* at) { std::memcpy(at, &kSmallNumbers[number][1], 2); }

/// Of a smaller number than kEightDigits.
inline char* putShort(UInt64 number, char* at) {
    if (number < 1000) {
        UInt32 entry = 0;
        std::memcpy(&entry, &kSmallNumbers[number], sizeof(entry));
        const UInt32 count = entry >> 24;
        return putSpread(entry >> (8 * (3 - count)), count, at);
    }
    const UInt64 digits = spread(number);
    const size_t zeros = std::countr_zero(digits) / 8;
    return putSpread(digits >> (8 * zeros), 8 - zeros, at);
}

/// Of a larger one.
char* putLong(UInt64 number, char* at);

inline char* putSigned(bool negative, UInt64 magnitude, char* at) {
    *at = '-';
    at += negative ? 1 : 0;
    return magnitude < kEightDigits ? putShort(magnitude, at) : putLong(magnitude, at);
}

inline UInt64 magnitudeOf(Int64 number) { return number < 0 ? -static_cast<UInt64>(number) : number; }
inline char* putInteger(Int64 number, char* at) { return putSigned(number < 0, magnitudeOf(number), at); }
inline char* putInteger(UInt64 number, char* at) { return putSigned(false, number, at); }

/// A decimal, as a count of its last place.
[[gnu::always_inline]] inline char* putScaled(Int64 unscaled, unsigned scale, bool trailingZeros, char* at) {
    const auto unit = powerOfTen<UInt64>(scale);
    const UInt64 magnitude = magnitudeOf(unscaled);
    char* point = putSigned(unscaled < 0, magnitude / unit, at);
    const UInt64 fraction = spread(magnitude % unit * powerOfTen<UInt64>(kMostPlaces - scale));
    const size_t count = trailingZeros ? scale : kMostPlaces - (std::countl_zero(fraction) / 8);
    *point = '.';
    return putSpread(fraction, count, point + (count != 0 ? 1 : 0));
}

/// The shortest text that reads back the same.
char* putFloat(Float64 number, char* at);
char* putFloat(Float32 number, char* at);

/// `2020-01-31`. Only raw bytes can give a day that four digits cannot spell, and it becomes the nearest that they can.
inline char* putDate(Int64 day, char* at) {
    const CivilDate date = civilFromDays(static_cast<Int32>(std::clamp<Int64>(day, kFirstDay, kLastDay)));
    putPair(static_cast<UInt32>(date.year) / 100, at);
    putPair(static_cast<UInt32>(date.year) % 100, at + 2);
    at[4] = at[7] = '-';
    putPair(date.month, at + 5);
    putPair(date.day, at + 8);
    return at + kDateLength;
}

/// `2020-01-31 23:59:59`, with `separator` between the two.
inline char* putLocalTime(Int64 local, char separator, char* at) {
    const auto day = floorDivide<Int64>(local, kSecondsPerDay);
    const auto second = static_cast<UInt32>(local - (day * kSecondsPerDay));
    char* time = putDate(day, at);
    time[0] = separator;
    time[3] = time[6] = ':';
    putPair(second / 3600, time + 1);
    putPair(second / 60 % 60, time + 4);
    putPair(second % 60, time + 7);
    return at + kDateTimeLength;
}

/// A point and the first `count` digits of a fraction of a second, unless that is none.
inline char* putNanoseconds(UInt64 nanoseconds, size_t count, char* at) {
    at[0] = '.';
    at[1] = static_cast<char>('0' + (nanoseconds / kEightDigits));
    putSpread(spread(nanoseconds % kEightDigits), 8, at + 2);
    return count == 0 ? at : at + 1 + count;
}

/// Appends what `put` writes, which is at most `longest` bytes.
void append(PodVector<char>& out, size_t longest, const auto& put) {
    const char* end = put(out.extend(longest));
    out.resize(end - out.data());
}

}  // namespace millrace::digits
