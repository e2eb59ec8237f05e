#pragma once

#include <string_view>

#include "base/ByteScan.h"
#include "base/PodVector.h"

// Finds its way in padded JSON text without interpreting it. Unlike a parser, it keeps each number's digits and
// lets a string hold any bytes.

namespace millrace {

/// Just past the string whose opening quote is at `at`, or null if it does not end.
inline const char* skipJsonString(const char* at, const char* end) {
    for (at = findByte(at + 1, end, '"', '\\'); at != end; at = findByte(at + 2, end, '"', '\\')) {
        if (*at == '"') return at + 1;
    }
    return nullptr;
}

/// Just past the value at `at`, or null if none begins there or it does not end.
const char* skipJsonValue(const char* at, const char* end);

/// Appends what stands between a string's quotes, with its escapes undone. False if one is invalid.
bool unescapeJson(std::string_view inside, PodVector<char>& out);

/// The text of a quoted string, in `scratch` if it has escapes. Fails if one is invalid.
std::string_view jsonStringText(std::string_view quoted, PodVector<char>& scratch);

/// Steps through JSON, over any white space. What it does not expect is an error, and it then stands at the cause.
class JsonCursor {
public:
    explicit JsonCursor(std::string_view text) : at_(text.begin()), end_(text.end()) {}

    const char* position() const { return at_; }

    /// 0 at the end.
    char peek() {
        while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
        return at_ != end_ ? *at_ : '\0';
    }
    bool atEnd() { return peek() == 0 && at_ == end_; }

    bool accept(char mark) {
        if (peek() != mark) return false;
        ++at_;
        return true;
    }
    /// Steps over exactly this text, if it is next.
    bool accept(std::string_view text) {
        if (!std::string_view(at_, end_).starts_with(text)) return false;
        at_ += text.size();
        return true;
    }
    void expect(char mark) {
        if (!accept(mark)) refuse(std::string_view(&mark, 1));
    }

    /// The text of the next value.
    std::string_view value() {
        const char* stop = peek() == '"' ? skipJsonString(at_, end_) : skipJsonValue(at_, end_);
        if (stop == nullptr) refuse("a whole JSON value");
        return {std::exchange(at_, stop), stop};
    }

    /// Steps over a member's name and colon.
    std::string_view key(PodVector<char>& scratch);

    /// Steps over the array or object that `open` begins, calling `visit` to step over each item.
    template <class Visit>
    void forEach(char open, Visit visit) {
        const char close = open == '[' ? ']' : '}';
        expect(open);
        while (!accept(close)) {
            visit();
            if (!accept(',') && peek() != close) refuse(open == '[' ? "a comma or ]" : "a comma or }");
        }
    }

    [[noreturn]] void refuse(std::string_view expected) const;

private:
    const char* at_;
    const char* end_;
};

}  // namespace millrace
