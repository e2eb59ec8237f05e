// url() and the URL engine.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "Download.h"
#include "base/FileSystem.h"
#include "base/Quoting.h"
#include "storage/file/Globs.h"
#include "storage/file/ObjectTable.h"
#include "storage/file/PartitionPaths.h"
#include "storage/outside/Secrets.h"

namespace millrace::http {
namespace {

[[noreturn]] void refuse(Exchange& response, std::string_view name) {
    constexpr size_t kExcerptBytes = 200;
    const std::string excerpt(absl::StripAsciiWhitespace(response.readText(kExcerptBytes)));
    fail(ErrorCode::RECEIVED_ERROR_FROM_REMOTE_IO_SERVER, "{} answered with the HTTP status {}{}", name,
         response.status(), excerpt.empty() ? "" : ": " + quote(excerpt));
}

/// Gathers the body in a temporary file, so that the server hears nothing of a statement that fails.
class Upload final : public ByteSink {
public:
    Upload(Request request, const Limits& limits) : request_(std::move(request)), limits_(limits) {}

    void write(std::string_view bytes) override {
        staged_->write(bytes);
        request_.bodySize += bytes.size();
    }

    void finish() override {
        request_.body = [this](size_t offset, std::span<char> out) { staged_->readAt(offset, out); };
        const ExchangePtr response = send(request_, limits_);
        if (!response->succeeded()) refuse(*response, hideUrlSecrets(request_.url));
    }

private:
    Request request_;
    Limits limits_;
    FilePtr staged_ = FileSystem::local().openTemporary();
};

class UrlStore final : public ObjectStore {
public:
    UrlStore(std::vector<std::string> headers, std::string writeMethod, const Settings& settings)
        : ObjectStore({.engine = "URL", .isRemote = true, .skipEmptySetting = "engine_url_skip_empty_files"}),
          headers_(std::move(headers)),
          writeMethod_(std::move(writeMethod)),
          limits_(Limits::fromSettings(settings)),
          skipsMissing_(settings.flag("http_skip_not_found_url_for_globs")) {}

    std::vector<StoredObject> match(const std::string& pattern) const override {
        const std::vector<std::string> urls = isPattern(pattern) ? expandBraces(pattern) : std::vector{pattern};
        std::vector<StoredObject> objects;
        objects.reserve(urls.size());
        for (const std::string& url : urls)
            objects.push_back({.name = url, .mayBeMissing = skipsMissing_ && urls.size() > 1});
        return objects;
    }

    bool isPattern(const std::string& name) const override {
        return name.contains('{') && expandBraces(name).size() > 1;
    }

    ByteSourcePtr open(StoredObject& object, Access access) const override {
        const std::string shown = hideUrlSecrets(object.name);
        const auto get = [request = requestFor(object.name), limits = limits_](const std::string& header) {
            Request extended = request;
            if (!header.empty()) extended.headers.push_back(header);
            return send(std::move(extended), limits);
        };
        return download({shown, limits_, get, [shown](Exchange& response) { refuse(response, shown); }}, object,
                        access);
    }

    ByteSinkPtr create(const std::string& name, IfFileExists /*ifExists*/, const Content& content) const override {
        Request request = requestFor(name);
        request.method = writeMethod_;
        request.isRepeatable = writeMethod_ == "PUT";
        if (std::ranges::none_of(headers_,
                                 [](const auto& given) { return absl::StartsWithIgnoreCase(given, "Content-Type:"); }))
            request.headers.push_back(fmt::format("Content-Type: {}", content.type));
        if (content.encoding != Compression::None)
            request.headers.push_back(fmt::format("Content-Encoding: {}", contentCoding(content.encoding)));
        return std::make_shared<Upload>(std::move(request), limits_);
    }

    std::string pathOf(const std::string& name) const override {
        const std::string_view address = std::string_view(name).substr(0, name.find_first_of("?#"));
        const size_t path = address.find('/', address.find("://") + 3);
        return path == std::string_view::npos ? "/" : std::string(address.substr(path));
    }

    std::string spell(std::string_view text) const override { return escape(text); }

private:
    Request requestFor(const std::string& url) const {
        return {.url = percentEncoded(url, [](char byte) { return absl::ascii_isgraph(byte); }), .headers = headers_};
    }

    std::vector<std::string> headers_;
    std::string writeMethod_;
    Limits limits_;
    bool skipsMissing_;
};

TablePtr makeUrlTable(OutsideCall call) {
    const std::string url = call.require("url");
    if (!absl::StartsWithIgnoreCase(url, "http://") && !absl::StartsWithIgnoreCase(url, "https://"))
        fail(ErrorCode::UNSUPPORTED_URI_SCHEME, "A URL must begin with http:// or https://");
    if (const size_t value = url.find(kPartitionPlaceholder); value < url.find_first_of("/?", url.find("//") + 2))
        fail(ErrorCode::BAD_ARGUMENTS, "{} cannot be part of a host's name", kPartitionPlaceholder);
    const std::string method =
        absl::AsciiStrToUpper(call.take("http_method").or_else([&] { return call.take("method"); }).value_or("POST"));
    if (method != "POST" && method != "PUT")
        fail(ErrorCode::BAD_ARGUMENTS, "Rows are sent by POST or PUT, not {}", method);
    const auto store = std::make_shared<UrlStore>(takeHeaders(call), method, call.settings);
    return makeObjectTable({store, url}, std::move(call));
}

}  // namespace

extern "C" const OutsideFactory kUrlTable = makeUrlTable;

}  // namespace millrace::http
