#include "formats/text/DelimitedSurvey.h"

#include <set>

#include <absl/strings/ascii.h>

#include "formats/ColumnMatching.h"
#include "formats/text/DelimitedLines.h"
#include "formats/text/TotalsAndUnits.h"
#include "formats/text/Utf8Source.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

constexpr size_t kSurveyedBytes = 64 << 10;
/// For an input whose first numbers could mean two things.
constexpr size_t kMostSurveyedBytes = 4 << 20;
constexpr size_t kMaxTitleLines = 20;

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
        const size_t title = titleLines();
        lines_ = lines_.subspan(title);
        size_t width = expected_.size();
        if (!lines_.empty()) width = readHeader(title != 0 && head_.lines.front().filled != 0);
        if (width > 1 && looksForAsides()) findAsides();
        survey_.start = lines_.empty() ? head_.end : lines_.front().offset;
        findRules(width);
        findFiller();
        return std::move(survey_);
    }

private:
    bool isCsv() const { return survey_.dialect.isCsv(); }

    void findLineEnds() {
        survey_.start = byteOrderMarkSize(source_);
        const std::string_view head = source_.peek(kSurveyedBytes);
        const size_t newline = head.find('\n');
        // Only the Raw style can have a carriage return at the end of a value.
        if (survey_.dialect.fields.style == TextStyle::Raw && !inferred_)
            survey_.dialect.crlf = head.substr(0, newline).ends_with('\r');
        if ((isCsv() || inferred_) && newline == std::string_view::npos && head.contains('\r'))
            survey_.dialect.newline = '\r';
    }

    void skipLines(size_t count) {
        while (count != 0) {
            const std::string_view text = source_.peek(survey_.start + kSurveyedBytes).substr(survey_.start);
            const size_t newline = text.find(survey_.dialect.newline);
            if (text.empty()) return;
            survey_.start += newline == std::string_view::npos ? text.size() : newline + 1;
            if (newline != std::string_view::npos) --count;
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

    void readLines(size_t bytes = kSurveyedBytes) {
        head_ = peekLines(source_, survey_.dialect, survey_.start, bytes);
        lines_ = head_.lines;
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
            if (separator == ',' && count == lines_.size() && count != 0 && !splitsDecimals()) return;
            const size_t title = titleLines();
            if (count == 0 || count < most + (separator == ';' ? 0 : 1) || lines_[title].fields.size() == 1) continue;
            if (!inferred_ && width != expected_.size() && !namesExpected(lines_[title])) continue;
            if (count == most && !hasDecimalCommas()) continue;
            chosen = separator;
            most = count;
        }
        survey_.dialect.separator = chosen;
        readLines();
    }

    /// Whether commas, taken as separators, may be cutting `a;1,5` in two.
    bool splitsDecimals() const {
        return std::ranges::any_of(lines_.back().fields, [](std::string_view field) {
            return field.contains(';') && !field.starts_with('"');
        });
    }

    /// They would account for a comma in every line.
    bool hasDecimalCommas() const {
        const std::span<const Line> rows = lines_.subspan(lines_.size() > 1 ? 1 : 0);
        const auto rules = judgeRows(rows, lines_.front().fields.size(), survey_.dialect, false);
        return std::ranges::contains(rules, NumberSpelling::DecimalComma, &FieldRules::numbers);
    }

    /// Whether the line names expected fields only, or all of them. One that could be a row must name them exactly.
    bool namesExpected(const Line& line) const {
        const auto takesNoText = [](const Field& field) { return field.type.isNumber() || field.type.isTemporal(); };
        const bool loose = survey_.dialect.header != HeaderLines::None ||
                           (std::ranges::any_of(expected_, takesNoText) && isAllText(line, survey_.dialect));
        const auto keyOf = [&](const std::string& name) { return loose ? looseName(name) : name; };
        std::set<std::string> names;
        for (const std::string& cell : line.cells(survey_.dialect)) names.insert(keyOf(cell));
        const size_t found =
            std::ranges::count_if(expected_, [&](const Field& field) { return names.contains(keyOf(field.name)); });
        return found != 0 && (found == line.fields.size() || found == expected_.size());
    }

    std::optional<DataTypes> typesIn(size_t index, size_t width) const {
        return index < lines_.size() && lines_[index].fields.size() == width
                   ? typesNamed(lines_[index].cells(survey_.dialect))
                   : std::nullopt;
    }

    bool isFullOfText(const Line& line) const {
        return line.filled == line.fields.size() && isAllText(line, survey_.dialect);
    }

    /// Whether a line is a header, by its own look and that of the lines after it.
    bool looksLikeHeader(size_t index) const {
        const Line& line = lines_[index];
        if (namesExpected(line)) return true;
        if (!inferred_ || line.filled == 0 || !isAllText(line, survey_.dialect)) return false;
        if (typesIn(index + 1, line.fields.size())) return true;
        const std::span<const Line> rows = lines_.subspan(index + 1);
        return namesTypedColumn(line, rows.subspan(beginsWithUnits(rows) ? 1 : 0), survey_.dialect);
    }

    bool beginsWithUnits(std::span<const Line> rows) const {
        return !rows.empty() && isUnitsLine(rows.front(), rows.subspan(1), survey_.dialect);
    }

    /// Lines above the table: blank ones; or, if a header follows, comments and ones with too few cells to be rows.
    size_t titleLines() const {
        const size_t width = commonWidth(lines_).first;
        if (width == 1) return 0;
        const auto isTitle = [&](const Line& line) {
            const bool isComment = line.fields.size() != width && line.fields.front().starts_with('#');
            return isComment || line.filled <= (line.fields.size() + 1 < width ? 2 : 1);
        };
        size_t count = std::ranges::find_if_not(lines_, isTitle) - lines_.begin();
        const size_t blank = std::ranges::find_if_not(lines_, &Line::isBlank) - lines_.begin();
        const bool named = survey_.dialect.header != HeaderLines::None;
        if (count == lines_.size() || count > kMaxTitleLines || (named && lines_[blank].fields.size() >= width))
            return blank;
        if (!named && namesGroups(count)) ++count;
        if (count == blank || (named && inferred_) || looksLikeHeader(count)) return count;
        // Above a table of nothing but text, only a line that cannot be a row shows a title.
        const Line& above = lines_[count - 1];
        const bool setApart = above.filled == 0 || above.fields.size() == 1;
        const bool mayBeHeader = lines_[blank].filled == width;
        return inferred_ && setApart && !mayBeHeader && !survey_.dialect.raggedRows && isFullOfText(lines_[count])
                   ? count
                   : blank;
    }

    /// Whether a line names groups of the columns that the next line names.
    bool namesGroups(size_t index) const {
        return index + 1 < lines_.size() && lines_[index].filled < lines_[index].fields.size() &&
               isAllText(lines_[index], survey_.dialect) && isFullOfText(lines_[index + 1]) &&
               !typesIn(index + 1, lines_[index].fields.size()) && looksLikeHeader(index + 1);
    }

    /// Steps over any header, and returns the number of fields in a row.
    size_t readHeader(bool underTitle) {
        const HeaderLines header = survey_.dialect.header;
        const bool detects =
            settings_.flag(isCsv() ? "input_format_csv_detect_header" : "input_format_tsv_detect_header");
        const size_t width = lines_.front().fields.size();
        if (header == HeaderLines::None && !(detects && (underTitle || looksLikeHeader(0)))) {
            if (!expected_.empty()) return expected_.size();
            return survey_.dialect.raggedRows ? greatestWidth() : width;
        }
        readNames();
        if (header == HeaderLines::NamesAndTypes && lines_.size() > 1) {
            for (const std::string& cell : lines_[1].cells(survey_.dialect))
                survey_.types.push_back(expected_.empty() ? parseType(cell) : DataType());
        } else if (header == HeaderLines::None) {
            survey_.types = typesIn(1, width).value_or(DataTypes{});
        }
        if (survey_.types.empty() && endsInEmptyColumn(width)) survey_.names.pop_back();
        lines_ = lines_.subspan(survey_.types.empty() ? 1 : 2);
        if (survey_.types.size() != width) survey_.types.clear();
        if (isCsv() && !lines_.empty() && lines_.front().fields.size() > width) nameTupleElements();
        return survey_.names.size();
    }

    /// For a header that gives one name to a Tuple, whose elements have a field each.
    void nameTupleElements() {
        std::vector<std::string> names;
        for (const std::string& name : survey_.names) {
            const size_t before = names.size();
            for (const Field& field : expected_) {
                if (field.name.starts_with(name + ".") && !findColumnNamed(expected_, name))
                    names.push_back(field.name);
            }
            if (names.size() == before) names.push_back(name);
        }
        if (names.size() == lines_.front().fields.size()) survey_.names = std::move(names);
    }

    size_t greatestWidth() const {
        size_t width = 0;
        for (const Line& line : lines_) width = std::max(width, line.fields.size());
        return width;
    }

    /// As when every line ends with a separator.
    bool endsInEmptyColumn(size_t width) const {
        return width > 1 && std::ranges::all_of(lines_, [&](const Line& line) {
                   return line.fields.size() < width || line.fields[width - 1].empty();
               });
    }

    void readNames() {
        std::map<std::string, size_t> uses;
        for (std::string base : lines_.front().cells(survey_.dialect)) {
            if (base.empty()) base = fmt::format("c{}", survey_.names.size() + 1);
            std::string name = base;
            while (uses.contains(name)) name = fmt::format("{}_{}", base, ++uses[base]);
            uses[name] = 1;
            survey_.names.push_back(std::move(name));
        }
    }

    /// An input that declares its types, or is just as its given structure and format say, is taken for a program's.
    bool looksForAsides() const {
        const std::string choice = settings_.text("input_format_totals_and_units");
        const bool foundHeader = survey_.dialect.header == HeaderLines::None && !survey_.names.empty();
        return choice == "skip" || (choice == "refuse" && survey_.types.empty() && (inferred_ || foundHeader));
    }

    /// Steps over units or totals above the rows, and judges whether there are totals below them.
    void findAsides() {
        const Dialect& dialect = survey_.dialect;
        const auto stepOver = [&](std::string_view contents) {
            survey_.aside = {.contents = contents, .offset = lines_.front().offset};
            lines_ = lines_.subspan(1);
        };
        if (!survey_.names.empty() && beginsWithUnits(lines_)) stepOver("units");
        if (!lines_.empty() && isTotalsLine(lines_.front(), lines_.subspan(1), head_.isWhole, dialect))
            stepOver("totals");

        std::span<const Line> rows = lines_;
        while (!rows.empty() && rows.back().filled == 0) rows = rows.first(rows.size() - 1);
        if (head_.isWhole) {
            survey_.mayEndInTotals =
                !rows.empty() && isTotalsLine(rows.back(), rows.first(rows.size() - 1), true, dialect);
        } else {
            survey_.mayEndInTotals =
                std::ranges::none_of(rows, [&](const Line& row) { return hasLookOfTotals(row, dialect); });
        }
    }

    void findRules(size_t width) {
        survey_.rules = judgeRows(lines_, width, survey_.dialect, !survey_.names.empty());
        if (!std::ranges::contains(survey_.rules, NumberSpelling::Ambiguous, &FieldRules::numbers)) return;
        readLines(kMostSurveyedBytes);
        survey_.rules = judgeRows(lines_, width, survey_.dialect, !survey_.names.empty());
    }

    /// A spreadsheet writes a line of separators for each row below the table that was ever used. In TabSeparated,
    /// that is also how a row of empty strings is written.
    void findFiller() {
        const bool onlyText = std::ranges::all_of(expected_, [](const Field& field) { return field.type.isText(); });
        if (survey_.names.size() > 1 && !survey_.dialect.raggedRows && (isCsv() || !onlyText) &&
            !survey_.dialect.fields.options.nullText.empty()) {
            survey_.filler = {survey_.dialect.separator, '\r', '\n'};
        } else if (survey_.dialect.skipsEmptyLinesAtEnd) {
            survey_.filler = "\r\n";
        }
    }

    ByteSource& source_;
    const Header& expected_;
    bool inferred_;
    const Settings& settings_;
    Survey survey_;
    Lines head_;
    /// Those of the head that have not been stepped over.
    std::span<const Line> lines_;
};

/// Whether a backslash begins something that no writer of TabSeparated would write, as in `C:\Users`.
bool hasBareBackslashes(std::string_view text) {
    for (size_t at = text.find('\\'); at < text.size() - 1; at = text.find('\\', at + 2)) {
        if (absl::ascii_isalnum(text[at + 1]) && !std::string_view("0abefnrtvxN").contains(text[at + 1])) return true;
    }
    return false;
}

/// Whether a spreadsheet has put quotes around a cell that has a quote, a tab or a line break in it.
bool hasQuotedCells(std::span<const Line> asCsv) {
    const auto needsQuotes = [](std::string_view field) {
        return field.size() > 2 && field.starts_with('"') &&
               field.substr(1, field.size() - 2).find_first_of("\"\t\n") != std::string_view::npos;
    };
    return commonWidth(asCsv).second == asCsv.size() &&
           std::ranges::any_of(asCsv, [&](const Line& line) { return std::ranges::any_of(line.fields, needsQuotes); });
}

/// A file that is called TSV may come from a program that has quotes instead of escapes, or neither.
Survey surveyTabSeparated(ByteSource& source, Dialect dialect, const Header& expected, const Settings& settings) {
    const auto run = [&](const Dialect& as) { return Surveyor(source, as, expected, true, settings).run(); };
    const std::string_view head = source.peek(kSurveyedBytes);
    const bool hasQuotes = head.contains('"');
    if (hasBareBackslashes(head)) dialect.fields.style = TextStyle::Raw;
    Survey survey = run(dialect);
    if (!survey.names.empty() && !hasQuotes) return survey;

    const Survey asCsv = run(Dialect::of(TextStyle::Csv, dialect.header, settings));
    // Only a header shows that CSV's rules hold. The commas of an array or a map make none.
    const auto opensLiteral = [](const std::string& name) { return std::string_view("[{(").contains(name.front()); };
    if (asCsv.names.size() < std::max<size_t>(survey.rules.size(), 2) || opensLiteral(asCsv.names.front()))
        return survey;
    const bool quoted = survey.names.empty() || survey.names.front().starts_with('"') ||
                        hasQuotedCells(peekLines(source, asCsv.dialect, asCsv.start, kSurveyedBytes).lines);
    return quoted ? asCsv : survey;
}

}  // namespace

Survey surveyDelimited(ByteSource& source, const Dialect& dialect, const Header& expected, bool inferred,
                       const Settings& settings) {
    if (dialect.fields.style == TextStyle::Escaped && inferred && dialect.header != HeaderLines::NamesAndTypes)
        return surveyTabSeparated(source, dialect, expected, settings);
    return Surveyor(source, dialect, expected, inferred, settings).run();
}

}  // namespace millrace
