#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "expression/FunctionRegistry.h"
#include "formats/FormatRegistry.h"

namespace millrace {
namespace {

ExprPtr bindFormatRow(Call& call) {
    const FormatDefinition& format = outputFormat(call.constantString(0));
    Header header;
    for (size_t i = 1; i < call.size(); ++i) {
        header.push_back(
            {.name = call[i]->isColumn() ? call[i]->columnName : describe(*call[i]), .type = call[i]->type});
    }
    const bool keepsNewline = call.name() == "formatRow";
    return call.returns(
        TypeId::String, [&format, header, keepsNewline, settings = call.settings()](const KernelInput& input) {
            const Columns values(input.columns.begin() + 1, input.columns.end());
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
