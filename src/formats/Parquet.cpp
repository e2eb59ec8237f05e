#include "base/Module.h"
#include "formats/FormatRegistry.h"

namespace millrace {
namespace {

const FormatDefinition& input() { return moduleExport<FormatDefinition>("parquet", "kParquetInput"); }

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back({
        .name = "Parquet",
        .extensions = {"parquet"},
        .inferSchema = [](const auto&... arguments) { return input().inferSchema(arguments...); },
        .read = [](const auto&... arguments) { return input().read(arguments...); },
    });
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
