// Functions that give a part of a string.

#include "base/ByteScan.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/numbers/Operators.h"
#include "functions/scalar/strings/Pattern.h"
#include "functions/scalar/strings/StringRows.h"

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
        at = count > 0 ? Needle::borrowing(delimiter).find(text, at) : text.substr(0, at).rfind(delimiter);
        if (at == std::string_view::npos) return text;
        if (count > 0) at += delimiter.size();
    }
    return count > 0 ? text.substr(0, at - delimiter.size()) : text.substr(at + delimiter.size());
}

[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text, bool left, bool right, auto isUnwanted) {
    while (left && !text.empty() && isUnwanted(text.front())) text.remove_prefix(1);
    while (right && !text.empty() && isUnwanted(text.back())) text.remove_suffix(1);
    return text;
}

Binding trimming(bool left, bool right) {
    return [=](Call& call) {
        if (call.size() == 1) call.append(stringLiteral(" "));
        requireText(call, 0);
        requireText(call, 1);
        const Kernel general = rowKernel([=](std::string_view text, std::string_view unwanted) {
            return trimmed(text, left, right, [unwanted](char byte) { return unwanted.contains(byte); });
        });
        return call.returns(TypeId::String, [=](const KernelInput& input) {
            const std::string_view unwanted = TextRows(input[1])[0];
            if (!input[1].isConstant() || unwanted.size() != 1) return general(input);
            return takeParts(input.columns[0], [=, only = unwanted[0]](std::string_view text) {
                // Text often ends in one space or none, so the first step takes no branch.
                if (right && !text.empty()) text.remove_suffix(size_t{text.back() == only});
                return trimmed(text, left, right, [only](char byte) { return byte == only; });
            });
        });
    };
}

Binding overlay(TextUnit unit) {
    return [unit](Call& call) {
        bindCount(call, 3, -1);
        return bindRows(
            call, [unit](Text& out, std::string_view text, std::string_view patch, Int64 position, Int64 length) {
                const size_t at = position > 0 ? offsetFromStart(text, position - 1, unit)
                                               : offsetFromEnd(text, magnitude(position), unit);
                const std::string_view head(text.data(), at);
                text.remove_prefix(at);
                text.remove_prefix(offsetFromStart(text, length < 0 ? textLength(patch, unit) : length, unit));
                char* to = out.extend(head.size() + patch.size() + text.size());
                copyPadded(text, copyPadded<kShortText>(patch, copyPadded<kShortText>(head, to)));
            });
    };
}

[[gnu::always_inline]] inline Int8 compareParts(std::string_view a, std::string_view b, UInt64 aOffset, UInt64 bOffset,
                                                UInt64 length) {
    const auto part = [length](std::string_view text, UInt64 offset) {
        text.remove_prefix(std::min(offset, text.size()));
        return std::string_view(text.data(), std::min(length, text.size()));
    };
    const int order = compareTexts(part(a, aOffset), part(b, bOffset));
    return static_cast<Int8>(int{order > 0} - int{order < 0});
}

ExprPtr bindCompareSubstrings(Call& call) {
    const auto isKnown = [&](size_t i) {
        return call.isConstant(i) && call[i]->type.isUnsigned() && !call[i]->type.isNullable();
    };
    if (!isKnown(2) || !isKnown(3) || !isKnown(4)) {
        return bindRows(call, [](std::string_view a, std::string_view b, UInt64 aOffset, UInt64 bOffset,
                                 UInt64 length) { return compareParts(a, b, aOffset, bOffset, length); });
    }
    requireText(call, 0);
    requireText(call, 1);
    const auto number = [&](size_t i) { return call.constant(i).as<UInt64>(); };
    const auto compare = [aOffset = number(2), bOffset = number(3), length = number(4)](auto a, auto b) {
        return compareParts(a, b, aOffset, bOffset, length);
    };
    return call.returns(TypeId::Int8,
                        [compare](const KernelInput& input) { return comparePairs<Int8>(input, compare); });
}

void define(FunctionRegistry& registry) {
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
                  perRow([](std::string_view path) { return path.substr(offsetAfterLast(path, '/', '\\')); })});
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
                  bindCompareSubstrings});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
