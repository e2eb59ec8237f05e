#pragma once

#include <functional>

#include "columns/Column.h"
#include "functions/scalar/strings/Utf8.h"

namespace millrace {

/// Which letters match their other case.
enum class Folding : UInt8 { None, Ascii, Unicode };

/// Some bytes of one row of a column.
struct Match {
    const char* begin;
    const char* end;
    size_t row;
};

/// Is given matches a batch at a time, in order.
using MatchSink = std::function<void(std::span<const Match>)>;

/// Collects matches for a sink, which has them all after flush().
class MatchBatch {
public:
    static constexpr size_t kCapacity = 1024;

    explicit MatchBatch(const MatchSink& sink) : sink_(sink) {}

    /// Where to write up to `count` matches, of which keep() then takes the first few.
    Match* room(size_t count) {
        if (size_ + count > kCapacity) flush();
        return matches_.data() + size_;
    }
    void keep(size_t count) { size_ += count; }
    void add(const Match& match) {
        *room(1) = match;
        keep(1);
    }
    void flush() { sink_({matches_.data(), std::exchange(size_, 0)}); }

private:
    const MatchSink& sink_;
    size_t size_ = 0;
    /// With one to spare, since a match may be written before it is known to count.
    std::array<Match, kCapacity + 1> matches_;
};

/// Which matches of a row to find. Those of All do not overlap, and are never empty.
enum class Occurrences : UInt8 { First, All };

/// A string to search for, with SIMD. Haystacks are a column's bytes: the search reads into their padding.
///
/// A letter matches its other case only if that is as long in UTF-8, so every match has the needle's size.
class Needle {
public:
    /// A byte that every match has at `offset`, once the bits of `ignored` are set.
    struct Probe {
        size_t offset;
        UInt8 ignored;
        UInt8 value;
    };
    using Probes = std::array<Probe, 3>;

    Needle() = default;
    /// Keeps a copy of the text.
    explicit Needle(std::string_view text, Folding folding = Folding::None);

    /// Refers to padded text, which is cheap enough to do for each row.
    [[gnu::always_inline]] static Needle borrowing(std::string_view text, Folding folding = Folding::None) {
        if (folding == Folding::Unicode && !isAscii(text)) return Needle(text, folding);
        Needle needle;
        needle.text_ = text;
        needle.caseBit_ = folding == Folding::None ? 0 : kCaseBit;
        return needle;
    }

    size_t size() const { return text_.size(); }
    std::string_view text() const { return text_; }

    /// Of a needle that is not empty. They take some work to choose, which one short haystack would not repay.
    [[gnu::always_inline]] Probes probes() const { return {probeAt(0), probeAt(size() / 2), probeAt(size() - 1)}; }
    /// Its first and last bytes.
    [[gnu::always_inline]] std::array<Probe, 2> quickProbes() const { return {probeOf(0), probeOf(size() - 1)}; }

    /// `at` has size() bytes or more, and padding. For a short needle, no branch depends on them.
    [[gnu::always_inline]] bool matchesAt(const char* at) const {
        if (otherCase_ != nullptr) [[unlikely]] {
            return matchesEitherCase(at);
        }
        size_t done = 0;
        for (; size() - done > sizeof(ByteBlock); done += sizeof(ByteBlock)) {
            if (differences(at, done) != 0) return false;
        }
        return (differences(at, done) & ((1U << (size() - done)) - 1)) == 0;
    }
    [[gnu::always_inline]] bool starts(std::string_view haystack) const {
        const bool fits = haystack.size() >= size();
        if (size() > sizeof(ByteBlock) && !fits) return false;
        return (int{matchesAt(haystack.data())} & int{fits}) != 0;
    }

    /// The offset of the first match at or after `from`, or npos. It takes linear time.
    size_t find(std::string_view haystack, size_t from = 0) const;

    /// Searches all the rows of a flat String column at once.
    void findIn(const Column& strings, Occurrences which, const MatchSink& sink) const;

private:
    static constexpr UInt8 kCaseBit = 0x20;
    static constexpr std::array<char, kPadding> kNoText{};

    /// A bit for each byte of one block of the needle that the text does not match.
    UInt32 differences(const char* at, size_t offset) const {
        const ByteBlock own = loadBlock(text_.data() + offset);
        const auto letters = std::bit_cast<ByteBlock>((own | kCaseBit) - 'a' < 26);
        return bitsOf(((own ^ loadBlock(at + offset)) & ~(letters & caseBit_)) != 0);
    }
    [[gnu::always_inline]] Probe probeAt(size_t offset) const {
        // The letters of one script share their first bytes, so probe the last.
        while (isContinuation(*(text_.begin() + offset + 1)) && offset + 1 < size()) ++offset;
        return probeOf(offset);
    }
    [[gnu::always_inline]] Probe probeOf(size_t offset) const {
        const UInt8 ignored = otherCase_ != nullptr ? text_[offset] ^ otherCase_[offset] : caseBit_;
        return {.offset = offset, .ignored = ignored, .value = static_cast<UInt8>(text_[offset] | ignored)};
    }
    bool matchesEitherCase(const char* at) const;
    size_t findLong(std::string_view haystack, size_t from) const;

    std::string_view text_{kNoText.data(), 0};
    /// Set if letters past ASCII have another case: `text_` with every letter in that.
    const char* otherCase_ = nullptr;
    /// The bit that is ignored in ASCII letters, or 0.
    UInt8 caseBit_ = 0;
    std::shared_ptr<const PodVector<char>> storage_;
};

/// Needle::findIn() for a column of needles, which is constant or has one for each row.
void findNeedles(const Column& strings, const Column& needles, Folding folding, Occurrences which,
                 const MatchSink& sink);

}  // namespace millrace
