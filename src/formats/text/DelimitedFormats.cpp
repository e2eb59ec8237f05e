#include "formats/FormatRegistry.h"
#include "formats/text/DelimitedReader.h"
#include "formats/text/RowWriter.h"

namespace millrace {
namespace {

RowLayout layoutOf(const Dialect& dialect, const Header& header, const Settings& settings, bool appending) {
    const bool crlf =
        settings.flag(dialect.isCsv() ? "output_format_csv_crlf_end_of_line" : "output_format_tsv_crlf_end_of_line");
    const bool splitTuples =
        dialect.isCsv() && settings.flag("output_format_csv_serialize_tuple_into_separate_columns");
    const TextStyle style = dialect.fields.style;
    const std::string separator(1, dialect.separator);
    const std::string end = crlf ? "\r\n" : "\n";
    const std::vector<DelimitedField> fields = fieldsOf(header, splitTuples);
    const Header written = headerOf(fields);
    RowSpelling row = separatedRow(written, style, settings, "", separator, end);
    for (auto [cell, field] : std::views::zip(row.cells, fields)) {
        cell.column = field.column;
        cell.path = field.path;
    }
    return {.prefix = appending ? "" : headerText(written, dialect.header, style, "", separator, end),
            .row = std::move(row),
            .showsTotals = true};
}

FormatDefinition delimited(TextStyle style, HeaderLines header) {
    return {
        .appendable = true,
        .inferSchema =
            [=](const ByteSourcePtr& source, const Settings& settings) {
                return inferDelimited(source, Dialect::of(style, header, settings), settings);
            },
        .read =
            [=](const ReadRequest& request, const Settings& settings) {
                return makeDelimitedReader(request, Dialect::of(style, header, settings), settings);
            },
        .write =
            [=](ByteSinkPtr sink, const Header& columns, const Settings& settings, bool appending) {
                const Dialect dialect = Dialect::of(style, header, settings);
                return std::make_unique<RowWriter>(std::move(sink), layoutOf(dialect, columns, settings, appending));
            },
    };
}

void define(std::vector<FormatDefinition>& formats) {
    const auto add = [&](TextStyle style, const std::string& name, const std::vector<std::string>& aliases,
                         const std::vector<std::string>& extensions) {
        for (const auto& [header, suffix] : kHeaderVariants) {
            FormatDefinition& format = formats.emplace_back(delimited(style, header));
            format.name = name + suffix;
            for (const std::string& alias : aliases) format.aliases.push_back(alias + suffix);
            if (header == HeaderLines::None) format.extensions = extensions;
        }
    };
    add(TextStyle::Escaped, "TabSeparated", {"TSV"}, {"tsv", "tab"});
    add(TextStyle::Raw, "TabSeparatedRaw", {"TSVRaw", "Raw"}, {});
    add(TextStyle::Csv, "CSV", {}, {"csv"});
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
