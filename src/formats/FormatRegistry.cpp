#include "formats/FormatRegistry.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/Error.h"
#include "base/Suggestions.h"
#include "formats/Compression.h"

namespace millrace {
namespace {

using Define = void (*)(std::vector<FormatDefinition>&);

std::vector<Define>& families() {
    static std::vector<Define> all;
    return all;
}

bool hasName(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& each) { return absl::EqualsIgnoreCase(each, name); });
}

}  // namespace

SchemaInference oneStringColumn(const char* name) {
    return [name](const ByteSourcePtr& /*source*/, const Settings& /*settings*/) {
        return Header{{.name = name, .type = TypeId::String}};
    };
}

FormatFamily::FormatFamily(Define define) noexcept { families().push_back(define); }

const std::vector<FormatDefinition>& allFormats() {
    static const std::vector<FormatDefinition> kFormats = [] {
        std::vector<FormatDefinition> formats;
        for (const Define define : families()) define(formats);
        return formats;
    }();
    return kFormats;
}

const FormatDefinition& findFormat(std::string_view name) {
    std::vector<std::string_view> names;
    for (const FormatDefinition& format : allFormats()) {
        if (absl::EqualsIgnoreCase(format.name, name) || hasName(format.aliases, name)) return format;
        names.push_back(format.name);
    }
    fail(ErrorCode::UNKNOWN_FORMAT, "Unknown format {}{}", name, didYouMean(name, names));
}

const FormatDefinition& inputFormat(std::string_view name) {
    const FormatDefinition& format = findFormat(name);
    if (!format.read) fail(ErrorCode::FORMAT_IS_NOT_SUITABLE_FOR_INPUT, "Format {} cannot be read", format.name);
    return format;
}

const FormatDefinition& outputFormat(std::string_view name) {
    const FormatDefinition& format = findFormat(name);
    if (!format.write) fail(ErrorCode::FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT, "Format {} cannot be written", format.name);
    return format;
}

const FormatDefinition* formatOfPath(std::string_view path) {
    path = withoutCompressionExtension(path);
    const size_t dot = path.rfind('.');
    if (dot == std::string_view::npos) return nullptr;
    const std::string_view extension = path.substr(dot + 1);
    for (const FormatDefinition& format : allFormats()) {
        if (hasName(format.extensions, extension)) return &format;
    }
    return nullptr;
}

const FormatDefinition& detectFormat(ByteSource& source) {
    constexpr size_t kHeadBytes = 4096;
    std::string_view head = source.peek(kHeadBytes);
    if (head.starts_with("PAR1")) return findFormat("Parquet");
    if (head.starts_with("ARROW1")) return findFormat("Arrow");
    if (head.starts_with("\xFF\xFF\xFF\xFF")) return findFormat("ArrowStream");
    if (head.starts_with("Obj\x01")) return findFormat("Avro");
    const auto isBinary = [](char byte) {
        return !absl::ascii_isprint(byte) && byte != '\t' && byte != '\r' && byte != '\n';
    };
    if (head.starts_with("ORC") && std::ranges::any_of(head.substr(3, 8), isBinary)) return findFormat("ORC");
    if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
    head = absl::StripLeadingAsciiWhitespace(head);
    const std::string_view inArray = head.starts_with('[') ? absl::StripLeadingAsciiWhitespace(head.substr(1)) : head;
    if (inArray.starts_with('{')) return findFormat("JSONEachRow");
    return findFormat(head.substr(0, head.find('\n')).contains('\t') ? "TabSeparated" : "CSV");
}

std::unique_ptr<FormatWriter> makeFormatWriter(std::string_view format, ByteSinkPtr sink, const Header& header,
                                               const Settings& settings) {
    return outputFormat(format).write(std::move(sink), header, settings, false);
}

}  // namespace millrace
