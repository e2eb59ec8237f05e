// Functions that search a text for each of an array of needles, or of regular expressions.

#include "base/Cancellation.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/containers/Arrays.h"
#include "functions/scalar/strings/Regex.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

/// What to give of the places at which patterns are found. Places and indices count from 1, and 0 stands for none.
enum class Report : UInt8 { FirstIndex, FirstPosition, AllPositions };

/// The result of a kernel, which takes what is found in any order.
class Findings {
public:
    Findings(Report report, const ArrayView& patterns, size_t rows) : report_(report) {
        if (report == Report::AllPositions) offsets_ = patterns.flatOffsets(rows);
        values_.resize(offsets_.empty() ? rows : offsets_.back(), 0);
    }

    /// Whether patterns that come later in the row's array cannot change its result.
    bool isSettled(size_t row) const { return report_ == Report::FirstIndex && values_[row] != 0; }

    void add(size_t row, size_t pattern, UInt64 place) {
        if (report_ == Report::AllPositions) {
            values_[offsets_[row] + pattern] = place;
        } else {
            // One less than 0 is the greatest of all.
            values_[row] = std::min(values_[row] - 1, report_ == Report::FirstIndex ? pattern : place - 1) + 1;
        }
    }

    ColumnPtr finish() {
        const ColumnPtr values = Column::fixed(std::move(values_));
        return offsets_.empty() ? values : Column::array(std::move(offsets_), values);
    }

private:
    Report report_;
    PodVector<UInt64> offsets_;
    PodVector<UInt64> values_;
};

/// Asks `placeOf(row, element)` about the patterns of one row after another.
void searchRowByRow(const ArrayView& patterns, size_t rows, Findings& findings, auto placeOf) {
    for (size_t row = 0; row < rows; ++row) {
        const Extent own = patterns[row];
        for (UInt32 i = own.begin; i < own.end && !findings.isSettled(row); ++i) {
            if (const UInt64 place = placeOf(row, i); place != 0) findings.add(row, i - own.begin, place);
        }
    }
}

/// False for most short texts that lack the needle, with no call and no branch on their bytes.
[[gnu::always_inline]] inline bool mayHold(std::string_view text, const Needle& needle) {
    if (needle.size() == 0 || text.size() > kWordOfBytes) return true;
    UInt64 starts = lowBits(text.size() + 1 - std::min(needle.size(), text.size() + 1));
    for (const Needle::Probe& probe : needle.quickProbes()) {
        starts &= bitsWhere(text.data() + std::min(probe.offset, text.size()),
                            [&](ByteBlock block) { return (block | probe.ignored) == probe.value; });
    }
    return starts != 0;
}

ColumnPtr searchNeedles(const KernelInput& input, Report report, Folding folding, TextUnit unit) {
    const ColumnPtr strings = flatStrings(input.columns[0]);
    const TextRows texts(*strings);
    const ArrayView arrays(input[1]);
    const TextRows needles(*arrays.elements());
    Findings findings(report, arrays, input.rows);
    if (!input[1].isConstant()) {
        searchRowByRow(arrays, input.rows, findings, [&](size_t row, UInt32 element) -> UInt64 {
            const Needle needle = Needle::borrowing(needles[element], folding);
            if (!mayHold(texts[row], needle)) return 0;
            const size_t at = needle.find(texts[row]);
            return at == std::string_view::npos ? 0 : textLength(texts[row].substr(0, at), unit) + 1;
        });
        return findings.finish();
    }
    for (size_t i = 0; i < arrays.elements()->size(); ++i) {
        checkCancelled();
        Needle::borrowing(needles[i], folding).findIn(*strings, Occurrences::First, [&](std::span<const Match> found) {
            for (const Match& match : found) {
                findings.add(match.row, i, textLength({texts[match.row].data(), match.begin}, unit) + 1);
            }
        });
    }
    return findings.finish();
}

/// The place of a regular expression that matches is 1. `constants` are the compiled patterns, if all rows share them.
ColumnPtr searchRegexes(const KernelInput& input, Report report, std::span<const Regex> constants) {
    const ColumnPtr strings = flatStrings(input.columns[0]);
    const TextRows texts(*strings);
    const ArrayView arrays(input[1]);
    Findings findings(report, arrays, input.rows);
    RegexMatcher matcher;
    if (constants.empty()) {
        const TextRows patterns(*arrays.elements());
        PatternCache<Regex, Folding> cache(Folding::None);
        searchRowByRow(arrays, input.rows, findings, [&](size_t row, UInt32 element) {
            return UInt64{matcher.any(cache.get(patterns[element]), texts[row])};
        });
    }
    for (size_t i = 0; i < constants.size(); ++i) {
        checkCancelled();
        const PodVector<UInt8> flags =
            flagMatches(*strings, constants[i].prefilter(), false, [&](size_t row, const char* first) {
                const std::string_view text = texts[row];
                return !findings.isSettled(row) &&
                       matcher.any(constants[i], text, constants[i].earliestStart(text, first));
            });
        for (const UInt32 row : positionsOf(flags)) findings.add(row, i, 1);
    }
    return findings.finish();
}

/// Checks the arguments, and returns the type of the report.
DataType bindPatterns(Call& call, Report report) {
    bindHaystack(call);
    const DataType element = call.type(1).isArray() ? call.type(1).element() : DataType::null();
    call.require(1, (element.isText() || element.isNothing()) && !element.isNullable(), "an array of strings");
    return report == Report::AllPositions ? DataType::array(TypeId::UInt64) : TypeId::UInt64;
}

Binding searchingNeedles(Report report, const TextVariant& variant) {
    const TextUnit unit = report == Report::FirstIndex ? TextUnit::Byte : variant.unit;
    return [report, unit, folding = variant.folding](Call& call) {
        const DataType result = bindPatterns(call, report);
        return call.returns(result,
                            [=](const KernelInput& input) { return searchNeedles(input, report, folding, unit); });
    };
}

ExprPtr bindRegexes(Call& call, Report report) {
    const DataType result = bindPatterns(call, report);
    std::vector<Regex> constants;
    if (call.isConstant(1)) {
        const Column& patterns = *call[1]->constant->elements();
        for (size_t i = 0; i < patterns.size(); ++i) constants.emplace_back(patterns.bytesAt(i), Folding::None);
    }
    return call.returns(result, [=](const KernelInput& input) { return searchRegexes(input, report, constants); });
}

ExprPtr bindMatchingIndex(Call& call) { return bindRegexes(call, Report::FirstIndex); }

ExprPtr bindMatchingIndices(Call& call) {
    const ExprPtr places = bindRegexes(call, Report::AllPositions);
    const ExprPtr indices = convertTo(call, call.apply("arrayEnumerate", {places}), places->type);
    return keepElements(call, indices, places);
}

Binding findingAny(const Binding& firstIndex) {
    return [=](Call& call) { return call.apply("notEquals", {firstIndex(call), unsignedLiteral(0)}); };
}

void defineVariant(FunctionRegistry& registry, const TextVariant& variant) {
    const auto add = [&](std::string_view name, std::string_view summary, std::string_view example, Binding bind) {
        addVariant(registry, variant, {name, "haystack, needles", summary, example, {2}, std::move(bind)});
    };
    add("multiSearchAny", "Whether any of the needles occurs.", "('abc', ['x', 'c']) => 1",
        findingAny(searchingNeedles(Report::FirstIndex, variant)));
    add("multiSearchFirstIndex", "The index of the first needle that occurs, or 0.", "('abc', ['x', 'c']) => 2",
        searchingNeedles(Report::FirstIndex, variant));
    add("multiSearchFirstPosition", "The earliest position of any needle, or 0.", "('abc', ['c', 'b']) => 2",
        searchingNeedles(Report::FirstPosition, variant));
    add("multiSearchAllPositions", "The position of each needle.", "('abc', ['x', 'c']) => [0,3]",
        searchingNeedles(Report::AllPositions, variant));
}

void define(FunctionRegistry& registry) {
    for (const TextVariant& variant : kTextVariants) defineVariant(registry, variant);
    const auto add = [&](std::string_view name, std::string_view summary, std::string_view example, Binding bind) {
        registry.add({name, "haystack, patterns", summary, example, {2}, std::move(bind)});
    };
    add("multiMatchAny", "Whether any of the regular expressions matches.", "multiMatchAny('a1', ['^1', '1$']) => 1",
        findingAny(bindMatchingIndex));
    add("multiMatchAnyIndex", "The index of a regular expression that matches, or 0.",
        "multiMatchAnyIndex('a1', ['^1', '1$']) => 2", bindMatchingIndex);
    add("multiMatchAllIndices", "The indices of the regular expressions that match.",
        "multiMatchAllIndices('a1', ['^1', '1$']) => [2]", bindMatchingIndices);
}

const FunctionFamily kFamily("String search", define);

}  // namespace
}  // namespace millrace
