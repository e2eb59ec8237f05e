#include <absl/strings/numbers.h>

#include "formats/text/RowPattern.h"
#include "formats/text/RowWriter.h"
#include "formats/text/Statistics.h"

// The formats whose punctuation the user gives: Template and CustomSeparated.

namespace millrace {
namespace {

/// From the file that one setting names, or else from the text of the other.
std::string templateText(const Settings& settings, const std::string& setting) {
    const std::string path = settings.text(setting);
    std::string text = settings.text(setting + "_format");
    if (path.empty()) return text;
    if (!text.empty()) fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "Set only one of {0} and {0}_format", setting);
    return std::string(fileSource(path)->peek(std::string_view::npos));
}

/// Each place is named as a column is. One that gives a position gets that column's name.
Pattern rowPattern(const Header& header, const Settings& settings) {
    Pattern row = Pattern::parse(templateText(settings, "format_template_row"));
    if (std::ranges::all_of(row.places, &std::string::empty, &Pattern::Place::name)) {
        fail(ErrorCode::INVALID_TEMPLATE_FORMAT,
             "Give format_template_row or format_template_row_format a template with a place for a column, such as "
             "${{name:CSV}}");
    }
    for (Pattern::Place& place : row.places) {
        size_t position = 0;
        if (absl::SimpleAtoi(place.name, &position) && position < header.size() && !findColumnNamed(header, place.name))
            place.name = header[position].name;
        if (place.name.empty()) continue;
        if (!place.style)
            fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "The place for {0} needs an escaping rule, as in ${{{0}:CSV}}",
                 place.name);
        if (!header.empty() && !findColumnNamed(header, place.name)) {
            fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "The template names {}, which is none of the columns ({})",
                 place.name, describe(header));
        }
    }
    return row;
}

/// What stands before the rows, and what stands after them.
std::pair<Pattern, Pattern> resultPatterns(const Settings& settings) {
    const std::string text = templateText(settings, "format_template_resultset");
    const Pattern whole = Pattern::parse(text.empty() ? "${data}" : text);
    if (std::ranges::count(whole.places, "data", &Pattern::Place::name) != 1) {
        fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "The template of the result must have ${{data}} once");
    }
    const auto data = std::ranges::find(whole.places, "data", &Pattern::Place::name);
    return {{.places = {whole.places.begin(), data}, .end = data->before},
            {.places = {data + 1, whole.places.end()}, .end = whole.end}};
}

class TemplateWriter final : public RowWriter {
public:
    TemplateWriter(ByteSinkPtr sink, RowLayout layout, Pattern suffix)
        : RowWriter(std::move(sink), std::move(layout)), suffix_(std::move(suffix)) {}

    void writeTotals(const Chunk& totals) override { known_["totals"] = row().text(totals, 0); }

    void writeExtremes(const Chunk& extremes) override {
        known_["min"] = row().text(extremes, 0);
        known_["max"] = row().text(extremes, 1);
    }

    void setRowsBeforeLimit(UInt64 rows) override { known_["rows_before_limit"] = fmt::to_string(rows); }

    void finish() override {
        const Statistics statistics = meter_.read();
        known_["rows"] = fmt::to_string(rowsWritten());
        known_["time"] = statistics.seconds;
        known_["rows_read"] = fmt::to_string(statistics.rows);
        known_["bytes_read"] = fmt::to_string(statistics.bytes);
        std::string text;
        for (const Pattern::Place& place : suffix_.places) {
            const auto found = known_.find(place.name);
            if (found == known_.end())
                fail(ErrorCode::INVALID_TEMPLATE_FORMAT,
                     "The template asks for ${{{}}}, which this result does not have", place.name);
            text += place.before + found->second;
        }
        put(text + suffix_.end);
        RowWriter::finish();
    }

private:
    Pattern suffix_;
    StatisticsMeter meter_;
    std::map<std::string, std::string> known_;
};

std::unique_ptr<FormatWriter> writeTemplate(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                            bool /*appending*/) {
    const Pattern row = rowPattern(header, settings);
    auto [prefix, suffix] = resultPatterns(settings);
    if (!prefix.places.empty())
        fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "${{data}} must be the first place in the template of the result");
    RowLayout layout{.prefix = prefix.end,
                     .row = {.end = row.end},
                     .betweenRows = settings.text("format_template_rows_between_delimiter")};
    for (const Pattern::Place& place : row.places) {
        const std::optional<size_t> column = findColumnNamed(header, place.name);
        if (!column)
            fail(ErrorCode::INVALID_TEMPLATE_FORMAT, "Each place in a template for writing must name a column");
        const ValueWriter writer(header[*column].type, *place.style, FieldRules::of(*place.style, settings).options);
        layout.row.cells.push_back({.before = place.before, .writer = writer, .column = *column});
    }
    return std::make_unique<TemplateWriter>(std::move(sink), std::move(layout), std::move(suffix));
}

Grammar templateGrammar(const Header& schema, const Settings& settings, bool ignoresSpaces) {
    const Pattern row = rowPattern(schema, settings);
    auto [prefix, suffix] = resultPatterns(settings);
    if (!suffix.places.empty() && suffix.places.front().before.empty()) {
        fail(ErrorCode::INVALID_TEMPLATE_FORMAT,
             "For reading, some fixed text must follow ${{data}} before any other place");
    }
    Grammar grammar = patternGrammar({.prefix = std::move(prefix),
                                      .row = row,
                                      .betweenRows = settings.text("format_template_rows_between_delimiter"),
                                      .suffix = std::move(suffix),
                                      .ignoresSpaces = ignoresSpaces});
    for (const Pattern::Place& place : row.places) {
        if (!place.name.empty()) grammar.names.push_back(place.name);
    }
    return grammar;
}

PatternedInput customInput(const Settings& settings) {
    const auto mark = [&](std::string_view name) {
        return settings.text(fmt::format("format_custom_{}_delimiter", name));
    };
    const TextStyle style = styleNamed(settings.text("format_custom_escaping_rule"));
    return {
        .prefix = {.end = mark("result_before")},
        .row = {.places = {{.before = mark("row_before"), .name = "each", .style = style}}, .end = mark("row_after")},
        .separator = mark("field"),
        .betweenRows = mark("row_between"),
        .suffix = {.end = mark("result_after")},
        .skipsEmptyLinesAtEnd = settings.flag("input_format_custom_skip_trailing_empty_lines")};
}

RowLayout customLayout(const Header& header, const Settings& settings, HeaderLines lines) {
    const PatternedInput marks = customInput(settings);
    const Pattern::Place& first = marks.row.places.front();
    const std::string names =
        headerText(header, lines, *first.style, first.before, *marks.separator, marks.row.end + marks.betweenRows);
    return {.prefix = marks.prefix.end + names,
            .row = separatedRow(header, *first.style, settings, first.before, *marks.separator, marks.row.end),
            .betweenRows = marks.betweenRows,
            .suffix = marks.suffix.end};
}

Grammar customGrammar(const Settings& settings, HeaderLines lines, bool ignoresSpaces) {
    PatternedInput input = customInput(settings);
    if (input.separator->empty())
        fail(ErrorCode::BAD_ARGUMENTS, "For reading, format_custom_field_delimiter cannot be empty");
    input.ignoresSpaces = ignoresSpaces;
    Grammar grammar = patternGrammar(std::move(input));
    grammar.header = lines;
    grammar.detectsHeader = settings.flag("input_format_custom_detect_header");
    grammar.raggedRows = settings.flag("input_format_custom_allow_variable_number_of_columns");
    return grammar;
}

void define(std::vector<FormatDefinition>& formats) {
    for (const bool ignoresSpaces : {false, true}) {
        const std::string_view variant = ignoresSpaces ? "IgnoreSpaces" : "";
        readByGrammar(formats.emplace_back(fmt::format("Template{}", variant)),
                      [=](const Header& schema, const Settings& settings) {
                          return templateGrammar(schema, settings, ignoresSpaces);
                      });
        if (!ignoresSpaces) formats.back().write = writeTemplate;
        for (const auto& [lines, suffix] : kHeaderVariants) {
            readByGrammar(formats.emplace_back(fmt::format("CustomSeparated{}{}", variant, suffix)),
                          [=](const Header& /*schema*/, const Settings& settings) {
                              return customGrammar(settings, lines, ignoresSpaces);
                          });
            if (!ignoresSpaces)
                formats.back().write = writeRows([=](const Header& header, const Settings& settings) {
                    return customLayout(header, settings, lines);
                });
        }
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
