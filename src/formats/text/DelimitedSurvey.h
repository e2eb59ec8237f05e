#pragma once

#include "formats/ByteSource.h"
#include "formats/text/Dialect.h"
#include "formats/text/Spelling.h"

namespace millrace {

/// What the first lines of a CSV or TabSeparated input show of its shape.
struct Survey {
    /// With the separator and the line ends that the input really has.
    Dialect dialect;
    /// Where the rows begin, after any title and header.
    size_t start = 0;
    size_t firstLine = 1;
    /// Fields in a row.
    size_t width = 0;
    /// Distinct and not empty; or none, if there is no header.
    std::vector<std::string> names;
    DataTypes types;
    /// For each field.
    std::vector<Spelling> spellings;
    /// Every field has quotes, so they do not mark text.
    bool quotesAll = false;
};

/// Consumes nothing. `expected` holds the fields that a schema leads it to expect, if there is one, and `inferred`
/// says that no user gave that schema.
Survey surveyDelimited(ByteSource& source, const Dialect& dialect, const Header& expected, bool inferred,
                       const Settings& settings);

Header inferDelimited(const ByteSourcePtr& input, const Dialect& dialect, const Settings& settings);

}  // namespace millrace
