#pragma once

#include "base/ByteScan.h"
#include "base/PodVector.h"
#include "formats/text/Dialect.h"

namespace millrace {

/// Finds the fields in padded CSV or TabSeparated text.
class FieldScanner {
public:
    FieldScanner(std::string_view text, const Dialect& dialect)
        : at_(text.begin()),
          end_(text.end()),
          style_(dialect.style),
          separator_(dialect.separator),
          newline_(dialect.newline),
          crlf_(dialect.crlf || dialect.isCsv()) {}

    bool atEnd() const { return at_ == end_; }
    std::string_view rest() const { return {at_, end_}; }
    /// Whether the last field ended its row.
    bool rowEnded() const { return rowEnded_; }

    /// Steps over a field and what ends it. It keeps any quotes and escapes.
    std::string_view next() {
        const char* start = at_;
        const char* stop = findByte(start, end_, separator_, newline_, style_ == TextStyle::Csv ? '"' : '\\');
        if (stop != end_ && *stop != separator_ && *stop != newline_) stop = findEndWithCare(stop);
        rowEnded_ = stop == end_ || *stop == newline_;
        at_ = stop == end_ ? stop : stop + 1;
        if (rowEnded_ && crlf_ && stop != start && stop[-1] == '\r') --stop;
        return {start, stop};
    }

    /// The length of the whole rows at the start of `text`.
    static size_t wholeRows(std::string_view text, const Dialect& dialect);

private:
    /// For a field that has a quote or a backslash at `mark`.
    const char* findEndWithCare(const char* mark) const;

    const char* at_;
    const char* end_;
    TextStyle style_;
    char separator_;
    char newline_;
    bool crlf_;
    bool rowEnded_ = true;
};

/// What a field says.
struct FieldText {
    std::string_view text;
    bool quoted = false;
};

FieldText trimAndUnquote(std::string_view field, PodVector<char>& scratch);

/// A CSV field without its quotes, or else without the blanks around it. The text may lie in `scratch`.
inline FieldText csvText(std::string_view field, PodVector<char>& scratch) {
    // Blanks and the quote come before all letters and digits.
    const bool bare =
        field.empty() || (static_cast<UInt8>(field.front()) > '"' && static_cast<UInt8>(field.back()) > '"');
    return bare ? FieldText{.text = field} : trimAndUnquote(field, scratch);
}

}  // namespace millrace
