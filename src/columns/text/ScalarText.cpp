#include "columns/text/ScalarText.h"

#include <charconv>
#include <cmath>

#include <arpa/inet.h>

#include "types/Decimal.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

constexpr UInt64 kEightZeros = 0x3030303030303030;
constexpr UInt64 kEightDigits = 100'000'000;
/// For a sign, 20 digits, a point and 8 more.
constexpr size_t kNumberRoom = 32;

/// The eight digits of a smaller number than kEightDigits, one to a byte, with the first in the lowest.
UInt64 spreadDigits(UInt64 number) {
    const UInt64 fours = (number / 10'000) | ((number % 10'000) << 32);
    const UInt64 hundreds = ((fours * 10486) >> 20) & 0x0000007F0000007F;
    const UInt64 twos = hundreds | ((fours - (hundreds * 100)) << 16);
    const UInt64 tens = ((twos * 103) >> 10) & 0x000F000F000F000F;
    return tens | ((twos - (tens * 10)) << 8);
}

/// Stores eight bytes, of which `count` are kept.
char* putDigits(UInt64 digits, size_t count, char* at) {
    digits |= kEightZeros;
    std::memcpy(at, &digits, sizeof(digits));
    return at + count;
}

/// With no branch on the number of digits, up to eight of them.
char* putNumber(UInt64 number, char* at) {
    if (number >= kEightDigits)
        return putDigits(spreadDigits(number % kEightDigits), 8, putNumber(number / kEightDigits, at));
    const UInt64 digits = spreadDigits(number);
    const size_t zeros = std::countr_zero(digits | (UInt64{1} << 56)) / 8;
    return putDigits(digits >> (8 * zeros), 8 - zeros, at);
}

/// Leaves room for more, which the caller cuts off.
char* putSigned(bool negative, UInt64 magnitude, PodVector<char>& out) {
    char* at = out.extend(kNumberRoom);
    *at = '-';
    return putNumber(magnitude, at + (negative ? 1 : 0));
}

void cutAt(const char* end, PodVector<char>& out) { out.resize(end - out.data()); }

void writeZeros(size_t count, PodVector<char>& out) { std::fill_n(out.extend(count), count, '0'); }

template <class Float>
void writeShortest(Float number, PodVector<char>& out) {
    if (std::isnan(number)) return out.append("nan"sv);
    if (std::signbit(number)) out.push_back('-');
    if (std::isinf(number)) return out.append("inf"sv);

    const ShortestDecimal decimal = shortestDecimal(number);
    const fmt::format_int formatted(decimal.digits);
    const std::string_view digits(formatted.data(), formatted.size());
    const int wholeDigits = static_cast<int>(digits.size()) + decimal.exponent;
    if (wholeDigits > 21 || wholeDigits < -5) {
        out.push_back(digits.front());
        if (digits.size() > 1) out.push_back('.');
        out.append(digits.substr(1));
        out.push_back('e');
        writeInteger(Int64{wholeDigits - 1}, out);
    } else if (decimal.exponent >= 0) {
        out.append(digits);
        writeZeros(decimal.exponent, out);
    } else if (wholeDigits > 0) {
        out.append(digits.substr(0, wholeDigits));
        out.push_back('.');
        out.append(digits.substr(wholeDigits));
    } else {
        out.append("0."sv);
        writeZeros(-wholeDigits, out);
        out.append(digits);
    }
}

constexpr UInt128 swapHalves(UInt128 number) { return std::rotl(number, 64); }
/// Where the two digits of each byte are in the text of a UUID.
constexpr std::array<UInt8, 16> kUuidPlaces{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
constexpr std::array<UInt8, 4> kUuidDashes{8, 13, 18, 23};
constexpr size_t kUuidLength = 36;

constexpr std::string_view kLowerHex = "0123456789abcdef";
/// Of each byte as a hexadecimal digit, or more than 15.
constexpr auto kHexValues = [] {
    std::array<UInt8, 256> values{};
    values.fill(0xFF);
    for (size_t value = 0; value < kLowerHex.size(); ++value)
        values[kLowerHex[value]] = values["0123456789ABCDEF"[value]] = value;
    return values;
}();

/// The digits of each byte and a dot, and their number.
constexpr auto kOctets = [] {
    std::array<std::pair<std::array<char, 4>, UInt8>, 256> octets{};
    for (int value = 0; auto& [text, size] : octets) {
        size = std::to_chars(text.begin(), text.end(), value++).ptr - text.begin();
        text[size++] = '.';
    }
    return octets;
}();

}  // namespace

void writeInteger(Int64 number, PodVector<char>& out) {
    cutAt(putSigned(number < 0, number < 0 ? -static_cast<UInt64>(number) : number, out), out);
}
void writeInteger(UInt64 number, PodVector<char>& out) { cutAt(putSigned(false, number, out), out); }

void writePadded(UInt64 number, size_t digits, PodVector<char>& out) {
    const fmt::format_int text(number);
    if (digits > text.size()) writeZeros(digits - text.size(), out);
    out.append({text.data(), text.size()});
}

void writeFloat(Float64 number, PodVector<char>& out) { writeShortest(number, out); }
void writeFloat(Float32 number, PodVector<char>& out) { writeShortest(number, out); }

void writeDecimal(Int128 unscaled, unsigned scale, bool trailingZeros, PodVector<char>& out) {
    const UInt128 magnitude = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
    if (magnitude <= UINT64_MAX && scale <= 8) {
        const auto unit = powerOfTen<UInt64>(scale);
        char* point = putSigned(unscaled < 0, static_cast<UInt64>(magnitude) / unit, out);
        const UInt64 fraction = spreadDigits(static_cast<UInt64>(magnitude) % unit * powerOfTen<UInt64>(8 - scale));
        const size_t count = trailingZeros ? scale : 8 - (std::countl_zero(fraction) / 8);
        *point = '.';
        return cutAt(putDigits(fraction, count, point + (count != 0 ? 1 : 0)), out);
    }
    if (unscaled < 0) out.push_back('-');
    std::array<char, 40> buffer;
    const char* end = magnitude <= UINT64_MAX ? putNumber(static_cast<UInt64>(magnitude), buffer.data())
                                              : std::to_chars(buffer.begin(), buffer.end(), magnitude).ptr;
    const std::string_view digits(buffer.data(), end);
    const size_t wholeDigits = digits.size() > scale ? digits.size() - scale : 0;
    out.append(wholeDigits > 0 ? digits.substr(0, wholeDigits) : "0"sv);
    if (scale == 0) return;
    out.push_back('.');
    writeZeros(scale - (digits.size() - wholeDigits), out);
    out.append(digits.substr(wholeDigits));
    if (trailingZeros) return;
    while (out.back() == '0') out.pop_back();
    if (out.back() == '.') out.pop_back();
}

void writeUuid(UInt128 uuid, PodVector<char>& out) {
    const auto bytes = std::bit_cast<std::array<UInt8, 16>>(std::byteswap(swapHalves(uuid)));
    char* text = out.extend(kUuidLength);
    for (const size_t dash : kUuidDashes) text[dash] = '-';
    for (size_t i = 0; i < bytes.size(); ++i) {
        text[kUuidPlaces[i]] = kLowerHex[bytes[i] >> 4];
        text[kUuidPlaces[i] + 1] = kLowerHex[bytes[i] & 15];
    }
}

void writeIPv4(UInt32 address, PodVector<char>& out) {
    char* at = out.extend(INET_ADDRSTRLEN);
    for (int shift = 24; shift >= 0; shift -= 8) {
        const auto& [text, size] = kOctets[(address >> shift) & 0xFF];
        std::ranges::copy(text, at);
        at += size;
    }
    out.resize(at - 1 - out.data());
}

/// The text of inet_ntop, in a fraction of its time.
void writeIPv6(UInt128 address, PodVector<char>& out) {
    const UInt128 number = std::byteswap(address);
    if (const UInt128 high = number >> 32; high == 0xFFFF || (high == 0 && number > 0xFFFF)) {
        out.append(high == 0 ? "::"sv : "::ffff:"sv);
        return writeIPv4(static_cast<UInt32>(number), out);
    }
    const auto groups = std::bit_cast<std::array<UInt16, 8>>(address);
    // The first of the longest runs of two or more zeros is left out.
    size_t gapEnd = 0;
    size_t gapLength = 1;
    for (size_t i = 0, run = 0; i < groups.size(); ++i) {
        run = groups[i] == 0 ? run + 1 : 0;
        if (run > gapLength) {
            gapEnd = i + 1;
            gapLength = run;
        }
    }
    char* at = out.extend(INET6_ADDRSTRLEN);
    for (size_t i = 0; i < groups.size();) {
        if (i + gapLength == gapEnd) {
            at = std::fill_n(at, 2, ':');
            i = gapEnd;
            continue;
        }
        if (i != gapEnd && i != 0) *at++ = ':';
        at = std::to_chars(at, at + 4, std::byteswap(groups[i++]), 16).ptr;
    }
    out.resize(at - out.data());
}

std::optional<UInt128> parseUuid(std::string_view text) {
    const bool dashed = text.size() == kUuidLength;
    if (dashed ? std::ranges::any_of(kUuidDashes, [&](size_t dash) { return text[dash] != '-'; }) : text.size() != 32)
        return std::nullopt;
    std::array<UInt8, 16> bytes{};
    UInt8 seen = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
        const size_t at = dashed ? kUuidPlaces[i] : 2 * i;
        const UInt8 high = kHexValues[static_cast<UInt8>(text[at])];
        const UInt8 low = kHexValues[static_cast<UInt8>(text[at + 1])];
        seen |= high | low;
        bytes[i] = (high << 4) | low;
    }
    return seen > 15 ? std::nullopt : std::optional(swapHalves(std::byteswap(std::bit_cast<UInt128>(bytes))));
}

std::optional<UInt32> parseIPv4(std::string_view text) {
    const char* at = text.begin();
    UInt32 address = 0;
    for (int part = 0; part < 4; ++part) {
        if (part > 0) {
            if (at == text.end() || *at != '.') return std::nullopt;
            ++at;
        }
        const char* start = at;
        UInt32 octet = 0;
        for (; at != text.end() && static_cast<UInt8>(*at - '0') < 10 && octet <= 0xFF; ++at)
            octet = (octet * 10) + (*at - '0');
        if (at == start || octet > 0xFF) return std::nullopt;
        address = (address << 8) | octet;
    }
    return at == text.end() ? std::optional(address) : std::nullopt;
}

std::optional<UInt128> parseIPv6(std::string_view text) {
    if (const auto short4 = parseIPv4(text)) return std::byteswap((UInt128{0xFFFF} << 32) | *short4);
    std::array<char, INET6_ADDRSTRLEN> terminated{};
    if (text.size() >= terminated.size() || text.contains('\0')) return std::nullopt;
    text.copy(terminated.data(), text.size());
    UInt128 address = 0;
    return inet_pton(AF_INET6, terminated.data(), &address) == 1 ? std::optional(address) : std::nullopt;
}

}  // namespace millrace
