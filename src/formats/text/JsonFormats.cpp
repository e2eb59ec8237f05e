#include <fmt/ranges.h>

#include "formats/FormatRegistry.h"
#include "formats/text/Dialect.h"
#include "formats/text/JsonReader.h"
#include "formats/text/RowWriter.h"

namespace millrace {
namespace {

struct Punctuation {
    std::string open;
    std::string separator;
    /// After a member's name. Empty for a row that is an array.
    std::string colon;
    std::string close;
};

RowSpelling spellingOf(const Header& header, const Punctuation& marks, const Settings& settings) {
    const TextOptions options = TextOptions::fromSettings(settings);
    RowSpelling row{.end = marks.close};
    for (const Field& field : header) {
        const std::string name = marks.colon.empty() ? "" : spell(field.name, TextStyle::Json) + marks.colon;
        row.cells.push_back({.before = (row.cells.empty() ? marks.open : marks.separator) + name,
                             .writer = ValueWriter(field.type, TextStyle::Json, options),
                             .column = row.cells.size()});
    }
    return row;
}

/// The JSON and JSONCompact formats: one object, with the columns, the rows and what else is known.
class DocumentWriter final : public RowWriter {
public:
    DocumentWriter(ByteSinkPtr sink, const Header& header, const Settings& settings, bool compact)
        : RowWriter(std::move(sink), {.prefix = prefixOf(header),
                                      .row = spellingOf(header, marks(compact, "\t\t", "\t\t"), settings),
                                      .betweenRows = ",\n"}),
          totals_(spellingOf(header, marks(compact, compact ? " " : "\n\t", "\t"), settings)),
          extreme_(spellingOf(header, marks(compact, compact ? " " : "\n\t\t", "\t\t"), settings)) {}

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
    static Punctuation marks(bool compact, const std::string& lead, const std::string& indent) {
        if (compact) return {.open = lead + "[", .separator = ", ", .close = "]"};
        const std::string line = "\n" + indent;
        return {.open = lead + "{" + line + "\t", .separator = "," + line + "\t", .colon = ": ", .close = line + "}"};
    }

    static std::string prefixOf(const Header& header) {
        std::vector<std::string> columns;
        for (const Field& field : header) {
            columns.push_back(fmt::format("\t\t{{\n\t\t\t\"name\": {},\n\t\t\t\"type\": {}\n\t\t}}",
                                          spell(field.name, TextStyle::Json),
                                          spell(field.type.name(), TextStyle::Json)));
        }
        return fmt::format("{{\n\t\"meta\":\n\t[\n{}\n\t],\n\n\t\"data\":\n\t[\n", fmt::join(columns, ",\n"));
    }

    RowSpelling totals_;
    RowSpelling extreme_;
    std::string after_;
    std::string beforeLimit_;
};

std::unique_ptr<FormatWriter> writeObjects(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                           bool /*appending*/) {
    const Punctuation marks{.open = "{", .separator = ",", .colon = ":", .close = "}\n"};
    return std::make_unique<RowWriter>(std::move(sink), RowLayout{.row = spellingOf(header, marks, settings)});
}

RowLayout arraysLayout(const Header& header, HeaderLines lines, const Settings& settings) {
    RowLayout layout{.row = spellingOf(header, {.open = "[", .separator = ", ", .close = "]\n"}, settings)};
    std::vector<std::string> names;
    std::vector<std::string> types;
    for (const Field& field : header) {
        names.push_back(spell(field.name, TextStyle::Json));
        types.push_back(spell(field.type.name(), TextStyle::Json));
    }
    if (lines != HeaderLines::None) layout.prefix = fmt::format("[{}]\n", fmt::join(names, ", "));
    if (lines == HeaderLines::NamesAndTypes) layout.prefix += fmt::format("[{}]\n", fmt::join(types, ", "));
    return layout;
}

auto documentWriter(bool compact) {
    return [compact](ByteSinkPtr sink, const Header& header, const Settings& settings, bool /*appending*/) {
        return std::make_unique<DocumentWriter>(std::move(sink), header, settings, compact);
    };
}

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back({.name = "JSONEachRow",
                       .aliases = {"JSONLines", "JSONL", "NDJSON"},
                       .extensions = {"jsonl", "ndjson"},
                       .appendable = true,
                       .inferSchema = inferJson,
                       .read = makeJsonReader,
                       .write = writeObjects});
    formats.push_back({.name = "JSON",
                       .extensions = {"json"},
                       .inferSchema = inferJson,
                       .read = makeJsonReader,
                       .write = documentWriter(false)});
    formats.push_back({.name = "JSONCompact", .write = documentWriter(true)});
    for (const auto& [lines, suffix] : kHeaderVariants) {
        const auto write = [lines](ByteSinkPtr sink, const Header& header, const Settings& settings, bool appending) {
            return std::make_unique<RowWriter>(std::move(sink),
                                               arraysLayout(header, appending ? HeaderLines::None : lines, settings));
        };
        formats.push_back({.name = std::string("JSONCompactEachRow") + suffix, .appendable = true, .write = write});
    }
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
