#include "columns/text/ScalarText.h"

#include <charconv>
#include <cmath>

#include <arpa/inet.h>

#include "types/Decimal.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

template <class Integer>
void writeDigits(Integer number, PodVector<char>& out) {
    constexpr size_t kRoom = 40;
    char* at = out.extend(kRoom);
    out.resize(std::to_chars(at, at + kRoom, number).ptr - out.data());
}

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
constexpr bool isUuidDash(size_t position) {
    return position == 8 || position == 13 || position == 18 || position == 23;
}
constexpr size_t kUuidLength = 36;

}  // namespace

void writeInteger(Int64 number, PodVector<char>& out) { writeDigits(number, out); }
void writeInteger(UInt64 number, PodVector<char>& out) { writeDigits(number, out); }

void writePadded(UInt64 number, size_t digits, PodVector<char>& out) {
    const fmt::format_int text(number);
    if (digits > text.size()) writeZeros(digits - text.size(), out);
    out.append({text.data(), text.size()});
}

void writeFloat(Float64 number, PodVector<char>& out) { writeShortest(number, out); }
void writeFloat(Float32 number, PodVector<char>& out) { writeShortest(number, out); }

void writeDecimal(Int128 unscaled, unsigned scale, bool trailingZeros, PodVector<char>& out) {
    if (unscaled < 0) out.push_back('-');
    const UInt128 magnitude = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
    std::array<char, 40> buffer;
    const char* end = magnitude <= UINT64_MAX
                          ? std::to_chars(buffer.begin(), buffer.end(), static_cast<UInt64>(magnitude)).ptr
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
    UInt128 bits = swapHalves(uuid);
    char* text = out.extend(kUuidLength);
    for (size_t i = kUuidLength; i-- > 0;) {
        text[i] = isUuidDash(i) ? '-' : "0123456789abcdef"[bits & 15];
        if (!isUuidDash(i)) bits >>= 4;
    }
}

void writeIPv4(UInt32 address, PodVector<char>& out) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        writeInteger(UInt64{(address >> shift) & 0xFF}, out);
        if (shift > 0) out.push_back('.');
    }
}

void writeIPv6(UInt128 address, PodVector<char>& out) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    out.append(std::string_view(inet_ntop(AF_INET6, &address, text.data(), text.size())));
}

std::optional<UInt128> parseUuid(std::string_view text) {
    const bool dashed = text.size() == kUuidLength;
    if (!dashed && text.size() != 32) return std::nullopt;
    UInt128 bits = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        UInt8 digit = 0;
        if (dashed && isUuidDash(i)) {
            if (text[i] != '-') return std::nullopt;
        } else if (std::from_chars(&text[i], &text[i] + 1, digit, 16).ec == std::errc()) {
            bits = (bits << 4) | digit;
        } else {
            return std::nullopt;
        }
    }
    return swapHalves(bits);
}

std::optional<UInt32> parseIPv4(std::string_view text) {
    const char* at = text.begin();
    UInt32 address = 0;
    for (int part = 0; part < 4; ++part) {
        if (part > 0) {
            if (at == text.end() || *at != '.') return std::nullopt;
            ++at;
        }
        UInt8 octet = 0;
        const auto [stop, error] = std::from_chars(at, text.end(), octet);
        if (error != std::errc()) return std::nullopt;
        address = (address << 8) | octet;
        at = stop;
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
