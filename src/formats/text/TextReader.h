#pragma once

#include "base/Error.h"
#include "columns/ColumnBuilder.h"
#include "formats/ByteSource.h"
#include "formats/FormatReader.h"
#include "formats/text/TypeGuess.h"

// What the readers of all text formats share. The input is cut into segments of whole rows, one after another. Threads
// then find the fields of their segments' rows, and convert a column only when it is asked for.

namespace millrace {

/// Whole rows, and their place in the input.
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
    void clear() { rows_ = 0; }

private:
    /// Odd, so that the fields of a row do not compete for one set of the cache.
    size_t stride() const { return capacity_ | 5; }

    size_t slots_;
    size_t capacity_;
    size_t rows_ = 0;
    PodVector<std::string_view> fields_;
};

/// How one input spells its rows. Immutable.
class RowSyntax {
public:
    virtual ~RowSyntax() = default;

    /// The length of some whole rows at the start of `text`, nearly all of them; or 0 if there is none.
    virtual size_t wholeRows(std::string_view text) const = 0;
    /// The number of fields that split() keeps of each row.
    virtual size_t slots() const = 0;
    /// Consumes rows of `rest`, which lies in the segment, until it is empty or the table is full.
    virtual void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const = 0;
    virtual ColumnPtr convert(const Segment& segment, const FieldTable& fields, size_t column) const = 0;
    /// Whether a row has no value for a column, or a NULL that it cannot hold.
    virtual bool omits(const FieldTable& fields, size_t column, size_t row) const = 0;
};

struct TextInput {
    /// The rows begin at its position.
    ByteSourcePtr source;
    std::unique_ptr<RowSyntax> syntax;
    /// How many the syntax converts.
    size_t columns = 0;
    size_t firstLine = 1;
    char newline = '\n';
};

/// Under `input_format_allow_errors_*` it leaves out rows in which any of the columns cannot be read.
std::unique_ptr<FormatReader> makeTextReader(TextInput input, const Settings& settings);

/// For inference: shows `readRow` the text from `start` on, from which it consumes a row each time, until the options'
/// limits are reached. Consumes nothing of the source.
void sampleRows(ByteSource& source, size_t start, const InferenceOptions& options,
                const std::function<size_t(std::string_view)>& wholeRows,
                const std::function<void(std::string_view&)>& readRow);

/// The source, unless a byte order mark says UTF-16: then the same text as UTF-8, with its mark.
ByteSourcePtr asUtf8(const ByteSourcePtr& source);
/// The length of the byte order mark that `text` starts with, if any.
size_t byteOrderMarkSize(std::string_view text);

/// A column with a row for each field, which `read(field, builder)` appends.
template <class Read>
ColumnPtr convertFields(const Segment& segment, std::span<const std::string_view> fields, std::string_view name,
                        const DataType& type, Read read) {
    ColumnBuilder builder(type);
    builder.reserve(fields.size());
    if (type.isString()) {
        size_t bytes = 0;
        for (const std::string_view field : fields) bytes += field.size();
        (type.isNullable() ? builder.child() : builder).bytes().reserve(bytes);
    }
    for (const std::string_view& field : fields) {
        try {
            read(field, builder);
        } catch (const Error&) {
            segment.rethrowAt(field.data(), name);
        }
    }
    return builder.finish();
}

}  // namespace millrace
