#include "columns/text/ScalarText.h"

#include <charconv>
#include <cmath>

#include <arpa/inet.h>

#include "columns/text/Digits.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

void writeZeros(size_t count, PodVector<char>& out) { std::fill_n(out.extend(count), count, '0'); }

char* put(std::string_view text, char* at) { return std::ranges::copy(text, at).out; }

template <class Float>
char* putShortest(Float number, char* at) {
    if (std::isnan(number)) return put("nan", at);
    if (std::signbit(number)) *at++ = '-';
    if (std::isinf(number)) return put("inf", at);

    const ShortestDecimal decimal = shortestDecimal(number);
    std::array<char, 2 * digits::kLongestNumber> buffer;
    const std::string_view figures(buffer.data(), digits::putInteger(UInt64{decimal.digits}, buffer.data()));
    const int wholeDigits = static_cast<int>(figures.size()) + decimal.exponent;
    const auto putPointed = [&](size_t whole) {
        char* point = put(figures.substr(0, whole), at);
        *point = '.';
        return whole == figures.size() ? point : put(figures.substr(whole), point + 1);
    };
    if (wholeDigits > 21 || wholeDigits < -5)
        return digits::putInteger(Int64{wholeDigits - 1}, put("e", putPointed(1)));
    if (decimal.exponent >= 0) return std::fill_n(put(figures, at), decimal.exponent, '0');
    return wholeDigits > 0 ? putPointed(wholeDigits) : put(figures, std::fill_n(put("0.", at), -wholeDigits, '0'));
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

char* digits::putLong(UInt64 number, char* at) {
    const UInt64 high = number / kEightDigits;
    at = high < kEightDigits ? putShort(high, at) : putLong(high, at);
    return putSpread(spread(number % kEightDigits), 8, at);
}

char* digits::putFloat(Float64 number, char* at) {
    // Most floats were once short decimals, and one of up to 15 digits that reads back the same is the shortest.
    constexpr unsigned kPlaces = 6;
    constexpr Float64 kUnit = 1e6;
    const Float64 scaled = std::nearbyint(number * kUnit);
    const bool isShort = std::abs(scaled) < 1e15 && scaled != 0 && scaled / kUnit == number;
    return isShort ? putScaled(static_cast<Int64>(scaled), kPlaces, false, at) : putShortest(number, at);
}

char* digits::putFloat(Float32 number, char* at) { return putShortest(number, at); }

void writeInteger(Int64 number, PodVector<char>& out) {
    digits::append(out, digits::kLongestNumber, [=](char* at) { return digits::putInteger(number, at); });
}

void writeInteger(UInt64 number, PodVector<char>& out) {
    digits::append(out, digits::kLongestNumber, [=](char* at) { return digits::putInteger(number, at); });
}

void writePadded(UInt64 number, size_t digits, PodVector<char>& out) {
    const fmt::format_int text(number);
    if (digits > text.size()) writeZeros(digits - text.size(), out);
    out.append({text.data(), text.size()});
}

void writeFloat(Float64 number, PodVector<char>& out) {
    digits::append(out, digits::kLongestNumber, [=](char* at) { return digits::putFloat(number, at); });
}

void writeFloat(Float32 number, PodVector<char>& out) {
    digits::append(out, digits::kLongestNumber, [=](char* at) { return digits::putFloat(number, at); });
}

void writeDecimal(Int128 unscaled, unsigned scale, bool trailingZeros, PodVector<char>& out) {
    if (unscaled == static_cast<Int64>(unscaled) && scale <= digits::kMostPlaces) {
        return digits::append(out, digits::kLongestNumber, [=](char* at) {
            return digits::putScaled(static_cast<Int64>(unscaled), scale, trailingZeros, at);
        });
    }
    const UInt128 magnitude = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
    if (unscaled < 0) out.push_back('-');
    std::array<char, 40> buffer;
    const char* end = magnitude <= UINT64_MAX ? digits::putInteger(static_cast<UInt64>(magnitude), buffer.data())
                                              : std::to_chars(buffer.begin(), buffer.end(), magnitude).ptr;
    const std::string_view figures(buffer.data(), end);
    const size_t wholeDigits = figures.size() > scale ? figures.size() - scale : 0;
    out.append(wholeDigits > 0 ? figures.substr(0, wholeDigits) : "0"sv);
    if (scale == 0) return;
    out.push_back('.');
    writeZeros(scale - (figures.size() - wholeDigits), out);
    out.append(figures.substr(wholeDigits));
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
