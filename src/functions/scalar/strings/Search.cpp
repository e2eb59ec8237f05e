#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/containers/Arrays.h"
#include "functions/scalar/strings/Regex.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

/// Counts from 1, and is 0 for no match.
UInt64 positionOf(std::string_view text, size_t offset, TextUnit unit) {
    return offset == kNotFound ? 0 : textLength(text.substr(0, offset), unit) + 1;
}

/// Computes from a haystack, a needle and the byte offset of its first match. A row without the needle gives 0.
using Search = UInt64 (*)(std::string_view text, const Needle& needle, size_t first, TextUnit unit);

ExprPtr bindSearch(Call& call, Search search, Folding folding, TextUnit unit) {
    bindHaystack(call);
    if (folding == Folding::Unicode) foldUnevenLetters(call);
    bindCount(call, 2, 1);
    return call.returns(TypeId::UInt64, [=, needle = NeedleArgument(call, 1, folding)](const KernelInput& input) {
        const ColumnPtr strings = flatStrings(input.columns[0]);
        auto needles = needle.read(input);
        PodVector<UInt64> results(input.rows, 0);
        PodVector<UInt64> firsts;
        const PodVector<UInt32> rows =
            (needle.constant() != nullptr ? *needle.constant() : Needle()).rowsContaining(*strings, &firsts);
        const TextRows texts(*strings);
        const ColumnPtr starts = input.flat(2);
        for (size_t i = 0; const UInt32 row : rows) {
            const std::string_view text = texts[row];
            const Needle& wanted = needles.at(row);
            const UInt64 skipped = std::max<UInt64>(starts->values<UInt64>()[row], 1) - 1;
            size_t first = firsts[i++];
            if (skipped > 0 || needle.constant() == nullptr) {
                if (skipped > 0 && skipped > textLength(text, unit)) continue;
                first = wanted.find(text, offsetFromStart(text, skipped, unit));
            }
            if (first != kNotFound) results[row] = search(text, wanted, first, unit);
        }
        return Column::fixed(std::move(results));
    });
}

UInt64 position(std::string_view text, const Needle& /*needle*/, size_t first, TextUnit unit) {
    return positionOf(text, first, unit);
}

UInt64 countSubstrings(std::string_view text, const Needle& needle, size_t first, TextUnit /*unit*/) {
    UInt64 count = 0;
    for (size_t at = first; needle.size() > 0 && at != kNotFound; at = needle.find(text, at + needle.size())) ++count;
    return count;
}

UInt64 hasToken(std::string_view text, const Needle& needle, size_t first, TextUnit /*unit*/) {
    for (size_t at = first; needle.size() > 0 && at != kNotFound; at = needle.find(text, at + 1)) {
        const size_t end = at + needle.size();
        if ((at == 0 || !isTokenByte(text[at - 1])) && (end == text.size() || !isTokenByte(text[end]))) return 1;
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

/// Where a pattern is in a text, from 1, or 0. For a regular expression, only whether.
UInt64 placeOf(const Needle& needle, std::string_view text, TextUnit unit, RegexMatcher& /*matcher*/) {
    return positionOf(text, needle.find(text), unit);
}
UInt64 placeOf(const Regex& regex, std::string_view text, TextUnit /*unit*/, RegexMatcher& matcher) {
    return matcher.any(regex, text) ? 1 : 0;
}

/// placeOf() for each row of a flat String column, into zeros.
void findPlaces(const Needle& needle, const Column& strings, TextUnit unit, UInt64* places) {
    PodVector<UInt64> firsts;
    const TextRows texts(strings);
    for (size_t i = 0; const UInt32 row : needle.rowsContaining(strings, &firsts))
        places[row] = positionOf(texts[row], firsts[i++], unit);
}
void findPlaces(const Regex& regex, const Column& strings, TextUnit unit, UInt64* places) {
    RegexMatcher matcher;
    for (const UInt32 row : regex.prefilter().rowsContaining(strings))
        places[row] = placeOf(regex, strings.bytesAt(row), unit, matcher);
}

/// Appends one row's result, asking `placeAt` about no more of its patterns than it needs.
void report(Report kind, size_t patterns, ColumnBuilder& out, auto placeAt) {
    UInt64 best = 0;
    for (UInt64 index = 1; index <= patterns && (best == 0 || kind == Report::FirstPosition); ++index) {
        const UInt64 place = placeAt(index - 1);
        if (kind == Report::AllPositions) out.child().push(place);
        if (kind == Report::AllIndices && place != 0) out.child().push(index);
        // One less than 0 is the greatest of all.
        if (kind == Report::FirstPosition) best = std::min(best - 1, place - 1) + 1;
        if (kind <= Report::FirstIndex) best = place != 0 ? index : 0;
    }
    if (kind >= Report::AllPositions) return out.endArray();
    if (kind == Report::Any) return out.push<UInt8>(best != 0 ? 1 : 0);
    out.push(best);
}

/// Each pattern is searched for in the bytes of many rows at once.
template <class Compiled>
void searchConstants(Report kind, const std::vector<Compiled>& patterns, const ColumnPtr& strings, TextUnit unit,
                     ColumnBuilder& out) {
    constexpr size_t kBatch = 512;
    PodVector<UInt64> places;
    for (size_t first = 0; first < strings->size(); first += kBatch) {
        const ColumnPtr batch = slice(strings, first, std::min(kBatch, strings->size() - first));
        const size_t rows = batch->size();
        places.clear();
        places.resize(patterns.size() * rows, 0);
        for (size_t i = 0; i < patterns.size(); ++i) findPlaces(patterns[i], *batch, unit, &places[i * rows]);
        for (size_t row = 0; row < rows; ++row)
            report(kind, patterns.size(), out, [&](size_t i) { return places[(i * rows) + row]; });
    }
}

/// A pattern is compiled when it is needed, unless it was the last one in its place.
template <class Compiled>
void searchVarying(Report kind, const KernelInput& input, Folding folding, TextUnit unit, ColumnBuilder& out) {
    const TextRows texts(input[0]);
    const ArrayView arrays(input[1]);
    const TextRows patterns(*arrays.elements());
    std::vector<std::optional<std::pair<std::string_view, Compiled>>> compiled(arrays.longest());
    RegexMatcher matcher;
    for (size_t row = 0; row < input.rows; ++row) {
        report(kind, arrays[row].size(), out, [&](size_t i) {
            const std::string_view pattern = patterns[arrays[row].begin + i];
            if (!compiled[i] || compiled[i]->first != pattern) compiled[i].emplace(pattern, Compiled(pattern, folding));
            return placeOf(compiled[i]->second, texts[row], unit, matcher);
        });
    }
}

template <class Compiled>
Binding searchingMany(Report kind, const TextVariant& variant) {
    const TextUnit unit = kind <= Report::FirstIndex ? TextUnit::Byte : variant.unit;
    return [kind, unit, folding = variant.folding](Call& call) {
        bindHaystack(call);
        const DataType type = call.type(1);
        call.require(
            1,
            type.isArray() && (type.element().isText() || type.element().isNothing()) && !type.element().isNullable(),
            "an array of strings");
        std::optional<std::vector<Compiled>> constants;
        if (call.isConstant(1)) {
            const Column& elements = *call[1]->constant->elements();
            constants.emplace();
            for (size_t i = 0; i < elements.size(); ++i) constants->emplace_back(elements.bytesAt(i), folding);
        }
        DataType result = kind == Report::Any ? TypeId::UInt8 : TypeId::UInt64;
        if (kind >= Report::AllPositions) result = DataType::array(result);
        return call.returns(result, [=](const KernelInput& input) {
            ColumnBuilder out(result);
            if (constants) {
                searchConstants(kind, *constants, flatStrings(input.columns[0]), unit, out);
            } else {
                searchVarying<Compiled>(kind, input, folding, unit, out);
            }
            return out.finish();
        });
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
