#pragma once

#include "functions/scalar/strings/Text.h"

// For functions so cheap that finding a row and making room for its result would be most of their time.

namespace millrace {

/// The rows of a flat or constant text column. It does less for each than TextRows, which takes any layout.
class StringRows {
public:
    explicit StringRows(const ColumnPtr& column)
        : strings_(flatStrings(column->isConstant() ? column->dictionary() : column)),
          chars_(strings_->chars()),
          offsets_(strings_->offsets().data()),
          rowMask_(column->isConstant() ? 0 : ~size_t{0}) {}

    /// A function from a row's number to its text, which a loop keeps in registers. It must not outlive this.
    auto reader() const {
        return [chars = chars_, offsets = offsets_, mask = rowMask_](size_t row) {
            const UInt64* bounds = offsets + (row & mask);
            return std::string_view(chars + bounds[0], bounds[1] - bounds[0]);
        };
    }

private:
    ColumnPtr strings_;
    const char* chars_;
    const UInt64* offsets_;
    size_t rowMask_;
};

/// The part of each row of a text column that `partOf(text)` gives, which lies within it even if it is empty.
ColumnPtr takeParts(const ColumnPtr& column, auto partOf) {
    const ColumnPtr strings = flatStrings(column);
    Text chars(allBytes(*strings).size());
    PodVector<UInt64> offsets(strings->size() + 1);
    const char* const in = strings->chars();
    const UInt64* bounds = strings->offsets().data();
    char* const out = chars.data();
    UInt64 size = offsets[0] = 0;
    for (UInt64& offset : std::span(offsets).subspan(1)) {
        const std::string_view part = partOf(std::string_view(in + bounds[0], bounds[1] - bounds[0]));
        copyPadded(part, out + size);
        offset = size += part.size();
        ++bounds;
    }
    chars.resize(size);
    return Column::strings(std::move(offsets), std::move(chars));
}

/// A value for each row of the first two arguments, which are texts.
template <class Result>
ColumnPtr comparePairs(const KernelInput& input, auto compare) {
    const StringRows first(input.columns[0]);
    const StringRows second(input.columns[1]);
    PodVector<Result> results(input.rows);
    vectorized([compare, a = first.reader(), b = second.reader(), out = std::span(results)] {
        for (size_t row = 0; row < out.size(); ++row) out[row] = compare(a(row), b(row));
    });
    return Column::fixed(std::move(results));
}

}  // namespace millrace
