#include "server/http/HttpResponse.h"

#include <random>

namespace millrace {
namespace {

int statusOf(ErrorCode code) {
    using enum ErrorCode;
    switch (code) {
        case AUTHENTICATION_FAILED:
        case ACCESS_DENIED:
        case DATABASE_ACCESS_DENIED:
        case READONLY: return 403;
        case UNKNOWN_TABLE:
        case UNKNOWN_DATABASE:
        case UNKNOWN_FUNCTION:
        case UNKNOWN_IDENTIFIER:
        case UNKNOWN_TYPE:
        case UNKNOWN_STORAGE:
        case UNKNOWN_SETTING:
        case UNKNOWN_FORMAT:
        case SESSION_NOT_FOUND: return 404;
        case SYNTAX_ERROR:
        case BAD_ARGUMENTS:
        case INCORRECT_DATA:
        case TYPE_MISMATCH:
        case CANNOT_PARSE_TEXT:
        case CANNOT_PARSE_NUMBER:
        case CANNOT_PARSE_DATE:
        case CANNOT_PARSE_DATETIME:
        case CANNOT_PARSE_INPUT_ASSERTION_FAILED:
        case TOO_DEEP_AST:
        case TOO_BIG_AST: return 400;
        case TIMEOUT_EXCEEDED: return 408;
        case NOT_IMPLEMENTED: return 501;
        default: return 500;
    }
}

std::string_view reasonOf(int status) {
    switch (status) {
        case 200: return "OK";
        case 400: return "Bad Request";
        case 403: return "Forbidden";
        case 404: return "Not Found";
        case 408: return "Request Timeout";
        case 501: return "Not Implemented";
        default: return "Internal Server Error";
    }
}

std::string newErrorTag() {
    thread_local std::mt19937 random(std::random_device{}());
    std::string tag(16, 'a');
    for (char& letter : tag) letter = static_cast<char>('a' + (random() % 26));
    return tag;
}

}  // namespace

HttpResponse::HttpResponse(Connection& connection, const HttpRequest& request)
    : keepAlive(request.keepAlive),
      connection_(connection),
      hasBody_(request.method != "HEAD"),
      errorTag_(newErrorTag()) {
    headers_ = {{"Content-Type", "text/plain; charset=UTF-8"},
                {"X-Content-Type-Options", "nosniff"},
                {"X-ClickHouse-Exception-Tag", errorTag_}};
    if (!request.isHttp11) holdAll();  // It has no chunks.
}

void HttpResponse::setHeader(const std::string& name, std::string value) {
    if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
        fail(ErrorCode::BAD_ARGUMENTS, "The value for the header {} has a control character", name);
    }
    headers_[name] = std::move(value);
}

void HttpResponse::write(std::string_view bytes) {
    constexpr size_t kSmallestChunk = 1 << 15;
    if (!hasBody_) return;
    held_.append(bytes);
    if (held_.size() >= (headSent_ ? kSmallestChunk : heldBytes_)) send(200, false);
}

void HttpResponse::end() {
    const bool isChunked = headSent_;
    send(200, !isChunked);
    if (isChunked) connection_.write("0\r\n\r\n");
}

void HttpResponse::endWithError(const Error& error, int status) {
    const std::string text = error.describe() + '\n';
    if (!headSent_) {
        held_.clear();
        if (hasBody_) held_.append(text);
        headers_.erase("Content-Encoding");
        headers_["Content-Type"] = "text/plain; charset=UTF-8";
        headers_["X-ClickHouse-Exception-Code"] = std::to_string(std::to_underlying(error.code()));
        return send(status != 0 ? status : statusOf(error.code()), true);
    }
    keepAlive = false;
    held_.append(
        fmt::format("\r\n__exception__\r\n{1}\r\n{0}{2} {1}\r\n__exception__\r\n", text, errorTag_, text.size()));
    send(200, false);
}

void HttpResponse::send(int status, bool isWhole) {
    std::string message;
    if (!std::exchange(headSent_, true)) {
        message = fmt::format("HTTP/1.1 {} {}\r\nConnection: {}\r\n", status, reasonOf(status),
                              keepAlive ? "Keep-Alive" : "Close");
        for (const auto& [name, value] : headers_)
            fmt::format_to(std::back_inserter(message), "{}: {}\r\n", name, value);
        message +=
            isWhole ? fmt::format("Content-Length: {}\r\n\r\n", held_.size()) : "Transfer-Encoding: chunked\r\n\r\n";
    }
    if (!isWhole && !held_.empty()) {
        message += fmt::format("{:x}\r\n", held_.size());
        held_.append(std::string_view("\r\n"));
    }
    // A short answer goes in one packet, and a long one is not copied.
    if (held_.size() < (1 << 14)) {
        message += std::string_view(held_);
        held_.clear();
    }
    connection_.write(message);
    connection_.write(std::string_view(held_));
    held_.clear();
}

}  // namespace millrace
