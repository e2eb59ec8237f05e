#include "storage/file/FileTable.h"

#include <absl/strings/ascii.h>

#include "base/UserFiles.h"
#include "storage/file/ObjectTable.h"
#include "storage/outside/Secrets.h"

namespace millrace {
namespace {

ObjectLocation streamLocation(const ByteSourcePtr& source) {
    return singleObject({.engine = "File", .isRepeatable = false}, source->name(), [source] { return source; });
}

TablePtr fileFunction(const TableFunctionCall& function) {
    OutsideCall call = OutsideCall::of(function);
    if (!function.arguments.empty() && !function.arguments[0]->type.isText() && !call.named.contains("path"))
        fail(ErrorCode::BAD_ARGUMENTS, "The path of a file is a string, not {}", function.arguments[0]->type);
    const std::string path = call.require("path");
    refuseUrl(path);
    checkUserFile(path);
    ObjectLocation location =
        path == "-" ? streamLocation(standardInputSource()) : ObjectLocation{localFiles(call.settings), path};
    return makeObjectTable(std::move(location), std::move(call));
}

TablePtr formatFunction(const TableFunctionCall& function) {
    OutsideCall call = OutsideCall::of(function);
    if (call.arguments.empty() || call.arguments.size() > 3)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Write format([format, [structure,]] data)");
    if (!function.arguments[call.arguments.size() - 1]->type.isText())
        fail(ErrorCode::BAD_ARGUMENTS, "The data of format() must be a string");
    const auto open = [data = std::move(call.arguments.back())] { return memorySource(data); };
    call.arguments.pop_back();
    return makeObjectTable(singleObject({.engine = "File"}, "the inline data", open), std::move(call));
}

const TableFunction kFile("file", fileFunction);
const TableFunction kFormat("format", formatFunction);

}  // namespace

void refuseUrl(std::string_view path) {
    const size_t scheme = path.find("://");
    if (scheme == std::string_view::npos || !std::ranges::all_of(path.substr(0, scheme), absl::ascii_isalnum)) return;
    fail(ErrorCode::BAD_ARGUMENTS, "{} is a URL, and not the path of a file: use url() or s3()", hideUrlSecrets(path));
}

TablePtr makeFileTable(const std::string& path, FileTableOptions options, const Settings& settings) {
    return makeObjectTable({localFiles(settings), path}, std::move(options), settings);
}

TablePtr makeStreamTable(const ByteSourcePtr& source, FileTableOptions options, const Settings& settings) {
    return makeObjectTable(streamLocation(source), std::move(options), settings);
}

}  // namespace millrace
