#pragma once

#include "formats/text/FieldMap.h"
#include "formats/text/Segment.h"

// What the readers of all text formats share. The input is cut into segments of whole rows. Threads then find the
// fields of their segments' rows, and convert a column only when it is asked for.

namespace millrace {

/// How one input spells its rows. Immutable.
class RowSyntax {
public:
    virtual ~RowSyntax() = default;

    /// The length of some whole rows at the start of `text`, nearly all of them; or 0 if there is none. It never fails.
    virtual size_t wholeRows(std::string_view text) const = 0;
    /// The length of the input's last text without what follows its rows.
    virtual size_t lastRows(std::string_view text) const { return text.size(); }
    /// Consumes rows of `rest`, which lies in the segment, until it is empty or the table is full.
    virtual void split(const Segment& segment, std::string_view& rest, FieldTable& fields) const = 0;
};

struct TextInput {
    /// Nothing of it has been consumed.
    ByteSourcePtr source;
    /// Where the rows begin.
    size_t start = 0;
    std::unique_ptr<FieldMap> fields;
    std::unique_ptr<RowSyntax> syntax;
    char newline = '\n';
    /// A line nearly always begins a row, and yet only a scan from the start can tell. Threads then scan from a guess.
    bool guessesRowStarts = false;
};

/// Under `input_format_allow_errors_*` it leaves out rows in which any of the columns cannot be read.
std::unique_ptr<FormatReader> makeTextReader(TextInput input, const Settings& settings);

}  // namespace millrace
