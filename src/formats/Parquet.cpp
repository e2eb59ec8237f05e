#include "base/Module.h"
#include "formats/FormatRegistry.h"

namespace millrace {
namespace {

const FormatDefinition& input() { return moduleExport<FormatDefinition>("parquet", "kParquetInput"); }
const FormatDefinition& output() { return moduleExport<FormatDefinition>("parquet", "kParquetOutput"); }

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back({
        .name = "Parquet",
        .extensions = {"parquet"},
        .inferSchema = [](const auto&... arguments) { return input().inferSchema(arguments...); },
        .read = [](const auto&... arguments) { return input().read(arguments...); },
        .write = [](const auto&... arguments) { return output().write(arguments...); },
    });
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
