#include "base/Cancellation.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/strings/Variants.h"

namespace millrace {
namespace {

/// Measures whose cost is the product of the lengths refuse long texts.
void checkQuadraticSize(size_t first, size_t second) {
    constexpr size_t kLongest = 1 << 16;
    if (std::max(first, second) <= kLongest) return;
    fail(ErrorCode::TOO_LARGE_STRING_SIZE, "Cannot measure the similarity of a string of over {} bytes", kLongest);
}

/// A word for each unit of a text, or for each run of units.
using Symbols = PodVector<UInt64>;

void readSymbols(std::string_view text, TextUnit unit, Symbols& symbols) {
    for (symbols.clear(); !text.empty();) {
        UInt64 symbol = 0;
        for (const char byte : takeUnit(text, unit)) symbol = std::rotl(symbol, 8) ^ static_cast<UInt8>(byte);
        symbols.push_back(symbol);
    }
}

/// Whether each unit of both texts is one byte.
bool unitsAreBytes(std::string_view a, std::string_view b, TextUnit unit) {
    return unit == TextUnit::Byte || (isAscii(a) && isAscii(b));
}

/// Binds a function of two texts. Each run of its kernel has its own `Measure(option)`, to keep memory between rows.
template <class Measure>
Binding comparing(auto option, Folding folding = Folding::None) {
    return [=](Call& call) {
        using Result = std::invoke_result_t<Measure, std::string_view, std::string_view>;
        lowerArguments(call, folding);
        requireText(call, 0);
        requireText(call, 1);
        return call.returns(numberType<Result>(), [option](const KernelInput& input) {
            PodVector<Result> results(input.rows);
            const TextRows first(input[0]);
            const TextRows second(input[1]);
            Measure measure(option);
            for (size_t row = 0; row < input.rows; ++row) results[row] = measure(first[row], second[row]);
            return Column::fixed(std::move(results));
        });
    };
}

/// With `Swaps`, an exchange of neighbours is one edit.
template <bool Swaps>
class EditDistance {
public:
    explicit EditDistance(TextUnit unit) : unit_(unit) {}

    UInt64 operator()(std::string_view a, std::string_view b) {
        checkQuadraticSize(textLength(a, unit_), textLength(b, unit_));
        const std::string_view shorter = a.size() < b.size() ? a : b;
        const std::string_view longer = a.size() < b.size() ? b : a;
        if (shorter.size() <= kWordOfBytes && unitsAreBytes(a, b, unit_)) return byBits(shorter, longer);
        readSymbols(shorter, unit_, shorter_);
        readSymbols(longer, unit_, longer_);
        return byTable(shorter_, longer_);
    }

private:
    /// Myers's algorithm, with Hyyrö's term for swaps: a column of the table is the bits at which it rises and falls.
    UInt64 byBits(std::string_view shorter, std::string_view longer) {
        for (size_t i = 0; i < shorter.size(); ++i) places_[static_cast<UInt8>(shorter[i])] |= UInt64{1} << i;
        UInt64 rises = ~UInt64{0};
        UInt64 falls = 0;
        UInt64 level = 0;
        UInt64 equalBefore = 0;
        for (const char byte : longer) {
            const UInt64 equal = places_[static_cast<UInt8>(byte)];
            const UInt64 swapped = Swaps ? ((~level & equal) << 1) & std::exchange(equalBefore, equal) : 0;
            level = (((equal & rises) + rises) ^ rises) | equal | falls | swapped;
            const UInt64 risesAcross = ((falls | ~(level | rises)) << 1) | 1;
            rises = ((level & rises) << 1) | ~(level | risesAcross);
            falls = level & risesAcross;
        }
        for (const char byte : shorter) places_[static_cast<UInt8>(byte)] = 0;
        const UInt64 column = lowBits(shorter.size());
        return longer.size() + std::popcount(rises & column) - std::popcount(falls & column);
    }

    UInt64 byTable(std::span<const UInt64> a, std::span<const UInt64> b) {
        rows_.resize(3 * (b.size() + 1));
        UInt64* older = rows_.data();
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
                if (Swaps && i > 0 && j > 0 && ((symbol ^ b[j - 1]) | (a[i - 1] ^ b[j])) == 0) {
                    otherwise = std::min(otherwise, older[j - 1] + 1);
                }
                costs[j + 1] = cost = std::min(cost + 1, otherwise);
            }
        }
        return costs[b.size()];
    }

    TextUnit unit_;
    /// For each byte, where the shorter text has it. All zeros between rows.
    std::array<UInt64, 256> places_{};
    Symbols shorter_;
    Symbols longer_;
    PodVector<UInt64> rows_;
};

Float64 jaro(std::string_view a, std::string_view b) {
    checkQuadraticSize(a.size(), b.size());
    const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
    std::vector<bool> taken(b.size());
    std::string matched;
    for (size_t i = 0; i < a.size(); ++i) {
        if (i % 1024 == 1023) checkCancelled();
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

/// A multiset of words, which is emptied in constant time.
class WordCounts {
public:
    /// Forgets all words, and makes room for `most` of them.
    void reset(size_t most) {
        // In a sparse table, nearly every absent word finds its slot free.
        constexpr size_t kLeastSlots = 1024;
        if (const size_t slots = std::bit_ceil(std::max(2 * most, kLeastSlots)); slots > slots_.size()) {
            slots_.clear();
            slots_.resize(slots, {});
            shift_ = std::countl_zero(slots) + 1;
        }
        ++round_;
    }

    /// Returns whether the word is new.
    bool add(UInt64 word) {
        Slot& slot = slotOf(word);
        const bool isNew = slot.round != round_;
        slot = {.word = word, .round = round_, .count = isNew ? 1 : slot.count + 1};
        return isNew;
    }

    /// Takes one of the word away, if any is left.
    bool remove(UInt64 word) {
        Slot& slot = slotOf(word);
        if (slot.round != round_ || slot.count == 0) return false;
        --slot.count;
        return true;
    }

private:
    struct Slot {
        UInt64 word;
        UInt32 round;
        UInt32 count;
    };

    [[gnu::always_inline]] Slot& slotOf(UInt64 word) {
        size_t at = (word * 0x9E3779B97F4A7C15) >> shift_;
        while (slots_[at].round == round_ && slots_[at].word != word) at = (at + 1) & (slots_.size() - 1);
        return slots_[at];
    }

    PodVector<Slot> slots_;
    int shift_ = 0;
    UInt32 round_ = 0;
};

/// The share of n-grams, which are four bytes or three characters, that two texts do not have in common.
class GramMeasure {
public:
    struct Kind {
        TextUnit unit;
        /// Otherwise it is the share of the second text's that the first does have.
        bool isDistance;
    };

    explicit GramMeasure(Kind kind) : kind_(kind), length_(kind.unit == TextUnit::Byte ? 4 : 3) {}

    Float32 operator()(std::string_view a, std::string_view b) {
        if (unitsAreBytes(a, b, kind_.unit)) {
            const auto gramsOf = [mask = lowBits(8 * length_)](std::string_view text) {
                return [=](size_t at) {
                    UInt32 bytes = 0;
                    std::memcpy(&bytes, text.data() + at, sizeof(bytes));
                    return bytes & mask;
                };
            };
            return measure(gramCount(a.size()), gramsOf(a), gramCount(b.size()), gramsOf(b));
        }
        readSymbols(a, kind_.unit, a_);
        readSymbols(b, kind_.unit, b_);
        const auto gramsOf = [](const Symbols& symbols) {
            constexpr UInt64 kFactor = 0xBF58476D1CE4E5B9;
            return [at = symbols.data()](size_t i) { return (((at[i] * kFactor) + at[i + 1]) * kFactor) + at[i + 2]; };
        };
        return measure(gramCount(a_.size()), gramsOf(a_), gramCount(b_.size()), gramsOf(b_));
    }

private:
    size_t gramCount(size_t units) const { return std::max(units + 1, length_) - length_; }

    template <class Grams>
    size_t countShared(size_t fewer, Grams ofFewer, size_t more, Grams ofMore) {
        counts_.reset(fewer);
        for (size_t i = 0; i < fewer; ++i) counts_.add(ofFewer(i));
        size_t shared = 0;
        for (size_t i = 0; i < more; ++i) shared += counts_.remove(ofMore(i)) ? 1 : 0;
        return shared;
    }

    template <class Grams>
    Float32 measure(size_t first, Grams ofFirst, size_t second, Grams ofSecond) {
        const size_t shared = first < second ? countShared(first, ofFirst, second, ofSecond)
                                             : countShared(second, ofSecond, first, ofFirst);
        const size_t total = kind_.isDistance ? first + second : second;
        const size_t unmatched = total - (kind_.isDistance ? 2 * shared : shared);
        const Float32 distance = static_cast<Float32>(unmatched) / static_cast<Float32>(std::max<size_t>(total, 1));
        return kind_.isDistance ? distance : 1 - distance;
    }

    Kind kind_;
    size_t length_;
    Symbols a_;
    Symbols b_;
    WordCounts counts_;
};

/// How many byte values are in both texts, and how many in either.
std::pair<size_t, size_t> countBytes(std::string_view a, std::string_view b) {
    enum Seen : UInt8 { Nowhere, InFirst, InSecond };
    std::array<Seen, 256> seen{};
    size_t inBoth = 0;
    size_t inEither = 0;
#pragma clang loop unroll(disable)
    for (const char byte : a) inEither += std::exchange(seen[static_cast<UInt8>(byte)], InFirst) == Nowhere ? 1 : 0;
#pragma clang loop unroll(disable)
    for (const char byte : b) {
        const Seen before = std::exchange(seen[static_cast<UInt8>(byte)], InSecond);
        inBoth += before == InFirst ? 1 : 0;
        inEither += before == Nowhere ? 1 : 0;
    }
    return {inBoth, inEither};
}

/// The share of the distinct units of two texts that both have.
class JaccardIndex {
public:
    explicit JaccardIndex(TextUnit unit) : unit_(unit) {}

    Float64 operator()(std::string_view a, std::string_view b) {
        if (unitsAreBytes(a, b, unit_)) {
            const auto [inBoth, inEither] = countBytes(a, b);
            return share(inBoth, inEither);
        }
        readSymbols(a, unit_, a_);
        readSymbols(b, unit_, b_);
        const size_t inEither = countDistinct(a_, b_);
        return share(countDistinct(a_, {}) + countDistinct(b_, {}) - inEither, inEither);
    }

private:
    static Float64 share(size_t inBoth, size_t inEither) {
        return static_cast<Float64>(inBoth) / static_cast<Float64>(std::max<size_t>(inEither, 1));
    }

    size_t countDistinct(std::span<const UInt64> some, std::span<const UInt64> others) {
        counts_.reset(some.size() + others.size());
        size_t count = 0;
        for (const UInt64 symbol : some) count += counts_.add(symbol) ? 1 : 0;
        for (const UInt64 symbol : others) count += counts_.add(symbol) ? 1 : 0;
        return count;
    }

    TextUnit unit_;
    Symbols a_;
    Symbols b_;
    WordCounts counts_;
};

UInt64 mismatches(std::string_view a, std::string_view b) {
    const size_t shared = std::min(a.size(), b.size());
    UInt64 count = std::max(a.size(), b.size());
    for (size_t at = 0; at < shared; at += sizeof(ByteBlock)) {
        count -= std::popcount(bitsOf(loadBlock(&a[at]) == loadBlock(&b[at])) & lowBits(shared - at));
    }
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
        "editDistance('mill', 'miles') => 2", comparing<EditDistance<false>>(TextUnit::Byte));
    add("editDistanceUTF8 levenshteinDistanceUTF8", "As editDistance, in characters.",
        "editDistanceUTF8('größe', 'grüße') => 1", comparing<EditDistance<false>>(TextUnit::Character));
    add("damerauLevenshteinDistance", "As editDistance, but a swap of neighbours is one edit.",
        "damerauLevenshteinDistance('ab', 'ba') => 1", comparing<EditDistance<true>>(TextUnit::Byte));
    add("byteHammingDistance mismatches", "The positions at which the bytes differ.",
        "byteHammingDistance('mill', 'mall') => 1",
        perRow([](std::string_view a, std::string_view b) { return mismatches(a, b); }));
    add("jaroSimilarity", "Jaro's similarity, from 0 to 1.", "jaroSimilarity('ab', 'ab') => 1",
        perRow([](std::string_view a, std::string_view b) { return jaro(a, b); }));
    add("jaroWinklerSimilarity", "Jaro's similarity, raised for a common prefix.",
        "jaroWinklerSimilarity('ab', 'cd') => 0",
        perRow([](std::string_view a, std::string_view b) { return jaroWinkler(a, b); }));
    add("stringJaccardIndex", "The share of the distinct bytes that are in both.",
        "stringJaccardIndex('abc', 'bcd') => 0.5", comparing<JaccardIndex>(TextUnit::Byte));
    add("stringJaccardIndexUTF8", "As stringJaccardIndex, in characters.", "stringJaccardIndexUTF8('äb', 'ä') => 0.5",
        comparing<JaccardIndex>(TextUnit::Character));
    for (const TextVariant& variant : kTextVariants) {
        addVariant(registry, variant,
                   {"ngramDistance",
                    "a, b",
                    "The share of the n-grams, of 4 bytes or 3 characters, that only one has.",
                    "('mill', 'race') => 1",
                    {2},
                    comparing<GramMeasure>(GramMeasure::Kind{variant.unit, true}, variant.folding)});
        addVariant(registry, variant,
                   {"ngramSearch",
                    "haystack, needle",
                    "The share of the needle's n-grams that the haystack has.",
                    "('millrace', 'race') => 1",
                    {2},
                    comparing<GramMeasure>(GramMeasure::Kind{variant.unit, false}, variant.folding)});
    }
    registry.add({"stringBytesUniq",
                  "text",
                  "The number of distinct bytes.",
                  "stringBytesUniq('mill') => 3",
                  {1},
                  perRow([](std::string_view text) { return static_cast<UInt16>(countBytes(text, {}).second); })});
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
