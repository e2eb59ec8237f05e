#include "server/console/Console.h"

namespace millrace {
namespace {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// clang-format off
constexpr unsigned char kPage[] = {
#embed "index.html"
};
constexpr unsigned char kStyle[] = {
#embed "../../../third_party/uplot/uPlot.min.css" suffix(, '\n', )
#embed "console.css"
};
constexpr unsigned char kLibraries[] = {
#embed "../../../third_party/prism/prism-core.min.js" suffix(, '\n', )
#embed "../../../third_party/prism/prism-sql.min.js" suffix(, '\n', )
#embed "../../../third_party/uplot/uPlot.iife.min.js" suffix(, '\n', )
#embed "../../../third_party/dagre/dagre.min.js"
};
constexpr unsigned char kEditor[] = {
#embed "../../../third_party/codejar/codejar.js"
};
constexpr unsigned char kConsole[] = {
#embed "console.js"
};
constexpr unsigned char kCommon[] = {
#embed "common.js"
};
constexpr unsigned char kChart[] = {
#embed "chart.js"
};
constexpr unsigned char kPipeline[] = {
#embed "pipeline.js"
};
// clang-format on
#pragma clang diagnostic pop

struct EmbeddedFile {
    std::string_view path;
    std::string_view type;
    std::span<const unsigned char> bytes;
};

constexpr auto kFiles = std::to_array<EmbeddedFile>({
    {"/play", "text/html", kPage},
    {"/play/console.css", "text/css", kStyle},
    {"/play/libraries.js", "text/javascript", kLibraries},
    {"/play/codejar.js", "text/javascript", kEditor},
    {"/play/console.js", "text/javascript", kConsole},
    {"/play/common.js", "text/javascript", kCommon},
    {"/play/chart.js", "text/javascript", kChart},
    {"/play/pipeline.js", "text/javascript", kPipeline},
});

/// The page runs only these files, talks only to this server, and cannot be put inside another page.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";

}  // namespace

bool writeConsoleFile(std::string_view path, HttpResponse& response) {
    const auto* file = std::ranges::find(kFiles, path, &EmbeddedFile::path);
    if (file == kFiles.end()) return false;
    response.contentType = fmt::format("{}; charset=UTF-8", file->type);
    response.addHeader("Content-Security-Policy", kPolicy);
    response.addHeader("Cache-Control", "no-cache");
    response.write({reinterpret_cast<const char*>(file->bytes.data()), file->bytes.size()});
    return true;
}

}  // namespace millrace
