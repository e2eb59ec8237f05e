#pragma once

#include "columns/Column.h"
#include "types/DataType.h"
#include "types/Value.h"

namespace millrace {

/// Builds a flat column of one type, by appending.
///
/// The append methods add whole rows. Parsers and kernels may instead write the parts of a row themselves:
///
///     Fixed      push<T>(value), or `width` bytes to bytes()
///     String     pushString(text), or any bytes to bytes() and then endString()
///     Array      rows to child(), then endArray()
///     Tuple      a row to each child(i), then endTuple()
///     Nullable   pushNull(), or a row to pushNotNull()
class ColumnBuilder {
public:
    explicit ColumnBuilder(const DataType& type);

    const DataType& type() const { return type_; }
    Column::Layout layout() const { return layout_; }
    size_t size() const;
    size_t byteSize() const;
    void reserve(size_t rows);

    /// The source has this builder's type, in any encoding. It need not be Nullable where the builder is.
    void append(const Column& source, size_t begin, size_t count);
    void append(const Column& source) { append(source, 0, source.size()); }
    void append(const Column& source, Rows rows);
    void appendRow(const Column& source, size_t row) { append(source, row, 1); }
    void appendValue(const Value& value);
    void appendDefaults(size_t count = 1);

    template <class T>
    void push(T value) {
        std::memcpy(bytes_.extend(sizeof(T)), &value, sizeof(T));
    }
    PodVector<char>& bytes() { return bytes_; }
    void pushString(std::string_view text) {
        bytes_.append(text);
        endString();
    }
    void endString() { offsets_.push_back(bytes_.size()); }
    ColumnBuilder& child(size_t index = 0) { return children_[index]; }
    void endArray() { offsets_.push_back(child().size()); }
    void endTuple() { ++tupleRows_; }
    void pushNull() { appendDefaults(); }
    /// Marks the next row as not NULL if the type is Nullable, and returns the builder that takes its value.
    ColumnBuilder& pushNotNull() {
        if (layout_ != Column::Layout::Nullable) return *this;
        bytes_.push_back(0);
        return child();
    }

    /// Keeps the first `rows` rows, and drops the rest with any row that was left half written.
    void truncate(size_t rows);

    /// Returns the rows so far, and starts again empty.
    ColumnPtr finish();

private:
    DataType type_;
    Column::Layout layout_;
    size_t width_;
    PodVector<char> bytes_;
    PodVector<UInt64> offsets_;
    std::vector<ColumnBuilder> children_;
    size_t tupleRows_ = 0;
};

}  // namespace millrace
