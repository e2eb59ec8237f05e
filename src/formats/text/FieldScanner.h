#pragma once

#include "formats/text/Dialect.h"

namespace millrace {

/// Finds the fields in padded CSV or TabSeparated text. It first lists every separator, line end and quote or backslash
/// of a stretch, so that a field costs the same whatever its length.
class FieldScanner {
public:
    FieldScanner(std::string_view text, const Dialect& dialect)
        : at_(text.begin()),
          end_(text.end()),
          listed_(text.begin()),
          style_(dialect.fields.style),
          separator_(dialect.separator),
          newline_(dialect.newline),
          crlf_(dialect.crlf) {}
    FieldScanner(const FieldScanner&) = delete;
    FieldScanner& operator=(const FieldScanner&) = delete;

    bool atEnd() const { return at_ == end_; }
    std::string_view rest() const { return {at_, end_}; }
    /// Whether the last field ended its row.
    bool rowEnded() const { return rowEnded_; }

    /// Steps over a field and what ends it. It keeps any quotes and escapes.
    [[gnu::always_inline]] std::string_view next() {
        const char* start = at_;
        const char* stop = nextMark();
        if (stop == end_ || *stop != separator_) return nextWithCare(stop);
        rowEnded_ = false;
        at_ = stop + 1;
        return {start, stop};
    }

    /// The length of the whole rows at the start of `text`.
    static size_t wholeRows(std::string_view text, const Dialect& dialect);

private:
    static constexpr size_t kMaxStretch = 4096;

    /// Or else the end of the text.
    const char* nextMark() {
        if (nextMark_ == markCount_ && !listMarks()) return end_;
        return stretch_ + marks_[nextMark_++];
    }
    /// False if there are no more.
    bool listMarks();
    /// For a field whose first mark is not a separator.
    std::string_view nextWithCare(const char* mark);
    /// The end of the field whose quote opens at `open`.
    const char* skipQuoted(const char* open);

    const char* at_;
    const char* end_;
    const char* listed_;
    const char* stretch_ = nullptr;
    /// It starts small, for those who want one row.
    size_t stretchBytes_ = 128;
    size_t nextMark_ = 0;
    size_t markCount_ = 0;
    TextStyle style_;
    char separator_;
    char newline_;
    bool crlf_;
    bool rowEnded_ = true;
    std::array<UInt16, kMaxStretch + 64> marks_;
};

/// The quote that closes the CSV field whose first quote is at `open`, or else `end`.
const char* closingQuote(const char* open, const char* end);

}  // namespace millrace
