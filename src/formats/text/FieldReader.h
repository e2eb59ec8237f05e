#pragma once

#include "formats/text/FieldRules.h"
#include "formats/text/JsonValueReader.h"
#include "formats/text/Segment.h"

namespace millrace {

/// Converts one field of each row, in any text format. Thread-safe.
class FieldReader {
public:
    /// `refusesUnknown` is as for JsonValueReader.
    FieldReader(Field field, FieldRules rules, bool refusesUnknown);

    /// The fields lie in the segment. One that a row lacks is a null view.
    ColumnPtr convert(const Segment& segment, std::span<const std::string_view> fields) const;
    /// Whether a field has no value, or a NULL that the type cannot hold.
    bool omits(std::string_view field) const;

private:
    struct Scratch {
        PodVector<char> text;
        std::string number;
    };

    // These two read the ordinary fields at the start in one loop, and return how many there were.
    size_t readPlainValues(std::span<const std::string_view> fields, ColumnBuilder& out) const;
    size_t readPlainStrings(std::span<const std::string_view> fields, ColumnBuilder& out) const;

    void read(std::string_view field, ColumnBuilder& out, Scratch& scratch) const;
    void readText(std::string_view text, ColumnBuilder& out, Scratch& scratch) const;
    bool isOmitted(const FieldText& field) const;

    Field field_;
    FieldRules rules_;
    ValueReader text_;
    std::optional<JsonValueReader> json_;
    /// A field that the type's own form reads means just that.
    bool hasPlainValues_;
};

}  // namespace millrace
