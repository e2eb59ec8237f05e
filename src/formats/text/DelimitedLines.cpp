#include "formats/text/DelimitedLines.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "formats/text/FieldScanner.h"

namespace millrace {
namespace {

std::string_view peekRows(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes) {
    constexpr size_t kFewLines = 4;
    constexpr size_t kMostBytes = 256 << 20;
    for (;; bytes *= 2) {
        const std::string_view text = source.peek(start + bytes).substr(start);
        if (text.size() < bytes) return text;
        const std::string_view rows = text.substr(0, FieldScanner::wholeRows(text, dialect));
        if (bytes >= kMostBytes || std::cmp_greater_equal(std::ranges::count(rows, dialect.newline), kFewLines))
            return rows;
    }
}

bool isCode(std::string_view text) { return text.find_first_not_of("0123456789+-/., ") == std::string_view::npos; }

/// The ways in which a writer of CSV has used quotes.
struct Quoting {
    Quoting(std::span<const Line> rows, char separator) {
        const std::array special{separator, '"', '\n', '\r'};
        for (const Line& line : rows) {
            for (const std::string_view field : line.fields) {
                if (field.size() > 2 && field[0] == '"') {
                    const std::string_view inside = field.substr(1, field.size() - 2);
                    needless = needless || std::ranges::find_first_of(inside, special) == inside.end();
                }
                everywhere = everywhere && (field.empty() || field[0] == '"');
            }
        }
    }

    bool everywhere = true;
    /// Around text that would be the same without them.
    bool needless = false;
};

bool isRunOfYears(std::span<const std::string> cells) {
    constexpr size_t kLeast = 3;
    int first = 0;
    if (cells.size() < kLeast || !absl::SimpleAtoi(cells[0], &first) || first < 1800 || first > 2100) return false;
    return std::ranges::all_of(
        cells, [&](const std::string& cell) { return cell == fmt::to_string(first + (&cell - cells.data())); });
}

}  // namespace

Lines peekLines(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes) {
    const std::string_view text = peekRows(source, dialect, start, bytes);
    Lines head{.end = start};
    FieldScanner scanner(text, dialect);
    try {
        while (!scanner.atEnd()) {
            Line line{.offset = head.end};
            while (line.fields.empty() || !scanner.rowEnded()) {
                const std::string_view field = absl::StripAsciiWhitespace(line.fields.emplace_back(scanner.next()));
                line.filled += field.empty() || field == "\"\"" ? 0 : 1;
            }
            head.lines.push_back(std::move(line));
            head.end = start + text.size() - scanner.rest().size();
        }
    } catch (const Error&) {
        // Reading the line will say what is wrong with it.
        return head;
    }
    return head;
}

std::pair<size_t, size_t> commonWidth(std::span<const Line> lines) {
    std::map<size_t, size_t> counts;
    std::pair<size_t, size_t> best(1, 0);
    for (const Line& line : lines) {
        const size_t width = line.fields.size();
        if (width > 1 && ++counts[width] > best.second) best = {width, counts[width]};
    }
    return best;
}

RowsSeen judgeRows(std::span<const Line> rows, size_t width, const Dialect& dialect, bool underHeader) {
    FieldRules common = dialect.fields;
    const Quoting quoting(dialect.isCsv() ? rows : rows.first(0), dialect.separator);
    if (dialect.isCsv() && underHeader && quoting.everywhere) common.quotes = FieldRules::Quotes::MeanNothing;
    const bool quotesOnlyText = quoting.needless && common.quotes == FieldRules::Quotes::MarkText;

    RowsSeen seen{.rules = std::vector(width, common)};
    std::vector<std::vector<std::string>> numbers(width);
    PodVector<char> scratch;
    for (size_t position = 0; position < width; ++position) {
        TypeGuess guess;
        size_t values = 0;
        size_t codes = 0;
        for (const Line& line : rows) {
            if (position >= line.fields.size() || isNullField(line.fields[position], common)) continue;
            const std::string_view field = line.fields[position];
            const FieldText value = dialect.isCsv() ? csvText(field, scratch) : FieldText{.text = field};
            if (value.text.empty()) continue;
            if (!seen.typed) guessField(field, common, guess);
            ++values;
            codes += isCode(value.text) ? 1 : 0;
            if (!(value.quoted && quotesOnlyText)) numbers[position].emplace_back(value.text);
            if ((seen.typed || guess.isText()) && std::ranges::any_of(value.text, absl::ascii_isalpha)) break;
        }
        // Codes such as 00420 stay text, and yet show that a word above them is a name.
        seen.typed = seen.typed || guess.isTyped() || (values != 0 && codes == values);
    }
    const std::vector<NumberSpelling> spellings = findNumberSpellings(numbers);
    for (size_t position = 0; position < width; ++position) {
        seen.rules[position].numbers = spellings[position];
        seen.typed = seen.typed || spellings[position] != NumberSpelling::Standard;
    }
    return seen;
}

bool isAllText(const Line& line, const Dialect& dialect) {
    FieldRules rules = dialect.fields;
    rules.quotes = FieldRules::Quotes::MeanNothing;
    std::vector<std::string> others;
    for (const std::string_view field : line.fields) {
        TypeGuess guess;
        guessField(field, rules, guess);
        std::string text = fieldString(field, rules.style);
        if (!text.empty() && (!guess.isText() || isCode(text))) others.push_back(std::move(text));
    }
    return others.empty() || (others.size() < line.filled && isRunOfYears(others));
}

}  // namespace millrace
