#pragma once

#include <vector>

#include "protocol/Connection.h"

namespace millrace {

/// Pairs of a URL's query, in order.
using UrlParameters = std::vector<std::pair<std::string, std::string>>;

/// Reads from the connection. It fails, and does not just end, if the body is cut short.
class HttpBody : public ByteSource {
public:
    using ByteSource::ByteSource;

    /// Of the request that it is the body of.
    virtual std::string_view header(std::string_view name) const = 0;
    /// Whether the connection will not be read again for this request. Thread-safe.
    virtual bool hasArrived() const = 0;
};

struct HttpRequest {
    /// Reads a request's head. Nothing if the client has closed instead. Fails with BAD_ARGUMENTS if it is not HTTP.
    static std::optional<HttpRequest> read(const ConnectionPtr& connection);

    /// By a name in any case. Empty if it is absent.
    std::string_view header(std::string_view name) const { return body->header(name); }
    /// The last of that name.
    std::optional<std::string> parameter(std::string_view name) const;
    /// What a client may give in either way. The parameter wins.
    std::string option(std::string_view parameterName, std::string_view headerName) const {
        return parameter(parameterName).value_or(std::string(header(headerName)));
    }

    std::string method;
    std::string path;
    UrlParameters parameters;
    bool isHttp11 = true;
    bool keepAlive = true;
    std::shared_ptr<HttpBody> body;
};

struct FormPart {
    std::string name;
    bool isFile = false;
    std::string_view content;
};

/// The parts of a multipart/form-data body, as views into it.
std::vector<FormPart> splitForm(std::string_view contentType, std::string_view body);

}  // namespace millrace
