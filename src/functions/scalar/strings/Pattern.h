#pragma once

#include "functions/scalar/strings/Needle.h"
#include "functions/scalar/strings/Text.h"

// What the functions that search for a pattern share.

namespace millrace {

/// Compiles patterns that vary from row to row, and keeps some for their next use. Their text must outlive it.
template <class Compiled, class Option>
class PatternCache {
public:
    explicit PatternCache(Option option) : option_(option) {}

    /// Valid until the next call.
    const Compiled& get(std::string_view pattern) {
        if (latest_ == nullptr || latest_->pattern != pattern) {
            latest_ = &slots_[std::hash<std::string_view>()(pattern) % slots_.size()];
            if (!latest_->compiled || latest_->pattern != pattern) {
                *latest_ = {.pattern = pattern, .compiled = std::make_shared<const Compiled>(pattern, option_)};
            }
        }
        return *latest_->compiled;
    }

private:
    struct Slot {
        std::string_view pattern;
        std::shared_ptr<const Compiled> compiled;
    };

    Option option_;
    std::array<Slot, 128> slots_;
    Slot* latest_ = nullptr;
};

/// The pattern argument of a call, which is compiled once if it is a constant.
template <class Compiled, class Option>
class PatternArgument {
public:
    PatternArgument(const Call& call, size_t index, Option option) : index_(index), option_(option) {
        requireText(call, index);
        if (call.isConstant(index) && !call[index]->value().isNull()) {
            const Value pattern = call[index]->value();
            constant_ = std::make_shared<const Compiled>(std::string_view(pattern.string()), option);
        }
    }

    /// Null unless the argument is a constant.
    const Compiled* constant() const { return constant_.get(); }
    /// A literal that every match has. It is empty if none is known.
    Needle prefilter() const { return constant_ ? constant_->prefilter() : Needle(); }

    /// For one run of a kernel.
    class Reader {
    public:
        Reader(const PatternArgument& argument, const KernelInput& input)
            : constant_(argument.constant()), patterns_(input[argument.index_]), cache_(argument.option_) {}

        const Compiled& at(size_t row) { return constant_ != nullptr ? *constant_ : cache_.get(patterns_[row]); }

    private:
        const Compiled* constant_;
        TextRows patterns_;
        PatternCache<Compiled, Option> cache_;
    };
    Reader read(const KernelInput& input) const { return {*this, input}; }

private:
    size_t index_;
    Option option_;
    std::shared_ptr<const Compiled> constant_;
};

/// The first argument of a search, as text.
void bindHaystack(Call& call);

/// Readies a search that ignores case for letters such as ß, whose other case has another length. If the constant
/// second argument has any, they are put in lower case there and in the haystack.
void foldUnevenLetters(Call& call);

/// Flags the rows of a flat String column that have the needle and that `matches(row, first)`, where `first` is the
/// needle's first place in the row. With `negated` it flags all the others.
PodVector<UInt8> flagMatches(const Column& strings, const Needle& required, bool negated, auto matches) {
    PodVector<UInt8> flags(strings.size(), static_cast<UInt8>(negated));
    if (required.size() == 0) {
        const char* chars = strings.chars();
        const UInt64* offsets = strings.offsets().data();
        for (size_t row = 0; UInt8& flag : flags) {
            flag = static_cast<UInt8>(matches(row, chars + offsets[row]) != negated);
            ++row;
        }
        return flags;
    }
    required.findIn(strings, Occurrences::First, [&](std::span<const Match> found) {
        for (const Match& match : found) {
            flags[match.row] = static_cast<UInt8>(matches(match.row, match.begin) != negated);
        }
    });
    return flags;
}

enum class Edge : UInt8 { Start, End };

/// Whether a text has the needle at one edge.
[[gnu::always_inline]] inline bool hasAtEdge(std::string_view text, const Needle& needle, Edge edge) {
    if (edge == Edge::End) text.remove_prefix(offsetFromEnd(text, needle.size(), TextUnit::Byte));
    return needle.starts(text);
}

/// Flags the rows of a text column that have the needle at one edge, or with `negated` all the others.
ColumnPtr flagEdges(const ColumnPtr& strings, const Needle& needle, Edge edge, bool negated);

}  // namespace millrace
