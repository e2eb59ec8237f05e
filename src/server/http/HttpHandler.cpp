#include "server/http/HttpHandler.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "server/Server.h"
#include "server/console/Console.h"
#include "server/http/HttpQuery.h"
#include "server/http/Metrics.h"

namespace millrace {
namespace {

/// A page of another site can make a browser send requests to this machine, under any name that it controls.
bool isFromThisSite(const HttpRequest& request) {
    const std::string_view host = request.header("host");
    const std::string_view name = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
    const bool isLoopbackNumber =
        name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string_view::npos;
    const bool namesLoopback =
        host.empty() || absl::EqualsIgnoreCase(name, "localhost") || name == "[::1]" || isLoopbackNumber;
    const std::string_view origin = request.header("origin");
    const std::string_view site = request.header("sec-fetch-site");
    return namesLoopback &&
           (origin.empty() || origin == fmt::format("http://{}", host) || origin == fmt::format("https://{}", host)) &&
           (site.empty() || site == "same-origin" || site == "none");
}

Credentials credentialsOf(const HttpRequest& request, const Connection& connection) {
    Credentials credentials{.user = request.option("user", "x-clickhouse-user"),
                            .password = request.option("password", "x-clickhouse-key"),
                            .isLocal = connection.isLoopback() && isFromThisSite(request)};
    const std::string_view authorization = request.header("authorization");
    if (authorization.empty()) return credentials;
    constexpr std::string_view kScheme = "Basic ";
    std::string pair;
    if (!absl::StartsWithIgnoreCase(authorization, kScheme) ||
        !absl::Base64Unescape(authorization.substr(kScheme.size()), &pair) || !pair.contains(':')) {
        fail(ErrorCode::AUTHENTICATION_FAILED, "The Authorization header is not of the Basic kind");
    }
    credentials.user = pair.substr(0, pair.find(':'));
    credentials.password = pair.substr(pair.find(':') + 1);
    return credentials;
}

void route(Server& server, Connection& connection, HttpRequest& request,
           const std::shared_ptr<HttpResponse>& response) {
    const bool isPost = request.method == "POST";
    if (!isPost && request.method != "GET" && request.method != "HEAD") {
        fail(ErrorCode::NOT_IMPLEMENTED, "The method is not GET, HEAD or POST");
    }
    const bool isRoot = request.path == "/" || request.path == "/query";
    if (request.path == "/ping" || request.path == "/replicas_status" ||
        (isRoot && !isPost && request.parameters.empty())) {
        response->write("Ok.\n");
    } else if (request.path == "/metrics") {
        server.logIn(credentialsOf(request, connection), connection);
        response->contentType = "text/plain; version=0.0.4; charset=UTF-8";
        response->write(metricsPage(server.instance.processes));
    } else if (isRoot) {
        answerQuery(server, server.logIn(credentialsOf(request, connection), connection), connection, request,
                    response);
    } else if (!writeConsoleFile(request.path, *response)) {
        return response->endWithError({ErrorCode::BAD_ARGUMENTS, "There is nothing at this path. Queries go to /"},
                                      404);
    }
    response->end();
}

/// Reads what is left of a body, so that a client which is still sending gets the answer. Returns whether it ended.
bool drain(ByteSource& body) {
    constexpr size_t kMostDrained = size_t{1} << 30;
    std::array<char, 1 << 14> discarded;
    try {
        for (size_t total = 0; total < kMostDrained; total += discarded.size()) {
            if (body.read(discarded) < discarded.size()) return true;
        }
    } catch (const Error&) {
        return false;
    }
    return false;
}

}  // namespace

void serveHttp(Server& server, const ConnectionPtr& connection) {
    constexpr std::chrono::seconds kTransferTimeout(300);
    for (bool keepAlive = true; keepAlive;) {
        connection->setTimeout(std::chrono::seconds(server.config.keepAliveTimeout));
        std::optional<HttpRequest> request;
        try {
            request = HttpRequest::read(connection);
        } catch (...) {
            return HttpResponse(*connection, {.keepAlive = false}).endWithError(Error::current());
        }
        if (!request) return;
        connection->setTimeout(kTransferTimeout);

        const auto response = std::make_shared<HttpResponse>(*connection, *request);
        response->addHeader("Keep-Alive", fmt::format("timeout={}", server.config.keepAliveTimeout));
        try {
            route(server, *connection, *request, response);
        } catch (...) {
            response->endWithError(Error::current());
        }
        keepAlive = drain(*request->body) && response->keepAlive;
    }
}

}  // namespace millrace
