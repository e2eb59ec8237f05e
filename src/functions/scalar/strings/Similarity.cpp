#include "base/Cancellation.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

using Pieces = PodVector<std::string_view>;

/// Every run of `length` units.
Pieces gramsOf(std::string_view text, size_t length, TextUnit unit) {
    Pieces grams;
    for (size_t left = textLength(text, unit); left >= length; --left) {
        grams.push_back(text.substr(0, offsetFromStart(text, length, unit)));
        takeUnit(text, unit);
    }
    return grams;
}

/// Measures whose cost is the product of the lengths refuse long texts.
void checkQuadraticSize(std::string_view a, std::string_view b) {
    constexpr size_t kLongest = 1 << 16;
    if (std::max(a.size(), b.size()) <= kLongest) return;
    fail(ErrorCode::TOO_LARGE_STRING_SIZE, "Cannot measure the similarity of a string of over {} bytes", kLongest);
}

Binding editDistance(TextUnit unit, bool swaps) {
    return perRow([=](std::string_view first, std::string_view second) {
        checkQuadraticSize(first, second);
        const Pieces a = gramsOf(first, 1, unit);
        const Pieces b = gramsOf(second, 1, unit);
        PodVector<UInt64> older(b.size() + 1);
        PodVector<UInt64> previous(b.size() + 1);
        PodVector<UInt64> costs(b.size() + 1);
        std::ranges::iota(costs, 0);
        for (size_t i = 0; i < a.size(); ++i) {
            if (i % 1024 == 1023) checkCancelled();
            std::swap(older, previous);
            std::swap(previous, costs);
            costs[0] = i + 1;
            for (size_t j = 0; j < b.size(); ++j) {
                UInt64 cost = std::min({costs[j] + 1, previous[j + 1] + 1, previous[j] + (a[i] == b[j] ? 0 : 1)});
                if (swaps && i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
                    cost = std::min(cost, older[j - 1] + 1);
                costs[j + 1] = cost;
            }
        }
        return costs.back();
    });
}

Float64 jaro(std::string_view a, std::string_view b) {
    checkQuadraticSize(a, b);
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

Overlap overlapOf(std::string_view first, std::string_view second, size_t length, TextUnit unit, bool distinct) {
    std::array sides{gramsOf(first, length, unit), gramsOf(second, length, unit)};
    for (Pieces& grams : sides) {
        std::ranges::sort(grams);
        if (distinct) grams.resize(std::ranges::unique(grams).begin() - grams.begin());
    }
    Pieces shared;
    std::ranges::set_intersection(sides[0], sides[1], std::back_inserter(shared));
    return {static_cast<Float64>(sides[0].size()), static_cast<Float64>(sides[1].size()),
            static_cast<Float64>(shared.size())};
}

Binding jaccard(TextUnit unit) {
    return perRow([unit](std::string_view a, std::string_view b) {
        const Overlap overlap = overlapOf(a, b, 1, unit, true);
        return overlap.shared / std::max(overlap.first + overlap.second - overlap.shared, 1.0);
    });
}

Binding ngramMeasure(bool symmetric, const TextVariant& variant) {
    return [=](Call& call) {
        lowerArguments(call, variant.folding);
        return bindRows(call, [symmetric, unit = variant.unit](std::string_view a, std::string_view b) {
            const Overlap overlap = overlapOf(a, b, unit == TextUnit::Byte ? 4 : 3, unit, false);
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
        "stringJaccardIndex('abc', 'bcd') => 0.5", jaccard(TextUnit::Byte));
    add("stringJaccardIndexUTF8", "As stringJaccardIndex, in characters.", "stringJaccardIndexUTF8('äb', 'ä') => 0.5",
        jaccard(TextUnit::Character));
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
                  perRow([](std::string_view text) {
                      return static_cast<UInt16>(256 - std::ranges::count(byteCounts(text), 0));
                  })});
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
