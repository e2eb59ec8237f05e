#include "formats/text/DelimitedSurvey.h"

#include <set>

#include <absl/strings/ascii.h>

#include "columns/text/Escaping.h"
#include "formats/ColumnMatching.h"
#include "formats/text/FieldScanner.h"
#include "formats/text/TextReader.h"
#include "formats/text/TypeGuess.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

constexpr size_t kSurveyedBytes = 64 << 10;
constexpr size_t kMaxTitleLines = 20;

struct Line {
    /// From the start of the input.
    size_t offset = 0;
    std::vector<std::string_view> fields;
    /// Those that are not empty.
    size_t filled = 0;

    bool isBlank() const { return fields.size() == 1 && filled == 0; }
};

/// Whole rows from `start` on: about `bytes` of them, but a few at least.
std::string_view peekRows(ByteSource& source, const Dialect& dialect, size_t start, size_t bytes) {
    constexpr size_t kFewLines = 4;
    for (bytes = std::max<size_t>(bytes, 256);; bytes *= 2) {
        const std::string_view text = source.peek(start + bytes).substr(start);
        if (text.size() < bytes) return text;
        const std::string_view rows = text.substr(0, FieldScanner::wholeRows(text, dialect));
        if (std::cmp_greater_equal(std::ranges::count(rows, dialect.newline), kFewLines)) return rows;
    }
}

/// Stops short of a row that is malformed. Reading it will say why.
std::vector<Line> splitLines(std::string_view text, size_t start, const Dialect& dialect) {
    std::vector<Line> lines;
    FieldScanner scanner(text, dialect);
    try {
        while (!scanner.atEnd()) {
            Line line{.offset = start + text.size() - scanner.rest().size()};
            while (line.fields.empty() || !scanner.rowEnded()) {
                const std::string_view field = absl::StripAsciiWhitespace(line.fields.emplace_back(scanner.next()));
                line.filled += field.empty() || field == "\"\"" ? 0 : 1;
            }
            lines.push_back(std::move(line));
        }
    } catch (const Error&) {
        return lines;
    }
    return lines;
}

/// The commonest number of fields above one, and how many lines have it.
std::pair<size_t, size_t> commonWidth(std::span<const Line> lines) {
    std::map<size_t, size_t> counts;
    std::pair<size_t, size_t> best(1, 0);
    for (const Line& line : lines) {
        const size_t width = line.fields.size();
        if (width > 1 && ++counts[width] > best.second) best = {width, counts[width]};
    }
    return best;
}

bool isCode(std::string_view text) { return text.find_first_not_of("0123456789+-/. ") == std::string_view::npos; }

/// Shows the fields of a column to a TypeGuess.
class FieldJudge {
public:
    explicit FieldJudge(const Survey& survey) : survey_(survey) {}

    FieldText read(std::string_view field) {
        return survey_.dialect.isCsv() ? csvText(field, unquoted_) : FieldText{.text = field};
    }

    bool isMissing(const FieldText& field) const {
        return field.text.empty() || (!field.quoted && field.text == survey_.dialect.options.nullText);
    }

    void add(std::string_view field, size_t position, TypeGuess& guess) {
        if (guess.isText()) return;
        const FieldText value = read(field);
        if (isMissing(value)) return;
        const Spelling spelling =
            position < survey_.spellings.size() ? survey_.spellings[position] : Spelling::Standard;
        // In CSV a tuple would stand for several fields.
        if (std::string_view(survey_.dialect.isCsv() ? "[{" : "[{(").contains(value.text.front())) {
            guess.addLiteral(value.text);
        } else if (spelling != Spelling::Standard) {
            guess.addBare(respell(value.text, spelling, respelled_));
        } else if (value.quoted && !survey_.quotesAll) {
            guess.addQuoted(value.text);
        } else {
            guess.addBare(value.text);
        }
    }

private:
    const Survey& survey_;
    PodVector<char> unquoted_;
    std::string respelled_;
};

class Surveyor {
public:
    Surveyor(ByteSource& source, const Dialect& dialect, const Header& expected, bool inferred,
             const Settings& settings)
        : source_(source), expected_(expected), inferred_(inferred), settings_(settings), survey_{.dialect = dialect} {}

    Survey run() && {
        findLineEnds();
        skipLines(
            settings_.number(isCsv() ? "input_format_csv_skip_first_lines" : "input_format_tsv_skip_first_lines"));
        if (isCsv() && !readSeparatorLine() && !settings_.isChanged("format_csv_delimiter")) {
            findSeparator();
        } else {
            readLines();
        }
        if (const size_t title = titleLines(); title != 0) lines_.erase(lines_.begin(), lines_.begin() + title);
        if (!lines_.empty()) readHeader();
        survey_.start = lines_.empty() ? end_ : lines_.front().offset;
        survey_.firstLine += std::ranges::count(source_.peek(survey_.start), survey_.dialect.newline);
        survey_.spellings.resize(survey_.width);
        return std::move(survey_);
    }

private:
    bool isCsv() const { return survey_.dialect.isCsv(); }

    void findLineEnds() {
        const std::string_view head = source_.peek(kSurveyedBytes);
        const size_t newline = head.find('\n');
        survey_.start = byteOrderMarkSize(head);
        survey_.dialect.crlf = newline != std::string_view::npos && head.substr(0, newline).ends_with('\r');
        if ((isCsv() || inferred_) && newline == std::string_view::npos && head.contains('\r'))
            survey_.dialect.newline = '\r';
    }

    void skipLines(size_t count) {
        for (; count != 0; --count) {
            const std::string_view text = source_.peek(survey_.start + kSurveyedBytes).substr(survey_.start);
            const size_t newline = text.find(survey_.dialect.newline);
            if (text.empty()) return;
            survey_.start += newline == std::string_view::npos ? text.size() : newline + 1;
        }
    }

    /// Spreadsheets may name the separator in a line of its own.
    bool readSeparatorLine() {
        const std::string_view head = source_.peek(survey_.start + 6).substr(survey_.start);
        if (head.size() < 6 || !head.starts_with("sep=") || (head[5] != '\r' && head[5] != '\n')) return false;
        survey_.dialect.separator = head[4];
        skipLines(1);
        return true;
    }

    void readLines() {
        const std::string_view text = peekRows(source_, survey_.dialect, survey_.start, kSurveyedBytes);
        lines_ = splitLines(text, survey_.start, survey_.dialect);
        end_ = lines_.empty() ? survey_.start : survey_.start + text.size();
        survey_.width = expected_.size();
    }

    /// A comma, unless another separator gives more lines of one width, from the first line or a header onwards.
    void findSeparator() {
        char chosen = ',';
        size_t most = 0;
        for (const char separator : {',', ';', '\t', '|'}) {
            if (separator != ',' && !source_.peek(survey_.start + kSurveyedBytes).contains(separator)) continue;
            survey_.dialect.separator = separator;
            readLines();
            const auto [width, count] = commonWidth(lines_);
            if (separator == ',' && count == lines_.size() && count != 0) return;
            const size_t title = titleLines();
            if (count <= most || lines_[title].fields.size() == 1) continue;
            if (!inferred_ && width != expected_.size() && !namesExpected(lines_[title])) continue;
            chosen = separator;
            most = count;
        }
        survey_.dialect.separator = chosen;
        readLines();
    }

    std::string nameOf(std::string_view field) {
        if (survey_.dialect.style != TextStyle::Escaped) return std::string(judge_.read(field).text);
        PodVector<char> name;
        unescape(field, name);
        return {name.begin(), name.end()};
    }

    bool isAllText(const Line& line) {
        return std::ranges::all_of(line.fields, [&](std::string_view field) {
            TypeGuess guess;
            const std::string_view text = judge_.read(field).text;
            text.starts_with('[') ? guess.addLiteral(text) : guess.addBare(text);
            return guess.isText() && (text.empty() || !isCode(text)) && field != survey_.dialect.options.nullText;
        });
    }

    /// Whether the line names expected fields only, or all of them. One that could be a row must name them exactly.
    bool namesExpected(const Line& line) {
        const auto takesNoText = [](const Field& field) { return field.type.isNumber() || field.type.isTemporal(); };
        const bool loose = survey_.dialect.header != HeaderLines::None ||
                           (std::ranges::any_of(expected_, takesNoText) && isAllText(line));
        const auto keyOf = [&](const std::string& name) { return loose ? looseName(name) : name; };
        std::set<std::string> names;
        for (const std::string_view field : line.fields) names.insert(keyOf(nameOf(field)));
        const size_t found =
            std::ranges::count_if(expected_, [&](const Field& field) { return names.contains(keyOf(field.name)); });
        return found != 0 && (found == line.fields.size() || found == expected_.size());
    }

    /// Finds each field's spelling in the lines from `first` on, and returns whether any field is not text there.
    bool judgeRows(size_t first, size_t width) {
        const std::span<const Line> rows = std::span(lines_).subspan(std::min(first, lines_.size()));
        survey_.quotesAll =
            first != 0 && std::ranges::all_of(rows, [](const Line& line) {
                return std::ranges::all_of(line.fields, [](auto field) { return field.empty() || field[0] == '"'; });
            });
        survey_.spellings.assign(width, Spelling::Standard);
        bool typed = false;
        std::vector<std::vector<std::string>> columns(width);
        for (size_t position = 0; position < width; ++position) {
            std::vector<std::string>& values = columns[position];
            for (const Line& line : rows) {
                const FieldText value =
                    position < line.fields.size() ? judge_.read(line.fields[position]) : FieldText{};
                if (!judge_.isMissing(value)) values.emplace_back(value.text);
            }
            survey_.spellings[position] = findSpelling(values);
            // Codes such as 00420 stay text, and yet show that a word above them is a name.
            typed = typed || (!values.empty() && std::ranges::all_of(values, isCode));
            TypeGuess guess;
            for (const Line& line : rows) {
                if (!typed && position < line.fields.size()) judge_.add(line.fields[position], position, guess);
            }
            typed = typed || survey_.spellings[position] != Spelling::Standard || !guess.type(options_).isString();
        }
        shareDecimalComma(columns, survey_.spellings);
        survey_.quotesAll = survey_.quotesAll || settings_.flag("input_format_csv_try_infer_numbers_from_strings");
        return typed;
    }

    /// Whether a line is a header, by its own look and that of the lines after it.
    bool looksLikeHeader(size_t index) {
        const Line& line = lines_[index];
        if (namesExpected(line)) return true;
        if (!inferred_ || line.filled == 0 || !isAllText(line)) return false;
        return typesIn(index + 1, line.fields.size()) || judgeRows(index + 1, line.fields.size());
    }

    /// Lines above the table, which are blank, or have too few fields to be rows and are followed by a header.
    size_t titleLines() {
        const size_t width = commonWidth(lines_).first;
        if (width == 1) return 0;
        const auto isTitle = [&](const Line& line) { return line.filled <= (line.fields.size() + 1 < width ? 2 : 1); };
        const size_t count = std::ranges::find_if_not(lines_, isTitle) - lines_.begin();
        const size_t blank = std::ranges::find_if_not(lines_, &Line::isBlank) - lines_.begin();
        if (count == blank || count == lines_.size() || count > kMaxTitleLines) return blank;
        const bool named = survey_.dialect.header != HeaderLines::None;
        if (named && lines_[blank].fields.size() >= width) return blank;
        return (named && inferred_) || looksLikeHeader(count) ? count : blank;
    }

    std::optional<DataTypes> typesIn(size_t index, size_t width) {
        if (index >= lines_.size() || lines_[index].fields.size() != width) return std::nullopt;
        DataTypes types;
        try {
            for (const std::string_view field : lines_[index].fields) {
                const std::string name = nameOf(field);
                // SQL's aliases, such as `text` and `year`, are ordinary words.
                if (name.empty() || !absl::ascii_isupper(name[0])) return std::nullopt;
                if (!name.starts_with(types.emplace_back(parseType(name)).name().substr(0, 4))) return std::nullopt;
            }
        } catch (const Error&) {
            return std::nullopt;
        }
        return types;
    }

    void readHeader() {
        const HeaderLines header = survey_.dialect.header;
        const bool detects =
            settings_.flag(isCsv() ? "input_format_csv_detect_header" : "input_format_tsv_detect_header");
        const size_t width = lines_.front().fields.size();
        size_t headerLines = 0;
        if (header != HeaderLines::None || (detects && looksLikeHeader(0))) {
            readNames();
            if (header == HeaderLines::NamesAndTypes && lines_.size() > 1) {
                for (const auto field : lines_[1].fields) survey_.types.push_back(parseType(nameOf(field)));
            } else if (header == HeaderLines::None) {
                survey_.types = typesIn(1, width).value_or(DataTypes{});
            }
            headerLines = survey_.types.empty() ? 1 : 2;
        }
        if (headerLines != 0 || expected_.empty())
            survey_.width = headerLines == 0 && survey_.dialect.raggedRows ? greatestWidth() : width;
        if (headerLines != 0 && survey_.types.empty() && endsInEmptyColumn()) survey_.names.resize(--survey_.width);
        judgeRows(headerLines, survey_.width);
        lines_.erase(lines_.begin(), lines_.begin() + static_cast<Int64>(headerLines));
    }

    size_t greatestWidth() const {
        return std::ranges::max(lines_ | std::views::transform([](const Line& line) { return line.fields.size(); }));
    }

    /// As when every line ends with a separator.
    bool endsInEmptyColumn() const {
        return survey_.width > 1 && std::ranges::all_of(lines_, [&](const Line& line) {
                   return line.fields.size() < survey_.width || line.fields[survey_.width - 1].empty();
               });
    }

    void readNames() {
        std::map<std::string, size_t> uses;
        for (const std::string_view field : lines_.front().fields) {
            std::string base = nameOf(field);
            if (base.empty()) base = fmt::format("c{}", survey_.names.size() + 1);
            std::string name = base;
            while (uses.contains(name)) name = fmt::format("{}_{}", base, ++uses[base]);
            uses[name] = 1;
            survey_.names.push_back(std::move(name));
        }
    }

    ByteSource& source_;
    const Header& expected_;
    bool inferred_;
    const Settings& settings_;
    InferenceOptions options_{settings_};
    Survey survey_;
    FieldJudge judge_{survey_};
    std::vector<Line> lines_;
    /// Of the last of the lines.
    size_t end_ = 0;
};

std::vector<TypeGuess> guessTypes(ByteSource& source, const Survey& survey, const InferenceOptions& options) {
    std::vector<TypeGuess> guesses(survey.width);
    FieldJudge judge(survey);
    const auto wholeRows = [&](std::string_view text) { return FieldScanner::wholeRows(text, survey.dialect); };
    sampleRows(source, survey.start, options, wholeRows, [&](std::string_view& text) {
        FieldScanner scanner(text, survey.dialect);
        for (size_t position = 0; position == 0 || !scanner.rowEnded(); ++position) {
            const std::string_view field = scanner.next();
            if (position < survey.width) judge.add(field, position, guesses[position]);
        }
        text = scanner.rest();
    });
    return guesses;
}

}  // namespace

Survey surveyDelimited(ByteSource& source, const Dialect& dialect, const Header& expected, bool inferred,
                       const Settings& settings) {
    Survey survey = Surveyor(source, dialect, expected, inferred, settings).run();
    if (dialect.style != TextStyle::Escaped || !inferred || !survey.names.empty()) return survey;
    // A file that is called TSV may have quotes or another separator. A header that only CSV's rules find shows that.
    Survey asCsv =
        Surveyor(source, Dialect::of(TextStyle::Csv, dialect.header, settings), expected, inferred, settings).run();
    return asCsv.names.size() > 1 && asCsv.width >= survey.width ? asCsv : survey;
}

Header inferDelimited(const ByteSourcePtr& input, const Dialect& dialect, const Settings& settings) {
    const ByteSourcePtr source = asUtf8(input);
    const InferenceOptions options(settings);
    const Survey survey = surveyDelimited(*source, dialect, {}, true, settings);
    const bool declared = survey.types.size() == survey.width && survey.width != 0;
    const std::vector<TypeGuess> guesses = declared ? std::vector<TypeGuess>() : guessTypes(*source, survey, options);
    Header header;
    for (size_t i = 0; i < survey.width; ++i) {
        header.push_back({.name = survey.names.empty() ? fmt::format("c{}", i + 1) : survey.names[i],
                          .type = declared ? survey.types[i] : guesses[i].type(options)});
    }
    return header;
}

}  // namespace millrace
