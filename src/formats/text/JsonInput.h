#pragma once

#include "base/JsonText.h"
#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"
#include "formats/text/Utf8Source.h"

namespace millrace {

/// What tells the JSON formats apart.
struct JsonShape {
    enum class Frame : UInt8 {
        Rows,          ///< One after another.
        Document,      ///< The "data" of an object that describes them.
        ObjectOfRows,  ///< The values of one object.
        Columns,       ///< One object or array, with an array for each column.
        ColumnsDocument,
    };

    Frame frame = Frame::Rows;
    /// A row, or the set of columns, is an array and not an object.
    bool compact = false;
    /// Every value is its text in a string.
    bool strings = false;
    /// For writing: each member of a row has a line of its own.
    bool pretty = false;
    HeaderLines header = HeaderLines::None;
};

/// An input as plain rows. They keep their lines, unless the input has columns, which is also the only one held in
/// memory.
struct JsonInput {
    ByteSourcePtr source;
    /// Where the rows begin.
    size_t start = 0;
    bool rowsAreArrays = false;
    /// If the input declares them.
    std::vector<std::string> names;
    DataTypes types;
};

/// Objects may stand in an array or a document even if the shape does not say so.
JsonInput openJson(const ByteSourcePtr& input, Access access, const JsonShape& shape, const Settings& settings);

/// Steps over what may stand between rows, and returns whether anything follows.
bool findJsonRow(JsonCursor& cursor, bool rowsAreArrays);
/// As RowSyntax::wholeRows.
size_t wholeJsonRows(std::string_view text, bool rowsAreArrays);

}  // namespace millrace
