#include "formats/text/FieldScanner.h"

#include "base/ByteScan.h"
#include "base/Error.h"
#include "base/Quoting.h"
#include "base/Vectorize.h"

namespace millrace {
namespace {

bool isBlank(char letter) { return letter == ' ' || letter == '\t'; }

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

/// Writes the offsets of three bytes in padded text, and perhaps up to 64 more that mean nothing. Returns their number.
size_t listBytes(std::string_view text, std::array<char, 3> bytes, UInt16* offsets) {
    return vectorized([=] {
        using Block = char __attribute__((vector_size(64)));
        using Mask = bool __attribute__((ext_vector_type(64)));
        size_t count = 0;
        for (size_t start = 0; start < text.size(); start += sizeof(Block)) {
            Block block;
            std::memcpy(&block, text.data() + start, sizeof(block));
            auto found = std::bit_cast<UInt64>(
                __builtin_convertvector((block == bytes[0]) | (block == bytes[1]) | (block == bytes[2]), Mask));
            if (text.size() - start < sizeof(Block)) found &= (UInt64{1} << (text.size() - start)) - 1;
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
    if (style_ == TextStyle::Csv && !endsField() && (mark == start || std::all_of(start, mark, isBlank)))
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
            fail(ErrorCode::CANNOT_PARSE_QUOTED_STRING, "A quote is never closed, in {}", quote(rest().substr(0, 40)));
        }
        stop = nextMark();
    }
    const char* junk = std::find_if(close + 1, stop, [](char letter) { return !isBlank(letter) && letter != '\r'; });
    if (junk != stop || (stop != end_ && *stop == '"')) {
        fail(ErrorCode::INCORRECT_DATA,
             "Text follows the closing quote in {}. A quote inside quotes must be written twice",
             quote(std::string_view(junk - std::min<Int64>(junk - open, 40), junk + 1)));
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
    while (dialect.fields.style == TextStyle::Escaped && newline != std::string_view::npos) {
        const std::string_view before = text.substr(0, newline);
        const size_t backslashes = before.size() - (before.find_last_not_of('\\') + 1);
        if (backslashes % 2 == 0) break;
        newline = before.rfind(dialect.newline);
    }
    return newline + 1;
}

}  // namespace millrace
