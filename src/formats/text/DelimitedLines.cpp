#include "formats/text/DelimitedLines.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "formats/text/FieldScanner.h"

namespace millrace {
namespace {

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

/// What a row has at a position, which is empty for a NULL. It may lie in `scratch`.
FieldText valueIn(const Line& row, size_t position, const FieldRules& rules, PodVector<char>& scratch) {
    if (position >= row.fields.size() || isNullField(row.fields[position], rules)) return {};
    return fieldText(row.fields[position], rules.style, scratch);
}

/// Data frames are saved with their rows' numbers first, under no name.
bool areNumbered(std::span<const Line> rows, const Dialect& dialect) {
    Int64 last = -1;
    for (const Line& row : rows) {
        Int64 number = 0;
        if (row.filled == 0) continue;
        if (!absl::SimpleAtoi(row.cell(0, dialect), &number) || number <= std::exchange(last, number)) return false;
    }
    return last >= 0;
}

}  // namespace

std::string Line::cell(size_t position, const Dialect& dialect) const {
    if (position >= fields.size()) return {};
    const std::string_view field = fields[position];
    return fieldString(dialect.isCsv() ? field : absl::StripAsciiWhitespace(field), dialect.fields.style);
}

std::vector<std::string> Line::cells(const Dialect& dialect) const {
    std::vector<std::string> all;
    for (size_t position = 0; position < fields.size(); ++position) all.push_back(cell(position, dialect));
    return all;
}

Lines splitLines(std::string_view text, const Dialect& dialect, size_t start) {
    Lines head{.end = start};
    FieldScanner scanner(text, dialect);
    try {
        while (!scanner.atEnd()) {
            Line line{.offset = head.end};
            while (line.fields.empty() || !scanner.rowEnded()) {
                const std::string_view field = absl::StripAsciiWhitespace(line.fields.emplace_back(scanner.next()));
                line.filled += field.empty() || field == "\"\"" ? 0 : 1;
                checkTextColumns(line.fields.size());
            }
            head.lines.push_back(std::move(line));
            head.end = start + text.size() - scanner.rest().size();
        }
    } catch (const Error& error) {
        // Reading the line will say what else is wrong with it.
        if (error.code() == ErrorCode::TOO_MANY_COLUMNS) throw;
    }
    return head;
}

Lines peekLines(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes) {
    constexpr size_t kFewLines = 4;
    constexpr size_t kMostBytes = 256 << 20;
    for (;; bytes *= 2) {
        const std::string_view text = source.peek(start + bytes).substr(start);
        if (text.size() < bytes) {
            Lines all = splitLines(text, dialect, start);
            all.isWhole = all.end == start + text.size();
            return all;
        }
        const std::string_view rows = text.substr(0, FieldScanner::wholeRows(text, dialect));
        if (bytes >= kMostBytes || std::cmp_greater_equal(std::ranges::count(rows, dialect.newline), kFewLines))
            return splitLines(rows, dialect, start);
    }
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

std::vector<FieldRules> judgeRows(std::span<const Line> rows, size_t width, const Dialect& dialect, bool underHeader) {
    FieldRules common = dialect.fields;
    const Quoting quoting(dialect.isCsv() ? rows : rows.first(0), dialect.separator);
    if (dialect.isCsv() && underHeader && quoting.everywhere) common.quotes = FieldRules::Quotes::MeanNothing;
    const bool quotesOnlyText = quoting.needless && common.quotes == FieldRules::Quotes::MarkText;

    std::vector<std::vector<std::string>> numbers(width);
    PodVector<char> scratch;
    for (size_t position = 0; position < width; ++position) {
        for (const Line& row : rows) {
            const FieldText value = valueIn(row, position, common, scratch);
            if (!value.text.empty() && !(value.quoted && quotesOnlyText)) numbers[position].emplace_back(value.text);
            if (std::ranges::any_of(value.text, absl::ascii_isalpha)) break;
        }
    }
    std::vector<FieldRules> rules;
    for (const NumberSpelling spelling : findNumberSpellings(numbers)) rules.emplace_back(common).numbers = spelling;
    return rules;
}

bool isTypedColumn(std::span<const Line> rows, size_t position, const FieldRules& rules) {
    if (rules.numbers != NumberSpelling::Standard) return true;
    TypeGuess guess;
    // Codes such as 00420 stay text, and yet are no words.
    bool onlyCodes = true;
    PodVector<char> scratch;
    for (const Line& row : rows) {
        const FieldText value = valueIn(row, position, rules, scratch);
        if (value.text.empty()) continue;
        guessField(row.fields[position], rules, guess);
        onlyCodes = onlyCodes && isCode(value.text);
        if (guess.isText() && !onlyCodes) return false;
    }
    return guess.isTyped() || guess.isText();
}

bool namesTypedColumn(const Line& line, std::span<const Line> rows, const Dialect& dialect) {
    const std::vector<FieldRules> rules = judgeRows(rows, line.fields.size(), dialect, true);
    for (size_t position = 0; position < rules.size(); ++position) {
        if (!marksMissingValue(line.cell(position, dialect)) && isTypedColumn(rows, position, rules[position]))
            return true;
    }
    return line.cell(0, dialect).empty() && areNumbered(rows, dialect);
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
