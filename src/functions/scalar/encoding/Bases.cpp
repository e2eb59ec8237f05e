#include <absl/strings/ascii.h>
#include <simdutf.h>

#include "base/Quoting.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Composition.h"

namespace millrace {
namespace {

using Encoder = void (*)(Text& out, std::string_view bytes);
/// False if the text is not valid, and then `out` may have grown.
using Decoder = bool (*)(Text& out, std::string_view text);

template <simdutf::base64_options Alphabet>
void encodeBase64(Text& out, std::string_view bytes) {
    char* to = out.extend(simdutf::base64_length_from_binary(bytes.size(), Alphabet));
    simdutf::binary_to_base64(bytes.data(), bytes.size(), to, Alphabet);
}

template <simdutf::base64_options Alphabet>
bool decodeBase64(Text& out, std::string_view text) {
    const size_t start = out.size();
    char* to = out.extend(text.size());
    const simdutf::result result = simdutf::base64_to_binary(text.data(), text.size(), to, Alphabet);
    const size_t digits = text.size() - std::ranges::count_if(text, absl::ascii_isspace);
    if (result.is_err() || (Alphabet == simdutf::base64_default && digits % 4 != 0)) return false;
    out.resize(start + result.count);
    return true;
}

/// For each byte, its place among the digits, or else kNotDigit.
constexpr UInt8 kNotDigit = 0xFF;
constexpr std::array<UInt8, 256> digitValues(std::string_view digits) {
    std::array<UInt8, 256> values{};
    values.fill(kNotDigit);
    for (size_t i = 0; i < digits.size(); ++i) values[digits[i]] = i;
    return values;
}

constexpr std::string_view kBase32Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

void encodeBase32(Text& out, std::string_view bytes) {
    const size_t end = out.size() + (divideRoundingUp(bytes.size(), 5) * 8);
    unsigned bits = 0;
    unsigned count = 0;
    for (const char byte : bytes) {
        bits = (bits << 8) | static_cast<UInt8>(byte);
        for (count += 8; count >= 5; count -= 5) out.push_back(kBase32Digits[(bits >> (count - 5)) % 32]);
    }
    if (count != 0) out.push_back(kBase32Digits[(bits << (5 - count)) % 32]);
    out.resize(end, '=');
}

bool decodeBase32(Text& out, std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_last_not_of('=') + 1);
    unsigned bits = 0;
    unsigned count = 0;
    for (const char digit : digits) {
        static constexpr auto kValues = digitValues(kBase32Digits);
        const UInt8 value = kValues[static_cast<UInt8>(absl::ascii_toupper(digit))];
        if (value == kNotDigit) return false;
        bits = (bits << 5) | value;
        count += 5;
        if (count >= 8) out.push_back(static_cast<char>(bits >> (count -= 8)));
    }
    return count < 5 && text.size() == divideRoundingUp(digits.size(), 8) * 8;
}

constexpr std::string_view kBase58Digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/// Replaces the digits of `out` from `start` on with the same number in another base. Zeros in front stay.
template <unsigned From, unsigned To>
void rebase(Text& out, size_t start) {
    // The work grows with the square of the length.
    constexpr size_t kMaxDigits = 10'000;
    const std::string_view digits = std::string_view(out).substr(start);
    if (digits.size() > kMaxDigits) fail(ErrorCode::TOO_LARGE_STRING_SIZE, "Base58 takes at most {} bytes", kMaxDigits);
    std::string lowFirst;
    for (const char digit : digits) {
        unsigned carry = static_cast<UInt8>(digit);
        for (char& place : lowFirst) {
            carry += static_cast<UInt8>(place) * From;
            place = static_cast<char>(carry % To);
            carry /= To;
        }
        for (; carry != 0; carry /= To) lowFirst += static_cast<char>(carry % To);
    }
    out.resize(start + std::min(digits.find_first_not_of('\0'), digits.size()));
    std::ranges::reverse_copy(lowFirst, out.extend(lowFirst.size()));
}

void encodeBase58(Text& out, std::string_view bytes) {
    const size_t start = out.size();
    out.append(bytes);
    rebase<256, 58>(out, start);
    for (char& digit : std::span(out).subspan(start)) digit = kBase58Digits[digit];
}

bool decodeBase58(Text& out, std::string_view text) {
    static constexpr auto kValues = digitValues(kBase58Digits);
    const size_t start = out.size();
    for (const char digit : text) {
        if (kValues[static_cast<UInt8>(digit)] == kNotDigit) return false;
        out.push_back(static_cast<char>(kValues[static_cast<UInt8>(digit)]));
    }
    rebase<58, 256>(out, start);
    return true;
}

Binding encoding(Encoder encode) {
    return perRow([encode](Text& out, std::string_view bytes) { encode(out, bytes); });
}

Binding decoding(Decoder decode, bool lenient) {
    return [=](Call& call) {
        return bindRows(call, [=, name = call.name()](Text& out, std::string_view text) {
            const size_t start = out.size();
            if (decode(out, text)) return;
            if (!lenient) fail(ErrorCode::INCORRECT_DATA, "{} cannot decode {}", name, quote(text.substr(0, 80)));
            out.resize(start);
        });
    };
}

void define(FunctionRegistry& registry) {
    const auto encoder = [&](std::string_view names, std::string_view summary, std::string_view example,
                             Encoder encode) {
        registry.add({names, "bytes", summary, example, {1}, encoding(encode)});
    };
    const auto decoder = [&](std::string_view names, std::string_view example, Decoder decode) {
        const bool lenient = names.starts_with("try");
        const std::string_view summary = lenient ? "Decodes text, or gives an empty string if it is not valid."
                                                 : "Decodes text, and fails if it is not valid.";
        registry.add({names, "text", summary, example, {1}, decoding(decode, lenient)});
    };
    encoder("base64Encode TO_BASE64*", "Encodes bytes in Base64.",
            "base64Encode('mill') => bWlsbA==", encodeBase64<simdutf::base64_default>);
    decoder("base64Decode FROM_BASE64*", "base64Decode('bWlsbA==') => mill", decodeBase64<simdutf::base64_default>);
    decoder("tryBase64Decode", "tryBase64Decode('bWlsbA==') => mill", decodeBase64<simdutf::base64_default>);
    encoder("base64URLEncode", "Encodes bytes in the Base64 for URLs, with no padding.",
            "base64URLEncode('???a') => Pz8_YQ", encodeBase64<simdutf::base64_url>);
    decoder("base64URLDecode", "base64URLDecode('Pz8_YQ') => ???a", decodeBase64<simdutf::base64_default_or_url>);
    decoder("tryBase64URLDecode", "tryBase64URLDecode('Pz8_YQ') => ???a", decodeBase64<simdutf::base64_default_or_url>);
    encoder("base32Encode", "Encodes bytes in Base32.", "base32Encode('mill') => NVUWY3A=", encodeBase32);
    decoder("base32Decode", "base32Decode('NVUWY3A=') => mill", decodeBase32);
    decoder("tryBase32Decode", "tryBase32Decode('NVUWY3A=') => mill", decodeBase32);
    encoder("base58Encode", "Encodes bytes in Bitcoin's Base58.", "base58Encode('mill') => 3oD4Xu", encodeBase58);
    decoder("base58Decode", "base58Decode('8Qq') => ab", decodeBase58);
    decoder("tryBase58Decode", "tryBase58Decode('8Qq') => ab", decodeBase58);
}

const FunctionFamily kFamily("Encoding", define);

}  // namespace
}  // namespace millrace
