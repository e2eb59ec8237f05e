#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "base/Quoting.h"
#include "formats/text/Dialect.h"
#include "formats/text/Display.h"
#include "formats/text/GrammarReader.h"
#include "formats/text/RowWriter.h"

// The text formats that need only a layout and a grammar.

namespace millrace {
namespace {

using Fields = std::vector<GrammarField>;
constexpr auto kNotFound = std::string_view::npos;

RowSpelling separated(const Header& header, TextStyle style, const Settings& settings, const std::string& open,
                      const std::string& separator, const std::string& close) {
    const TextOptions options = TextOptions::fromSettings(settings);
    RowSpelling row{.end = close};
    for (const Field& field : header) {
        row.cells.push_back({.before = row.cells.empty() ? open : separator,
                             .writer = ValueWriter(field.type, style, options),
                             .column = row.cells.size()});
    }
    return row;
}

std::string_view takeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return absl::StripSuffix(line, "\r");
}

/// The comma or bracket that ends the SQL literal at `at`.
size_t endOfLiteral(std::string_view text, size_t at) {
    bool quoted = false;
    for (size_t depth = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quoted || letter == '\'') {
            quoted = quoted != (letter == '\'');
            at += letter == '\\' ? 1 : 0;
        } else if (letter == '(' || letter == '[' || letter == '{') {
            ++depth;
        } else if (depth == 0 && (letter == ',' || letter == ')')) {
            return at;
        } else if (depth != 0 && (letter == ')' || letter == ']' || letter == '}')) {
            --depth;
        }
    }
    return kNotFound;
}

/// The end of the row that opens at `at`.
size_t readTuple(std::string_view text, size_t at, Fields& fields) {
    while (at != kNotFound && text[at] != ')') {
        const size_t start = at + 1;
        at = endOfLiteral(text, start);
        fields.push_back({.text = absl::StripAsciiWhitespace(text.substr(start, at - start))});
    }
    return at == kNotFound ? at : at + 1;
}

FormatDefinition values() {
    FormatDefinition format{.name = "Values", .extensions = {"values"}};
    format.write = writeRows([](const Header& header, const Settings& settings) {
        return RowLayout{.row = separated(header, TextStyle::Quoted, settings, "(", ",", ")"), .betweenRows = ","};
    });
    const auto readRow = [](std::string_view& text, Fields& fields) {
        text.remove_prefix(std::min(text.find_first_not_of(",; \t\r\n"), text.size()));
        if (text.empty()) return;
        const size_t end = text.front() == '(' ? readTuple(text, 0, fields) : kNotFound;
        if (end == kNotFound) {
            fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected a row in brackets, but found {}",
                 quote(text.substr(0, 40)));
        }
        text.remove_prefix(end);
    };
    const auto wholeRows = [](std::string_view text) {
        size_t length = 0;
        Fields fields;
        for (size_t end = 0; end != kNotFound; end = readTuple(text, text.find('(', end), fields)) {
            length = end;
            fields.clear();
        }
        return length;
    };
    readByGrammar(format, [=](const Settings& /*settings*/) { return Grammar{TextStyle::Quoted, readRow, wholeRows}; });
    return format;
}

FormatDefinition keysAndValues() {
    FormatDefinition format{.name = "TSKV", .extensions = {"tskv"}, .appendable = true};
    format.write = writeRows([](const Header& header, const Settings& settings) {
        RowSpelling row = separated(header, TextStyle::Escaped, settings, "", "\t", "\n");
        for (RowSpelling::Cell& cell : row.cells) {
            cell.before +=
                absl::StrReplaceAll(spell(header[cell.column].name, TextStyle::Escaped), {{"=", "\\="}}) + "=";
        }
        return RowLayout{.row = std::move(row)};
    });
    const auto readRow = [](std::string_view& text, Fields& fields) {
        for (const std::string_view field : absl::StrSplit(takeLine(text), '\t', absl::SkipEmpty())) {
            const size_t equals = field.find('=');
            if (field == "tskv") continue;
            if (equals == kNotFound || equals == 0)
                fail(ErrorCode::INCORRECT_DATA, "Expected name=value, but found {}", quote(field));
            fields.push_back({.name = field.substr(0, equals), .text = field.substr(equals + 1)});
        }
    };
    readByGrammar(format, [=](const Settings& /*settings*/) { return Grammar{TextStyle::Escaped, readRow}; });
    return format;
}

FormatDefinition lineAsString() {
    FormatDefinition format{.name = "LineAsString", .appendable = true};
    format.write = writeRows([](const Header& header, const Settings& settings) {
        return RowLayout{.row = separated(header, TextStyle::Raw, settings, "", "\t", "\n")};
    });
    const auto readRow = [](std::string_view& text, Fields& fields) { fields.push_back({.text = takeLine(text)}); };
    readByGrammar(format, [=](const Settings& /*settings*/) { return Grammar{TextStyle::Raw, readRow}; });
    format.inferSchema = oneStringColumn("line");
    return format;
}

TextStyle escapingRule(const Settings& settings, std::string_view setting, bool forReading) {
    const std::string rule = settings.text(setting);
    if (rule == "Raw") return TextStyle::Raw;
    if (rule == "Escaped") return TextStyle::Escaped;
    if (rule == "Quoted") return TextStyle::Quoted;
    if (rule == "CSV") return TextStyle::Csv;
    if (rule == "JSON" && !forReading) return TextStyle::Json;
    fail(ErrorCode::NOT_IMPLEMENTED, "{} = '{}' is not supported", setting, rule);
}

Grammar regexpGrammar(const Settings& settings) {
    const auto pattern = std::make_shared<const RE2>(settings.text("format_regexp"), RE2::Quiet);
    if (!pattern->ok() || pattern->NumberOfCapturingGroups() == 0) {
        fail(ErrorCode::CANNOT_COMPILE_REGEXP,
             "format_regexp must be a regular expression with a group for each column");
    }
    const auto readRow = [pattern, skips = settings.flag("format_regexp_skip_unmatched")](std::string_view& text,
                                                                                          Fields& fields) {
        const std::string_view line = takeLine(text);
        std::vector<std::string_view> groups(pattern->NumberOfCapturingGroups() + 1);
        if (pattern->Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(), static_cast<int>(groups.size()))) {
            for (const std::string_view group : std::span(groups).subspan(1)) fields.push_back({.text = group});
        } else if (!skips) {
            fail(ErrorCode::INCORRECT_DATA, "format_regexp does not match {}", quote(line.substr(0, 80)));
        }
    };
    return {escapingRule(settings, "format_regexp_escaping_rule", true), readRow};
}

RowLayout customLayout(const Header& header, const Settings& settings, HeaderLines lines) {
    const TextStyle style = escapingRule(settings, "format_custom_escaping_rule", false);
    const std::string open = settings.text("format_custom_row_before_delimiter");
    const std::string separator = settings.text("format_custom_field_delimiter");
    const std::string close = settings.text("format_custom_row_after_delimiter");
    const std::string between = settings.text("format_custom_row_between_delimiter");
    return {.prefix = settings.text("format_custom_result_before_delimiter") +
                      headerText(header, lines, style, open, separator, close + between),
            .row = separated(header, style, settings, open, separator, close),
            .betweenRows = between,
            .suffix = settings.text("format_custom_result_after_delimiter")};
}

RowLayout markdownLayout(const Header& header, const Settings& settings) {
    std::string prefix = headerText(header, HeaderLines::Names, TextStyle::Escaped, "| ", " | ", " |\n|");
    for (const Field& field : header) prefix += alignsRight(field.type) ? "-:|" : ":-|";
    return {.prefix = prefix + "\n", .row = separated(header, TextStyle::Escaped, settings, "| ", " | ", " |\n")};
}

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back(values());
    formats.push_back(keysAndValues());
    formats.push_back(lineAsString());
    formats.push_back(
        {.name = "Markdown", .aliases = {"MD"}, .extensions = {"md"}, .write = writeRows(markdownLayout)});
    readByGrammar(formats.emplace_back("Regexp"), regexpGrammar);
    for (const auto& [lines, suffix] : kHeaderVariants) {
        formats.push_back(
            {.name = std::string("CustomSeparated") + suffix, .write = writeRows(std::bind_back(customLayout, lines))});
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
