#pragma once

#include <array>
#include <string>

#include "columns/Column.h"

namespace millrace {

/// Which letters match their other case.
enum class Folding : UInt8 { None, Ascii, Unicode };

/// A string to search for, with SIMD. Haystacks are a column's bytes: the search reads into their padding.
///
/// A letter matches its other case only if that is as long in UTF-8, so every match has the needle's size.
class Needle {
public:
    /// A byte that every match has at `offset`, once the bits of `ignored` are set.
    struct Probe {
        size_t offset = 0;
        UInt8 ignored = 0;
        UInt8 value = 0;
    };
    using Probes = std::array<Probe, 3>;

    explicit Needle(std::string_view text = {}, Folding folding = Folding::None);

    size_t size() const { return text_.size(); }
    const std::string& text() const { return text_; }
    const Probes& probes() const { return probes_; }

    /// `at` has size() bytes or more, and padding.
    bool matchesAt(const char* at) const {
        UInt64 head = 0;
        std::memcpy(&head, at, sizeof(head));
        if ((head & headMask_) != head_) return false;
        return isWhollyHead_ || matchesFully(at);
    }
    bool starts(std::string_view haystack) const { return haystack.size() >= size() && matchesAt(haystack.data()); }

    /// The offset of the first match at or after `from`, or npos.
    size_t find(std::string_view haystack, size_t from = 0) const;

    /// The rows of a flat String column that have a match, by one search through all its bytes. `offsets`, if given,
    /// gets where in each of them the first match is.
    PodVector<UInt32> rowsContaining(const Column& strings, PodVector<UInt64>* offsets = nullptr) const;

private:
    bool matchesFully(const char* at) const;

    std::string text_;
    /// `text_` with each letter in its other case, or empty if that is the same.
    std::string otherCase_;
    Probes probes_;
    /// The bits that every match has in its first eight bytes. They decide most tries without a loop.
    UInt64 head_ = 0;
    UInt64 headMask_ = 0;
    bool isWhollyHead_ = true;
};

}  // namespace millrace
