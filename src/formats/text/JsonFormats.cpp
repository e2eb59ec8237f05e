#include <fmt/ranges.h>

#include "formats/text/Display.h"
#include "formats/text/GrammarReader.h"
#include "formats/text/JsonReader.h"
#include "formats/text/RowWriter.h"

namespace millrace {
namespace {

using Frame = JsonShape::Frame;

struct Punctuation {
    std::string open;
    std::string separator;
    /// After a member's name. Empty for a row that is an array.
    std::string colon;
    std::string close;
};

Punctuation oneLine(bool compact, const std::string& before, const std::string& after) {
    if (compact) return {.open = before + "[", .separator = ", ", .close = "]" + after};
    return {.open = before + "{", .separator = ",", .colon = ":", .close = "}" + after};
}

RowSpelling spellingOf(const Header& header, const Punctuation& marks, bool strings, const Settings& settings) {
    TextOptions options = TextOptions::fromSettings(settings);
    options.nullText = kDisplayedNull;
    RowSpelling row{.end = marks.close, .inJsonStrings = strings};
    for (const Field& field : header) {
        const std::string name = marks.colon.empty() ? "" : spell(field.name, TextStyle::Json) + marks.colon;
        row.cells.push_back({.before = (row.cells.empty() ? marks.open : marks.separator) + name,
                             .writer = ValueWriter(field.type, strings ? TextStyle::Raw : TextStyle::Json, options),
                             .column = row.cells.size()});
    }
    return row;
}

/// A document up to the value of its "data".
std::string documentStart(const Header& header) {
    std::vector<std::string> columns;
    for (const Field& field : header) {
        columns.push_back(fmt::format("\t\t{{\n\t\t\t\"name\": {},\n\t\t\t\"type\": {}\n\t\t}}",
                                      spell(field.name, TextStyle::Json), spell(field.type.name(), TextStyle::Json)));
    }
    return fmt::format("{{\n\t\"meta\":\n\t[\n{}\n\t],\n\n\t\"data\":\n", fmt::join(columns, ",\n"));
}

/// One object, with the columns, the rows and what else is known.
class DocumentWriter final : public RowWriter {
public:
    DocumentWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const JsonShape& shape)
        : RowWriter(std::move(sink), {.prefix = documentStart(header) + "\t[\n",
                                      .row = indented(header, shape, "\t\t", "\t\t", settings),
                                      .betweenRows = ",\n",
                                      .onlyUtf8 = true}),
          totals_(indented(header, shape, shape.compact ? " " : "\n\t", "\t", settings)),
          extreme_(indented(header, shape, shape.compact ? " " : "\n\t\t", "\t\t", settings)) {}

    void writeTotals(const Chunk& totals) override { after_ += ",\n\n\t\"totals\":" + totals_.text(totals, 0); }

    void writeExtremes(const Chunk& extremes) override {
        after_ += fmt::format(",\n\n\t\"extremes\":\n\t{{\n\t\t\"min\":{},\n\t\t\"max\":{}\n\t}}",
                              extreme_.text(extremes, 0), extreme_.text(extremes, 1));
    }

    void setRowsBeforeLimit(UInt64 rows) override {
        beforeLimit_ = fmt::format(",\n\n\t\"rows_before_limit_at_least\": {}", rows);
    }

    void finish() override {
        put(fmt::format("\n\t]{},\n\n\t\"rows\": {}{}\n}}\n", after_, rowsWritten(), beforeLimit_));
        RowWriter::finish();
    }

private:
    static RowSpelling indented(const Header& header, const JsonShape& shape, const std::string& lead,
                                const std::string& indent, const Settings& settings) {
        const std::string line = "\n" + indent;
        const Punctuation object{
            .open = lead + "{" + line + "\t", .separator = "," + line + "\t", .colon = ": ", .close = line + "}"};
        return spellingOf(header, shape.compact ? oneLine(true, lead, "") : object, shape.strings, settings);
    }

    RowSpelling totals_;
    RowSpelling extreme_;
    std::string after_;
    std::string beforeLimit_;
};

/// Keeps each column's text until the end.
class ColumnsWriter final : public FormatWriter {
public:
    ColumnsWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const JsonShape& shape)
        : sink_(std::move(sink)),
          header_(header),
          shape_(shape),
          texts_(header.size()),
          cells_(spellingOf(header, {}, false, settings).cells) {}

    void write(const Chunk& chunk) override {
        for (const RowSpelling::Cell& cell : cells_) {
            RowSpelling{.cells = {cell}}.write(chunk, 0, chunk.rows(), ", ", texts_[cell.column]);
        }
        rows_ += chunk.rows();
    }

    void finish() override {
        const bool document = shape_.frame == Frame::ColumnsDocument;
        const std::string indent = document ? "\t" : "";
        sink_->write((document ? documentStart(header_) : "") + indent + (shape_.compact ? "[" : "{"));
        for (size_t i = 0; i < header_.size(); ++i) {
            const std::string name = shape_.compact ? "" : spell(header_[i].name, TextStyle::Json) + ": ";
            sink_->write(fmt::format("{}\n\t{}{}[", i == 0 ? "" : "],", indent, name));
            sink_->write(std::string_view(texts_[i]).substr(rows_ == 0 ? 0 : 2));
        }
        const std::string end = document ? fmt::format(",\n\n\t\"rows\": {}\n}}", rows_) : "";
        sink_->write(fmt::format("]\n{}{}{}\n", indent, shape_.compact ? ']' : '}', end));
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    Header header_;
    JsonShape shape_;
    std::vector<PodVector<char>> texts_;
    std::vector<RowSpelling::Cell> cells_;
    size_t rows_ = 0;
};

/// One object, whose keys number the rows.
class NumberedRowsWriter final : public FormatWriter {
public:
    NumberedRowsWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : sink_(std::move(sink)), row_(spellingOf(header, oneLine(false, "", ""), false, settings)) {}

    void write(const Chunk& chunk) override {
        PodVector<char> out;
        for (size_t row = 0; row < chunk.rows(); ++row, ++rows_) {
            row_.write(chunk, row, row + 1, fmt::format("{}\n\t\"row_{}\": ", rows_ == 0 ? '{' : ',', rows_ + 1), out);
        }
        sink_->write(std::string_view(out));
    }

    void finish() override {
        sink_->write(rows_ == 0 ? "{\n\n}\n" : "\n}\n");
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    RowSpelling row_;
    size_t rows_ = 0;
};

RowLayout rowsLayout(const Header& header, const Settings& settings, const JsonShape& shape, bool appending) {
    const bool inArray = !shape.compact && settings.flag("output_format_json_array_of_rows");
    RowSpelling row = spellingOf(header, oneLine(shape.compact, "", inArray ? "" : "\n"), shape.strings, settings);
    if (inArray) return {.prefix = "[\n", .row = std::move(row), .betweenRows = ",\n", .suffix = "\n]\n"};
    return {.prefix = appending ? "" : headerText(header, shape.header, TextStyle::Json, "[", ", ", "]\n"),
            .row = std::move(row)};
}

FormatDefinition jsonFormat(std::string name, const JsonShape& shape) {
    FormatDefinition format{.name = std::move(name), .appendable = shape.frame == Frame::Rows};
    readAsJson(format, shape);
    format.write = [shape](ByteSinkPtr sink, const Header& header, const Settings& settings,
                           bool appending) -> std::unique_ptr<FormatWriter> {
        switch (shape.frame) {
            case Frame::Rows:
                return std::make_unique<RowWriter>(std::move(sink), rowsLayout(header, settings, shape, appending));
            case Frame::Document: return std::make_unique<DocumentWriter>(std::move(sink), header, settings, shape);
            case Frame::ObjectOfRows: return std::make_unique<NumberedRowsWriter>(std::move(sink), header, settings);
            default: return std::make_unique<ColumnsWriter>(std::move(sink), header, settings, shape);
        }
    };
    return format;
}

/// Each object, as it is written, is one String.
FormatDefinition jsonAsString() {
    const auto readRow = [](std::string_view& text, std::vector<GrammarField>& fields) {
        JsonCursor cursor(text);
        if (findJsonRow(cursor, false)) fields.push_back({.text = cursor.value()});
        text = {cursor.position(), text.end()};
    };
    FormatDefinition format{.name = "JSONAsString"};
    readByGrammar(format, [=](const Settings& /*settings*/) {
        return Grammar{TextStyle::Raw, readRow, [](std::string_view text) { return wholeJsonRows(text, false); }};
    });
    format.inferSchema = oneStringColumn("json");
    return format;
}

void define(std::vector<FormatDefinition>& formats) {
    const auto add = [&](std::string name, const JsonShape& shape) -> FormatDefinition& {
        return formats.emplace_back(jsonFormat(std::move(name), shape));
    };
    FormatDefinition& lines = add("JSONEachRow", {});
    lines.aliases = {"JSONLines", "JSONL", "NDJSON"};
    lines.extensions = {"jsonl", "ndjson"};
    add("JSON", {.frame = Frame::Document}).extensions = {"json"};
    add("JSONStrings", {.frame = Frame::Document, .strings = true});
    add("JSONStringsEachRow", {.strings = true});
    for (const bool strings : {false, true}) {
        const char* base = strings ? "JSONCompactStrings" : "JSONCompact";
        add(base, {.frame = Frame::Document, .compact = true, .strings = strings});
        for (const auto& [header, suffix] : kHeaderVariants) {
            add(fmt::format("{}EachRow{}", base, suffix), {.compact = true, .strings = strings, .header = header});
        }
    }
    add("JSONObjectEachRow", {.frame = Frame::ObjectOfRows});
    add("JSONColumns", {.frame = Frame::Columns});
    add("JSONCompactColumns", {.frame = Frame::Columns, .compact = true});
    add("JSONColumnsWithMetadata", {.frame = Frame::ColumnsDocument});
    formats.push_back(jsonAsString());
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
