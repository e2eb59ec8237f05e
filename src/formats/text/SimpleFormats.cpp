#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "base/ByteScan.h"
#include "base/Re2.h"
#include "columns/text/Escaping.h"
#include "formats/text/Dialect.h"
#include "formats/text/Display.h"
#include "formats/text/GrammarReader.h"
#include "formats/text/RowWriter.h"
#include "formats/text/SqlLiterals.h"

// The text formats that need only a layout and a grammar: Values, TSKV, LineAsString, Regexp and Markdown.

namespace millrace {
namespace {

std::string_view takeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return absl::StripSuffix(line, "\r");
}

/// Just past the row that opens at `at`, or null if it does not end. `fields` may be null.
const char* readTuple(const char* at, const char* end, GrammarFields* fields) {
    while (at != end && *at != ')') {
        const char* start = at + 1;
        at = endOfSqlLiteral(start, end);
        if (fields != nullptr) fields->push_back({.text = absl::StripAsciiWhitespace({start, at})});
    }
    return at == end ? nullptr : at + 1;
}

FormatDefinition values() {
    FormatDefinition format{.name = "Values", .extensions = {"values"}};
    format.write = writeRows([](const Header& header, const Settings& settings) {
        return RowLayout{.row = separatedRow(header, TextStyle::Quoted, settings, "(", ",", ")"), .betweenRows = ","};
    });
    Grammar grammar{.styles = {TextStyle::Quoted}};
    grammar.readRow = [](std::string_view& text, GrammarFields& fields) {
        text.remove_prefix(std::min(text.find_first_not_of(",; \t\r\n"), text.size()));
        if (text.empty()) return;
        const char* stop = text.front() == '(' ? readTuple(text.begin(), text.end(), &fields) : nullptr;
        if (stop == nullptr) {
            fail(ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected a row in brackets, but found {}",
                 excerpt(text));
        }
        text = {stop, text.end()};
    };
    grammar.wholeRows = [](std::string_view text) {
        const char* whole = text.begin();
        while (const char* stop = readTuple(findByte(whole, text.end(), '('), text.end(), nullptr)) whole = stop;
        return static_cast<size_t>(whole - text.begin());
    };
    readByGrammar(format, [=](const Header& /*schema*/, const Settings& /*settings*/) { return grammar; });
    return format;
}

void readKeysAndValues(std::string_view& text, GrammarFields& fields) {
    const std::string_view line = takeLine(text);
    for (const char* at = line.begin(); at < line.end();) {
        const std::string_view field(at, findByte(at, line.end(), '\t'));
        at = field.end() + 1;
        if (field.empty() || field == "tskv") continue;
        const char* equals = findByte(field.begin(), field.end(), '=', '\\');
        while (equals != field.end() && *equals == '\\') equals = findByte(equals + 2, field.end(), '=', '\\');
        if (equals == field.end() || equals == field.begin())
            fail(ErrorCode::INCORRECT_DATA, "Expected name=value, but found {}", excerpt(field));
        fields.push_back({.name = {field.begin(), equals}, .text = {equals + 1, field.end()}});
    }
}

FormatDefinition keysAndValues() {
    FormatDefinition format{.name = "TSKV", .extensions = {"tskv"}, .appendable = true};
    format.write = writeRows([](const Header& header, const Settings& settings) {
        RowSpelling row = separatedRow(header, TextStyle::Escaped, settings, "", "\t", "\n");
        for (RowSpelling::Cell& cell : row.cells) {
            cell.before +=
                absl::StrReplaceAll(spell(header[cell.column].name, TextStyle::Escaped), {{"=", "\\="}}) + "=";
        }
        return RowLayout{.row = std::move(row)};
    });
    readByGrammar(format, [](const Header& /*schema*/, const Settings& /*settings*/) {
        return Grammar{.styles = {TextStyle::Escaped}, .readRow = readKeysAndValues};
    });
    return format;
}

FormatDefinition lineAsString(HeaderLines lines, std::string_view suffix) {
    FormatDefinition format{.name = fmt::format("LineAsString{}", suffix), .appendable = lines == HeaderLines::None};
    format.write = writeRows([lines](const Header& header, const Settings& settings) {
        return RowLayout{.prefix = headerText(header, lines, TextStyle::Raw, "", "\t", "\n"),
                         .row = separatedRow(header, TextStyle::Raw, settings, "", "\t", "\n")};
    });
    if (lines != HeaderLines::None) return format;
    readByGrammar(format, [](const Header& /*schema*/, const Settings& /*settings*/) {
        const auto readRow = [](std::string_view& text, GrammarFields& fields) {
            fields.push_back({.text = takeLine(text)});
        };
        return Grammar{.readRow = readRow, .hasNulls = false};
    });
    format.inferSchema = oneStringColumn("line");
    return format;
}

Grammar regexpGrammar(const Header& /*schema*/, const Settings& settings) {
    const Re2 pattern(settings.text("format_regexp"));
    if (pattern.groups() == 0) {
        fail(ErrorCode::CANNOT_COMPILE_REGEXP,
             "format_regexp must be a regular expression with a group for each column");
    }
    const auto readRow = [pattern, skips = settings.flag("format_regexp_skip_unmatched")](std::string_view& text,
                                                                                          GrammarFields& fields) {
        const std::string_view line = takeLine(text);
        std::vector<std::string_view> groups(pattern.groups() + 1);
        if (pattern.match(line, 0, Re2::Anchor::Both, groups)) {
            for (const std::string_view group : std::span(groups).subspan(1)) fields.push_back({.text = group});
        } else if (!skips) {
            fail(ErrorCode::INCORRECT_DATA, "format_regexp does not match {}", excerpt(line));
        }
    };
    return {.styles = {styleNamed(settings.text("format_regexp_escaping_rule"))}, .readRow = readRow};
}

RowLayout markdownLayout(const Header& header, const Settings& settings) {
    std::string prefix = headerText(header, HeaderLines::Names, TextStyle::Escaped, "| ", " | ", " |\n|");
    for (const Field& field : header) prefix += alignsRight(field.type) ? "-:|" : ":-|";
    const bool escapes = settings.flag("output_format_markdown_escape_special_characters");
    return {
        .prefix = prefix + "\n",
        .row = separatedRow(header, escapes ? TextStyle::Markdown : TextStyle::Escaped, settings, "| ", " | ", " |\n")};
}

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back(values());
    formats.push_back(keysAndValues());
    formats.push_back(
        {.name = "Markdown", .aliases = {"MD"}, .extensions = {"md"}, .write = writeRows(markdownLayout)});
    readByGrammar(formats.emplace_back("Regexp"), regexpGrammar);
    for (const auto& [lines, suffix] : kHeaderVariants) formats.push_back(lineAsString(lines, suffix));
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
