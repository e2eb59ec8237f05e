// Functions that search a text for one needle.

#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Pattern.h"
#include "functions/scalar/strings/StringRows.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

/// A number for each row of a haystack and a needle: `update(result, text, match)` takes in each match, from 0.
template <class Result>
Kernel overMatches(Folding folding, Occurrences which, auto update) {
    return [=](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        PodVector<Result> results(input.rows, 0);
        findNeedles(*strings, input[1], folding, which, [&](std::span<const Match> found) {
            const TextRows texts(*strings);
            Result* out = results.data();
            for (const Match& match : found) update(out[match.row], texts[match.row], match);
        });
        return Column::fixed(std::move(results));
    };
}

void bindNeedle(Call& call, Folding folding) {
    bindHaystack(call);
    requireText(call, 1);
    if (folding == Folding::Unicode) foldUnevenLetters(call);
}

Binding positioning(const TextVariant& variant) {
    return [folding = variant.folding, unit = variant.unit](Call& call) {
        bindNeedle(call, folding);
        const auto position = [unit](UInt64& result, std::string_view text, const Match& match) {
            result = textLength({text.data(), match.begin}, unit) + 1;
        };
        if (call.size() == 2) {
            return call.returns(TypeId::UInt64, overMatches<UInt64>(folding, Occurrences::First, position));
        }
        bindCount(call, 2);
        return bindRows(call, [=](std::string_view text, std::string_view needle, UInt64 start) -> UInt64 {
            const UInt64 skipped = std::max<UInt64>(start, 1) - 1;
            const size_t from = offsetFromStart(text, skipped, unit);
            if (from == text.size() && skipped > textLength(text, unit)) return 0;
            const size_t at = Needle::borrowing(needle, folding).find(text, from);
            return at == kNotFound ? 0 : textLength(text.substr(0, at), unit) + 1;
        });
    };
}

Binding counting(const TextVariant& variant) {
    return [folding = variant.folding, unit = variant.unit](Call& call) {
        bindNeedle(call, folding);
        if (call.size() == 3) {
            bindCount(call, 2);
            call.cast(2, TypeId::UInt64);
            const auto rest = [unit](std::string_view text, std::string_view /*needle*/, UInt64 start) {
                return text.substr(offsetFromStart(text, std::max<UInt64>(start, 1) - 1, unit));
            };
            call.replace(0, call.returns(TypeId::String, rowKernel(rest),
                                         {.name = unit == TextUnit::Byte ? "bytesFrom" : "charactersFrom"}));
        }
        const auto count = [](UInt64& result, std::string_view /*text*/, const Match& /*match*/) { ++result; };
        return call.returns(TypeId::UInt64, overMatches<UInt64>(folding, Occurrences::All, count));
    };
}

/// A match that another overlaps has a token's byte beside it, so those that do not overlap are enough.
void markToken(UInt8& found, std::string_view text, const Match& match) {
    const UInt8 atStart = match.begin == text.begin() ? 1 : 0;
    const UInt8 atEnd = match.end == text.end() ? 1 : 0;
    const UInt8 before = kTokenBytes.contains(match.begin[atStart - 1]) ? 0 : 1;
    const UInt8 after = kTokenBytes.contains(*match.end) ? 0 : 1;
    found |= (atStart | before) & (atEnd | after);
}

Binding tokenSearch(Folding folding, bool orNull) {
    return [=](Call& call) {
        const DataType result = DataType(TypeId::UInt8).nullable(orNull);
        if (const std::string token = call.constantString(1); !hasOnlyTokenBytes(token)) {
            if (orNull) return makeConstant(result, Value());
            fail(ErrorCode::BAD_ARGUMENTS, "The token '{}' has a separator in it", token);
        }
        bindNeedle(call, folding);
        const auto mark = [](UInt8& found, std::string_view text, const Match& match) {
            markToken(found, text, match);
        };
        return convertTo(call, call.returns(TypeId::UInt8, overMatches<UInt8>(folding, Occurrences::All, mark)),
                         result);
    };
}

ExprPtr bindArrayEdge(const Call& call, Edge edge) {
    const ExprPtr length = call.apply("length", {call[1]});
    const ExprPtr position = edge == Edge::Start ? unsignedLiteral(1) : call.apply("negate", {length});
    return call.apply("equals", {call.apply("arraySlice", {call[0], position, length}), call[1]});
}

/// Whether a needle has part of a character, and at an edge of the text would end inside that.
bool splitsCharacter(std::string_view text, std::string_view needle, Edge edge) {
    const size_t cut = edge == Edge::Start ? needle.size() : text.size() - needle.size();
    return cut > 0 && cut < text.size() && isContinuation(text[cut]) && !isValidUtf8(needle);
}

Binding edgeTest(Edge edge, const TextVariant& variant) {
    return [edge, folding = variant.folding, unit = variant.unit](Call& call) {
        if (call.type(0).isArray() && call.type(1).isArray()) return bindArrayEdge(call, edge);
        bindHaystack(call);
        requireText(call, 1);
        const Kernel general = rowKernel([=](std::string_view text, std::string_view needle) {
            const bool splits = unit == TextUnit::Character && splitsCharacter(text, needle, edge);
            return !splits && hasAtEdge(text, Needle::borrowing(needle, folding), edge);
        });
        return call.returns(TypeId::UInt8, [=](const KernelInput& input) {
            const std::string_view needles = allBytes(input[1].isConstant() ? *input[1].dictionary() : input[1]);
            if (input[1].isConstant() && (unit == TextUnit::Byte || isValidUtf8(needles))) {
                return flagEdges(input.columns[0], Needle::borrowing(needles, folding), edge, false);
            }
            if (unit == TextUnit::Character && !isAscii(needles)) return general(input);
            return comparePairs<UInt8>(input, [edge, isExact = folding == Folding::None](auto text, auto needle) {
                return isExact ? hasAtEdge(text, Needle::borrowing(needle), edge)
                               : hasAtEdge(text, Needle::borrowing(needle, Folding::Ascii), edge);
            });
        });
    };
}

Binding subsequence(const TextVariant& variant) {
    return [variant](Call& call) {
        lowerArguments(call, variant.folding);
        return bindRows(call, [unit = variant.unit](std::string_view text, std::string_view wanted) {
            while (!wanted.empty()) {
                const std::string_view character = takeUnit(wanted, unit);
                const size_t at = text.find(character);
                if (at == kNotFound) return false;
                text.remove_prefix(at + character.size());
            }
            return true;
        });
    };
}

void defineVariant(FunctionRegistry& registry, const TextVariant& variant) {
    const std::string_view anyCase = variant.suffix.empty() ? "*" : "";
    addVariant(registry, variant,
               {"position",
                "haystack, needle[, start]",
                "Where the needle first is, counting from 1, or 0.",
                "('millrace', 'race') => 5",
                {2, 3},
                positioning(variant)},
               variant.folding == Folding::Ascii ? " instr*" : anyCase);
    addVariant(registry, variant,
               {"countSubstrings",
                "haystack, needle[, start]",
                "How often the needle occurs, without overlaps.",
                "('aaaaa', 'aa') => 2",
                {2, 3},
                counting(variant)},
               anyCase);
    addVariant(registry, variant,
               {"hasSubsequence",
                "haystack, needle",
                "Whether the needle's bytes occur in order, perhaps with others between.",
                "('millrace', 'mice') => 1",
                {2},
                subsequence(variant)},
               "*");
    addVariant(registry, variant,
               {"startsWith",
                "x, prefix",
                "Whether a string or an array starts with another.",
                "('millrace', 'mill') => 1",
                {2},
                edgeTest(Edge::Start, variant)});
    addVariant(registry, variant,
               {"endsWith",
                "x, suffix",
                "Whether a string or an array ends with another.",
                "('millrace', 'race') => 1",
                {2},
                edgeTest(Edge::End, variant)});
}

ExprPtr bindLocate(Call& call) {
    Exprs arguments = call.arguments();
    if (call.settings().flag("function_locate_has_mysql_compatible_argument_order")) {
        std::swap(arguments[0], arguments[1]);
    }
    return call.apply("position", arguments);
}

void define(FunctionRegistry& registry) {
    for (const TextVariant& variant : kTextVariants) defineVariant(registry, variant);
    registry.add({"locate*",
                  "needle, haystack[, start]",
                  "As position, with the needle first.",
                  "locate('race', 'millrace') => 5",
                  {2, 3},
                  bindLocate});
    constexpr std::string_view kToken = "haystack, token";
    registry.add({"hasToken",
                  kToken,
                  "Whether the token occurs with no letter or digit beside it.",
                  "hasToken('old mill', 'mil') => 0",
                  {2},
                  tokenSearch(Folding::None, false)});
    registry.add({"hasTokenOrNull",
                  kToken,
                  "As hasToken, but NULL if the token has a separator in it.",
                  "hasTokenOrNull('a b', 'a b') => \\N",
                  {2},
                  tokenSearch(Folding::None, true)});
    registry.add({"hasTokenCaseInsensitive*",
                  kToken,
                  "As hasToken, ignoring the case of ASCII letters.",
                  "hasTokenCaseInsensitive('old mill', 'MILL') => 1",
                  {2},
                  tokenSearch(Folding::Ascii, false)});
    registry.add({"hasTokenCaseInsensitiveOrNull*",
                  kToken,
                  "As hasTokenOrNull, ignoring the case of ASCII letters.",
                  "hasTokenCaseInsensitiveOrNull('a b', 'B') => 1",
                  {2},
                  tokenSearch(Folding::Ascii, true)});
}

const FunctionFamily kFamily("String search", define);

}  // namespace
}  // namespace millrace
