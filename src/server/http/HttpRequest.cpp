// The one file that includes Beast, which is slow to compile.

#include "server/http/HttpRequest.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "base/Error.h"

namespace millrace {
namespace {

namespace http = boost::beast::http;

constexpr size_t kLongestHead = 1 << 20;

/// Feeds a connection's bytes to Beast's parser: first the head, and then the body as it is read.
class MessageSource final : public HttpBody {
public:
    explicit MessageSource(ConnectionPtr connection)
        : HttpBody("the request's body"), connection_(std::move(connection)) {
        parser_.header_limit(kLongestHead);
        parser_.body_limit(std::numeric_limits<UInt64>::max());
        while (!parser_.is_header_done()) parseSome();
        for (const auto& field : head()) headers_.emplace_back(field.name_string(), field.value());
        awaitsContinue_ = absl::EqualsIgnoreCase(std::string_view(head()[http::field::expect]), "100-continue");
    }

    const http::request<http::buffer_body>& head() const { return parser_.get(); }

    std::string_view header(std::string_view name) const override {
        for (const auto& [key, value] : headers_) {
            if (absl::EqualsIgnoreCase(key, name)) return value;
        }
        return {};
    }
    bool hasArrived() const override { return hasArrived_; }

private:
    size_t readSome(std::span<char> out) override {
        if (std::exchange(awaitsContinue_, false)) connection_->write("HTTP/1.1 100 Continue\r\n\r\n");
        http::buffer_body::value_type& room = parser_.get().body();
        room.data = out.data();
        room.size = out.size();
        while (!parser_.is_done() && room.size == out.size()) parseSome();
        hasArrived_ = parser_.is_done();
        return out.size() - room.size;
    }

    void parseSome() {
        const std::string_view arrived = connection_->arrived();
        if (arrived.empty()) fail(ErrorCode::CANNOT_READ_ALL_DATA, "The connection closed in the middle of a request");
        const size_t held = unparsed_.size();
        if (held != 0) unparsed_ += arrived;
        const std::string_view bytes = held != 0 ? unparsed_ : arrived;
        boost::system::error_code error;
        const size_t used = parser_.put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
        if (error == http::error::need_more && bytes.size() - used <= kLongestHead) {
            // The parser wants to see an unfinished line again, whole.
            unparsed_ = std::string(bytes.substr(used));
            return connection_->consume(arrived.size());
        }
        if (error && error != http::error::need_buffer)
            fail(ErrorCode::BAD_ARGUMENTS, "Bad HTTP request: {}", error.message());
        unparsed_.resize(held);
        unparsed_.erase(0, used);
        connection_->consume(used - std::min(used, held));
    }

    ConnectionPtr connection_;
    http::request_parser<http::buffer_body> parser_;
    /// A request has few, and is asked for many that it lacks, which a plain list answers quickest.
    std::vector<std::pair<std::string_view, std::string_view>> headers_;
    std::string unparsed_;
    std::atomic<bool> hasArrived_ = false;
    bool awaitsContinue_ = false;
};

std::string percentDecoded(std::string_view text) {
    std::string decoded;
    for (size_t i = 0; i < text.size(); ++i) {
        UInt8 byte = text[i] == '+' ? ' ' : text[i];
        if (text[i] == '%') {
            const std::string_view digits = text.substr(i + 1, 2);
            if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
                fail(ErrorCode::BAD_ARGUMENTS, "The URL has a % that two hexadecimal digits do not follow");
            }
            i += 2;
        }
        decoded += static_cast<char>(byte);
    }
    return decoded;
}

/// The value of `name=value` or `name="value"` among parts that semicolons or line breaks separate.
std::optional<std::string_view> attribute(std::string_view header, std::string_view name) {
    for (const std::string_view part : absl::StrSplit(header, absl::ByAnyChar(";\r\n"))) {
        const std::pair<std::string_view, std::string_view> sides = absl::StrSplit(part, absl::MaxSplits('=', 1));
        if (!absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(sides.first), name)) continue;
        return absl::StripSuffix(absl::StripPrefix(sides.second, "\""), "\"");
    }
    return std::nullopt;
}

}  // namespace

std::optional<HttpRequest> HttpRequest::read(const ConnectionPtr& connection) {
    if (connection->arrived().empty()) return std::nullopt;
    const auto message = std::make_shared<MessageSource>(connection);
    const auto& head = message->head();
    const std::pair<std::string_view, std::string_view> target =
        absl::StrSplit(std::string_view(head.target()), absl::MaxSplits('?', 1));
    HttpRequest request{.method = std::string(head.method_string()),
                        .path = std::string(target.first),
                        .isHttp11 = head.version() >= 11,
                        .keepAlive = head.keep_alive(),
                        .body = message};
    for (const std::string_view item : absl::StrSplit(target.second, '&', absl::SkipEmpty())) {
        const std::pair<std::string_view, std::string_view> sides = absl::StrSplit(item, absl::MaxSplits('=', 1));
        request.parameters.emplace_back(percentDecoded(sides.first), percentDecoded(sides.second));
    }
    return request;
}

std::optional<std::string> HttpRequest::parameter(std::string_view name) const {
    for (size_t i = parameters.size(); i-- != 0;) {
        if (parameters[i].first == name) return parameters[i].second;
    }
    return std::nullopt;
}

std::vector<FormPart> splitForm(std::string_view contentType, std::string_view body) {
    constexpr size_t kMostParts = 10'000;
    constexpr std::string_view kBlankLine = "\r\n\r\n";
    const std::string boundary = fmt::format("\r\n--{}", attribute(contentType, "boundary").value_or(""));
    const std::string_view opening = std::string_view(boundary).substr(2);
    std::vector<FormPart> parts;
    size_t start = body.find(opening);
    while (start != std::string_view::npos) {
        body.remove_prefix(start + opening.size());
        if (body.starts_with("--")) return parts;
        if (parts.size() == kMostParts) fail(ErrorCode::BAD_ARGUMENTS, "A form may have at most {} parts", kMostParts);
        const size_t blank = body.find(kBlankLine);
        const size_t end = blank == std::string_view::npos ? blank : body.find(boundary, blank + kBlankLine.size());
        if (end == std::string_view::npos) break;
        const std::string_view head = body.substr(0, blank);
        parts.push_back({.name = std::string(attribute(head, "name").value_or("")),
                         .isFile = attribute(head, "filename").has_value(),
                         .content = body.substr(0, end).substr(blank + kBlankLine.size())});
        start = end + 2;
    }
    fail(ErrorCode::BAD_ARGUMENTS, "The multipart form has no closing boundary");
}

}  // namespace millrace
