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
using Bytes16 = UInt8 __attribute__((vector_size(16)));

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

/// One of the 81 ways for an IPv4 address to have numbers of one to three digits.
struct IPv4Shape {
    /// For each number, four bytes: where its ones, tens and hundreds are, and 0xFF for those that it has.
    std::array<UInt8, 16> places;
    std::array<UInt8, 16> isDigit;
    /// The least that each number is, if it has no zero in front.
    std::array<Int32, 4> least;
    /// A bit for the place just past each number.
    UInt32 ends;
};

/// The factor is one that gives each shape a slot of its own.
constexpr size_t slotOfShape(UInt32 ends) { return (ends * 0xE07BDB9F) >> 24; }

constexpr auto kIPv4Shapes = [] {
    std::array<IPv4Shape, 256> shapes{};
    for (unsigned choice = 0; choice < 3 * 3 * 3 * 3; ++choice) {
        IPv4Shape shape{};
        for (unsigned number = 0, rest = choice, at = 0; number < 4; ++number, rest /= 3, ++at) {
            const unsigned length = (rest % 3) + 1;
            at += length;
            for (unsigned digit = 0; digit < length; ++digit) {
                shape.places[(4 * number) + digit] = at - 1 - digit;
                shape.isDigit[(4 * number) + digit] = 0xFF;
            }
            shape.least[number] = std::array{0, 10, 100}[length - 1];
            shape.ends |= 1U << at;
        }
        shapes[slotOfShape(shape.ends)] = shape;
    }
    return shapes;
}();

/// The address in the first `size` bytes, which are fewer than all, or else a negative number. The places of the dots
/// choose a shuffle, which puts each number's digits in a word of their own.
[[gnu::always_inline]] inline Int64 plainIPv4In(Bytes16 bytes, size_t size) {
    using Words = Int32 __attribute__((vector_size(16)));
    using Mask = bool __attribute__((ext_vector_type(16)));
    const auto bitsOf = [](auto comparison) -> UInt32 {
        return std::bit_cast<UInt16>(__builtin_convertvector(comparison, Mask));
    };
    const UInt32 end = 1U << size;
    const UInt32 ends = (bitsOf(bytes == '.') & (end - 1)) | end;
    const IPv4Shape& shape = kIPv4Shapes[slotOfShape(ends)];
    const Bytes16 digits = __builtin_shufflevector(bytes - '0', std::bit_cast<Bytes16>(shape.places)) &
                           std::bit_cast<Bytes16>(shape.isDigit);
    const auto words = std::bit_cast<Words>(digits);
    const Words numbers = (words & 0xFF) + (((words >> 8) & 0xFF) * 10) + ((words >> 16) * 100);
    const Words isOutside = (numbers < std::bit_cast<Words>(shape.least)) | (numbers > 0xFF);
    const UInt32 faults =
        bitsOf((std::bit_cast<Bytes16>(isOutside) | std::bit_cast<Bytes16>(digits > 9)) != 0) | (ends ^ shape.ends);
    const auto octets = std::bit_cast<Bytes16>(numbers);
    return Int64{__builtin_bit_cast(UInt32, __builtin_shufflevector(octets, octets, 12, 8, 4, 0))} |
           -Int64{faults != 0};
}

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
    const auto bytes = std::bit_cast<Bytes16>(std::byteswap(swapHalves(uuid)));
    const auto digitsOf = [](Bytes16 values) {
        return values + '0' + (std::bit_cast<Bytes16>(values > 9) & ('a' - '9' - 1));
    };
    const Bytes16 high = digitsOf(bytes >> 4);
    const Bytes16 low = digitsOf(bytes & 15);
    const Bytes16 first = __builtin_shufflevector(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 0, 4, 20, 5, 21, 0, 6, 22);
    const Bytes16 second =
        __builtin_shufflevector(high, low, 7, 23, 0, 8, 24, 9, 25, 0, 10, 26, 11, 27, 12, 28, 13, 29);
    const Bytes16 third = __builtin_shufflevector(high, low, 14, 30, 15, 31, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    // The last block ends in the padding.
    char* text = out.extend(kUuidLength);
    std::memcpy(text, &first, sizeof(first));
    std::memcpy(text + 16, &second, sizeof(second));
    std::memcpy(text + 32, &third, sizeof(third));
    for (const size_t dash : kUuidDashes) text[dash] = '-';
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

Int64 plainIPv4OrNegative(std::string_view text) {
    if (text.size() >= sizeof(Bytes16)) return -1;
    Bytes16 bytes;
    std::memcpy(&bytes, text.data(), sizeof(bytes));
    return plainIPv4In(bytes, text.size());
}

std::optional<UInt32> parseIPv4(std::string_view text) {
    if (text.size() >= sizeof(UInt64) && text.size() < sizeof(Bytes16)) {
        // Two words that overlap read the text with no need of padding.
        using Halves = UInt64 __attribute__((vector_size(16)));
        UInt64 first = 0;
        UInt64 last = 0;
        std::memcpy(&first, text.begin(), sizeof(first));
        std::memcpy(&last, text.end() - sizeof(last), sizeof(last));
        const Halves halves{first, last >> 8 >> (8 * (sizeof(Bytes16) - 1 - text.size()))};
        if (const Int64 plain = plainIPv4In(std::bit_cast<Bytes16>(halves), text.size()); plain >= 0) return plain;
    }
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
    constexpr unsigned kBits = 128;
    // The groups before any `::`, and those since the start or since that.
    UInt128 head = 0;
    UInt128 tail = 0;
    unsigned bits = 0;
    bool hasGap = false;
    const char* at = text.begin();
    if (text.starts_with("::")) {
        hasGap = true;
        at += 2;
    }
    while (at != text.end()) {
        const char* start = at;
        UInt32 group = 0;
        for (; at != text.end() && kHexValues[static_cast<UInt8>(*at)] < 16; ++at) {
            group = (group * 16) + kHexValues[static_cast<UInt8>(*at)];
        }
        if (at != text.end() && *at == '.') {
            const std::optional<UInt32> last = parseIPv4({start, text.end()});
            if (!last) return std::nullopt;
            if (start == text.begin()) return std::byteswap((UInt128{0xFFFF} << 32) | *last);
            tail = (tail << 32) | *last;
            bits += 32;
            break;
        }
        if (at == start || at - start > 4 || bits >= kBits) return std::nullopt;
        tail = (tail << 16) | group;
        bits += 16;
        if (at == text.end()) break;
        if (*at != ':' || at + 1 == text.end()) return std::nullopt;
        ++at;
        if (*at != ':' || hasGap) continue;
        ++at;
        head = std::exchange(tail, 0) << (kBits - bits);
        hasGap = true;
    }
    if (hasGap ? bits >= kBits : bits != kBits) return std::nullopt;
    return std::byteswap(head | tail);
}

}  // namespace millrace
