#include <absl/strings/ascii.h>

#include "formats/text/RowWriter.h"
#include "formats/text/Statistics.h"

namespace millrace {
namespace {

std::string_view tagOf(const std::string& name) {
    const auto fits = [](char letter) {
        return absl::ascii_isalnum(letter) || letter == '_' || letter == '-' || letter == '.';
    };
    const bool valid =
        !name.empty() && (absl::ascii_isalpha(name[0]) || name[0] == '_') && std::ranges::all_of(name, fits);
    return valid ? std::string_view(name) : "field";
}

/// An element with a line for each value.
RowSpelling element(std::string_view name, const std::string& indent, const Header& header, const Settings& settings) {
    const TextOptions options = TextOptions::fromSettings(settings);
    RowSpelling row{.end = fmt::format("{}<{}>\n", indent, name)};
    for (const Field& field : header) {
        row.cells.push_back({.before = fmt::format("{}{}\t<{}>", row.end, indent, tagOf(field.name)),
                             .writer = ValueWriter(field.type, TextStyle::Xml, options),
                             .column = row.cells.size()});
        row.end = fmt::format("</{}>\n", tagOf(field.name));
    }
    row.end += fmt::format("{}</{}>\n", indent, name);
    return row;
}

std::string documentStart(const Header& header) {
    std::string text = "<?xml version='1.0' encoding='UTF-8' ?>\n<result>\n\t<meta>\n\t\t<columns>\n";
    for (const Field& field : header) {
        text += fmt::format("\t\t\t<column>\n\t\t\t\t<name>{}</name>\n\t\t\t\t<type>{}</type>\n\t\t\t</column>\n",
                            spell(field.name, TextStyle::Xml), spell(field.type.name(), TextStyle::Xml));
    }
    return text + "\t\t</columns>\n\t</meta>\n\t<data>\n";
}

class XmlWriter final : public RowWriter {
public:
    XmlWriter(ByteSinkPtr sink, const Header& header, const Settings& settings)
        : RowWriter(
              std::move(sink),
              {.prefix = documentStart(header), .row = element("row", "\t\t", header, settings), .onlyUtf8 = true}),
          header_(header),
          settings_(settings) {}

    void writeTotals(const Chunk& totals) override {
        after_ += element("totals", "\t", header_, settings_).text(totals, 0);
    }

    void writeExtremes(const Chunk& extremes) override {
        after_ += fmt::format("\t<extremes>\n{}{}\t</extremes>\n",
                              element("min", "\t\t", header_, settings_).text(extremes, 0),
                              element("max", "\t\t", header_, settings_).text(extremes, 1));
    }

    void setRowsBeforeLimit(UInt64 rows) override {
        beforeLimit_ = fmt::format("\t<rows_before_limit_at_least>{}</rows_before_limit_at_least>\n", rows);
    }

    void finish() override {
        put(fmt::format("\t</data>\n{}\t<rows>{}</rows>\n{}", after_, rowsWritten(), beforeLimit_));
        if (settings_.flag("output_format_write_statistics")) {
            const Statistics statistics = meter_.read();
            put(
                fmt::format("\t<statistics>\n\t\t<elapsed>{}</elapsed>\n\t\t<rows_read>{}</"
                            "rows_read>\n\t\t<bytes_read>{}</bytes_read>\n\t</statistics>\n",
                            statistics.seconds, statistics.rows, statistics.bytes));
        }
        put("</result>\n");
        RowWriter::finish();
    }

private:
    Header header_;
    Settings settings_;
    StatisticsMeter meter_;
    std::string after_;
    std::string beforeLimit_;
};

void define(std::vector<FormatDefinition>& formats) {
    const auto write = [](ByteSinkPtr sink, const Header& header, const Settings& settings, bool /*appending*/) {
        return std::make_unique<XmlWriter>(std::move(sink), header, settings);
    };
    formats.push_back({.name = "XML", .extensions = {"xml"}, .write = write});
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
