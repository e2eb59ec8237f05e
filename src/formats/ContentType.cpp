#include "formats/ContentType.h"

namespace millrace {

std::string_view contentTypeOf(std::string_view format) {
    if (format.starts_with("JSON"))
        return format.contains("EachRow") ? "application/x-ndjson; charset=UTF-8" : "application/json; charset=UTF-8";
    if (format.starts_with("CSV")) return "text/csv; charset=UTF-8";
    if (format.starts_with("TabSeparated")) return "text/tab-separated-values; charset=UTF-8";
    constexpr auto kBinary = std::to_array<std::string_view>(
        {"Native", "Parquet", "RowBinary", "Arrow", "ORC", "Avro", "MsgPack", "Protobuf", "CapnProto"});
    const bool isBinary =
        std::ranges::any_of(kBinary, [&](std::string_view start) { return format.starts_with(start); });
    return isBinary ? "application/octet-stream" : "text/plain; charset=UTF-8";
}

}  // namespace millrace
