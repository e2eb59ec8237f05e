#include "functions/scalar/strings/Needle.h"

#include <utf8proc.h>

#include "base/Highway.h"
#include "functions/scalar/strings/Text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "functions/scalar/strings/Needle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of a word of bytes from `at`, set if the probes let a match start there.
template <size_t Count>
HWY_INLINE UInt64 candidatesAt(const std::array<Needle::Probe, Count>& probes, const char* at) {
    const hn::CappedTag<UInt8, kWordOfBytes> tag;
    UInt64 bits = 0;
    for (size_t i = 0; i < kWordOfBytes; i += hn::Lanes(tag)) {
        const auto passes = [&](const Needle::Probe& probe) HWY_ATTR {
            const auto bytes = hn::LoadU(tag, reinterpret_cast<const UInt8*>(at) + i + probe.offset);
            return hn::Eq(hn::Or(bytes, hn::Set(tag, probe.ignored)), hn::Set(tag, probe.value));
        };
        auto passesAll = passes(probes[0]);
        for (size_t probe = 1; probe < Count; ++probe) passesAll = hn::And(passesAll, passes(probes[probe]));
        bits |= hn::BitsFromMask(tag, passesAll) << i;
    }
    return bits;
}

/// The first match that starts in [from, last], or npos.
HWY_INLINE size_t findByProbes(const Needle& needle, const auto& probes, const char* text, size_t from, size_t last) {
    for (size_t at = from; at <= last; at += kWordOfBytes) {
        for (UInt64 bits = candidatesAt(probes, text + at); bits != 0; bits &= bits - 1) {
            const size_t start = at + std::countr_zero(bits);
            if (start > last) return std::string_view::npos;
            if (needle.matchesAt(text + start)) return start;
        }
    }
    return std::string_view::npos;
}

HWY_NOINLINE size_t findFar(const Needle& needle, const char* text, size_t from, size_t last) {
    return findByProbes(needle, needle.probes(), text, from, last);
}

HWY_NOINLINE size_t findNeedle(const Needle& needle, const char* text, size_t from, size_t last) {
    if (last - from > 2 * kWordOfBytes) return findFar(needle, text, from, last);
    return findByProbes(needle, needle.quickProbes(), text, from, last);
}

/// All the matches in one text, which is no shorter than the needle, in one pass.
void findAllInRow(const Needle& needle, std::string_view text, size_t row, MatchBatch& batch) {
    const auto probes = needle.quickProbes();
    const size_t starts = text.size() - needle.size() + 1;
    const char* taken = text.data();
    for (size_t at = 0; at < starts; at += kWordOfBytes) {
        for (UInt64 bits = candidatesAt(probes, &text[at]) & lowBits(starts - at); bits != 0; bits &= bits - 1) {
            const char* begin = &text[at + std::countr_zero(bits)];
            if (begin < taken || !needle.matchesAt(begin)) continue;
            taken = begin + needle.size();
            batch.add({.begin = begin, .end = taken, .row = row});
        }
    }
}

/// The row that holds a byte, which is `row` or a later one.
HWY_INLINE size_t rowHolding(std::span<const UInt64> offsets, size_t row, size_t byte) {
    constexpr size_t kStride = 4;
    while (row + (4 * kStride) < offsets.size() && offsets[row + (4 * kStride)] <= byte) row += 4 * kStride;
    // Counting the rows that end before the byte takes fewer branches than stepping over them.
    for (size_t passed = kStride; passed == kStride; row += passed) {
        passed = 0;
        for (size_t i = 1; i <= kStride; ++i) passed += offsets[std::min(row + i, offsets.size() - 1)] <= byte ? 1 : 0;
    }
    return row;
}

/// Whether one probe finds exactly the matches.
bool isOneByte(const Needle& needle) { return needle.size() == 1 && needle.quickProbes()[0].ignored == 0; }

/// Looks at the rows one by one, with no branch on whether a short one matches. Returns how many do.
template <size_t Count>
size_t findInEachRow(const Needle& needle, std::array<Needle::Probe, Count> probes, const Column& strings, size_t begin,
                     size_t end, MatchBatch& batch) {
    const UInt64* offsets = strings.offsets().data();
    const char* text = strings.chars();
    const size_t size = needle.size();
    const size_t last = strings.offsets().back() - size;
    Match* const first = batch.room(end - begin);
    Match* out = first;
    for (size_t row = begin; row < end && offsets[row] <= last; ++row) {
        const size_t starts = std::max(offsets[row + 1] - offsets[row] + 1, size) - size;
        const UInt64 bits = candidatesAt(probes, text + offsets[row]) & lowBits(starts);
        size_t at = offsets[row] + (std::countr_zero(bits) % kWordOfBytes);
        UInt64 found = UInt64{Count == 1 || needle.matchesAt(text + at)} & UInt64{bits != 0};
        // A false candidate or a longer row leaves the answer open.
        if (((bits | UInt64{starts > kWordOfBytes}) & (found - 1)) != 0) {
            at = findNeedle(needle, text, bits != 0 ? at + 1 : at + kWordOfBytes, offsets[row + 1] - size);
            if (at == std::string_view::npos) continue;
            found = 1;
        }
        *out = {.begin = text + at, .end = text + at + size, .row = row};
        out += found;
    }
    batch.keep(out - first);
    return out - first;
}

/// While matches are rare, it searches the bytes of all rows as one text. While they are common, it takes each row.
void findFirsts(const Needle& needle, const Column& strings, MatchBatch& batch) {
    constexpr size_t kSample = 8;
    constexpr size_t kRowsPerCommonMatch = 4;
    const std::span<const UInt64> offsets = strings.offsets();
    const char* text = strings.chars();
    for (size_t row = 0; row < strings.size();) {
        size_t start = row;
        size_t found = 0;
        for (; found < kSample; ++found, ++row) {
            const size_t at = findFar(needle, text, offsets[row], offsets.back() - needle.size());
            if (at == std::string_view::npos) return;
            row = rowHolding(offsets, row, at);
            const size_t end = at + needle.size();
            if (end <= offsets[row + 1]) batch.add({.begin = text + at, .end = text + end, .row = row});
        }
        while (row < strings.size() && found * kRowsPerCommonMatch >= row - start) {
            start = std::exchange(row, std::min(row + MatchBatch::kCapacity, strings.size()));
            found = isOneByte(needle)
                        ? findInEachRow(needle, std::array{needle.probes()[0]}, strings, start, row, batch)
                        : findInEachRow(needle, needle.probes(), strings, start, row, batch);
        }
    }
}

/// Writes where matches start in [from, end), whether or not they overlap, and returns how many there are.
template <size_t Count>
HWY_INLINE size_t listStarts(const Needle& needle, std::array<Needle::Probe, Count> probes, const char* text,
                             size_t from, size_t end, size_t* starts) {
    std::array<UInt64, (MatchBatch::kCapacity / kWordOfBytes) + 1> words;
    std::array<size_t, words.size()> places;
    size_t used = 0;
    for (size_t at = from; at < end; at += kWordOfBytes) {
        words[used] = candidatesAt(probes, text + at) & lowBits(end - at);
        places[used] = at;
        used += words[used] != 0 ? 1 : 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < used; i += words[i] == 0 ? 1 : 0) {
        const size_t at = starts[count] = places[i] + std::countr_zero(words[i]);
        count += Count == 1 || needle.matchesAt(text + at) ? 1 : 0;
        words[i] &= words[i] - 1;
    }
    return count;
}

/// Lists the matches in a stretch of bytes, and then merges them with the ends of rows. No branch depends on either.
void findAll(const Needle& needle, const Column& strings, MatchBatch& batch) {
    const UInt64* offsets = strings.offsets().data();
    const char* text = strings.chars();
    const size_t size = needle.size();
    const size_t end = strings.offsets().back() - size + 1;
    std::array<size_t, MatchBatch::kCapacity> starts;
    size_t row = 0;
    size_t taken = 0;
    for (size_t from = offsets[0]; from < end; from += starts.size()) {
        const size_t to = std::min(from + starts.size(), end);
        const size_t count = isOneByte(needle)
                                 ? listStarts(needle, std::array{needle.probes()[0]}, text, from, to, starts.data())
                                 : listStarts(needle, needle.probes(), text, from, to, starts.data());
        Match* const first = batch.room(count);
        Match* out = first;
        for (size_t i = 0; i < count;) {
            const size_t at = starts[i];
            const size_t rowEnd = offsets[row + 1];
            const size_t counts = size_t{at + size <= rowEnd} & size_t{at >= taken};
            *out = {.begin = text + at, .end = text + at + size, .row = row};
            out += counts;
            taken = std::max(taken, (at + size) & -counts);
            row += size_t{rowEnd <= at};
            i += size_t{rowEnd > at};
        }
        batch.keep(out - first);
    }
}

}  // namespace
}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {
namespace {

HWY_EXPORT(findNeedle);
HWY_EXPORT(findAllInRow);
HWY_EXPORT(findFirsts);
HWY_EXPORT(findAll);

/// Every place that passes the probes may cost a needle's length, so a longer one is left to memmem, which is linear.
constexpr size_t kLongestProbed = 256;

enum class Recasing : UInt8 { Swap, Lower };

/// Changes the case of the letters whose other case is as long.
void appendRecased(Text& out, std::string_view text, Folding folding, Recasing recasing) {
    while (!text.empty()) {
        if (absl::ascii_isascii(text[0]) || folding == Folding::Ascii) {
            const char byte = takeUnit(text, TextUnit::Byte)[0];
            const bool raises = recasing == Recasing::Swap && absl::ascii_islower(byte);
            out.push_back(raises ? absl::ascii_toupper(byte) : absl::ascii_tolower(byte));
            continue;
        }
        const std::string_view letter = takeUnit(text, TextUnit::Character);
        const size_t start = out.size();
        if (const Int32 code = codePointOf(letter); code >= 0) {
            const Int32 lower = utf8proc_tolower(code);
            appendCodePoint(out, lower != code || recasing == Recasing::Lower ? lower : utf8proc_toupper(code));
        }
        if (out.size() - start == letter.size()) continue;
        out.resize(start);
        out.append(letter);
    }
}

size_t findBytes(std::string_view haystack, std::string_view needle) {
    const void* found = memmem(haystack.data(), haystack.size(), needle.data(), needle.size());
    return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - haystack.data();
}

void findInRow(const Needle& needle, std::string_view text, size_t row, Occurrences which, MatchBatch& batch) {
    if (which == Occurrences::All && needle.size() <= kLongestProbed) {
        if (needle.size() == 0 || needle.size() > text.size()) return;
        return HWY_DYNAMIC_DISPATCH(findAllInRow)(needle, text, row, batch);
    }
    for (size_t at = needle.find(text); at != std::string_view::npos; at = needle.find(text, at + needle.size())) {
        batch.add({.begin = text.data() + at, .end = text.data() + at + needle.size(), .row = row});
        if (which == Occurrences::First) return;
    }
}

}  // namespace

Needle::Needle(std::string_view text, Folding folding) : caseBit_(folding == Folding::None ? 0 : kCaseBit) {
    Text bytes(text.size());
    text.copy(bytes.data(), text.size());
    if (folding == Folding::Unicode && !isAscii({bytes.data(), bytes.size()})) {
        appendRecased(bytes, text, folding, Recasing::Swap);
        otherCase_ = bytes.data() + text.size();
    }
    text_ = {bytes.data(), text.size()};
    storage_ = std::make_shared<const Text>(std::move(bytes));
}

bool Needle::matchesEitherCase(const char* at) const {
    bool same = true;
    bool swapped = true;
    for (size_t i = 0; i < size(); ++i) {
        if (!isContinuation(text_[i])) same = swapped = true;
        same = same && at[i] == text_[i];
        swapped = swapped && at[i] == otherCase_[i];
        if (!same && !swapped) return false;
    }
    return true;
}

size_t Needle::findLong(std::string_view haystack, size_t from) const {
    if (caseBit_ == 0) {
        const size_t found = findBytes(haystack.substr(from), text_);
        return found == std::string_view::npos ? found : from + found;
    }
    const Folding folding = otherCase_ != nullptr ? Folding::Unicode : Folding::Ascii;
    Text lower;
    appendRecased(lower, text_, folding, Recasing::Lower);
    // Windows that overlap by a needle's length keep the work in step with the distance to the match.
    for (Text window; from + size() <= haystack.size(); from += size(), window.clear()) {
        appendRecased(window, haystack.substr(from, 2 * size()), folding, Recasing::Lower);
        const size_t found = findBytes(std::string_view(window), std::string_view(lower));
        if (found != std::string_view::npos) return from + found;
    }
    return std::string_view::npos;
}

size_t Needle::find(std::string_view haystack, size_t from) const {
    if (from > haystack.size() || haystack.size() - from < size()) return std::string_view::npos;
    if (text_.empty()) return from;
    if (size() > kLongestProbed) return findLong(haystack, from);
    return HWY_DYNAMIC_DISPATCH(findNeedle)(*this, haystack.data(), from, haystack.size() - size());
}

void Needle::findIn(const Column& strings, Occurrences which, const MatchSink& sink) const {
    if (allBytes(strings).size() < size()) return;
    MatchBatch batch(sink);
    if (text_.empty() || size() > kLongestProbed) {
        for (size_t row = 0; row < strings.size(); ++row) findInRow(*this, strings.bytesAt(row), row, which, batch);
    } else if (which == Occurrences::First) {
        HWY_DYNAMIC_DISPATCH(findFirsts)(*this, strings, batch);
    } else {
        HWY_DYNAMIC_DISPATCH(findAll)(*this, strings, batch);
    }
    batch.flush();
}

void findNeedles(const Column& strings, const Column& needles, Folding folding, Occurrences which,
                 const MatchSink& sink) {
    const TextRows texts(strings);
    const TextRows wanted(needles);
    if (needles.isConstant()) return Needle::borrowing(wanted[0], folding).findIn(strings, which, sink);
    MatchBatch batch(sink);
    for (size_t row = 0; row < strings.size(); ++row) {
        findInRow(Needle::borrowing(wanted[row], folding), texts[row], row, which, batch);
    }
    batch.flush();
}

}  // namespace millrace
#endif
