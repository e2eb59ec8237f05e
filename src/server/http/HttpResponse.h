#pragma once

#include "base/Error.h"
#include "server/http/HttpRequest.h"

namespace millrace {

/// The answer to one request. Its start is held back, so that an early error still gets a status of its own. After that
/// it goes out in chunks, and an error leaves out the last one, so that no client takes part of a result for the whole.
class HttpResponse final : public ByteSink {
public:
    HttpResponse(Connection& connection, const HttpRequest& request);

    /// Has no effect once the head has gone. A value with a control character is refused.
    void setHeader(const std::string& name, std::string value);
    /// Holds back the whole body.
    void holdAll() { heldBytes_ = ~size_t{0}; }

    /// The body. Its end is end(), not finish(), since a statement commits only after its format has finished.
    void write(std::string_view bytes) override;
    void end();
    void endWithError(const Error& error, int status = 0);

    /// Whether the connection may take another request.
    bool keepAlive;

private:
    void send(int status, bool isWhole);

    Connection& connection_;
    bool hasBody_;
    std::map<std::string, std::string> headers_;
    /// Tells the report of a late error from data that looks like one.
    std::string errorTag_;
    size_t heldBytes_ = 1 << 20;
    PodVector<char> held_;
    bool headSent_ = false;
};

}  // namespace millrace
