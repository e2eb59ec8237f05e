#include <fmt/ranges.h>

#include "formats/text/GrammarReader.h"
#include "formats/text/JsonReader.h"
#include "formats/text/RowWriter.h"
#include "formats/text/Statistics.h"

namespace millrace {
namespace {

using Frame = JsonShape::Frame;

struct Punctuation {
    std::string open;
    std::string separator;
    /// After a member's name. Empty for a row that is an array.
    std::string colon;
    std::string close;
    /// For nested values, if members have lines of their own: one level, and the levels of a member's line.
    std::string indent;
    size_t depth = 0;
};

Punctuation oneLine(bool compact, const std::string& before, const std::string& after) {
    if (compact) return {.open = before + "[", .separator = ", ", .close = "]" + after};
    return {.open = before + "{", .separator = ",", .colon = ":", .close = "}" + after};
}

/// An object whose braces stand at `depth`.
Punctuation manyLines(const std::string& lead, const std::string& indent, size_t depth, const std::string& after) {
    std::string line = "\n";
    for (size_t level = 0; level < depth; ++level) line += indent;
    return {.open = lead + "{" + line + indent,
            .separator = "," + line + indent,
            .colon = ": ",
            .close = line + "}" + after,
            .indent = indent,
            .depth = depth + 1};
}

RowSpelling spellingOf(const Header& header, const Punctuation& marks, bool strings, const Settings& settings) {
    TextOptions options = TextOptions::fromSettings(settings);
    options.nullText = kDisplayedNull;
    options.jsonIndent = settings.flag("output_format_json_pretty_print") ? marks.indent : "";
    options.jsonDepth = marks.depth;
    RowSpelling row{.end = marks.close};
    if (strings) row.asString.emplace(TypeId::String, TextStyle::Json, options);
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

/// A row of a document, which stands at `depth` after `lead`.
RowSpelling documentRow(const Header& header, const JsonShape& shape, const std::string& lead, size_t depth,
                        const Settings& settings) {
    return spellingOf(header, shape.compact ? oneLine(true, lead, "") : manyLines(lead, "\t", depth, ""), shape.strings,
                      settings);
}

/// What follows the value of a document's "data".
class DocumentEnd {
public:
    DocumentEnd(Header header, const JsonShape& shape, Settings settings)
        : header_(std::move(header)), shape_(shape), settings_(std::move(settings)) {}

    void addTotals(const Chunk& totals) {
        after_ += ",\n\n\t\"totals\":" +
                  documentRow(header_, shape_, shape_.compact ? " " : "\n\t", 1, settings_).text(totals, 0);
    }

    void addExtremes(const Chunk& extremes) {
        const RowSpelling row = documentRow(header_, shape_, shape_.compact ? " " : "\n\t\t", 2, settings_);
        after_ += fmt::format(",\n\n\t\"extremes\":\n\t{{\n\t\t\"min\":{},\n\t\t\"max\":{}\n\t}}",
                              row.text(extremes, 0), row.text(extremes, 1));
    }

    void addRowsBeforeLimit(UInt64 rows) {
        beforeLimit_ = fmt::format(",\n\n\t\"rows_before_limit_at_least\": {}", rows);
    }

    std::string text(size_t rows) const {
        std::string text = fmt::format("{},\n\n\t\"rows\": {}{}", after_, rows, beforeLimit_);
        if (settings_.flag("output_format_write_statistics")) {
            const Statistics statistics = meter_.read();
            text += fmt::format(
                ",\n\n\t\"statistics\":\n\t{{\n\t\t\"elapsed\": {},\n\t\t\"rows_read\": {},\n\t\t\"bytes_read\": "
                "{}\n\t}}",
                statistics.seconds, statistics.rows, statistics.bytes);
        }
        return text + "\n}\n";
    }

private:
    Header header_;
    JsonShape shape_;
    Settings settings_;
    StatisticsMeter meter_;
    std::string after_;
    std::string beforeLimit_;
};

/// One object, with the columns, the rows and what else is known.
class DocumentWriter final : public RowWriter {
public:
    DocumentWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const JsonShape& shape)
        : RowWriter(std::move(sink), {.prefix = documentStart(header) + "\t[\n",
                                      .row = documentRow(header, shape, "\t\t", 2, settings),
                                      .betweenRows = ",\n",
                                      .onlyUtf8 = true}),
          end_(header, shape, settings) {}

    void writeTotals(const Chunk& totals) override { end_.addTotals(totals); }
    void writeExtremes(const Chunk& extremes) override { end_.addExtremes(extremes); }
    void setRowsBeforeLimit(UInt64 rows) override { end_.addRowsBeforeLimit(rows); }

    void finish() override {
        put("\n\t]" + end_.text(rowsWritten()));
        RowWriter::finish();
    }

private:
    DocumentEnd end_;
};

/// A line for each event: the columns, a row, the totals, and at the end the progress.
class EventWriter final : public RowWriter {
public:
    EventWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const JsonShape& shape)
        : RowWriter(std::move(sink),
                    {.prefix = metaEvent(header),
                     .row = spellingOf(header, oneLine(shape.compact, "{\"row\":", "}\n"), shape.strings, settings)}),
          values_(spellingOf(header, oneLine(shape.compact, "", ""), shape.strings, settings)) {}

    void writeTotals(const Chunk& totals) override { putEvent("totals", values_.text(totals, 0)); }

    void writeExtremes(const Chunk& extremes) override {
        putEvent("min", values_.text(extremes, 0));
        putEvent("max", values_.text(extremes, 1));
    }

    void setRowsBeforeLimit(UInt64 rows) override { beforeLimit_ = rows; }

    void finish() override {
        const Statistics done = meter_.read();
        putEvent("progress",
                 fmt::format(R"({{"read_rows":"{}","read_bytes":"{}","total_rows_to_read":"{}","elapsed_ns":"{}"}})",
                             done.rows, done.bytes, done.rowsToRead, done.nanoseconds));
        if (beforeLimit_) putEvent("rows_before_limit_at_least", fmt::to_string(*beforeLimit_));
        RowWriter::finish();
    }

private:
    static std::string metaEvent(const Header& header) {
        std::string text = R"({"meta":[)";
        for (const Field& field : header) {
            text += fmt::format(R"({}{{"name":{},"type":{}}})", &field == header.data() ? "" : ",",
                                spell(field.name, TextStyle::Json), spell(field.type.name(), TextStyle::Json));
        }
        return text + "]}\n";
    }

    void putEvent(std::string_view name, std::string_view value) { put(fmt::format("{{\"{}\":{}}}\n", name, value)); }

    RowSpelling values_;
    StatisticsMeter meter_;
    std::optional<UInt64> beforeLimit_;
};

/// Keeps each column's text until the end.
class ColumnsWriter final : public FormatWriter {
public:
    ColumnsWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, const JsonShape& shape)
        : sink_(std::move(sink)),
          header_(header),
          shape_(shape),
          texts_(header.size()),
          cells_(spellingOf(header, {}, false, settings).cells),
          end_(header, shape, settings) {}

    void write(const Chunk& chunk) override {
        for (const RowSpelling::Cell& cell : cells_) {
            RowSpelling{.cells = {cell}}.write(chunk, 0, chunk.rows(), ", ", texts_[cell.column]);
        }
        rows_ += chunk.rows();
    }

    void writeTotals(const Chunk& totals) override { end_.addTotals(totals); }
    void writeExtremes(const Chunk& extremes) override { end_.addExtremes(extremes); }
    void setRowsBeforeLimit(UInt64 rows) override { end_.addRowsBeforeLimit(rows); }

    void finish() override {
        const bool document = shape_.frame == Frame::ColumnsDocument;
        const std::string indent = document ? "\t" : "";
        sink_->write((document ? documentStart(header_) : "") + indent + (shape_.compact ? "[" : "{"));
        for (size_t i = 0; i < header_.size(); ++i) {
            const std::string name = shape_.compact ? "" : spell(header_[i].name, TextStyle::Json) + ": ";
            sink_->write(fmt::format("{}\n\t{}{}[", i == 0 ? "" : "],", indent, name));
            sink_->write(std::string_view(texts_[i]).substr(rows_ == 0 ? 0 : 2));
        }
        sink_->write(fmt::format("]\n{}{}{}", indent, shape_.compact ? ']' : '}', document ? end_.text(rows_) : "\n"));
        sink_->finish();
    }

private:
    ByteSinkPtr sink_;
    Header header_;
    JsonShape shape_;
    std::vector<PodVector<char>> texts_;
    std::vector<RowSpelling::Cell> cells_;
    DocumentEnd end_;
    size_t rows_ = 0;
};

/// One object, whose keys are a column's values, or else number the rows.
class KeyedRowsWriter final : public FormatWriter {
public:
    KeyedRowsWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : key_(keyColumn(header, settings)),
          rows_(std::move(sink), layout(header, key_, settings)),
          numbered_(key_ == header.size()) {}

    void write(const Chunk& chunk) override {
        if (!numbered_) return rows_.write(chunk);
        PodVector<UInt64> numbers(chunk.rows());
        std::ranges::iota(numbers, count_ + 1);
        count_ += chunk.rows();
        Columns columns = chunk.columns();
        columns.push_back(Column::fixed(std::move(numbers)));
        rows_.write(Chunk(std::move(columns), chunk.rows()));
    }

    void finish() override { rows_.finish(); }

private:
    /// One past the columns for the row's number.
    static size_t keyColumn(const Header& header, const Settings& settings) {
        const std::string name = settings.text("format_json_object_each_row_column_for_object_name");
        if (name.empty()) return header.size();
        const std::optional<size_t> column = findColumnNamed(header, name);
        if (!column || header[*column].type.bare() != TypeId::String || header[*column].type.isNullable()) {
            fail(ErrorCode::BAD_ARGUMENTS, "The rows' keys must be a String column, and {} is not one of ({})", name,
                 describe(header));
        }
        return *column;
    }

    static RowLayout layout(Header header, size_t key, const Settings& settings) {
        const bool numbered = key == header.size();
        if (!numbered) header.erase(header.begin() + static_cast<Int64>(key));
        RowSpelling row = spellingOf(header, oneLine(false, numbered ? "\": " : ": ", ""), false, settings);
        if (header.empty()) row.end = ": {}";
        for (RowSpelling::Cell& cell : row.cells) cell.column += cell.column >= key ? 1 : 0;
        const ValueWriter writer(numbered ? TypeId::UInt64 : TypeId::String, TextStyle::Json);
        row.cells.insert(row.cells.begin(), {.before = numbered ? "\t\"row_" : "\t", .writer = writer, .column = key});
        return {.prefix = "{\n", .row = std::move(row), .betweenRows = ",\n", .suffix = "\n}\n"};
    }

    size_t key_;
    RowWriter rows_;
    bool numbered_;
    size_t count_ = 0;
};

RowLayout rowsLayout(const Header& header, const Settings& settings, const JsonShape& shape, bool appending) {
    const bool inArray = !shape.compact && settings.flag("output_format_json_array_of_rows");
    const std::string after = inArray ? "" : "\n";
    const Punctuation marks = shape.pretty ? manyLines("", "    ", 0, after) : oneLine(shape.compact, "", after);
    RowLayout layout{.row = spellingOf(header, marks, shape.strings, settings),
                     .onlyUtf8 = settings.flag("output_format_json_validate_utf8")};
    if (inArray) {
        if (appending) fail(ErrorCode::CANNOT_APPEND_TO_FILE, "Rows cannot be added to a JSON array");
        layout.prefix = "[\n";
        layout.betweenRows = ",\n";
        layout.suffix = "\n]\n";
    } else if (!appending) {
        layout.prefix = headerText(header, shape.header, TextStyle::Json, "[", ", ", "]\n");
    }
    return layout;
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
            case Frame::ObjectOfRows: return std::make_unique<KeyedRowsWriter>(std::move(sink), header, settings);
            default: return std::make_unique<ColumnsWriter>(std::move(sink), header, settings, shape);
        }
    };
    return format;
}

/// Each object, as it is written, is one String.
FormatDefinition jsonAsString() {
    const auto readRow = [](std::string_view& text, GrammarFields& fields) {
        JsonCursor cursor(text);
        if (findJsonRow(cursor, false)) fields.push_back({.text = cursor.value()});
        text = {cursor.position(), text.end()};
    };
    FormatDefinition format{.name = "JSONAsString"};
    readByGrammar(format, [=](const Header& /*schema*/, const Settings& /*settings*/) {
        return Grammar{.readRow = readRow,
                       .wholeRows = [](std::string_view text) { return wholeJsonRows(text, false); },
                       .hasNulls = false};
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
    for (const bool compact : {false, true}) {
        for (const bool strings : {false, true}) {
            const auto write = [=](ByteSinkPtr sink, const Header& header, const Settings& settings,
                                   bool /*appending*/) {
                return std::make_unique<EventWriter>(std::move(sink), header, settings,
                                                     JsonShape{.compact = compact, .strings = strings});
            };
            formats.push_back(
                {.name = fmt::format("JSON{}{}EachRowWithProgress", compact ? "Compact" : "", strings ? "Strings" : ""),
                 .write = write});
        }
    }
    add("PrettyJSONEachRow", {.pretty = true}).aliases = {"PrettyJSONLines", "PrettyNDJSON"};
    add("JSONObjectEachRow", {.frame = Frame::ObjectOfRows});
    add("JSONColumns", {.frame = Frame::Columns});
    add("JSONCompactColumns", {.frame = Frame::Columns, .compact = true});
    add("JSONColumnsWithMetadata", {.frame = Frame::ColumnsDocument});
    formats.push_back(jsonAsString());
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
