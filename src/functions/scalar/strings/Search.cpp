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

/// Where a pattern is in each row of a flat String column, from 1, or 0. For a regular expression, only whether.
PodVector<UInt64> placesOf(const Needle& needle, const Column& strings, TextUnit unit) {
    PodVector<UInt64> places(strings.size(), 0);
    PodVector<UInt64> firsts;
    const TextRows texts(strings);
    for (size_t i = 0; const UInt32 row : needle.rowsContaining(strings, &firsts))
        places[row] = positionOf(texts[row], firsts[i++], unit);
    return places;
}

PodVector<UInt64> placesOf(const Regex& regex, const Column& strings, TextUnit /*unit*/) {
    PodVector<UInt64> places(strings.size(), 0);
    RegexMatcher matcher;
    for (const UInt32 row : regex.prefilter().rowsContaining(strings))
        places[row] = matcher.any(regex, strings.bytesAt(row)) ? 1 : 0;
    return places;
}

/// Takes the places of one pattern after another, in a run of rows.
class Reporter {
public:
    Reporter(Report kind, size_t rows, size_t patterns) : kind_(kind), rows_(rows), patterns_(patterns) {
        checkElementCount(kind >= Report::AllPositions ? UInt128{rows} * patterns : 0);
        found_.resize(kind >= Report::AllPositions ? rows * patterns : rows, 0);
    }

    void take(size_t index, std::span<const UInt64> places) {
        UInt64* found = found_.data();
        if (kind_ >= Report::AllPositions) {
            for (size_t row = 0; row < places.size(); ++row) found[(row * patterns_) + index] = places[row];
        } else if (kind_ == Report::FirstPosition) {
            // One less than 0 is the greatest of all.
            std::ranges::transform(found_, places, found,
                                   [](UInt64 best, UInt64 place) { return std::min(best - 1, place - 1) + 1; });
        } else {
            std::ranges::transform(found_, places, found, [=](UInt64 best, UInt64 place) {
                return best == 0 && place != 0 ? index + 1 : best;
            });
        }
    }

    void appendTo(ColumnBuilder& out) const {
        if (kind_ == Report::Any) {
            std::ranges::transform(found_, out.bytes().extend(rows_), [](UInt64 index) { return index != 0; });
        } else if (kind_ < Report::AllPositions) {
            out.bytes().append({reinterpret_cast<const char*>(found_.data()), found_.sizeInBytes()});
        } else {
            const UInt64* place = found_.data();
            for (size_t row = 0; row < rows_; ++row) {
                for (UInt64 index = 1; index <= patterns_; ++index, ++place) {
                    if (kind_ == Report::AllPositions || *place != 0)
                        out.child().push(kind_ == Report::AllPositions ? *place : index);
                }
                out.endArray();
            }
        }
    }

private:
    Report kind_;
    size_t rows_;
    size_t patterns_;
    PodVector<UInt64> found_;
};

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
        return call.returns(result, [=](const KernelInput& input) {
            const ColumnPtr strings = flatStrings(input.columns[0]);
            ColumnBuilder out(result);
            const auto search = [&](const std::vector<Compiled>& patterns, const Column& texts) {
                Reporter reporter(kind, texts.size(), patterns.size());
                for (size_t i = 0; i < patterns.size(); ++i)
                    reporter.take(i, placesOf(patterns[i], texts, kind <= Report::FirstIndex ? TextUnit::Byte : unit));
                reporter.appendTo(out);
            };
            if (isConstant) search(constant, *strings);
            // Rows in a run that have the same patterns are searched together.
            for (size_t begin = 0, end = 1; !isConstant && begin < input.rows; begin = end++) {
                while (end < input.rows && compareCells(input[1], begin, input[1], end, type) == 0) ++end;
                search(compile({input, begin}, 1), *slice(strings, begin, end - begin));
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
