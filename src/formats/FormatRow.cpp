#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/FunctionRegistry.h"
#include "formats/text/RowWriter.h"

namespace millrace {
namespace {

/// The binder has added an array with the name of each argument.
ExprPtr bindFormatRow(Call& call) {
    if (call.size() < 3)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {} takes a format and values", call.name());
    const FormatDefinition& format = outputFormat(call.constantString(0));
    const Value names = call.constant(call.size() - 1);
    Header header;
    for (size_t i = 1; i + 1 < call.size(); ++i)
        header.push_back({.name = names.list().at(i).string(), .type = call[i]->type});
    Settings settings = call.settings();
    settings.set("output_format_write_statistics", "0");
    const bool keepsNewline = call.name() == "formatRow";

    std::string unused;
    if (std::optional<RowSpelling> alone =
            spellingOfLoneRow(*format.write(stringSink(unused), header, settings, false))) {
        if (!keepsNewline && alone->end.ends_with('\n')) alone->end.pop_back();
        return call.returns(TypeId::String, [row = std::move(*alone)](const KernelInput& input) {
            return row.writeEach(Chunk(Columns(input.columns.begin() + 1, input.columns.end() - 1), input.rows));
        });
    }
    return call.returns(TypeId::String, [&format, header, keepsNewline, settings](const KernelInput& input) {
        const Columns values(input.columns.begin() + 1, input.columns.end() - 1);
        ColumnBuilder out(TypeId::String);
        for (size_t row = 0; row < input.rows; ++row) {
            std::string text;
            const std::unique_ptr<FormatWriter> writer = format.write(stringSink(text), header, settings, false);
            writer->write(Chunk(slice(values, row, 1), 1));
            writer->finish();
            if (!keepsNewline && text.ends_with('\n')) text.pop_back();
            out.pushString(text);
        }
        return out.finish();
    });
}

void define(FunctionRegistry& registry) {
    registry.add({"formatRow",
                  "format, x, ...",
                  "The values as one row of an output format.",
                  "formatRow('CSV', 1, 'a') => 1,\"a\"\\n",
                  {2, kAny},
                  bindFormatRow,
                  Nulls::Handle});
    registry.add({"formatRowNoNewline",
                  "format, x, ...",
                  "formatRow without a final newline.",
                  "formatRowNoNewline('CSV', 1, 'a') => 1,\"a\"",
                  {2, kAny},
                  bindFormatRow,
                  Nulls::Handle});
}

const FunctionFamily kFamily("Encoding", define);

}  // namespace
}  // namespace millrace
