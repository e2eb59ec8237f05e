#include "formats/FormatRegistry.h"
#include "formats/text/RowWriter.h"

namespace millrace {
namespace {

std::unique_ptr<FormatWriter> write(ByteSinkPtr sink, const Header& header, const Settings& settings,
                                    bool /*appending*/) {
    const TextOptions options = TextOptions::fromSettings(settings);
    RowSpelling row{.end = ")"};
    for (const Field& field : header) {
        row.cells.push_back({.before = row.cells.empty() ? "(" : ",",
                             .writer = ValueWriter(field.type, TextStyle::Quoted, options),
                             .column = row.cells.size()});
    }
    return std::make_unique<RowWriter>(std::move(sink), RowLayout{.row = std::move(row), .betweenRows = ","});
}

void define(std::vector<FormatDefinition>& formats) { formats.push_back({.name = "Values", .write = write}); }

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
