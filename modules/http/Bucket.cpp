#include "Bucket.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "base/UserFiles.h"
#include "storage/file/PartitionPaths.h"
#include "storage/outside/Secrets.h"

namespace millrace::http {
namespace {

constexpr size_t kMaxAnswerBytes = 64 << 20;

/// `bucket.`, which may be absent, and the region, which may be too.
const RE2& amazonHost() {
    static const RE2 kPattern(R"((?:(.+)\.)?s3(?:[.-](?:dualstack\.)?([a-z]{2}(?:-[a-z]+)+-\d))?\.amazonaws\.com)");
    return kPattern;
}

/// The URL that `s3://bucket/key` or `gs://bucket/key` stands for. Any other is returned as it is.
std::string withoutShorthand(std::string_view url) {
    if (absl::ConsumePrefix(&url, "gs://") || absl::ConsumePrefix(&url, "gcs://"))
        return fmt::format("https://storage.googleapis.com/{}", url);
    if (!absl::ConsumePrefix(&url, "s3://")) return std::string(url);
    const std::string endpoint = fromEnvironment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    if (!endpoint.empty()) return fmt::format("{}/{}", absl::StripSuffix(endpoint, "/"), url);
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(url, absl::MaxSplits('/', 1));
    // Amazon's certificates do not cover a bucket with a dot in its name.
    if (parts.first.contains('.')) return fmt::format("https://s3.amazonaws.com/{}", url);
    return fmt::format("https://{}.s3.amazonaws.com/{}", parts.first, parts.second);
}

pugi::xml_document readXml(Exchange& response) {
    const std::string text = response.readText(kMaxAnswerBytes);
    pugi::xml_document document;
    if (!document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single))
        document.reset();
    return document;
}

}  // namespace

std::string fromEnvironment(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const char* value = servesOthers() ? nullptr : secure_getenv(name);
        if (value != nullptr && *value != '\0') return value;
    }
    return {};
}

S3Address S3Address::parse(const std::string& url) {
    const std::string full = withoutShorthand(url);
    if (full.contains("?X-Amz-") || full.contains("?versionId="))
        fail(ErrorCode::NOT_IMPLEMENTED, "An S3 address has no parameters. Give a signed URL to url()");
    // The key is not given to the parser of URLs, since `?` is a glob in it.
    const size_t slash = std::min(full.find('/', full.find("://") + 3), full.size());
    const Url host = Url::parse(full.substr(0, slash));
    std::string_view path = absl::StripPrefix(std::string_view(full).substr(slash), "/");

    S3Address address{.origin = host.origin()};
    static const RE2 kOtherVirtualHost(R"((.+)\.(?:s3|s3express|cos|obs|oss|eos)[.-].+\..+)");
    if (!RE2::FullMatch(host.host, amazonHost(), &address.bucket, &address.region))
        RE2::FullMatch(host.host, kOtherVirtualHost, &address.bucket);
    address.isInPath = address.bucket.empty();
    if (address.isInPath) {
        address.bucket = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(path.size(), address.bucket.size() + 1));
    }
    if (address.bucket.empty() || escape(address.bucket) != address.bucket)
        fail(ErrorCode::BAD_ARGUMENTS, "{} does not name one bucket", hideUrlSecrets(url));
    if (address.region.empty()) address.region = fromEnvironment({"AWS_REGION", "AWS_DEFAULT_REGION"});
    if (address.region.empty()) address.region = "us-east-1";
    address.key = percentDecoded(path);
    return address;
}

Bucket::Bucket(S3Address address, S3Credentials credentials, std::vector<std::string> headers, const Settings& settings)
    : address_(std::move(address)),
      credentials_(std::move(credentials)),
      headers_(std::move(headers)),
      limits_(Limits::fromSettings(settings)),
      region_(address_.region) {
    limits_.toConnect = timeoutOf(std::chrono::duration<UInt64, std::milli>(settings.number("s3_connect_timeout_ms")));
    limits_.ofSilence = timeoutOf(std::chrono::duration<UInt64, std::milli>(settings.number("s3_request_timeout_ms")));
    limits_.followsRedirects = false;
    if (!credentials_.sessionToken.empty()) headers_.push_back("x-amz-security-token: " + credentials_.sessionToken);
}

ExchangePtr Bucket::send(std::string_view key, Request request, const Limits& limits) const {
    // In a URL, such a name would stand for another object.
    if (const std::string folders = fmt::format("/{}/", pathOf(key));
        folders.contains("/./") || folders.contains("/../"))
        fail(ErrorCode::BAD_ARGUMENTS, "{} has . or .. between its slashes, which is not supported", pathOf(key));
    request.headers.append_range(headers_);
    const std::string query = request.url.empty() ? "" : "?" + request.url;
    const std::string path = escape(address_.isInPath ? pathOf(key) : std::string(key), true);
    const auto sendTo = [&](const std::string& region) {
        std::string origin = address_.origin;
        const Url host = Url::parse(origin);
        if (RE2::FullMatch(host.host, amazonHost()) && !host.host.contains(region))
            origin = fmt::format("{}://{}s3.{}.amazonaws.com", host.scheme,
                                 address_.isInPath ? "" : address_.bucket + ".", region);
        request.url = fmt::format("{}/{}{}", origin, path, query);
        if (!credentials_.keyId.empty()) request.signing = {region, credentials_.keyId, credentials_.secret};
        return http::send(request, limits);
    };
    std::unique_lock lock(mutex_);
    const std::string tried = region_;
    lock.unlock();
    ExchangePtr response = sendTo(tried);
    const std::string actual = response->header("x-amz-bucket-region");
    if (response->succeeded() || actual.empty() || actual == tried || escape(actual) != actual) return response;
    lock.lock();
    region_ = actual;
    lock.unlock();
    return sendTo(actual);
}

pugi::xml_document Bucket::ask(std::string_view key, const Request& request) const {
    for (Retries retries(limits_);;) {
        const ExchangePtr response = send(key, request);
        try {
            pugi::xml_document answer = readXml(*response);
            // A request that takes long is answered with 200 at once, and may still fail.
            if (!response->succeeded() || !answer.document_element() || answer.child("Error"))
                refuse(key, response->status(), answer);
            return answer;
        } catch (const Interruption&) {
            if (!retries.pauseForAnother()) throw;
        }
    }
}

void Bucket::refuse(std::string_view key, Exchange& response) const {
    refuse(key, response.status(), readXml(response));
}

void Bucket::checkExists(std::string_view key, Exchange& notFound) const {
    const pugi::xml_document body = readXml(notFound);
    if (std::string_view(body.child("Error").child_value("Code")) == "NoSuchBucket")
        refuse(key, notFound.status(), body);
}

void Bucket::refuse(std::string_view key, long status, const pugi::xml_document& body) const {
    constexpr long kForbidden = 403;
    const pugi::xml_node error = body.child("Error");
    const bool lacksKeys = status == kForbidden && credentials_.keyId.empty();
    fail(ErrorCode::S3_ERROR, "S3 at {} refused {} with the HTTP status {}{}{}", address_.origin, pathOf(key), status,
         error.empty() ? "" : fmt::format(", {}: {}", error.child_value("Code"), error.child_value("Message")),
         lacksKeys ? " (no credentials were given)" : "");
}

}  // namespace millrace::http
