#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Regex.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

/// Counts from 1, and is 0 for no match.
UInt64 positionOf(std::string_view text, size_t offset, TextUnit unit) {
    return offset == kNotFound ? 0 : textLength(text.substr(0, offset), unit) + 1;
}

/// Computes from a haystack, a needle and the byte offset to start at. A row without the needle gives 0.
using Search = UInt64 (*)(std::string_view text, const Needle& needle, size_t from, TextUnit unit);

ExprPtr bindSearch(Call& call, Search search, Folding folding, TextUnit unit) {
    bindHaystack(call);
    if (folding == Folding::Unicode) foldUnevenLetters(call);
    bindCount(call, 2, 1);
    return call.returns(TypeId::UInt64, [=, needle = NeedleArgument(call, 1, folding)](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        auto needles = needle.read(input);
        PodVector<UInt64> results(input.rows, 0);
        for (const UInt32 row :
             (needle.constant() != nullptr ? *needle.constant() : Needle()).rowsContaining(*strings)) {
            const std::string_view text = strings->bytesAt(row);
            const UInt64 skipped = std::max<UInt64>(InputRow(input, row).integer(2), 1) - 1;
            if (skipped > 0 && skipped > textLength(text, unit)) continue;
            results[row] = search(text, needles.at(row), offsetFromStart(text, skipped, unit), unit);
        }
        return Column::fixed(std::move(results));
    });
}

UInt64 position(std::string_view text, const Needle& needle, size_t from, TextUnit unit) {
    return positionOf(text, needle.find(text, from), unit);
}

UInt64 countSubstrings(std::string_view text, const Needle& needle, size_t from, TextUnit /*unit*/) {
    UInt64 count = 0;
    for (; needle.size() > 0 && (from = needle.find(text, from)) != kNotFound; from += needle.size()) ++count;
    return count;
}

UInt64 hasToken(std::string_view text, const Needle& needle, size_t from, TextUnit /*unit*/) {
    for (; needle.size() > 0 && (from = needle.find(text, from)) != kNotFound; ++from) {
        const size_t end = from + needle.size();
        if ((from == 0 || !isTokenByte(text[from - 1])) && (end == text.size() || !isTokenByte(text[end]))) return 1;
    }
    return 0;
}

Binding tokenSearch(Folding folding, bool orNull) {
    return [=](Call& call) {
        const DataType result = DataType(TypeId::UInt8).nullable(orNull);
        if (const std::string token = call.constantString(1); !std::ranges::all_of(token, isTokenByte)) {
            if (orNull) return makeConstant(result, Value());
            fail(ErrorCode::BAD_ARGUMENTS, "The token '{}' has a separator in it", token);
        }
        return convertTo(call, bindSearch(call, hasToken, folding, TextUnit::Byte), result);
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

/// What to give of the places at which several patterns are found.
enum class Report : UInt8 { Any, FirstIndex, FirstPosition, AllPositions, AllIndices };

UInt64 placeOf(const Needle& needle, std::string_view text, TextUnit unit) { return position(text, needle, 0, unit); }
UInt64 placeOf(const Regex& regex, std::string_view text, TextUnit /*unit*/) {
    return RegexMatcher().any(regex, text) ? 1 : 0;
}

template <class Compiled>
void report(Report kind, const std::vector<Compiled>& patterns, std::string_view text, TextUnit unit,
            ColumnBuilder& out) {
    UInt64 best = 0;
    for (UInt64 index = 1; index <= patterns.size() && (best == 0 || kind == Report::FirstPosition); ++index) {
        const UInt64 place = placeOf(patterns[index - 1], text, unit);
        if (kind == Report::AllPositions) out.child().push(place);
        if (place == 0) continue;
        if (kind == Report::AllIndices) out.child().push(index);
        if (kind == Report::FirstPosition) best = best == 0 ? place : std::min(best, place);
        if (kind <= Report::FirstIndex) best = index;
    }
    if (kind >= Report::AllPositions) return out.endArray();
    if (kind == Report::Any) return out.push<UInt8>(best != 0 ? 1 : 0);
    out.push(best);
}

template <class Compiled>
Binding searchingMany(Report kind, const TextVariant& variant) {
    return [kind, folding = variant.folding, unit = variant.unit](Call& call) {
        bindHaystack(call);
        const DataType type = call.type(1);
        call.require(
            1,
            type.isArray() && (type.element().isText() || type.element().isNothing()) && !type.element().isNullable(),
            "an array of strings");
        const auto compile = [folding](const InputRow& row, size_t index) {
            std::vector<Compiled> patterns;
            for (const std::string_view pattern : row.texts(index)) patterns.emplace_back(pattern, folding);
            return patterns;
        };
        const bool isConstant = call.isConstant(1);
        const auto constant = isConstant ? compile({inputOf({call[1]->constant}), 0}, 0) : std::vector<Compiled>();
        DataType result = kind == Report::Any ? TypeId::UInt8 : TypeId::UInt64;
        if (kind >= Report::AllPositions) result = DataType::array(result);
        return call.returns(result, buildingKernel(result, [=](const InputRow& row, ColumnBuilder& out) {
                                if (isConstant) return report(kind, constant, row.text(0), unit, out);
                                report(kind, compile(row, 1), row.text(0), unit, out);
                            }));
    };
}

void defineVariant(FunctionRegistry& registry, const TextVariant& variant) {
    const auto searching = [&](Search search) -> Binding {
        return [search, &variant](Call& call) { return bindSearch(call, search, variant.folding, variant.unit); };
    };
    const auto addMany = [&](std::string_view name, std::string_view summary, std::string_view example, Report kind) {
        addVariant(registry, variant,
                   {name, "haystack, needles", summary, example, {2}, searchingMany<Needle>(kind, variant)});
    };
    const std::string_view anyCase = variant.suffix.empty() ? "*" : "";
    addVariant(registry, variant,
               {"position",
                "haystack, needle[, start]",
                "Where the needle first is, counting from 1, or 0.",
                "('millrace', 'race') => 5",
                {2, 3},
                searching(position)},
               variant.folding == Folding::Ascii ? " instr*" : anyCase);
    addVariant(registry, variant,
               {"countSubstrings",
                "haystack, needle[, start]",
                "How often the needle occurs, without overlaps.",
                "('aaaaa', 'aa') => 2",
                {2, 3},
                searching(countSubstrings)},
               anyCase);
    addVariant(registry, variant,
               {"hasSubsequence",
                "haystack, needle",
                "Whether the needle's bytes occur in order, perhaps with others between.",
                "('millrace', 'mice') => 1",
                {2},
                subsequence(variant)},
               "*");
    addMany("multiSearchAny", "Whether any of the needles occurs.", "('abc', ['x', 'c']) => 1", Report::Any);
    addMany("multiSearchFirstIndex", "The index of the first needle that occurs, or 0.", "('abc', ['x', 'c']) => 2",
            Report::FirstIndex);
    addMany("multiSearchFirstPosition", "The earliest position of any needle, or 0.", "('abc', ['c', 'b']) => 2",
            Report::FirstPosition);
    addMany("multiSearchAllPositions", "The position of each needle.", "('abc', ['x', 'c']) => [0,3]",
            Report::AllPositions);
}

ExprPtr bindLocate(Call& call) {
    Exprs arguments = call.arguments();
    if (call.settings().flag("function_locate_has_mysql_compatible_argument_order"))
        std::swap(arguments[0], arguments[1]);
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
    constexpr std::string_view kPatterns = "haystack, patterns";
    registry.add({"multiMatchAny",
                  kPatterns,
                  "Whether any of the regular expressions matches.",
                  "multiMatchAny('a1', ['^1', '1$']) => 1",
                  {2},
                  searchingMany<Regex>(Report::Any, kTextVariants[0])});
    registry.add({"multiMatchAnyIndex",
                  kPatterns,
                  "The index of a regular expression that matches, or 0.",
                  "multiMatchAnyIndex('a1', ['^1', '1$']) => 2",
                  {2},
                  searchingMany<Regex>(Report::FirstIndex, kTextVariants[0])});
    registry.add({"multiMatchAllIndices",
                  kPatterns,
                  "The indices of the regular expressions that match.",
                  "multiMatchAllIndices('a1', ['^1', '1$']) => [2]",
                  {2},
                  searchingMany<Regex>(Report::AllIndices, kTextVariants[0])});
}

const FunctionFamily kFamily("String search", define);

}  // namespace
}  // namespace millrace
