#pragma once

#include "formats/ByteSource.h"
#include "formats/text/Dialect.h"

namespace millrace {

/// What the first lines of a CSV or TabSeparated input show of its shape.
struct Survey {
    /// With the separator and the line ends that the input really has.
    Dialect dialect;
    /// Where the rows begin, after any title and header.
    size_t start = 0;
    /// Distinct and not empty; or none, if there is no header.
    std::vector<std::string> names;
    /// For each name, if the header declares them.
    DataTypes types;
    /// For each field of a row.
    std::vector<FieldRules> rules;
    /// Lines of nothing but these bytes are not rows if they end the input.
    std::string filler;

    /// A line of totals or of units between the header and `start`.
    struct Aside {
        std::string_view contents;
        size_t offset;
    };
    std::optional<Aside> aside;
    /// A last line with the look of totals is not a row.
    bool mayEndInTotals = false;
};

/// Consumes nothing. `expected` holds the fields that a schema leads it to expect, if there is one, and `inferred`
/// says that no user gave that schema.
Survey surveyDelimited(ByteSource& source, const Dialect& dialect, const Header& expected, bool inferred,
                       const Settings& settings);

}  // namespace millrace
