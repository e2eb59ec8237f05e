#include "formats/text/RowPattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "base/JsonText.h"
#include "base/Quoting.h"
#include "columns/text/Escaping.h"
#include "formats/text/FieldScanner.h"
#include "formats/text/SqlLiterals.h"

namespace millrace {
namespace {

/// Matches patterns against padded text.
class Matcher {
public:
    Matcher(const PatternedInput& input, std::string_view text) : input_(input), at_(text.begin()), end_(text.end()) {}

    std::string_view rest() const { return {at_, end_}; }

    /// With what stands between it and the next. `fields` may be null.
    bool readRow(GrammarFields* fields) {
        const Pattern& row = input_.row;
        const std::string& closer = row.end.empty() ? input_.betweenRows : row.end;
        if (input_.separator) {
            if (!accept(row.places.front().before)) return false;
            for (bool more = true; more; more = !startsWith(closer) && accept(*input_.separator)) {
                const std::string_view value = readValue(*row.places.front().style, *input_.separator, closer);
                if (fields != nullptr) fields->push_back({.text = value});
            }
        } else if (!readPlaces(row, closer, fields)) {
            return false;
        }
        // The last row may lack its line break.
        if (rest() == absl::StripSuffix(row.end, "\n")) {
            at_ = end_;
        } else if (!accept(row.end)) {
            return false;
        }
        return at_ == end_ || accept(input_.betweenRows);
    }

    bool read(const Pattern& pattern) { return readPlaces(pattern, pattern.end, nullptr) && accept(pattern.end); }

    /// After a mismatch: whether more text could mend it.
    bool ranOut() const { return expected_.starts_with(rest()); }

    [[noreturn]] void refuse() const {
        fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected {}, but found {}", quote(expected_),
             at_ == end_ ? "the end of the data" : excerpt(rest()));
    }

private:
    bool readPlaces(const Pattern& pattern, std::string_view closer, GrammarFields* fields) {
        for (const Pattern::Place& place : pattern.places) {
            if (!accept(place.before)) return false;
            if (!place.style) continue;
            const std::string_view next = &place == &pattern.places.back() ? closer : (&place + 1)->before;
            const std::string_view value = readValue(*place.style, next, next);
            if (fields != nullptr && !place.name.empty()) fields->push_back({.text = value});
        }
        return true;
    }

    /// Only a value that is not in quotes or brackets needs the text after it to find its end.
    std::string_view readValue(TextStyle style, std::string_view next, std::string_view other) {
        const char* start = at_;
        const char first = at_ != end_ ? *at_ : '\0';
        const bool bracket = first == '[' || first == '{' || first == '(';
        if (style == TextStyle::Csv && first == '"') {
            at_ = std::min(closingQuote(at_, end_) + 1, end_);
        } else if (style == TextStyle::Json && (first == '"' || bracket)) {
            const char* stop = skipJsonValue(at_, end_);
            at_ = stop != nullptr ? stop : end_;
        } else if (style == TextStyle::Quoted && (first == '\'' || bracket)) {
            at_ = bracket ? skipSqlBrackets(at_, end_) : skipSqlString(at_, end_);
        } else {
            skipBare(style, next, other);
            if (input_.ignoresSpaces) return absl::StripTrailingAsciiWhitespace({start, at_});
        }
        return {start, at_};
    }

    void skipBare(TextStyle style, std::string_view next, std::string_view other) {
        const char escape = style == TextStyle::Escaped ? '\\' : '\n';
        const char nextStart = next.empty() ? '\n' : next.front();
        const char otherStart = other.empty() ? '\n' : other.front();
        while ((at_ = findByte(at_, end_, '\n', escape, nextStart, otherStart)) != end_) {
            if (*at_ == '\n' || startsWith(next) || startsWith(other)) return;
            at_ += *at_ == escape ? 2 : 1;
        }
    }

    bool startsWith(std::string_view text) const {
        return !text.empty() && at_ != end_ && *at_ == text.front() && (text.size() == 1 || rest().starts_with(text));
    }

    bool accept(std::string_view text) {
        skipSpaces(text);
        if (!text.empty() && !startsWith(text)) {
            expected_ = text;
            return false;
        }
        at_ += text.size();
        skipSpaces({});
        return true;
    }

    /// But not those that the next piece of text or a separator begins with.
    void skipSpaces(std::string_view next) {
        if (!input_.ignoresSpaces) return;
        const auto isFixed = [&] {
            return startsWith(next) ||
                   (input_.separator && (startsWith(*input_.separator) || startsWith(input_.row.end))) ||
                   (next.empty() && *at_ == '\n' && (input_.row.end + input_.betweenRows).starts_with('\n'));
        };
        while (at_ != end_ && absl::ascii_isspace(*at_) && !isFixed()) ++at_;
    }

    const PatternedInput& input_;
    const char* at_;
    const char* end_;
    std::string_view expected_;
};

size_t wholeRows(const PatternedInput& input, std::string_view text) {
    Matcher matcher(input, text);
    for (size_t length = 0;;) {
        const bool matched = matcher.readRow(nullptr);
        const size_t reached = text.size() - matcher.rest().size();
        if (matched ? reached == text.size() : matcher.ranOut()) return length;
        // Reading the row will say what is wrong with it.
        if (!matched || reached == length) return length != 0 ? length : text.rfind('\n') + 1;
        length = reached;
    }
}

size_t lastRows(const PatternedInput& input, std::string_view text) {
    const Pattern& suffix = input.suffix;
    const std::string& opening = suffix.places.empty() ? suffix.end : suffix.places.front().before;
    if (opening.empty() || text.empty()) {
        const size_t filled = text.find_last_not_of(input.ignoresSpaces ? " \t\r\n" : "\r\n") + 1;
        const bool endsLines = input.row.end.ends_with('\n');
        if (endsLines && !input.skipsEmptyLinesAtEnd && !input.ignoresSpaces) return text.size();
        return endsLines && filled != 0 ? std::min(text.find('\n', filled), text.size() - 1) + 1 : filled;
    }
    for (size_t at = text.rfind(opening); at != std::string_view::npos;
         at = at == 0 ? std::string_view::npos : text.rfind(opening, at - 1)) {
        Matcher matcher(input, text.substr(at));
        if (matcher.read(suffix) && absl::StripAsciiWhitespace(matcher.rest()).empty()) return at;
    }
    fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected {} after the last row, but the data ends with {}",
         quote(opening), quote(text.substr(text.size() - std::min<size_t>(text.size(), 40))));
}

[[noreturn]] void refuseTemplate(std::string_view text, std::string_view cause) {
    fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "The template {} {}", excerpt(text), cause);
}

}  // namespace

Pattern Pattern::parse(std::string_view text) {
    Pattern pattern;
    for (std::string_view rest = text; !rest.empty();) {
        if (!rest.starts_with('$') || rest.starts_with("$$")) {
            pattern.end += rest.front();
            rest.remove_prefix(rest.starts_with("$$") ? 2 : 1);
            continue;
        }
        if (!absl::ConsumePrefix(&rest, "${"))
            refuseTemplate(text, "has a $ with no { after it. Write $$ for the sign itself");
        const bool quoted = !rest.empty() && std::string_view("'\"`").contains(rest.front());
        const size_t nameEnd = rest.find_first_of(":}", quoted ? rest.find(rest.front(), 1) : 0);
        const size_t close = rest.find('}', nameEnd);
        if (close == std::string_view::npos) refuseTemplate(text, "has a ${ that is never closed");
        const std::string_view rule = nameEnd == close ? "" : rest.substr(nameEnd + 1, close - nameEnd - 1);
        pattern.places.push_back(
            {.before = std::exchange(pattern.end, {}),
             .name = std::string(quoted ? rest.substr(1, nameEnd - 2) : rest.substr(0, nameEnd)),
             .style = rule.empty() || rule == "None" ? std::nullopt : std::optional(styleNamed(rule))});
        rest.remove_prefix(close + 1);
    }
    return pattern;
}

Grammar patternGrammar(PatternedInput described) {
    const auto input = std::make_shared<const PatternedInput>(std::move(described));
    Grammar grammar{.styles = {}, .guessesRowStarts = true};
    for (const Pattern::Place& place : input->row.places) {
        if (!place.name.empty()) grammar.styles.push_back(*place.style);
    }
    grammar.wholeRows = [input](std::string_view text) { return wholeRows(*input, text); };
    grammar.lastRows = [input](std::string_view text) { return lastRows(*input, text); };
    grammar.readRow = [input](std::string_view& text, GrammarFields& fields) {
        Matcher matcher(*input, text);
        if (!matcher.readRow(&fields)) matcher.refuse();
        if (matcher.rest().size() == text.size()) {
            fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected a row, but found {}", excerpt(text));
        }
        text = matcher.rest();
    };
    grammar.prefixSize = [input](std::string_view text) {
        Matcher matcher(*input, text);
        if (!matcher.read(input->prefix)) matcher.refuse();
        return text.size() - matcher.rest().size();
    };
    return grammar;
}

}  // namespace millrace
