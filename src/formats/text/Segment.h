#pragma once

#include "base/PodVector.h"

namespace millrace {

/// Whole rows of text, and their place in the input.
struct Segment {
    /// Padded.
    std::string_view text;
    std::string_view inputName;
    size_t firstLine = 1;
    char newline = '\n';

    /// Rethrows the exception being handled, with the line of `at` and the column's name, if there is one.
    [[noreturn]] void rethrowAt(const char* at, std::string_view column = {}) const;
};

/// The text of some rows' fields, by slot and row. A field that a row lacks is a null view.
class FieldTable {
public:
    FieldTable(size_t slots, size_t capacity) : slots_(slots), capacity_(capacity), fields_(slots * stride()) {}

    size_t rows() const { return rows_; }
    bool isFull() const { return rows_ == capacity_; }
    std::span<const std::string_view> slot(size_t slot) const { return {&fields_[slot * stride()], rows_}; }

    /// A field of the row that endRow() will add.
    std::string_view& next(size_t slot) { return fields_[(slot * stride()) + rows_]; }
    void clearNext() {
        for (size_t slot = 0; slot < slots_; ++slot) next(slot) = {};
    }
    void endRow() { ++rows_; }

private:
    /// Odd, so that the fields of a row do not compete for one set of the cache.
    size_t stride() const { return capacity_ | 5; }

    size_t slots_;
    size_t capacity_;
    size_t rows_ = 0;
    PodVector<std::string_view> fields_;
};

}  // namespace millrace
