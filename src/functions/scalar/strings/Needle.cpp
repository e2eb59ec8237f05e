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
size_t findNeedle(const Needle& needle, const char* text, size_t from, size_t last) {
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

}  // namespace
}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {
namespace {

HWY_EXPORT(findNeedle);

std::string swapCase(std::string_view text, Folding folding) {
    std::string swapped;
    Text other;
    while (!text.empty()) {
        const std::string_view letter =
            takeUnit(text, folding == Folding::Ascii ? TextUnit::Byte : TextUnit::Character);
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

PodVector<UInt32> Needle::rowsContaining(const Column& strings) const {
    constexpr size_t kStride = 16;
    const std::span<const UInt64> offsets = strings.offsets();
    const std::string_view bytes(strings.chars(), offsets.back());
    PodVector<UInt32> rows;
    if (text_.empty()) {
        rows.resize(strings.size());
        std::ranges::iota(rows, 0U);
        return rows;
    }
    size_t row = 0;
    for (size_t at = find(bytes, offsets[0]); at != std::string_view::npos; at = find(bytes, offsets[++row])) {
        while (row + kStride < offsets.size() && offsets[row + kStride] <= at) row += kStride;
        while (offsets[row + 1] <= at) ++row;
        if (at + size() <= offsets[row + 1]) rows.push_back(row);
    }
    return rows;
}

}  // namespace millrace
#endif
