// Functions that put a string together from pieces.

#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/containers/Arrays.h"
#include "functions/scalar/strings/Text.h"

namespace millrace {
namespace {

ColumnPtr concatenateRows(const KernelInput& input) {
    std::vector<TextRows> pieces;
    PodVector<UInt64> offsets(input.rows + 1, 0);
    for (const ColumnPtr& column : input.columns) {
        if (column->isConstant() && column->dictionary()->bytesAt(0).empty()) continue;
        const TextRows piece = pieces.emplace_back(*column);
        std::span<UInt64> lengths(offsets.data() + 1, input.rows);
        for (size_t row = 0; row < lengths.size(); ++row) lengths[row] += piece[row].size();
    }
    std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
    Text chars(offsets.back());
    char* out = chars.data();
    const std::span<const TextRows> all = pieces;
    for (size_t row = 0, rows = input.rows; row < rows; ++row) {
        for (const TextRows& piece : all) out = copyPadded<kShortText>(piece[row], out);
    }
    return Column::strings(std::move(offsets), std::move(chars));
}

ExprPtr bindConcat(Call& call) {
    if (call.size() == 0) return stringLiteral("");
    const DataTypes types = call.types();
    if (call.size() > 1) {
        if (std::ranges::all_of(types, &DataType::isArray)) return call.apply("arrayConcat", call.arguments());
        if (std::ranges::all_of(types, &DataType::isMap)) return call.apply("mapConcat", call.arguments());
        if (std::ranges::all_of(types, &DataType::isTuple)) return call.apply("tupleConcat", call.arguments());
    }
    for (size_t i = 0; i < call.size(); ++i) call.replace(i, convertTo(call, call[i], TypeId::String));
    return call.returns(TypeId::String, concatenateRows, {.acceptsCodes = true});
}

ExprPtr bindConcatWithSeparator(Call& call) {
    requireText(call, 0);
    Exprs pieces{stringLiteral("")};
    for (size_t i = 1; i < call.size(); ++i) {
        if (i > 1) pieces.push_back(call[0]);
        pieces.push_back(call[i]);
    }
    return call.apply("concat", pieces);
}

ExprPtr bindFormat(Call& call) {
    const std::string pattern = call.constantString(0);
    Exprs pieces;
    std::string literal;
    size_t next = 0;
    for (size_t i = 0; i < pattern.size(); ++i) {
        const bool brace = pattern[i] == '{' || pattern[i] == '}';
        if (!brace || pattern[i + 1] == pattern[i]) {
            literal += pattern[brace ? i++ : i];
            continue;
        }
        size_t index = next++;
        const char* close = std::from_chars(&pattern[i + 1], pattern.data() + pattern.size(), index).ptr;
        if (pattern[i] != '{' || *close != '}' || index >= call.size() - 1) {
            fail(ErrorCode::BAD_ARGUMENTS, "Position {} of format '{}' does not name an argument", i + 1, pattern);
        }
        pieces.push_back(stringLiteral(std::exchange(literal, {})));
        pieces.push_back(call[index + 1]);
        i = close - pattern.data();
    }
    pieces.push_back(stringLiteral(literal));
    return call.apply("concat", pieces);
}

ColumnPtr joinElements(const KernelInput& input) {
    const ArrayView arrays(input[0]);
    const ColumnPtr strings = flatStrings(removeNullable(arrays.elements()));
    const UInt8* nulls = arrays.elements()->isNullable() ? arrays.elements()->nulls().data() : nullptr;
    const char* chars = strings->chars();
    const UInt64* offsets = strings->offsets().data();
    const TextRows separators(input[1]);
    TextWriter out(input.rows);
    for (size_t row = 0; row < input.rows; out.endRow(row++)) {
        const Extent own = arrays[row];
        const std::string_view separator = separators[row];
        char* const start = out.text().extend(offsets[own.end] - offsets[own.begin] + (own.size() * separator.size()));
        char* end = start;
        for (size_t i = own.begin; i < own.end; ++i) {
            if (nulls != nullptr && nulls[i] != 0) continue;
            end = copyPadded<kShortText>({chars + offsets[i], offsets[i + 1] - offsets[i]}, end);
            end = copyPadded<sizeof(UInt64)>(separator, end);
        }
        out.text().resize(end - out.text().data() - (end != start ? separator.size() : 0));
    }
    return out.finish();
}

ExprPtr bindArrayStringConcat(Call& call) {
    call.require(0, call.type(0).isArray(), "an array");
    if (const DataType element = call.type(0).element(); !element.isText()) {
        call.cast(0, DataType::array(DataType(TypeId::String).nullable(element.isNullable())));
    }
    if (call.size() == 1) call.append(stringLiteral(""));
    requireText(call, 1);
    return call.returns(TypeId::String, joinElements);
}

void repeat(Text& out, std::string_view text, Int64 times) {
    if (times <= 0 || text.empty()) return;
    checkTextSize(UInt128{text.size()} * times);
    char* to = out.extend(text.size() * times);
    if (text.size() == 1) {
        fillPadded(to, times, text[0]);
        return;
    }
    for (; times > 0; --times) to = copyPadded<kShortText>(text, to);
}

Binding padding(bool left, TextUnit unit) {
    return [=](Call& call) {
        if (call.size() == 2) call.append(stringLiteral(" "));
        return bindRows(call, [=](Text& out, std::string_view text, UInt64 length, std::string_view filler) {
            checkTextSize(length);
            const size_t present = textLength(text, unit);
            if (present >= length) return appendPadded(out, text.substr(0, offsetFromStart(text, length, unit)));
            static constexpr std::array<char, kPadding> kSpace{' '};
            if (textLength(filler, unit) == 0) filler = {kSpace.data(), 1};
            const size_t step = textLength(filler, unit);
            if (!left) appendPadded(out, text);
            repeat(out, filler, static_cast<Int64>((length - present) / step));
            appendPadded(out, filler.substr(0, offsetFromStart(filler, (length - present) % step, unit)));
            if (left) appendPadded(out, text);
        });
    };
}

void define(FunctionRegistry& registry) {
    registry.add({"concat* concatAssumeInjective",
                  "x, ...",
                  "Joins the arguments as text, or joins arrays, maps or tuples.",
                  "concat('a', 1, 'b') => a1b",
                  {0, kAny},
                  bindConcat});
    registry.add({"concatWithSeparator concat_ws* concatWithSeparatorAssumeInjective",
                  "separator, x, ...",
                  "Joins the arguments as text, with the separator between.",
                  "concatWithSeparator('-', 'a', 1) => a-1",
                  {1, kAny},
                  bindConcatWithSeparator});
    registry.add({"format",
                  "pattern, x, ...",
                  "Puts the arguments in place of each `{}` or `{N}` of a constant pattern.",
                  "format('{1} {0}', 'a', 2) => 2 a",
                  {2, kAny},
                  bindFormat});
    registry.add({"arrayStringConcat array_to_string*",
                  "array[, separator]",
                  "Joins the elements that are not NULL, as text.",
                  "arrayStringConcat([1, 2], '+') => 1+2",
                  {1, 2},
                  bindArrayStringConcat});
    registry.add({"repeat*",
                  "text, times",
                  "The text, that many times over.",
                  "repeat('ab', 2) => abab",
                  {2},
                  perRow([](Text& out, std::string_view text, Int64 times) { repeat(out, text, times); })});
    registry.add({"space*", "count", "That many spaces.", "length(space(3)) => 3", {1}, [](Call& call) {
                      return call.apply("repeat", {stringLiteral(" "), call[0]});
                  }});
    constexpr std::string_view kPad = "text, length[, filler]";
    registry.add({"leftPad lpad*",
                  kPad,
                  "Fills the text at its start, or cuts its end, to that many bytes.",
                  "leftPad('7', 3, '0') => 007",
                  {2, 3},
                  padding(true, TextUnit::Byte)});
    registry.add({"rightPad rpad*",
                  kPad,
                  "Fills or cuts the text at its end, to that many bytes.",
                  "rightPad('7', 3, '0') => 700",
                  {2, 3},
                  padding(false, TextUnit::Byte)});
    registry.add({"leftPadUTF8",
                  kPad,
                  "As leftPad, in characters.",
                  "leftPadUTF8('é', 3, '·') => ··é",
                  {2, 3},
                  padding(true, TextUnit::Character)});
    registry.add({"rightPadUTF8",
                  kPad,
                  "As rightPad, in characters.",
                  "rightPadUTF8('é', 3, '·') => é··",
                  {2, 3},
                  padding(false, TextUnit::Character)});
    registry.add({"appendTrailingCharIfAbsent",
                  "text, character",
                  "Adds the character to a text that has another at its end.",
                  "appendTrailingCharIfAbsent('a', '/') => a/",
                  {2},
                  perRow([](Text& out, std::string_view text, std::string_view last) {
                      if (last.size() != 1) fail(ErrorCode::BAD_ARGUMENTS, "The trailing character must be one byte");
                      appendPadded(out, text);
                      if (!text.empty() && !text.ends_with(last)) out.append(last);
                  })});
}

const FunctionFamily kFamily("Strings", define);

}  // namespace
}  // namespace millrace
