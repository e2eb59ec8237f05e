#include "formats/text/FieldScanner.h"

#include <absl/strings/ascii.h>

#include "base/ByteScan.h"
#include "base/Error.h"
#include "base/Quoting.h"
#include "base/Vectorize.h"
#include "columns/text/Escaping.h"

namespace millrace {
namespace {

/// A quote means nothing unless it begins a field, as in `5" disk`.
bool beginsField(const char* begin, const char* at, const Dialect& dialect) {
    for (; at != begin && at[-1] != dialect.separator && at[-1] != dialect.newline; --at) {
        if (!absl::ascii_isblank(at[-1])) return false;
    }
    return true;
}

/// A bit for each of 64 padded bytes, set where it is one of those `wanted`.
template <class... Bytes>
UInt64 matches(const char* at, Bytes... wanted) {
    using Block = char __attribute__((vector_size(64)));
    using Mask = bool __attribute__((ext_vector_type(64)));
    Block block;
    std::memcpy(&block, at, sizeof(block));
    return std::bit_cast<UInt64>(__builtin_convertvector(((block == wanted) | ...), Mask));
}

/// The bits for those of 64 bytes from `start` on that are within the text.
UInt64 within(std::string_view text, size_t start) {
    return text.size() - start < 64 ? (UInt64{1} << (text.size() - start)) - 1 : ~UInt64{0};
}

/// With no branch for a quote: a byte is in quotes if an odd number of them lead up to it. Nothing if that is not so,
/// because one opens in the middle of a field.
std::optional<size_t> wholeRegularCsvRows(std::string_view text, char separator, char newline) {
    return vectorized([=] -> std::optional<size_t> {
        size_t length = 0;
        UInt64 quotedBefore = 0;
        UInt64 mayOpenFirst = 1;
        for (size_t start = 0; start < text.size(); start += 64) {
            const UInt64 quotes = matches(&text[start], '"') & within(text, start);
            const UInt64 newlines = matches(&text[start], newline) & within(text, start);
            const UInt64 marks = quotes | newlines | matches(&text[start], separator);
            UInt64 quoted = quotes;
#pragma clang loop unroll(full)
            for (unsigned shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
            quoted ^= quotedBefore;
            if ((quotes & quoted & ~((marks << 1) | mayOpenFirst)) != 0) return std::nullopt;
            const UInt64 ends = newlines & ~quoted;
            length = std::max<size_t>(length, (start + std::bit_width(ends)) * static_cast<size_t>(ends != 0));
            quotedBefore = -(quoted >> 63);
            mayOpenFirst = marks >> 63;
        }
        return length;
    });
}

size_t wholeCsvRows(std::string_view text, const Dialect& dialect) {
    size_t length = 0;
    for (const char* at = text.begin(); (at = findByte(at, text.end(), '"', dialect.newline)) != text.end(); ++at) {
        if (*at == dialect.newline) {
            length = at + 1 - text.begin();
        } else if (beginsField(text.begin(), at, dialect)) {
            at = closingQuote(at, text.end());
            if (at == text.end()) break;
        }
    }
    return length;
}

/// Writes the offsets of three bytes in padded text, and perhaps up to 64 more that mean nothing. Returns their number.
size_t listBytes(std::string_view text, std::array<char, 3> bytes, UInt16* offsets) {
    return vectorized([=] {
        size_t count = 0;
        for (size_t start = 0; start < text.size(); start += 64) {
            UInt64 found = matches(&text[start], bytes[0], bytes[1], bytes[2]) & within(text, start);
            UInt16* out = offsets + count;
            count += std::popcount(found);
            // Several at a time, since the branch on how many there are is the costly part.
            for (bool more = true; more; more = found != 0) {
#pragma clang loop unroll(full)
                for (size_t i = 0; i < 8; ++i, found &= found - 1) *out++ = start + std::countr_zero(found);
            }
        }
        return count;
    });
}

}  // namespace

const char* closingQuote(const char* open, const char* end) {
    const char* at = findByte(open + 1, end, '"');
    while (end - at > 1 && at[1] == '"') at = findByte(at + 2, end, '"');
    return at;
}

bool FieldScanner::listMarks() {
    const char escape = style_ == TextStyle::Csv ? '"' : '\\';
    const std::array bytes{separator_, newline_, style_ == TextStyle::Raw ? newline_ : escape};
    for (nextMark_ = markCount_ = 0; markCount_ == 0 && listed_ != end_;) {
        stretchBytes_ = std::min(stretchBytes_ * 2, kMaxStretch);
        const std::string_view stretch = std::string_view(listed_, end_).substr(0, stretchBytes_);
        markCount_ = listBytes(stretch, bytes, marks_.data());
        stretch_ = std::exchange(listed_, stretch.end());
    }
    return markCount_ != 0;
}

std::string_view FieldScanner::nextWithCare(const char* mark) {
    const char* start = at_;
    const auto endsField = [&] { return mark == end_ || *mark == separator_ || *mark == newline_; };
    if (style_ == TextStyle::Csv && !endsField() && (mark == start || std::all_of(start, mark, absl::ascii_isblank)))
        mark = skipQuoted(mark);
    while (!endsField()) {
        const char* escaped = style_ == TextStyle::Escaped && mark + 1 != end_ ? mark + 1 : nullptr;
        mark = nextMark();
        if (mark == escaped) mark = nextMark();
    }
    rowEnded_ = mark == end_ || *mark == newline_;
    at_ = mark == end_ ? mark : mark + 1;
    if (rowEnded_ && crlf_ && mark != start && mark[-1] == '\r') --mark;
    return {start, mark};
}

const char* FieldScanner::skipQuoted(const char* open) {
    const char* close = nullptr;
    const char* stop = open;
    // A quote right after the closing one opens the quotes again.
    while (close == nullptr || (stop == close + 1 && stop != end_ && *stop == '"')) {
        close = nextMark();
        while (close != end_ && *close != '"') close = nextMark();
        if (close == end_) {
            fail(ErrorCode::CANNOT_PARSE_QUOTED_STRING, "A quote is never closed, in {}", excerpt(rest()));
        }
        stop = nextMark();
    }
    const char* junk =
        std::find_if(close + 1, stop, [](char letter) { return !absl::ascii_isblank(letter) && letter != '\r'; });
    if (junk != stop || (stop != end_ && *stop == '"')) {
        fail(ErrorCode::INCORRECT_DATA,
             "Text follows the closing quote in {}. A quote inside quotes must be written twice",
             quote(std::string_view(junk - std::min<Int64>(junk - open, 40), junk + 1)));
    }
    return stop;
}

size_t FieldScanner::wholeRows(std::string_view text, const Dialect& dialect) {
    if (dialect.isCsv()) {
        const std::optional<size_t> length = wholeRegularCsvRows(text, dialect.separator, dialect.newline);
        return length ? *length : wholeCsvRows(text, dialect);
    }
    size_t newline = text.rfind(dialect.newline);
    while (dialect.fields.style == TextStyle::Escaped && newline != std::string_view::npos) {
        const std::string_view before = text.substr(0, newline);
        const size_t backslashes = before.size() - (before.find_last_not_of('\\') + 1);
        if (backslashes % 2 == 0) break;
        newline = before.rfind(dialect.newline);
    }
    return newline + 1;
}

}  // namespace millrace
