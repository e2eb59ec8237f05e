#pragma once

#include <map>

#include "server/Connection.h"

namespace millrace {

/// Pairs of a URL's query, in order.
using UrlParameters = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
    /// Reads a request's head. Nothing if the client has closed instead. Fails with BAD_ARGUMENTS if it is not HTTP.
    static std::optional<HttpRequest> read(const ConnectionPtr& connection);

    /// By a name in lower case. Empty if it is absent.
    std::string_view header(std::string_view name) const;
    /// The last of that name.
    std::optional<std::string> parameter(std::string_view name) const;

    std::string method;
    std::string path;
    UrlParameters parameters;
    std::map<std::string, std::string, std::less<>> headers;
    bool isHttp11 = true;
    bool keepAlive = true;
    /// Reads from the connection. It fails, and does not just end, if the body is cut short.
    ByteSourcePtr body;
};

struct FormPart {
    std::string name;
    bool isFile = false;
    std::string_view content;
};

/// The parts of a multipart/form-data body, as views into it.
std::vector<FormPart> splitForm(std::string_view contentType, std::string_view body);

}  // namespace millrace
