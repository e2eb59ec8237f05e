#include "formats/text/FieldScanner.h"

#include "base/Error.h"
#include "base/Quoting.h"
#include "columns/text/Escaping.h"

namespace millrace {
namespace {

bool isBlank(char letter) { return letter == ' ' || letter == '\t'; }

/// The quote that closes the one at `open`, or else `end`.
const char* closingQuote(const char* open, const char* end) {
    const char* at = findByte(open + 1, end, '"');
    while (end - at > 1 && at[1] == '"') at = findByte(at + 2, end, '"');
    return at;
}

/// A quote means nothing unless it begins a field, as in `5" disk`.
bool beginsField(const char* begin, const char* at, const Dialect& dialect) {
    for (; at != begin && at[-1] != dialect.separator && at[-1] != dialect.newline; --at) {
        if (!isBlank(at[-1])) return false;
    }
    return true;
}

/// Looks for newlines only in the stretches between quotes that reach the last `tail` bytes.
size_t wholeCsvRows(std::string_view text, const Dialect& dialect, size_t tail) {
    size_t length = 0;
    for (const char* at = text.begin(); at != text.end();) {
        const char* open = findByte(at, text.end(), '"');
        const bool inTail = std::cmp_less_equal(text.end() - open, tail);
        if (const void* last = inTail ? memrchr(at, dialect.newline, open - at) : nullptr) {
            length = static_cast<const char*>(last) + 1 - text.begin();
        }
        if (open == text.end()) break;
        at = beginsField(text.begin(), open, dialect) ? closingQuote(open, text.end()) : open;
        if (at != text.end()) ++at;
    }
    return length;
}

}  // namespace

const char* FieldScanner::findEndWithCare(const char* mark) const {
    if (style_ == TextStyle::Escaped) {
        while (mark != end_ && *mark == '\\') mark = findByte(mark + 2, end_, separator_, newline_, '\\');
        return mark;
    }
    if (style_ == TextStyle::Raw || !std::all_of(at_, mark, isBlank)) return findByte(mark, end_, separator_, newline_);
    const char* stop = closingQuote(mark, end_);
    if (stop == end_) {
        fail(ErrorCode::CANNOT_PARSE_QUOTED_STRING, "A quote is never closed, in {}", quote(rest().substr(0, 40)));
    }
    for (++stop; stop != end_ && *stop != separator_ && *stop != newline_; ++stop) {
        if (!isBlank(*stop) && *stop != '\r') {
            fail(ErrorCode::INCORRECT_DATA,
                 "Text follows the closing quote in {}. A quote inside quotes must be written twice",
                 quote(std::string_view(std::max(mark, stop - 40), stop + 1)));
        }
    }
    return stop;
}

size_t FieldScanner::wholeRows(std::string_view text, const Dialect& dialect) {
    if (dialect.isCsv()) {
        constexpr size_t kUsualTail = 8 << 10;
        const size_t length = wholeCsvRows(text, dialect, kUsualTail);
        return length != 0 ? length : wholeCsvRows(text, dialect, text.size());
    }
    size_t newline = text.rfind(dialect.newline);
    while (dialect.style == TextStyle::Escaped && newline != std::string_view::npos) {
        const std::string_view before = text.substr(0, newline);
        const size_t backslashes = before.size() - (before.find_last_not_of('\\') + 1);
        if (backslashes % 2 == 0) break;
        newline = before.rfind(dialect.newline);
    }
    return newline + 1;
}

FieldText trimAndUnquote(std::string_view field, PodVector<char>& scratch) {
    while (!field.empty() && isBlank(field.front())) field.remove_prefix(1);
    while (!field.empty() && isBlank(field.back())) field.remove_suffix(1);
    if (!field.starts_with('"')) return {.text = field};
    field = field.substr(0, field.rfind('"') + 1);
    const std::string_view inside = field.substr(1, field.size() - 2);
    if (findByte(inside.begin(), inside.end(), '"') == inside.end()) return {.text = inside, .quoted = true};
    scratch.clear();
    unquoteCsv(field, scratch);
    return {.text = std::string_view(scratch), .quoted = true};
}

}  // namespace millrace
