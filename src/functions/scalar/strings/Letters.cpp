// Functions that change a string letter by letter: case, order, normal forms and validity.

#include <absl/strings/ascii.h>
#include <simdutf.h>
#include <utf8proc.h>

#include "base/Vectorize.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

/// Flips the case of the 26 letters from `first` on.
ColumnPtr flipCase(const Column& column, char first) {
    Text bytes(allBytes(column).size());
    vectorized([first, in = allBytes(column), out = bytes.data()] {
        for (size_t i = 0; i < in.size(); ++i) {
            out[i] = static_cast<char>(in[i] ^ (static_cast<UInt8>(in[i] - first) < 26 ? 0x20 : 0));
        }
    });
    return withBytes(column, std::move(bytes));
}

Binding asciiCase(char first) {
    return [first](Call& call) {
        requireText(call, 0);
        return call.returns(call.type(0),
                            [first](const KernelInput& input) { return flipCase(*input.flat(0), first); });
    };
}

/// Binds a function of UTF-8 text that does no more to ASCII than flipCase() from `first`, or nothing if that is 0.
template <class Row>
Binding beyondAscii(char first, Row change) {
    return [=](Call& call) {
        requireText(call, 0);
        return call.returns(TypeId::String, [first, general = rowKernel(change)](const KernelInput& input) {
            ColumnPtr strings = flatStrings(input.columns[0]);
            if (!isAscii(allBytes(*strings))) return general(input);
            return first == 0 ? strings : flipCase(*strings, first);
        });
    };
}

bool isLetter(Int32 code) {
    return utf8proc_category(code) >= UTF8PROC_CATEGORY_LU && utf8proc_category(code) <= UTF8PROC_CATEGORY_LO;
}

bool isInWord(Int32 code) {
    if (code < 0x80) return code > 0 && absl::ascii_isalnum(code);
    return isLetter(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}

enum class Case : UInt8 { Lower, Upper, Title };

/// Some letters, such as ß, have several for their upper case.
void appendUpper(Text& out, Int32 code, Case wanted) {
    std::array<Int32, 4> folded{};
    const auto count = utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
    if (count == 1 || utf8proc_isupper(code) != 0) return appendCodePoint(out, utf8proc_toupper(code));
    if (wanted == Case::Title) return appendCodePoint(out, code);
    for (const Int32 part : std::span(folded).first(count)) appendCodePoint(out, utf8proc_toupper(part));
}

void appendLower(Text& out, Int32 code, Int32 previous, std::string_view rest) {
    if (code == U'İ') return out.append(std::string_view("i\u0307"));
    const bool finalSigma = code == U'Σ' && isLetter(previous) &&
                            (rest.empty() || !isLetter(codePointOf(takeUnit(rest, TextUnit::Character))));
    appendCodePoint(out, finalSigma ? U'ς' : utf8proc_tolower(code));
}

void changeCase(Text& out, std::string_view text, Case wanted) {
    for (Int32 previous = 0; !text.empty();) {
        const bool upper = wanted == Case::Upper || (wanted == Case::Title && !isInWord(previous));
        if (absl::ascii_isascii(text[0])) {
            previous = static_cast<UInt8>(takeUnit(text, TextUnit::Byte)[0]);
            out.push_back(upper ? absl::ascii_toupper(previous) : absl::ascii_tolower(previous));
            continue;
        }
        const std::string_view character = takeUnit(text, TextUnit::Character);
        const Int32 code = codePointOf(character);
        if (code < 0) {
            out.append(character);
        } else if (upper) {
            appendUpper(out, code, wanted);
        } else {
            appendLower(out, code, previous, text);
        }
        previous = code;
    }
}

/// Lower or upper.
Binding casing(Case wanted) {
    return beyondAscii(wanted == Case::Lower ? 'A' : 'a',
                       [=](Text& out, std::string_view text) { changeCase(out, text, wanted); });
}

ExprPtr bindAsciiTitle(Call& call) {
    requireText(call, 0);
    return call.returns(TypeId::String, [](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        const std::string_view in = allBytes(*strings);
        const auto isAlphabetic = [](char byte) { return static_cast<UInt8>((byte | 0x20) - 'a') < 26; };
        const auto cased = [=](char byte, char before) {
            const int inWord = int{isAlphabetic(before)} | int{static_cast<UInt8>(before - '0') < 10};
            const int caseBit = isAlphabetic(byte) ? 0x20 : 0;
            return static_cast<char>((byte & ~caseBit) | (inWord != 0 ? caseBit : 0));
        };
        Text bytes(in.size());
        char* out = bytes.data();
        vectorized([=] {
            for (size_t i = 1; i < in.size(); ++i) out[i] = cased(in[i], in[i - 1]);
        });
        // What lies past the end is padding.
        for (const UInt64 first = strings->offsets()[0]; const UInt64 start : strings->offsets()) {
            out[start - first] = cased(strings->chars()[start], ' ');
        }
        return withBytes(*strings, std::move(bytes));
    });
}

/// With all the bytes reversed at once, so is each row, and the rows are in the opposite order.
Text reverseBytes(const Column& column) {
    const std::string_view in = allBytes(column);
    Text reversed(in.size());
    std::ranges::reverse_copy(in, reversed.data());
    Text bytes(in.size());
    const TextRows texts(column);
    char* out = bytes.data();
    for (size_t row = 0; row < column.size(); ++row) {
        const std::string_view text = texts[row];
        out = copyPadded({reversed.data() + (in.end() - text.end()), text.size()}, out);
    }
    return bytes;
}

/// Turns each character of a reversed text the right way round again.
void restoreCharacters(char* text, size_t size) {
    for (size_t at = 0; at < size;) {
        const UInt64 continuations = continuationsAt(text + at) & lowBits(size - at);
        if (continuations == 0) {
            at += kWordOfBytes;
            continue;
        }
        size_t end = at + std::countr_zero(continuations);
        for (size_t first = end; first < size && isContinuation(text[first]); first = end) {
            while (end + 1 < size && isContinuation(text[end])) ++end;
            std::reverse(text + first, text + ++end);
        }
        at = end;
    }
}

ColumnPtr reverseRows(const Column& column, TextUnit unit) {
    Text bytes = reverseBytes(column);
    if (unit == TextUnit::Character && !isAscii(std::string_view(bytes))) {
        char* text = bytes.data();
        for (size_t row = 0; row < column.size(); ++row) {
            const size_t size = column.bytesAt(row).size();
            restoreCharacters(std::exchange(text, text + size), size);
        }
    }
    return withBytes(column, std::move(bytes));
}

ExprPtr reverseTuple(const Call& call) {
    Exprs elements = tupleElements(call, call[0]);
    std::vector<std::string> names = call.type(0).elementNames();
    std::ranges::reverse(elements);
    std::ranges::reverse(names);
    const ExprPtr tuple = call.apply("tuple", elements);
    return relabel(tuple, DataType::tuple(tuple->type.children(), names));
}

Binding reversing(TextUnit unit) {
    return [unit](Call& call) {
        const DataType type = call.type(0);
        if (type.isArray()) return call.apply("arrayReverse", call.arguments());
        if (type.isTuple()) return reverseTuple(call);
        requireText(call, 0);
        return call.returns(type, [unit](const KernelInput& input) { return reverseRows(*input.flat(0), unit); });
    };
}

void appendNormalized(Text& out, std::string_view text, int options) {
    const auto flags = static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE);
    const auto checked = [](utf8proc_ssize_t count) {
        if (count < 0) fail(ErrorCode::BAD_ARGUMENTS, "Cannot normalize a string: {}", utf8proc_errmsg(count));
        return static_cast<size_t>(count);
    };
    // The code points are encoded in place, with a zero after them, for which the padding has room.
    constexpr size_t kFew = 64;
    std::array<Int32, kFew + (kPadding / sizeof(Int32))> few;
    PodVector<Int32> many;
    std::span<Int32> codes(few.data(), kFew);
    const auto decompose = [&](size_t expected) {
        if (expected > codes.size()) codes = {many.extend(expected), expected};
        return checked(utf8proc_decompose(reinterpret_cast<const UInt8*>(text.data()), std::ssize(text), codes.data(),
                                          std::ssize(codes), flags));
    };
    size_t count = decompose(text.size());
    if (count > codes.size()) count = decompose(count);
    const size_t size = checked(utf8proc_reencode(codes.data(), static_cast<utf8proc_ssize_t>(count), flags));
    appendPadded(out, {reinterpret_cast<const char*>(codes.data()), size});
}

Binding normalizing(int options) {
    const bool folds = (options & UTF8PROC_CASEFOLD) != 0;
    return beyondAscii(folds ? 'A' : 0, [=](Text& out, std::string_view text) {
        // ASCII joins nothing before it, and only the last of it can join what follows.
        const auto appendAscii = [&](std::string_view ascii) {
            folds ? changeCase(out, ascii, Case::Lower) : appendPadded(out, ascii);
        };
        if (isAscii(text)) return appendAscii(text);
        const char* begin = std::max(std::ranges::find_if_not(text, absl::ascii_isascii), text.begin() + 1) - 1;
        const char* end = std::find_if_not(text.rbegin(), text.rend(), absl::ascii_isascii).base();
        appendAscii({text.begin(), begin});
        appendNormalized(out, {begin, end}, options);
        appendAscii({end, text.end()});
    });
}

/// Each run of invalid bytes becomes one replacement character.
void appendValid(Text& out, std::string_view text) {
    for (bool replaced = false; !text.empty();) {
        const size_t valid = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
        out.append(text.substr(0, valid));
        if (valid == text.size()) return;
        if (valid > 0 || !replaced) out.append(std::string_view("\uFFFD"));
        replaced = true;
        text.remove_prefix(valid + 1);
    }
}

void soundex(Text& out, std::string_view text) {
    constexpr std::string_view kCodes = "01230120022455012623010202";
    constexpr size_t kLength = 4;
    if (text.empty()) return;
    std::string code;
    char last = 0;
    for (const char byte : text) {
        if (code.size() == kLength) break;
        if (!absl::ascii_isalpha(byte)) continue;
        const char digit = kCodes[absl::ascii_toupper(byte) - 'A'];
        if (code.empty() || (digit != '0' && digit != last)) code += code.empty() ? absl::ascii_toupper(byte) : digit;
        last = digit;
    }
    code.resize(kLength, '0');
    out.append(code);
}

void define(FunctionRegistry& registry) {
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view example, Binding bind) {
        registry.add({names, "text", summary, example, {1}, std::move(bind)});
    };
    add("lower* lcase*", "Makes ASCII letters lower case.", "lower('AbÄ') => abÄ", asciiCase('A'));
    add("upper* ucase*", "Makes ASCII letters upper case.", "upper('Abä') => ABä", asciiCase('a'));
    add("lowerUTF8", "Makes all letters lower case.", "lowerUTF8('AbÄ') => abä", casing(Case::Lower));
    add("upperUTF8", "Makes all letters upper case.", "upperUTF8('größe') => GRÖSSE", casing(Case::Upper));
    add("initcap*", "Makes the first ASCII letter of each word upper case, and the others lower.",
        "initcap('old MILL') => Old Mill", bindAsciiTitle);
    add("initcapUTF8", "As initcap, for all letters.", "initcapUTF8('élan VITAL') => Élan Vital",
        perRow([](Text& out, std::string_view text) { changeCase(out, text, Case::Title); }));
    add("reverse*", "Reverses the bytes of a string, or the elements of an array or a tuple.", "reverse('abc') => cba",
        reversing(TextUnit::Byte));
    add("reverseUTF8", "Reverses the characters.", "reverseUTF8('aöc') => cöa", reversing(TextUnit::Character));
    add("normalizeUTF8NFC", "Unicode's composed normal form.", R"(normalizeUTF8NFC('e\xCC\x81') => é)",
        normalizing(UTF8PROC_COMPOSE));
    add("normalizeUTF8NFD", "Unicode's decomposed normal form.", "length(normalizeUTF8NFD('é')) => 3",
        normalizing(UTF8PROC_DECOMPOSE));
    add("normalizeUTF8NFKC", "Unicode's composed compatibility form.", "normalizeUTF8NFKC('①') => 1",
        normalizing(UTF8PROC_COMPOSE | UTF8PROC_COMPAT));
    add("normalizeUTF8NFKD", "Unicode's decomposed compatibility form.", "normalizeUTF8NFKD('ﬁ') => fi",
        normalizing(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT));
    add("normalizeUTF8NFKCCasefold", "The composed compatibility form, without case or ignorable characters.",
        "normalizeUTF8NFKCCasefold('Ⅳ') => iv",
        normalizing(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
    add("caseFoldUTF8", "Folds case, for comparing without it.", "caseFoldUTF8('Größe') => grösse",
        normalizing(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
    add("removeDiacriticsUTF8 removeAccentsUTF8", "Removes accents and other marks.",
        "removeDiacriticsUTF8('café') => cafe", normalizing(UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK));
    add("isValidUTF8", "Whether the bytes are valid UTF-8.", R"(isValidUTF8('\xFF') => 0)",
        perRow([](std::string_view text) { return isValidUtf8(text); }));
    add("isValidASCII isASCII", "Whether all bytes are below 128.", "isValidASCII('é') => 0",
        perRow([](std::string_view text) { return isAscii(text); }));
    add("toValidUTF8", "Replaces each run of invalid bytes with U+FFFD.", R"(toValidUTF8('a\xFF\xFFb') => a�b)",
        perRow([](Text& out, std::string_view text) { appendValid(out, text); }));
    add("soundex*", "The Soundex code, for how an English name sounds.", "soundex('Robert') => R163",
        perRow([](Text& out, std::string_view text) { soundex(out, text); }));
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
