#include "formats/ModuleFormat.h"

namespace millrace {
namespace {

void define(std::vector<FormatDefinition>& formats) {
    formats.push_back(inModule("parquet", {.name = "Parquet", .extensions = {"parquet"}}));
    formats.push_back(inModule("arrow", {.name = "Arrow", .extensions = {"arrow", "feather"}}));
    formats.push_back(inModule("arrow", {.name = "ArrowStream", .extensions = {"arrowstream", "arrows"}}));
    formats.push_back(inModule("orc", {.name = "ORC", .extensions = {"orc"}}));
}

const FormatFamily kFamily(define);

}  // namespace
}  // namespace millrace
