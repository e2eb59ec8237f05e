#include "base/Cancellation.h"
#include "columns/ColumnOperations.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

using Symbols = PodVector<UInt64>;

/// A word for each unit of a text.
void readSymbols(std::string_view text, TextUnit unit, Symbols& symbols) {
    if (unit == TextUnit::Byte || isAscii(text)) {
        symbols.resize(text.size());
        std::ranges::transform(text, symbols.data(), [](char byte) { return static_cast<UInt8>(byte); });
        return;
    }
    for (symbols.clear(); !text.empty();) {
        UInt64 symbol = 0;
        for (const char byte : takeUnit(text, unit)) symbol = std::rotl(symbol, 8) ^ static_cast<UInt8>(byte);
        symbols.push_back(symbol);
    }
}

/// The symbols of a row's two texts, and memory that one row leaves to the next.
struct Comparison {
    Symbols a;
    Symbols b;
    PodVector<UInt64> scratch;
};

template <class Measure>
ExprPtr bindComparison(Call& call, TextUnit unit, Measure measure) {
    using Result = decltype(measure(std::declval<Comparison&>()));
    requireText(call, 0);
    requireText(call, 1);
    return call.returns(numberType<Result>(), [=](const KernelInput& input) {
        PodVector<Result> results(input.rows);
        const TextRows first(input[0]);
        const TextRows second(input[1]);
        Comparison texts;
        for (size_t row = 0; row < input.rows; ++row) {
            readSymbols(first[row], unit, texts.a);
            readSymbols(second[row], unit, texts.b);
            results[row] = measure(texts);
        }
        return Column::fixed(std::move(results));
    });
}

/// Measures whose cost is the product of the lengths refuse long texts.
void checkQuadraticSize(size_t first, size_t second) {
    constexpr size_t kLongest = 1 << 16;
    if (std::max(first, second) <= kLongest) return;
    fail(ErrorCode::TOO_LARGE_STRING_SIZE, "Cannot measure the similarity of a string of over {} bytes", kLongest);
}

template <bool Swaps>
UInt64 fewestEdits(Comparison& texts) {
    checkQuadraticSize(texts.a.size(), texts.b.size());
    // The inner loop is over the longer.
    const std::span<const UInt64> a = texts.a.size() < texts.b.size() ? texts.a : texts.b;
    const std::span<const UInt64> b = texts.a.size() < texts.b.size() ? texts.b : texts.a;
    texts.scratch.resize(3 * (b.size() + 1));
    UInt64* older = texts.scratch.data();
    UInt64* previous = older + b.size() + 1;
    UInt64* costs = previous + b.size() + 1;
    std::iota(costs, costs + b.size() + 1, 0);
    for (size_t i = 0; i < a.size(); ++i) {
        if (i % 1024 == 1023) checkCancelled();
        std::swap(older, previous);
        std::swap(previous, costs);
        UInt64 cost = costs[0] = i + 1;
        const UInt64 symbol = a[i];
        for (size_t j = 0; j < b.size(); ++j) {
            UInt64 otherwise = std::min(previous[j + 1] + 1, previous[j] + (symbol == b[j] ? 0 : 1));
            if (Swaps && i > 0 && j > 0 && ((symbol ^ b[j - 1]) | (a[i - 1] ^ b[j])) == 0)
                otherwise = std::min(otherwise, older[j - 1] + 1);
            costs[j + 1] = cost = std::min(cost + 1, otherwise);
        }
    }
    return costs[b.size()];
}

Binding editDistance(TextUnit unit, bool swaps) {
    return [=](Call& call) { return bindComparison(call, unit, swaps ? fewestEdits<true> : fewestEdits<false>); };
}

Float64 jaro(std::string_view a, std::string_view b) {
    checkQuadraticSize(a.size(), b.size());
    const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
    std::vector<bool> taken(b.size());
    std::string matched;
    for (size_t i = 0; i < a.size(); ++i) {
        for (size_t j = i - std::min(i, reach); j < std::min(b.size(), i + reach + 1); ++j) {
            if (taken[j] || a[i] != b[j]) continue;
            taken[j] = true;
            matched += a[i];
            break;
        }
    }
    if (matched.empty()) return 0;
    Float64 transposed = 0;
    for (size_t j = 0, next = 0; j < b.size(); ++j) {
        if (taken[j] && b[j] != matched[next++]) transposed += 0.5;
    }
    const auto count = static_cast<Float64>(matched.size());
    return 1.0 / 3 *
           ((count / static_cast<Float64>(a.size())) + (count / static_cast<Float64>(b.size())) +
            ((count - transposed) / count));
}

Float64 jaroWinkler(std::string_view a, std::string_view b) {
    const Float64 score = jaro(a, b);
    const auto prefix = static_cast<Float64>(std::ranges::mismatch(a.substr(0, 4), b).in2 - b.begin());
    return score > 0.7 ? score + (prefix * 0.1 * (1 - score)) : score;
}

/// How many n-grams each of two texts has, and how many they share.
struct Overlap {
    Float64 first;
    Float64 second;
    Float64 shared;
};

/// Turns the symbols into a word for each run of them: four bytes themselves, or a 64-bit hash of three characters.
void joinGrams(Symbols& symbols, TextUnit unit) {
    constexpr UInt64 kFactor = 0x9E3779B97F4A7C15;
    const size_t count = symbols.size() - std::min<size_t>(unit == TextUnit::Byte ? 3 : 2, symbols.size());
    for (UInt64 *at = symbols.data(), *end = at + count; at != end; ++at) {
        *at = unit == TextUnit::Byte ? at[0] | (at[1] << 8) | (at[2] << 16) | (at[3] << 24)
                                     : (at[0] * kFactor * kFactor) + (at[1] * kFactor) + at[2];
    }
    symbols.resize(count);
}

/// With `distinct`, a gram counts once in each text.
Overlap overlapOf(Comparison& texts, bool distinct) {
    // An open table of grams, each followed by a word: 0 if it is free, and else 1 more than the number not yet
    // matched.
    const size_t slots = std::bit_ceil(std::max<size_t>(2 * (texts.b.size() + (distinct ? texts.a.size() : 0)), 64));
    texts.scratch.clear();
    texts.scratch.resize(2 * slots, 0);
    const auto slotOf = [table = texts.scratch.data(), slots, shift = std::countl_zero(slots) + 1](UInt64 gram) {
        size_t at = (gram * 0xBF58476D1CE4E5B9) >> shift;
        while (std::min(table[(2 * at) + 1], table[2 * at] ^ gram) != 0) at = (at + 1) & (slots - 1);
        return std::span<UInt64, 2>(table + (2 * at), 2);
    };
    size_t first = texts.a.size();
    size_t second = texts.b.size();
    size_t shared = 0;
    for (const UInt64 gram : texts.b) {
        const auto slot = slotOf(gram);
        second -= distinct && slot[1] != 0 ? 1 : 0;
        slot[0] = gram;
        slot[1] = distinct || slot[1] == 0 ? 2 : slot[1] + 1;
    }
    for (const UInt64 gram : texts.a) {
        const auto slot = slotOf(gram);
        const UInt64 matched = slot[1] > 1 ? 1 : 0;
        shared += matched;
        first -= distinct && slot[1] == 1 ? 1 : 0;
        slot[0] = gram;
        slot[1] = distinct ? 1 : slot[1] - matched;
    }
    return {static_cast<Float64>(first), static_cast<Float64>(second), static_cast<Float64>(shared)};
}

Float64 jaccardOf(Overlap overlap) {
    return overlap.shared / std::max(overlap.first + overlap.second - overlap.shared, 1.0);
}

/// A flag for each byte value that the text has.
using PresentBytes = std::array<UInt8, 256>;
PresentBytes presentBytes(std::string_view text) {
    PresentBytes present{};
    for (const char byte : text) present[static_cast<UInt8>(byte)] = 1;
    return present;
}

Float64 jaccardOfBytes(std::string_view a, std::string_view b) {
    const PresentBytes first = presentBytes(a);
    const PresentBytes second = presentBytes(b);
    PresentBytes shared;
    std::ranges::transform(first, second, shared.begin(), std::bit_and<UInt8>());
    const auto count = [](const PresentBytes& present) { return static_cast<Float64>(countSet(present)); };
    return jaccardOf({count(first), count(second), count(shared)});
}

Binding ngramMeasure(bool symmetric, const TextVariant& variant) {
    return [=](Call& call) {
        lowerArguments(call, variant.folding);
        return bindComparison(call, variant.unit, [symmetric, unit = variant.unit](Comparison& texts) {
            joinGrams(texts.a, unit);
            joinGrams(texts.b, unit);
            const Overlap overlap = overlapOf(texts, false);
            const Float64 total = symmetric ? overlap.first + overlap.second : overlap.second;
            const Float64 unmatched = total - (overlap.shared * (symmetric ? 2 : 1));
            const Float32 distance = static_cast<Float32>(unmatched) / static_cast<Float32>(std::max(total, 1.0));
            return symmetric ? distance : 1 - distance;
        });
    };
}

UInt64 mismatches(std::string_view a, std::string_view b) {
    UInt64 count = std::max(a.size(), b.size());
    for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) count -= a[i] == b[i] ? 1 : 0;
    return count;
}

std::array<UInt64, 256> byteCounts(std::string_view text) {
    std::array<UInt64, 256> counts{};
    for (const char byte : text) ++counts[static_cast<UInt8>(byte)];
    return counts;
}

Float64 entropy(std::string_view text) {
    Float64 bits = 0;
    for (const UInt64 count : byteCounts(text)) {
        const Float64 share = static_cast<Float64>(count) / static_cast<Float64>(text.size());
        if (count > 0) bits -= share * std::log2(share);
    }
    return bits;
}

void define(FunctionRegistry& registry) {
    const auto add = [&](std::string_view names, std::string_view summary, std::string_view example, Binding bind) {
        registry.add({names, "a, b", summary, example, {2}, std::move(bind)});
    };
    add("editDistance levenshteinDistance",
        "The fewest insertions, deletions and changes of bytes that turn one into the other.",
        "editDistance('mill', 'miles') => 2", editDistance(TextUnit::Byte, false));
    add("editDistanceUTF8 levenshteinDistanceUTF8", "As editDistance, in characters.",
        "editDistanceUTF8('größe', 'grüße') => 1", editDistance(TextUnit::Character, false));
    add("damerauLevenshteinDistance", "As editDistance, but a swap of neighbours is one edit.",
        "damerauLevenshteinDistance('ab', 'ba') => 1", editDistance(TextUnit::Byte, true));
    add("byteHammingDistance mismatches", "The positions at which the bytes differ.",
        "byteHammingDistance('mill', 'mall') => 1",
        perRow([](std::string_view a, std::string_view b) { return mismatches(a, b); }));
    add("jaroSimilarity", "Jaro's similarity, from 0 to 1.", "jaroSimilarity('ab', 'ab') => 1",
        perRow([](std::string_view a, std::string_view b) { return jaro(a, b); }));
    add("jaroWinklerSimilarity", "Jaro's similarity, raised for a common prefix.",
        "jaroWinklerSimilarity('ab', 'cd') => 0",
        perRow([](std::string_view a, std::string_view b) { return jaroWinkler(a, b); }));
    add("stringJaccardIndex", "The share of the distinct bytes that are in both.",
        "stringJaccardIndex('abc', 'bcd') => 0.5",
        perRow([](std::string_view a, std::string_view b) { return jaccardOfBytes(a, b); }));
    add("stringJaccardIndexUTF8", "As stringJaccardIndex, in characters.", "stringJaccardIndexUTF8('äb', 'ä') => 0.5",
        [](Call& call) {
            return bindComparison(call, TextUnit::Character,
                                  [](Comparison& texts) { return jaccardOf(overlapOf(texts, true)); });
        });
    for (const TextVariant& variant : kTextVariants) {
        addVariant(registry, variant,
                   {"ngramDistance",
                    "a, b",
                    "The share of the n-grams, of 4 bytes or 3 characters, that only one has.",
                    "('mill', 'race') => 1",
                    {2},
                    ngramMeasure(true, variant)});
        addVariant(registry, variant,
                   {"ngramSearch",
                    "haystack, needle",
                    "The share of the needle's n-grams that the haystack has.",
                    "('millrace', 'race') => 1",
                    {2},
                    ngramMeasure(false, variant)});
    }
    registry.add({"stringBytesUniq",
                  "text",
                  "The number of distinct bytes.",
                  "stringBytesUniq('mill') => 3",
                  {1},
                  perRow([](std::string_view text) { return static_cast<UInt16>(countSet(presentBytes(text))); })});
    registry.add({"stringBytesEntropy",
                  "text",
                  "Shannon's entropy of the bytes, in bits.",
                  "stringBytesEntropy('mill') => 1.5",
                  {1},
                  perRow([](std::string_view text) { return entropy(text); })});
}

const FunctionFamily kFamily("String similarity", define);

}  // namespace
}  // namespace millrace
