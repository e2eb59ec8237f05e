#include "Http.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <curl/curl.h>
#include <netdb.h>

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "base/Installation.h"
#include "storage/file/PartitionPaths.h"
#include "storage/outside/Addresses.h"
#include "storage/outside/Async.h"
#include "storage/outside/Secrets.h"

namespace millrace::http {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// A multi handle, which keeps its connections open for the next transfer that borrows it.
class Connections {
public:
    Connections() {
        static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
        const std::scoped_lock lock(idle().mutex);
        if (idle().handles.empty()) {
            handle_ = kStarted == CURLE_OK ? curl_multi_init() : nullptr;
            if (handle_ == nullptr) throw std::bad_alloc();
        } else {
            handle_ = idle().handles.back();
            idle().handles.pop_back();
        }
    }
    Connections(const Connections&) = delete;
    Connections& operator=(const Connections&) = delete;
    ~Connections() {
        constexpr size_t kMostIdle = 64;
        const std::scoped_lock lock(idle().mutex);
        if (idle().handles.size() < kMostIdle) {
            idle().handles.push_back(handle_);
        } else {
            curl_multi_cleanup(handle_);
        }
    }

    CURLM* get() const { return handle_; }

private:
    struct Idle {
        std::mutex mutex;
        std::vector<CURLM*> handles;
    };
    /// Never destroyed, so that the process does not wait for peers as it ends.
    static Idle& idle() {
        static Idle* const kIdle = new Idle();
        return *kIdle;
    }

    CURLM* handle_;
};

bool mayPass(CURLcode code) {
    constexpr std::array kPassing{CURLE_COULDNT_CONNECT, CURLE_OPERATION_TIMEDOUT, CURLE_PARTIAL_FILE,
                                  CURLE_SEND_ERROR,      CURLE_RECV_ERROR,         CURLE_GOT_NOTHING,
                                  CURLE_SEND_FAIL_REWIND};
    return std::ranges::contains(kPassing, code);
}

bool invitesRetry(long status) { return std::ranges::contains(std::array{408, 429, 500, 502, 503, 504}, status); }

}  // namespace

Url Url::parse(const std::string& text) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
    const CURLUcode status =
        curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    if (status != CURLUE_OK || text.contains('\0'))
        fail(ErrorCode::BAD_ARGUMENTS, "{} is not a URL: {}", hideUrlSecrets(text), curl_url_strerror(status));
    const auto part = [&](CURLUPart which) {
        char* found = nullptr;
        curl_url_get(url.get(), which, &found, 0);
        const std::unique_ptr<char, void (*)(void*)> owned(found, curl_free);
        return std::string(found != nullptr ? found : "");
    };
    Url parts{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
    if (!parts.port.empty()) parts.port.insert(0, ":");
    if (parts.scheme != "http" && parts.scheme != "https")
        fail(ErrorCode::UNSUPPORTED_URI_SCHEME, "Only http and https are supported, and not {}", parts.scheme);
    // Through a proxy, this is the only check that sees the host.
    if (isMetadataAddress(parts.host.starts_with('[') ? parts.host.substr(1, parts.host.size() - 2) : parts.host))
        refuseMetadataAddress(parts.host);
    return parts;
}

std::string escape(std::string_view text, bool keepsSlashes) {
    constexpr auto kIsUnreserved = [](char byte) {
        return absl::ascii_isalnum(byte) || std::string_view("-._~").contains(byte);
    };
    if (!keepsSlashes) return percentEncoded(text, kIsUnreserved);
    return percentEncoded(text, [](char byte) { return byte == '/' || decltype(kIsUnreserved)()(byte); });
}

milliseconds timeoutOf(std::chrono::duration<Float64, std::milli> given) {
    constexpr std::chrono::days kLongest(10);
    return given.count() > 0 && given < kLongest ? std::chrono::ceil<milliseconds>(given) : kLongest;
}

Limits Limits::fromSettings(const Settings& settings) {
    const auto seconds = [&](std::string_view name) {
        return timeoutOf(std::chrono::duration<Float64>(settings.real(name)));
    };
    return {.toConnect = seconds("http_connection_timeout"),
            .ofSilence = seconds("http_receive_timeout"),
            .tries = settings.number("http_max_tries"),
            .firstPause = milliseconds(settings.number("http_retry_initial_backoff_ms")),
            .longestPause = milliseconds(settings.number("http_retry_max_backoff_ms")),
            .redirects = settings.number("max_http_get_redirects")};
}

void Request::setBody(std::string_view bytes) {
    bodySize = bytes.size();
    body = [bytes](size_t offset, std::span<char> out) { bytes.copy(out.data(), out.size(), offset); };
}

class Exchange::Transfer {
public:
    Transfer(Request request, const Limits& limits) : request_(std::move(request)), limits_(limits) {
        Url::parse(request_.url);
        if (!easy_) throw std::bad_alloc();
        configureConnection();
        configureRequest();
        curl_multi_add_handle(connections_.get(), easy());
    }
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() { curl_multi_remove_handle(connections_.get(), easy()); }

    CURL* easy() const { return easy_.get(); }

    void awaitHead() {
        runUntil([&] { return hasHead_; });
        if (!hasHead_) rethrow();
    }

    size_t read(std::span<char> out) {
        if (spareStart_ < spare_.size()) {
            const size_t count = spare_.copy(out.data(), out.size(), spareStart_);
            spareStart_ += count;
            return count;
        }
        spare_.clear();
        spareStart_ = 0;
        room_ = out;
        const absl::Cleanup forget = [&] { room_ = {}; };
        runUntil([&] { return room_.size() < out.size(); });
        if (room_.size() == out.size()) rethrow();
        return out.size() - room_.size();
    }

private:
    template <class T>
    void set(CURLoption option, T value) {
        curl_easy_setopt(easy(), option, value);
    }

    void configureConnection() {
        constexpr long kBufferBytes = 256 << 10;
        set(CURLOPT_URL, request_.url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(limits_.toConnect.count()));
        set(CURLOPT_BUFFERSIZE, kBufferBytes);
        set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
        set(CURLOPT_ERRORBUFFER, reason_.data());
        set(CURLOPT_OPENSOCKETFUNCTION, &openSocket);
        set(CURLOPT_OPENSOCKETDATA, this);
        set(CURLOPT_CAINFO, certificateAuthorities().c_str());
    }

    void configureRequest() {
        set(CURLOPT_USERAGENT, "Millrace");
        set(CURLOPT_HEADERFUNCTION, &takeHeaderLine);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &takeBytes);
        set(CURLOPT_WRITEDATA, this);
        if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
        if (request_.body) {
            set(CURLOPT_UPLOAD, 1L);
            set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request_.bodySize));
            set(CURLOPT_READFUNCTION, &giveBytes);
            set(CURLOPT_READDATA, this);
            request_.headers.emplace_back("Expect:");
        }
        // libcurl sends a request again if the connection that it reused proves to be closed.
        if (!request_.isRepeatable) set(CURLOPT_FRESH_CONNECT, 1L);
        set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
        if (const std::optional<Signing>& signing = request_.signing) {
            set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", signing->region).c_str());
            set(CURLOPT_USERNAME, signing->keyId.c_str());
            set(CURLOPT_PASSWORD, signing->secret.c_str());
        }
        for (const std::string& header : request_.headers) {
            if (std::ranges::any_of(header, [](char byte) { return absl::ascii_iscntrl(byte) && byte != '\t'; }))
                fail(ErrorCode::BAD_ARGUMENTS, "An HTTP header cannot hold a line break or another control character");
            headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
        }
        set(CURLOPT_HTTPHEADER, headers_.get());
    }

    /// Or until the transfer ends.
    void runUntil(const std::function<bool()>& isDone) {
        lastMove_ = Clock::now();
        while (!result_) {
            checkCancelled();
            int running = 0;
            if (curl_multi_perform(connections_.get(), &running) != CURLM_OK) throw std::bad_alloc();
            if (const CURLMsg* ended = curl_multi_info_read(connections_.get(), &running)) result_ = ended->data.result;
            if (result_ || isDone()) return;
            if (Clock::now() - lastMove_ > limits_.ofSilence) {
                throw Interruption(ErrorCode::SOCKET_TIMEOUT,
                                   fmt::format("{} gave no answer for {} ms", shownUrl(), limits_.ofSilence.count()),
                                   true);
            }
            const BlockingScope waiting;
            curl_multi_poll(connections_.get(), nullptr, 0, kCancelCheckInterval.count(), nullptr);
        }
    }

    std::string shownUrl() const { return hideUrlSecrets(request_.url); }

    /// What ended the transfer, if that was a failure.
    void rethrow() const {
        if (result_ == CURLE_OK) return;
        if (error_) std::rethrow_exception(error_);
        const std::string message = fmt::format("The request for {} failed: {}", shownUrl(),
                                                reason_[0] != 0 ? reason_.data() : curl_easy_strerror(*result_));
        if (!mayPass(*result_)) throw Error(ErrorCode::NETWORK_ERROR, message);
        long sent = 0;
        curl_easy_getinfo(easy(), CURLINFO_REQUEST_SIZE, &sent);
        const auto code = result_ == CURLE_OPERATION_TIMEDOUT ? ErrorCode::SOCKET_TIMEOUT : ErrorCode::NETWORK_ERROR;
        throw Interruption(code, message, sent != 0);
    }

    /// Runs the body of a callback, through which no exception may pass.
    template <class Result, class Body>
    static Result guarded(void* self, Result failure, Body body) {
        Transfer& transfer = *static_cast<Transfer*>(self);
        try {
            transfer.lastMove_ = Clock::now();
            return body(transfer);
        } catch (...) {
            transfer.error_ = std::current_exception();
            return failure;
        }
    }

    /// Sees each address after its name was looked up.
    static curl_socket_t openSocket(void* self, curlsocktype /*purpose*/, curl_sockaddr* peer) {
        return guarded(self, CURL_SOCKET_BAD, [&](Transfer& /*transfer*/) {
            std::array<char, NI_MAXHOST> host{};
            getnameinfo(&peer->addr, peer->addrlen, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
            const std::string address(host.data(), std::strcspn(host.data(), "%"));
            if (isMetadataAddress(address)) refuseMetadataAddress(address);
            return ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
        });
    }

    static size_t takeHeaderLine(char* line, size_t /*one*/, size_t size, void* self) {
        return guarded<size_t>(self, 0, [&](Transfer& transfer) {
            long status = 0;
            curl_easy_getinfo(transfer.easy(), CURLINFO_RESPONSE_CODE, &status);
            if (status >= 200 && absl::StripAsciiWhitespace({line, size}).empty()) transfer.hasHead_ = true;
            return size;
        });
    }

    static size_t takeBytes(char* bytes, size_t /*one*/, size_t size, void* self) {
        return guarded<size_t>(self, CURL_WRITEFUNC_ERROR, [&](Transfer& transfer) {
            const std::string_view given(bytes, size);
            const size_t taken = given.copy(transfer.room_.data(), transfer.room_.size());
            transfer.room_ = transfer.room_.subspan(taken);
            transfer.spare_ += given.substr(taken);
            return size;
        });
    }

    static size_t giveBytes(char* out, size_t /*one*/, size_t room, void* self) {
        return guarded<size_t>(self, CURL_READFUNC_ABORT, [&](Transfer& transfer) {
            const size_t count = std::min(room, transfer.request_.bodySize - transfer.sent_);
            transfer.request_.body(transfer.sent_, {out, count});
            transfer.sent_ += count;
            return count;
        });
    }

    Request request_;
    Limits limits_;
    std::array<char, CURL_ERROR_SIZE> reason_{};
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
    Connections connections_;
    std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};

    Clock::time_point lastMove_;
    size_t sent_ = 0;
    bool hasHead_ = false;
    /// Where the body goes, and what one step of libcurl gave beyond that.
    std::span<char> room_;
    std::string spare_;
    size_t spareStart_ = 0;
    std::optional<CURLcode> result_;
    std::exception_ptr error_;
};

Exchange::Exchange(Request request, const Limits& limits)
    : transfer_(std::make_unique<Transfer>(std::move(request), limits)) {
    transfer_->awaitHead();
}

Exchange::~Exchange() = default;

long Exchange::status() const {
    long status = 0;
    curl_easy_getinfo(transfer_->easy(), CURLINFO_RESPONSE_CODE, &status);
    return status;
}

std::string Exchange::header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(transfer_->easy(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::optional<Int64> Exchange::modified() const {
    const Int64 time = curl_getdate(header("Last-Modified").c_str(), nullptr);
    return time < 0 ? std::nullopt : std::optional(time);
}

std::string Exchange::redirection() const {
    std::string location = status() / 100 == 3 ? header("Location") : "";
    if (location.empty()) return {};
    char* base = nullptr;
    curl_easy_getinfo(transfer_->easy(), CURLINFO_EFFECTIVE_URL, &base);
    const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
    curl_url_set(url.get(), CURLUPART_URL, base, 0);
    // A location without a scheme would otherwise take the user's password to another host.
    if (location.starts_with("//")) {
        for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) curl_url_set(url.get(), part, nullptr, 0);
    }
    char* resolved = nullptr;
    if (curl_url_set(url.get(), CURLUPART_URL, location.c_str(),
                     CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE | CURLU_URLENCODE) != CURLUE_OK ||
        curl_url_get(url.get(), CURLUPART_URL, &resolved, 0) != CURLUE_OK)
        return location;
    return std::unique_ptr<char, void (*)(void*)>(resolved, curl_free).get();
}

size_t Exchange::read(std::span<char> out) { return transfer_->read(out); }

std::string Exchange::readText(size_t limit) {
    std::string text;
    std::array<char, 16 << 10> block{};
    while (text.size() < limit) {
        const size_t count = read(std::span(block).first(std::min(block.size(), limit - text.size())));
        if (count == 0) break;
        text.append(block.data(), count);
    }
    return text;
}

bool Retries::pauseForAnother() {
    if (made_++ >= limits_.tries) return false;
    pauseFor(limits_.firstPause);
    limits_.firstPause = std::min(limits_.firstPause * 2, limits_.longestPause);
    return true;
}

ExchangePtr send(Request request, Limits limits) {
    Retries retries(limits);
    for (size_t redirects = 0;;) {
        ExchangePtr exchange;
        try {
            exchange = std::make_unique<Exchange>(request, limits);
        } catch (const Interruption& interruption) {
            if ((interruption.wasSent && !request.isRepeatable) || !retries.pauseForAnother()) throw;
            // The limit covers the lookup and the handshakes, and its default is too short for a distant host.
            if (!interruption.wasSent)
                limits.toConnect = std::max(limits.toConnect, std::min(limits.toConnect * 2, limits.ofSilence));
            continue;
        }
        if (invitesRetry(exchange->status()) && request.isRepeatable && retries.pauseForAnother()) continue;
        const std::string next = request.method == "GET" && limits.followsRedirects ? exchange->redirection() : "";
        if (next.empty()) return exchange;
        if (++redirects > limits.redirects) {
            fail(ErrorCode::TOO_MANY_REDIRECTS, "{} redirects to {}. To follow it, set max_http_get_redirects above {}",
                 hideUrlSecrets(request.url), hideUrlSecrets(next), limits.redirects);
        }
        if (Url::parse(next).origin() != Url::parse(request.url).origin())
            std::erase_if(request.headers, [](const std::string& header) { return !header.starts_with("Range:"); });
        request.url = next;
    }
}

}  // namespace millrace::http
