#pragma once

#include "columns/Column.h"
#include "columns/text/TextOptions.h"
#include "types/DataType.h"

namespace millrace {

/// Writes the values of one type as text in one style. Build it once for a column. Thread-safe, and cheap to copy.
class ValueWriter {
public:
    ValueWriter(const DataType& type, TextStyle style, const TextOptions& options = {});

    /// Appends one value of a column in any encoding.
    void write(const Column& column, size_t row, PodVector<char>& out) const {
        const Column::Cell cell = column.cell(row);
        form_->write(cell.column, cell.row, out);
    }

    /// Every value, as a flat String column.
    ColumnPtr writeAll(const Column& column) const;

    /// The text of each of a column's values, less a mark that stands before and after every one of them.
    struct Texts {
        /// Flat or coded.
        ColumnPtr strings;
        std::string_view mark;
    };
    /// Does no work for each row where it can help it: strings that need no escapes are their own text.
    Texts writeMany(const ColumnPtr& column) const;

    /// The text form of one type, over flat columns.
    struct Form {
        virtual ~Form() = default;
        virtual void write(const Column& column, size_t row, PodVector<char>& out) const = 0;
        virtual Texts writeMany(const ColumnPtr& column) const;
    };

private:
    std::shared_ptr<const Form> form_;
};

}  // namespace millrace
