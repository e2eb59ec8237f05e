#pragma once

#include <chrono>

#include "base/Error.h"
#include "base/Settings.h"

/// A client for http and https. All of its waits end when the query is cancelled.
namespace millrace::http {

/// The parts of a URL, as they are written in it.
struct Url {
    std::string scheme;
    std::string host;
    /// With its colon, or empty.
    std::string port;
    std::string path;

    /// Fails unless it is a URL of http or https, and of a host that may be contacted.
    static Url parse(const std::string& text);
    std::string origin() const { return scheme + "://" + host + port; }
};

/// Leaves only the characters that mean nothing in a URL, and slashes if asked to.
std::string escape(std::string_view text, bool keepsSlashes = false);

/// The limit that a setting gives, in which 0 means none.
std::chrono::milliseconds timeoutOf(std::chrono::duration<Float64, std::milli> given);

struct Limits {
    std::chrono::milliseconds toConnect;
    /// The longest that no byte may move.
    std::chrono::milliseconds ofSilence;
    size_t tries = 1;
    std::chrono::milliseconds firstPause;
    std::chrono::milliseconds longestPause;
    /// The most to follow. Without `followsRedirects`, a redirect is returned like any other response.
    size_t redirects = 0;
    bool followsRedirects = true;

    /// From the `http_*` settings.
    static Limits fromSettings(const Settings& settings);
};

/// For AWS Signature Version 4.
struct Signing {
    std::string region;
    std::string keyId;
    std::string secret;
};

struct Request {
    std::string method = "GET";
    std::string url;
    /// Each as `Name: value`. They go only to the URL's own origin.
    std::vector<std::string> headers;
    std::optional<Signing> signing;
    /// Fills a range of the body, which may be sent more than once.
    std::function<void(size_t offset, std::span<char> out)> body;
    size_t bodySize = 0;
    /// Doing it twice does no harm. Any other request is tried again only if none of it was sent.
    bool isRepeatable = true;

    /// The bytes must outlive the request.
    void setBody(std::string_view bytes);
};

/// A failure of the network, which another try may not meet.
class Interruption : public Error {
public:
    Interruption(ErrorCode code, std::string message, bool sent) : Error(code, std::move(message)), wasSent(sent) {}

    bool wasSent;
};

/// One request and its response, whose body comes as it is read.
class Exchange {
public:
    /// Returns once the response's head has come.
    Exchange(Request request, const Limits& limits);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange();

    long status() const;
    bool succeeded() const { return status() / 100 == 2; }
    /// Empty if there is none.
    std::string header(const char* name) const;
    /// The time in Last-Modified.
    std::optional<Int64> modified() const;
    /// Where it redirects to, or empty.
    std::string redirection() const;

    /// Returns 0 only at the end of the body.
    size_t read(std::span<char> out);
    /// The body, or as much of it as the limit allows.
    std::string readText(size_t limit);

private:
    class Transfer;
    std::unique_ptr<Transfer> transfer_;
};

using ExchangePtr = std::unique_ptr<Exchange>;

/// Counts the tries of one operation, and pauses between them, longer each time.
class Retries {
public:
    explicit Retries(const Limits& limits) : limits_(limits) {}

    /// False if there are to be no more.
    bool pauseForAnother();

private:
    Limits limits_;
    size_t made_ = 1;
};

/// Follows redirects, and tries again after an Interruption or a status that invites it. The last response is returned
/// whatever its status.
ExchangePtr send(Request request, Limits limits);

}  // namespace millrace::http
