#pragma once

#include <array>
#include <string>

#include "base/Settings.h"
#include "columns/Header.h"
#include "formats/text/FieldRules.h"

namespace millrace {

/// The lines that a format has above its rows.
enum class HeaderLines : UInt8 { None, Names, NamesAndTypes };

/// Each with the end of its format's name.
inline constexpr std::array<std::pair<HeaderLines, const char*>, 3> kHeaderVariants{
    {{HeaderLines::None, ""}, {HeaderLines::Names, "WithNames"}, {HeaderLines::NamesAndTypes, "WithNamesAndTypes"}}};

/// How a CSV or TabSeparated text spells its fields.
struct Dialect {
    /// In the Csv, Escaped or Raw style.
    FieldRules fields;
    HeaderLines header = HeaderLines::None;
    char separator = ',';
    char newline = '\n';
    /// A carriage return before the newline belongs to no field.
    bool crlf = true;
    /// Rows may have any number of fields.
    bool raggedRows = false;
    bool skipsEmptyLinesAtEnd = false;

    static Dialect of(TextStyle style, HeaderLines header, const Settings& settings);
    bool isCsv() const { return fields.style == TextStyle::Csv; }
};

/// A field of a row. In CSV, each element of a Tuple has one of its own.
struct DelimitedField {
    std::string name;
    DataType type;
    size_t column;
    /// Leads from the column down through tuples.
    std::vector<size_t> path;
};

std::vector<DelimitedField> fieldsOf(const Header& header, bool splitTuples);
Header headerOf(std::span<const DelimitedField> fields);

}  // namespace millrace
