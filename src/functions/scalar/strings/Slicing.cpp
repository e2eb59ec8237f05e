// Functions that give a part of a string, or test one.

#include "base/ByteScan.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Pattern.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

constexpr Int64 kToTheEnd = std::numeric_limits<Int64>::max();

/// Positions count from 1, or back from -1. A negative length leaves that much off the end.
std::string_view substring(std::string_view text, Int64 position, Int64 length, TextUnit unit) {
    if (position == 0) return {};
    const size_t begin =
        position > 0 ? offsetFromStart(text, position - 1, unit) : offsetFromEnd(text, magnitude(position), unit);
    if (position < 0 && begin == 0 && length > 0 && length != kToTheEnd) {
        length = std::max<Int64>(length + std::min<Int64>(position + static_cast<Int64>(textLength(text, unit)), 0), 0);
    }
    text.remove_prefix(begin);
    return {text.data(),
            length >= 0 ? offsetFromStart(text, length, unit) : offsetFromEnd(text, magnitude(length), unit)};
}

template <TextUnit Unit>
ExprPtr bindSubstring(Call& call) {
    bindHaystack(call);
    bindCount(call, 1);
    bindCount(call, 2, kToTheEnd);
    return bindRows(call, [](Text& out, std::string_view text, Int64 position, Int64 length) {
        appendPadded(out, substring(text, position, length, Unit));
    });
}

Binding edge(bool left, TextUnit unit) {
    return [=](Call& call) {
        bindCount(call, 1);
        return bindRows(call, [=](std::string_view text, Int64 count) {
            const size_t cut = (count >= 0) == left ? offsetFromStart(text, magnitude(count), unit)
                                                    : offsetFromEnd(text, magnitude(count), unit);
            return left ? text.substr(0, cut) : text.substr(cut);
        });
    };
}

std::string_view substringIndex(std::string_view text, std::string_view delimiter, Int64 count) {
    if (delimiter.empty()) fail(ErrorCode::BAD_ARGUMENTS, "The delimiter of substringIndex is empty");
    if (count == 0) return {};
    size_t at = count > 0 ? 0 : text.size();
    for (UInt64 remaining = magnitude(count); remaining > 0; --remaining) {
        at = count > 0 ? text.find(delimiter, at) : text.substr(0, at).rfind(delimiter);
        if (at == std::string_view::npos) return text;
        if (count > 0) at += delimiter.size();
    }
    return count > 0 ? text.substr(0, at - delimiter.size()) : text.substr(at + delimiter.size());
}

Binding trimming(bool left, bool right) {
    return [=](Call& call) {
        if (call.size() == 1) call.append(stringLiteral(" "));
        return bindRows(call, [=](std::string_view text, std::string_view unwanted) {
            const auto isUnwanted = [unwanted](char byte) {
                return unwanted.size() == 1 ? byte == unwanted[0] : unwanted.contains(byte);
            };
            while (left && !text.empty() && isUnwanted(text.front())) text.remove_prefix(1);
            while (right && !text.empty() && isUnwanted(text.back())) text.remove_suffix(1);
            return text;
        });
    };
}

ExprPtr bindArrayEdge(const Call& call, bool start) {
    const ExprPtr length = call.apply("length", {call[1]});
    const ExprPtr position = start ? unsignedLiteral(1) : call.apply("negate", {length});
    return call.apply("equals", {call.apply("arraySlice", {call[0], position, length}), call[1]});
}

Binding edgeTest(bool start, const TextVariant& variant) {
    return [=](Call& call) {
        if (call.type(0).isArray() && call.type(1).isArray()) return bindArrayEdge(call, start);
        bindHaystack(call);
        return call.returns(
            TypeId::UInt8,
            [start, unit = variant.unit, needle = NeedleArgument(call, 1, variant.folding)](const KernelInput& input) {
                auto needles = needle.read(input);
                PodVector<UInt8> flags(input.rows);
                const TextRows texts(input[0]);
                for (size_t row = 0; UInt8& flag : flags) {
                    const std::string_view text = texts[row];
                    const Needle& wanted = needles.at(row++);
                    const size_t at = start ? 0 : offsetFromEnd(text, wanted.size(), TextUnit::Byte);
                    const size_t cut = start ? wanted.size() : at;
                    const bool splits =
                        unit == TextUnit::Character && cut > 0 && cut < text.size() && isContinuation(text[cut]);
                    flag = static_cast<UInt8>(wanted.starts({text.data() + at, text.size() - at}) && !splits);
                }
                return Column::fixed(std::move(flags));
            });
    };
}

Binding overlay(TextUnit unit) {
    return [unit](Call& call) {
        bindCount(call, 3, -1);
        return bindRows(call, [unit](Text& out, std::string_view text, std::string_view patch, Int64 position,
                                     Int64 length) {
            const size_t at = position > 0 ? offsetFromStart(text, position - 1, unit)
                                           : offsetFromEnd(text, magnitude(position), unit);
            appendPadded(out, text.substr(0, at));
            appendPadded(out, patch);
            text.remove_prefix(at);
            appendPadded(out, text.substr(offsetFromStart(text, length < 0 ? textLength(patch, unit) : length, unit)));
        });
    };
}

Int8 compareSubstrings(std::string_view a, std::string_view b, UInt64 aOffset, UInt64 bOffset, UInt64 length) {
    const int order =
        compareTexts(a.substr(std::min(aOffset, a.size()), length), b.substr(std::min(bOffset, b.size()), length));
    return static_cast<Int8>(std::clamp(order, -1, 1));
}

void define(FunctionRegistry& registry) {
    for (const TextVariant& variant : kTextVariants) {
        addVariant(registry, variant,
                   {"startsWith",
                    "x, prefix",
                    "Whether a string or an array starts with another.",
                    "('millrace', 'mill') => 1",
                    {2},
                    edgeTest(true, variant)});
        addVariant(registry, variant,
                   {"endsWith",
                    "x, suffix",
                    "Whether a string or an array ends with another.",
                    "('millrace', 'race') => 1",
                    {2},
                    edgeTest(false, variant)});
    }
    registry.add({"substring* substr* mid* byteSlice*",
                  "text, position[, length]",
                  "The bytes from a position, which counts from 1 or back from -1. A negative length leaves that much "
                  "off the end.",
                  "substring('millrace', 2, 3) => ill",
                  {2, 3},
                  bindSubstring<TextUnit::Byte>});
    registry.add({"substringUTF8",
                  "text, position[, length]",
                  "As substring, in characters.",
                  "substringUTF8('größe', 3, 2) => öß",
                  {2, 3},
                  bindSubstring<TextUnit::Character>});
    registry.add({"left*",
                  "text, count",
                  "The first bytes, or for a negative count all but the last.",
                  "left('millrace', 4) => mill",
                  {2},
                  edge(true, TextUnit::Byte)});
    registry.add({"right*",
                  "text, count",
                  "The last bytes, or for a negative count all but the first.",
                  "right('millrace', 4) => race",
                  {2},
                  edge(false, TextUnit::Byte)});
    registry.add({"leftUTF8",
                  "text, count",
                  "As left, in characters.",
                  "leftUTF8('größe', 3) => grö",
                  {2},
                  edge(true, TextUnit::Character)});
    registry.add({"rightUTF8",
                  "text, count",
                  "As right, in characters.",
                  "rightUTF8('größe', 2) => ße",
                  {2},
                  edge(false, TextUnit::Character)});
    registry.add({"substringIndex SUBSTRING_INDEX* substringIndexUTF8",
                  "text, delimiter, count",
                  "The text before that many delimiters, or for a negative count the text after them, from the end.",
                  "substringIndex('a.b.c', '.', 2) => a.b",
                  {3},
                  perRow([](std::string_view text, std::string_view delimiter, Int64 count) {
                      return substringIndex(text, delimiter, count);
                  })});
    registry.add({"trimLeft ltrim*",
                  "text[, bytes]",
                  "Removes spaces, or any of the bytes, from the start.",
                  "trimLeft('xxax', 'x') => ax",
                  {1, 2},
                  trimming(true, false)});
    registry.add({"trimRight rtrim*",
                  "text[, bytes]",
                  "Removes spaces, or any of the bytes, from the end.",
                  "trimRight('xxax', 'x') => xxa",
                  {1, 2},
                  trimming(false, true)});
    registry.add({"trimBoth trim*",
                  "text[, bytes]",
                  "Removes spaces, or any of the bytes, from both ends.",
                  "trimBoth('  a ') => a",
                  {1, 2},
                  trimming(true, true)});
    registry.add({"overlay*",
                  "text, patch, position[, length]",
                  "Replaces the bytes at a position, as many as the patch has unless told.",
                  "overlay('millrace', 'pond', 5) => millpond",
                  {3, 4},
                  overlay(TextUnit::Byte)});
    registry.add({"overlayUTF8",
                  "text, patch, position[, length]",
                  "As overlay, in characters.",
                  "overlayUTF8('größe', 'ü', 3) => grüße",
                  {3, 4},
                  overlay(TextUnit::Character)});
    registry.add({"firstLine",
                  "text",
                  "The text before the first line break.",
                  R"(firstLine('a\nb') => a)",
                  {1},
                  perRow([](std::string_view text) {
                      return std::string_view(text.begin(), findByte(text.begin(), text.end(), '\r', '\n'));
                  })});
    registry.add({"basename",
                  "path",
                  "The text after the last slash or backslash.",
                  "basename('/usr/bin') => bin",
                  {1},
                  perRow([](std::string_view path) {
                      for (const char* slash = nullptr;
                           (slash = findByte(path.begin(), path.end(), '/', '\\')) != path.end();)
                          path = {slash + 1, path.end()};
                      return path;
                  })});
    registry.add(
        {"ascii*",
         "text",
         "The first byte as a number, or 0.",
         "ascii('A') => 65",
         {1},
         perRow([](std::string_view text) -> Int32 { return text.empty() ? 0 : static_cast<UInt8>(text[0]); })});
    registry.add({"compareSubstrings",
                  "a, b, aOffset, bOffset, length",
                  "-1, 0 or 1, for the order of a part of each. Offsets count from 0.",
                  "compareSubstrings('abc', 'xbd', 1, 1, 2) => -1",
                  {5},
                  perRow([](std::string_view a, std::string_view b, UInt64 aOffset, UInt64 bOffset, UInt64 length) {
                      return compareSubstrings(a, b, aOffset, bOffset, length);
                  })});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
