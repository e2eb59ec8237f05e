#include <simdutf.h>

#include "base/Quoting.h"
#include "expression/RowKernel.h"
#include "functions/scalar/Bytes.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

using Encoder = void (*)(Text& out, std::string_view bytes);
/// False if the text is not valid, and then `out` may have grown.
using Decoder = bool (*)(Text& out, std::string_view text);

/// For each byte, its place among the digits, or else kNotDigit.
constexpr UInt8 kNotDigit = 0xFF;
constexpr std::array<UInt8, 256> digitValues(std::string_view digits) {
    std::array<UInt8, 256> values{};
    values.fill(kNotDigit);
    for (size_t i = 0; i < digits.size(); ++i) values[digits[i]] = i;
    return values;
}

/// The library is slow to start, so it is given all rows at once, each filled with zeros to whole groups of 3 bytes.
template <simdutf::base64_options Alphabet>
ColumnPtr encodeBase64(const KernelInput& input) {
    const TextRows texts(input[0]);
    Text groups(0);
    for (size_t row = 0; row < input.rows; ++row) {
        const std::string_view text = texts[row];
        std::memset(copyPadded(text, groups.extend(divideRoundingUp(text.size(), 3) * 3)), 0, 2);
    }
    Text digits(groups.size() / 3 * 4);
    simdutf::binary_to_base64(groups.data(), groups.size(), digits.data(), Alphabet);

    TextWriter out(input.rows);
    const char* next = digits.data();
    for (size_t row = 0; row < input.rows; out.endRow(row++)) {
        const size_t whole = divideRoundingUp(texts[row].size(), 3) * 4;
        const size_t used = divideRoundingUp(texts[row].size() * 4, 3);
        char* to = out.text().extend(Alphabet == simdutf::base64_default ? whole : used);
        std::memset(copyPadded({std::exchange(next, next + whole), used}, to), '=', 2);
    }
    return out.finish();
}

/// The library takes longer to start than a text of this length takes to decode.
constexpr size_t kShortBase64 = 32;

/// Decodes a text of nothing but digits and the padding that they need, and returns the end. Null for any other text.
template <simdutf::base64_options Alphabet>
char* decodePlainBase64(std::string_view text, char* to) {
    constexpr bool kForUrls = Alphabet != simdutf::base64_default;
    static constexpr auto kValues =
        digitValues(kForUrls ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                             : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    if (text.size() % 4 == 0) {
        if (text.ends_with('=')) text.remove_suffix(text.ends_with("==") ? 2 : 1);
    } else if (!kForUrls || text.size() % 4 == 1) {
        return nullptr;
    }
    UInt8 seen = 0;
    for (size_t at = 0; at < text.size(); at += 4) {
        UInt32 group = 0;
        for (size_t i = 0; i < 4; ++i) {
            const UInt8 value = at + i < text.size() ? kValues[static_cast<UInt8>(text[at + i])] : 0;
            seen |= value;
            group = (group << 6) | value;
        }
        const UInt32 bytes = std::byteswap(group << 8);
        std::memcpy(to + (at / 4 * 3), &bytes, sizeof(bytes));
    }
    return seen == kNotDigit ? nullptr : to + (text.size() * 3 / 4);
}

template <simdutf::base64_options Alphabet>
bool decodeBase64(Text& out, std::string_view text) {
    const size_t start = out.size();
    char* to = out.extend(text.size());
    if (const char* end = text.size() <= kShortBase64 ? decodePlainBase64<Alphabet>(text, to) : nullptr) {
        out.resize(start + (end - to));
        return true;
    }
    const simdutf::result result = simdutf::base64_to_binary(text.data(), text.size(), to, Alphabet);
    if (result.is_err()) return false;
    // The library lets padding be left out, though not cut short.
    const bool isPadded = result.count % 3 == 0 || text.ends_with('=') || text.contains('=');
    if (Alphabet == simdutf::base64_default && !isPadded) return false;
    out.resize(start + result.count);
    return true;
}

constexpr std::string_view kBase32Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/// Of padded bytes. Every five make eight digits.
void encodeBase32(Text& out, std::string_view bytes) {
    char* const start = out.extend(divideRoundingUp(bytes.size(), 5) * 8);
    char* to = start;
    for (size_t at = 0; at < bytes.size(); at += 5) {
        const UInt64 bits =
            std::byteswap(wordAt(&bytes[at])) & ~(UINT64_MAX >> (8 * std::min<size_t>(bytes.size() - at, 5)));
        for (unsigned i = 0; i < 8; ++i) *to++ = kBase32Digits[(bits >> (59 - (5 * i))) % 32];
    }
    if (!bytes.empty()) std::memset(start + divideRoundingUp(bytes.size() * 8, 5), '=', 8);
}

bool decodeBase32(Text& out, std::string_view text) {
    static constexpr auto kValues = [] {
        auto values = digitValues(kBase32Digits);
        for (char letter = 'a'; letter <= 'z'; ++letter) values[letter] = letter - 'a';
        return values;
    }();
    const size_t digits = text.find_last_not_of('=') + 1;
    if (digits * 5 % 8 >= 5 || text.size() != divideRoundingUp(digits, 8) * 8) return false;
    char* to = out.extend(digits * 5 / 8);
    UInt8 seen = 0;
    for (size_t at = 0; at < digits; at += 8, to += 5) {
        UInt64 bits = 0;
        for (size_t i = at; i < at + 8; ++i) {
            const UInt8 value = i < digits ? kValues[static_cast<UInt8>(text[i])] : 0;
            seen |= value;
            bits = (bits << 5) | value;
        }
        bits = std::byteswap(bits << 24);
        std::memcpy(to, &bits, sizeof(bits));
    }
    return seen != kNotDigit;
}

constexpr std::string_view kBase58Digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/// The digits of a base are taken in groups, as many as make a number of up to 32 bits.
template <UInt64 Base>
constexpr unsigned kGroupDigits = Base == 256 ? 4 : 5;
template <UInt64 Base>
constexpr UInt64 kGroupBase = Base * Base * Base * Base * (kGroupDigits<Base> == 5 ? Base : 1);

/// Replaces the digits of `out` from `start` on with the same number in another base. Zeros in front stay.
template <UInt64 From, UInt64 To>
void rebase(Text& out, size_t start) {
    // The work grows with the square of the length.
    constexpr size_t kMostDigits = 10'000;
    const std::string_view digits = std::string_view(out).substr(start);
    if (digits.size() > kMostDigits)
        fail(ErrorCode::TOO_LARGE_STRING_SIZE, "Base58 takes at most {} bytes", kMostDigits);
    std::array<UInt32, kMostDigits / 3> lowFirst;
    size_t groups = 0;
    for (size_t at = 0; at < digits.size();) {
        UInt64 carry = 0;
        UInt64 weight = 1;
        for (; weight < kGroupBase<From> && at < digits.size(); weight *= From)
            carry = (carry * From) + static_cast<UInt8>(digits[at++]);
        for (UInt32& group : std::span(lowFirst).first(groups)) {
            carry += group * weight;
            group = carry % kGroupBase<To>;
            carry /= kGroupBase<To>;
        }
        for (; carry != 0; carry /= kGroupBase<To>) lowFirst[groups++] = carry % kGroupBase<To>;
    }
    out.resize(start + std::min(digits.find_first_not_of('\0'), digits.size()));
    char* const first = out.extend(groups * kGroupDigits<To>);
    char* to = first;
    for (size_t i = 0; i < groups; ++i) {
        UInt32 group = lowFirst[i];
        for (unsigned n = 0; n < kGroupDigits<To> && (group != 0 || i + 1 < groups); ++n, group /= To)
            *to++ = static_cast<char>(group % To);
    }
    std::reverse(first, to);
    out.resize(to - out.data());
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
    for (char* to = out.extend(text.size()); const char digit : text) {
        if (kValues[static_cast<UInt8>(digit)] == kNotDigit) return false;
        *to++ = static_cast<char>(kValues[static_cast<UInt8>(digit)]);
    }
    rebase<58, 256>(out, start);
    return true;
}

Binding encoding(Encoder encode) {
    return perRow([encode](Text& out, std::string_view bytes) { encode(out, bytes); });
}

template <simdutf::base64_options Alphabet>
ExprPtr bindBase64(Call& call) {
    requireText(call, 0);
    return call.returns(TypeId::String, encodeBase64<Alphabet>);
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
    const auto encoder = [&](std::string_view names, std::string_view summary, std::string_view example, Binding bind) {
        registry.add({names, "bytes", summary, example, {1}, std::move(bind)});
    };
    const auto decoder = [&](std::string_view names, std::string_view example, Decoder decode) {
        const bool lenient = names.starts_with("try");
        const std::string_view summary = lenient ? "Decodes text, or gives an empty string if it is not valid."
                                                 : "Decodes text, and fails if it is not valid.";
        registry.add({names, "text", summary, example, {1}, decoding(decode, lenient)});
    };
    encoder("base64Encode TO_BASE64*", "Encodes bytes in Base64.",
            "base64Encode('mill') => bWlsbA==", bindBase64<simdutf::base64_default>);
    decoder("base64Decode FROM_BASE64*", "base64Decode('bWlsbA==') => mill", decodeBase64<simdutf::base64_default>);
    decoder("tryBase64Decode", "tryBase64Decode('bWlsbA==') => mill", decodeBase64<simdutf::base64_default>);
    encoder("base64URLEncode", "Encodes bytes in the Base64 for URLs, with no padding.",
            "base64URLEncode('???a') => Pz8_YQ", bindBase64<simdutf::base64_url>);
    decoder("base64URLDecode", "base64URLDecode('Pz8_YQ') => ???a", decodeBase64<simdutf::base64_default_or_url>);
    decoder("tryBase64URLDecode", "tryBase64URLDecode('Pz8_YQ') => ???a", decodeBase64<simdutf::base64_default_or_url>);
    encoder("base32Encode", "Encodes bytes in Base32.", "base32Encode('mill') => NVUWY3A=", encoding(encodeBase32));
    decoder("base32Decode", "base32Decode('NVUWY3A=') => mill", decodeBase32);
    decoder("tryBase32Decode", "tryBase32Decode('NVUWY3A=') => mill", decodeBase32);
    encoder("base58Encode", "Encodes bytes in Bitcoin's Base58.", "base58Encode('mill') => 3oD4Xu",
            encoding(encodeBase58));
    decoder("base58Decode", "base58Decode('8Qq') => ab", decodeBase58);
    decoder("tryBase58Decode", "tryBase58Decode('8Qq') => ab", decodeBase58);
}

const FunctionFamily kFamily("Encoding", define);

}  // namespace
}  // namespace millrace
