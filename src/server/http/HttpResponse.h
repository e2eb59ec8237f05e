#pragma once

#include "base/Blocking.h"
#include "base/Error.h"
#include "base/FileSystem.h"
#include "server/http/HttpRequest.h"

namespace millrace {

/// The answer to one request. Its start is held back, so that an early error still gets a status of its own. After that
/// it goes out in chunks, and an error leaves out the last one, so that no client takes part of a result for the whole.
class HttpResponse final : public ByteSink {
public:
    HttpResponse(Connection& connection, const HttpRequest& request);

    /// Once for each name. It has no effect once the head has gone. A value with a control character is refused.
    void addHeader(std::string_view name, std::string_view value);
    /// Sends a header now, unless the body has begun, and so settles on the status 200. It may overlap write().
    void sendHeader(std::string_view name, std::string_view value);
    /// Holds back the whole body, in a temporary file if it is long.
    void holdAll() { holdsAll_ = true; }

    /// The body. Its end is end(), not finish(), since a statement commits only after its format has finished.
    void write(std::string_view bytes) override;
    void end();
    void endWithError(const Error& error, int status = 0);

    /// Whether the connection may take another request.
    bool keepAlive;
    /// These two describe the body, unless an error takes its place.
    std::string contentType{kPlainText};
    std::string_view contentEncoding;

private:
    static constexpr std::string_view kPlainText = "text/plain; charset=UTF-8";

    std::string takeStatusLine(int status);
    /// With the length if `isWhole`.
    std::string takeHead(int status, bool isWhole);
    void send(int status, bool isWhole);

    Connection& connection_;
    bool hasBody_;
    bool holdsAll_;
    std::string headers_;
    /// Tells the report of a late error from data that looks like one.
    std::string errorTag_;

    BlockingMutex writing_;
    /// The body that is held back is what the file has, and then `held_`.
    FilePtr file_;
    size_t fileBytes_ = 0;
    PodVector<char> held_;
    bool statusSent_ = false;
    bool headSent_ = false;
};

}  // namespace millrace
