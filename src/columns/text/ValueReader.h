#pragma once

#include "columns/ColumnBuilder.h"
#include "columns/text/TextOptions.h"

namespace millrace {

/// Parses text in one style into the values of one type. Text that does not fit the type, such as 300 for a UInt8 or
/// 30 February, is not a value. Build it once for a column. Thread-safe, and cheap to copy.
///
/// A field is exactly one value as its style spells it: an Escaped field still has its backslashes, and a Csv field
/// any quotes. The Raw style takes a String as it is. NULL is read only into a Nullable type.
class ValueReader {
public:
    ValueReader(const DataType& type, TextStyle style, const TextOptions& options = {});

    /// Appends a row to a builder of the reader's type, or returns false and leaves the builder as it was.
    bool tryRead(std::string_view field, ColumnBuilder& out) const { return form_->read(field, out); }

    /// As tryRead, but fails with the text, the type and the cause. The caller adds the row and the column.
    void read(std::string_view field, ColumnBuilder& out) const {
        if (!tryRead(field, out)) [[unlikely]] {
            refuse(field);
        }
    }
    [[noreturn]] void refuse(std::string_view field) const;
    /// As tryRead for each of some padded fields, up to the first that is not a value. Returns how many it read.
    size_t tryReadMany(std::span<const std::string_view> fields, ColumnBuilder& out) const {
        return form_->readMany(fields, out);
    }

    /// For the Quoted style, where values end by themselves: as tryRead for the value at the start of `text`, which
    /// then begins just after it.
    bool tryReadPrefix(std::string_view& text, ColumnBuilder& out) const { return form_->readPrefix(text, out); }

    /// The text form of one type.
    struct Form {
        virtual ~Form() = default;
        virtual bool read(std::string_view field, ColumnBuilder& out) const = 0;
        virtual size_t readMany(std::span<const std::string_view> fields, ColumnBuilder& out) const;
        virtual bool readPrefix(std::string_view& text, ColumnBuilder& out) const;
    };

private:
    DataType type_;
    std::shared_ptr<const Form> form_;
};

}  // namespace millrace
