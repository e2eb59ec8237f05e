#pragma once

#include "columns/text/ValueReader.h"

namespace millrace {

/// Reads padded JSON values into one type. `null` gives the default, and a String takes any value's text.
class JsonValueReader {
public:
    /// With `refusesUnknown`, a member that its Tuple has no element for is an error.
    JsonValueReader(const DataType& type, const TextOptions& options, bool refusesUnknown);

    void read(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const;
    /// `null`, or an empty string where the type has no such value.
    bool isNull(std::string_view json) const;

private:
    void readScalar(std::string_view text, ColumnBuilder& out) const;
    void readMap(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const;
    void readTuple(std::string_view json, ColumnBuilder& out, PodVector<char>& scratch) const;

    DataType type_;
    ValueReader text_;
    /// For a date or a time that is given as its days or seconds.
    std::optional<ValueReader> count_;
    std::vector<JsonValueReader> children_;
    bool exact_;
    bool refusesUnknown_;
};

}  // namespace millrace
