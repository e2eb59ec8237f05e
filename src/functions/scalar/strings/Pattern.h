#pragma once

#include "functions/scalar/strings/Needle.h"
#include "functions/scalar/strings/Text.h"

// What the functions that search for a pattern share.

namespace millrace {

/// The pattern argument of a call: compiled once if it is a constant, and otherwise as it changes from row to row.
template <class Compiled, class Option>
class PatternArgument {
public:
    PatternArgument(const Call& call, size_t index, Option option) : index_(index), option_(option) {
        requireText(call, index);
        if (call.isConstant(index) && !call[index]->value().isNull()) {
            constant_ = std::make_shared<const Compiled>(call[index]->value().string(), option);
        }
    }

    /// Null unless the argument is a constant.
    const Compiled* constant() const { return constant_.get(); }

    /// For one run of a kernel.
    class Reader {
    public:
        Reader(const PatternArgument& argument, const KernelInput& input)
            : argument_(argument), patterns_(input[argument.index_]) {}

        const Compiled& at(size_t row) {
            if (argument_.constant_) return *argument_.constant_;
            const Column::Cell cell = patterns_.cell(row);
            const std::string_view pattern = cell.column.bytesAt(cell.row);
            if (!compiled_ || pattern != pattern_) compiled_.emplace(pattern, argument_.option_);
            pattern_ = pattern;
            return *compiled_;
        }

    private:
        const PatternArgument& argument_;
        const Column& patterns_;
        std::string_view pattern_;
        std::optional<Compiled> compiled_;
    };
    Reader read(const KernelInput& input) const { return {*this, input}; }

private:
    size_t index_;
    Option option_;
    std::shared_ptr<const Compiled> constant_;
};

using NeedleArgument = PatternArgument<Needle, Folding>;

/// The first argument of a search, as text.
void bindHaystack(Call& call);

/// Readies a search that ignores case for letters such as ß, whose other case has another length. If the constant
/// second argument has any, they are put in lower case there and in the haystack.
void foldUnevenLetters(Call& call);

/// Flags the rows of a flat String column that have the needle and that `matches`, or with `negated` all the others.
template <class Matches>
ColumnPtr flagMatches(const Column& strings, const Needle& required, bool negated, Matches matches) {
    PodVector<UInt8> flags(strings.size(), static_cast<UInt8>(negated));
    for (const UInt32 row : required.rowsContaining(strings)) flags[row] = static_cast<UInt8>(matches(row) != negated);
    return Column::fixed(std::move(flags));
}

}  // namespace millrace
