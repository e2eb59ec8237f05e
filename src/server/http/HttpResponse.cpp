#include "server/http/HttpResponse.h"

#include <random>

namespace millrace {
namespace {

constexpr size_t kMostHeld = 1 << 20;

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
    thread_local std::mt19937_64 random(std::random_device{}());
    return fmt::format("{:016x}", random());
}

}  // namespace

HttpResponse::HttpResponse(Connection& connection, const HttpRequest& request)
    : keepAlive(request.keepAlive),
      connection_(connection),
      hasBody_(request.method != "HEAD"),
      holdsAll_(!request.isHttp11),  // It has no chunks.
      errorTag_(newErrorTag()) {
    constexpr size_t kUsualHeaderBytes = 400;
    headers_.reserve(kUsualHeaderBytes);
}

void HttpResponse::addHeader(std::string_view name, std::string_view value) {
    for (const char byte : value) {
        if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7F')
            fail(ErrorCode::BAD_ARGUMENTS, "The value for the header {} has a control character", name);
    }
    headers_.append(name).append(": ").append(value).append("\r\n");
}

void HttpResponse::sendHeader(std::string_view name, std::string_view value) {
    const std::scoped_lock lock(writing_);
    if (!headSent_) connection_.write(fmt::format("{}{}: {}\r\n", takeStatusLine(200), name, value));
}

void HttpResponse::write(std::string_view bytes) {
    constexpr size_t kSmallestChunk = 1 << 15;
    if (!hasBody_) return;
    const std::scoped_lock lock(writing_);
    held_.append(bytes);
    if (held_.size() < (headSent_ ? kSmallestChunk : kMostHeld)) return;
    if (!holdsAll_) return send(200, false);
    if (!file_) file_ = FileSystem::local().openTemporary();
    file_->writeAt(fileBytes_, std::string_view(held_));
    fileBytes_ += held_.size();
    held_.clear();
}

void HttpResponse::end() {
    const bool isChunked = headSent_;
    send(200, !isChunked);
    if (isChunked) connection_.write("0\r\n\r\n");
}

void HttpResponse::endWithError(const Error& error, int status) {
    const std::string text = error.describe() + '\n';
    if (!headSent_) {
        fileBytes_ = 0;
        held_.clear();
        if (hasBody_) held_.append(text);
        contentEncoding = {};
        contentType = kPlainText;
        addHeader("X-ClickHouse-Exception-Code", std::to_string(std::to_underlying(error.code())));
        return send(status != 0 ? status : statusOf(error.code()), true);
    }
    keepAlive = false;
    // A body whose length was announced is simply cut short.
    if (holdsAll_) return connection_.interrupt();
    held_.append(
        fmt::format("\r\n__exception__\r\n{1}\r\n{0}{2} {1}\r\n__exception__\r\n", text, errorTag_, text.size()));
    send(200, false);
}

std::string HttpResponse::takeStatusLine(int status) {
    return std::exchange(statusSent_, true) ? "" : fmt::format("HTTP/1.1 {} {}\r\n", status, reasonOf(status));
}

std::string HttpResponse::takeHead(int status, bool isWhole) {
    if (std::exchange(headSent_, true)) return {};
    if (!contentEncoding.empty()) addHeader("Content-Encoding", contentEncoding);
    addHeader(isWhole ? "Content-Length" : "Transfer-Encoding",
              isWhole ? fmt::to_string(fileBytes_ + held_.size()) : "chunked");
    return fmt::format(
        "{}Connection: {}\r\nContent-Type: {}\r\nX-Content-Type-Options: nosniff\r\nX-ClickHouse-Exception-Tag: "
        "{}\r\n{}\r\n",
        takeStatusLine(status), keepAlive ? "Keep-Alive" : "Close", contentType, errorTag_, headers_);
}

void HttpResponse::send(int status, bool isWhole) {
    std::string message = takeHead(status, isWhole);
    for (size_t offset = 0; offset < fileBytes_; offset += kMostHeld) {
        connection_.write(message);
        message.resize(std::min(kMostHeld, fileBytes_ - offset));
        file_->readAt(offset, message);
    }
    if (!isWhole && !held_.empty()) {
        message += fmt::format("{:x}\r\n", held_.size());
        held_.append(std::string_view("\r\n"));
    }
    // A short answer goes in one packet, and a long one is not copied.
    constexpr size_t kMostCopied = 1 << 14;
    if (held_.size() < kMostCopied) {
        message += std::string_view(held_);
        held_.clear();
    }
    connection_.write(message);
    connection_.write(std::string_view(held_));
    held_.clear();
}

}  // namespace millrace
