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

/// The first match that starts in [from, last], or npos.
HWY_INLINE size_t findNeedle(const Needle& needle, const char* text, size_t from, size_t last) {
    const hn::CappedTag<UInt8, kPadding> tag;
    const Needle::Probes probes = needle.probes();
    const auto passes = [&](const Needle::Probe& probe, size_t at) HWY_ATTR {
        const auto bytes = hn::LoadU(tag, reinterpret_cast<const UInt8*>(text) + at + probe.offset);
        return hn::Eq(hn::Or(bytes, hn::Set(tag, probe.ignored)), hn::Set(tag, probe.value));
    };
    for (size_t at = from; at <= last; at += hn::Lanes(tag)) {
        const auto candidates = hn::And(hn::And(passes(probes[0], at), passes(probes[1], at)), passes(probes[2], at));
        for (UInt64 bits = hn::BitsFromMask(tag, candidates); bits != 0; bits &= bits - 1) {
            const size_t start = at + std::countr_zero(bits);
            if (start <= last && needle.matchesAt(text + start)) return start;
        }
    }
    return std::string_view::npos;
}

/// Appends each row that has a match and, unless `places` is null, the offset in it of the first.
void findRows(const Needle& needle, const Column& strings, PodVector<UInt32>& rows, PodVector<UInt64>* places) {
    constexpr size_t kStride = 4;
    const std::span<const UInt64> offsets = strings.offsets();
    const char* text = strings.chars();
    if (offsets.back() - offsets.front() < needle.size()) return;
    const size_t last = offsets.back() - needle.size();
    size_t row = 0;
    for (size_t at = offsets[0]; (at = findNeedle(needle, text, at, last)) != std::string_view::npos;
         at = offsets[++row]) {
        while (row + (4 * kStride) < offsets.size() && offsets[row + (4 * kStride)] <= at) row += 4 * kStride;
        // Counting the rows that end before the match takes fewer branches than stepping over them.
        for (size_t passed = kStride; passed == kStride; row += passed) {
            passed = 0;
            for (size_t i = 1; i <= kStride; ++i)
                passed += offsets[std::min(row + i, offsets.size() - 1)] <= at ? 1 : 0;
        }
        if (at + needle.size() > offsets[row + 1]) continue;
        rows.push_back(row);
        if (places != nullptr) places->push_back(at - offsets[row]);
    }
}

}  // namespace
}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {
namespace {

HWY_EXPORT(findNeedle);
HWY_EXPORT(findRows);

std::string swapCase(std::string_view text, Folding folding) {
    std::string swapped;
    Text other;
    while (!text.empty()) {
        if (static_cast<UInt8>(text[0]) < 0x80 || folding == Folding::Ascii) {
            const char byte = takeUnit(text, TextUnit::Byte)[0];
            swapped += static_cast<char>(static_cast<UInt8>((byte | 0x20) - 'a') < 26 ? byte ^ 0x20 : byte);
            continue;
        }
        const std::string_view letter = takeUnit(text, TextUnit::Character);
        other.clear();
        if (const Int32 code = codePointOf(letter); code >= 0) {
            const Int32 lower = utf8proc_tolower(code);
            appendCodePoint(other, lower != code ? lower : utf8proc_toupper(code));
        }
        swapped += other.size() == letter.size() ? std::string_view(other) : letter;
    }
    return swapped;
}

}  // namespace

Needle::Needle(std::string_view text, Folding folding) : text_(text) {
    if (text.empty()) return;
    if (folding != Folding::None) otherCase_ = swapCase(text, folding);
    if (otherCase_ == text_) otherCase_.clear();
    const auto ignoredAt = [&](size_t i) {
        return static_cast<UInt8>(otherCase_.empty() ? 0 : text[i] ^ otherCase_[i]);
    };
    for (size_t i = 0; i < std::min(size(), sizeof(head_)); ++i)
        headMask_ |= UInt64{static_cast<UInt8>(~ignoredAt(i))} << (8 * i);
    std::memcpy(&head_, text.data(), std::min(size(), sizeof(head_)));
    head_ &= headMask_;
    isWhollyHead_ = size() <= sizeof(head_) && otherCase_.empty();
    for (size_t i = 0; i < probes_.size(); ++i) {
        // The letters of one script share their first bytes, so probe the last.
        size_t offset = i * (size() - 1) / (probes_.size() - 1);
        while (offset + 1 < size() && isContinuation(text[offset + 1])) ++offset;
        const UInt8 ignored = ignoredAt(offset);
        probes_[i] = {.offset = offset, .ignored = ignored, .value = static_cast<UInt8>(text[offset] | ignored)};
    }
}

bool Needle::matchesFully(const char* at) const {
    if (otherCase_.empty()) return std::memcmp(at, text_.data(), size()) == 0;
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

size_t Needle::find(std::string_view haystack, size_t from) const {
    if (from > haystack.size() || haystack.size() - from < size()) return std::string_view::npos;
    if (text_.empty()) return from;
    return HWY_DYNAMIC_DISPATCH(findNeedle)(*this, haystack.data(), from, haystack.size() - size());
}

PodVector<UInt32> Needle::rowsContaining(const Column& strings, PodVector<UInt64>* offsets) const {
    PodVector<UInt32> rows;
    if (text_.empty()) {
        rows.resize(strings.size());
        std::ranges::iota(rows, 0U);
        if (offsets != nullptr) offsets->resize(rows.size(), 0);
    } else {
        HWY_DYNAMIC_DISPATCH(findRows)(*this, strings, rows, offsets);
    }
    return rows;
}

}  // namespace millrace
#endif
