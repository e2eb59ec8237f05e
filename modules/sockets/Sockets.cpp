// Listening and connecting, in one file because Asio is slow to compile.

#include <list>
#include <thread>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <poll.h>

#include "base/Blocking.h"
#include "base/Error.h"
#include "base/Installation.h"
#include "base/ThreadHeap.h"
#include "server/Listener.h"
#include "storage/outside/Addresses.h"

namespace millrace {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// Owns the sockets of connections. It never runs: their threads wait for themselves, and no other need be woken.
asio::io_context& dormantContext() {
    static auto* const context = new asio::io_context();
    return *context;
}

/// A socket whose blocking calls time out, which Asio's own do not. It has the members that a TLS stream asks for.
// NOLINTBEGIN(readability-identifier-naming)
class TimedSocket {
public:
    using lowest_layer_type = tcp::socket::lowest_layer_type;

    explicit TimedSocket(tcp::socket socket) : socket_(std::move(socket)), handle_(socket_.native_handle()) {
        socket_.non_blocking(true);
        socket_.set_option(tcp::no_delay(true));
    }

    lowest_layer_type& lowest_layer() { return socket_.lowest_layer(); }
    int handle() const { return handle_; }

    size_t read_some(asio::mutable_buffer buffer, error_code& error) {
        const size_t count = whenReady(POLLIN, isDrained_, error, [&] { return socket_.read_some(buffer, error); });
        isDrained_ = count < buffer.size();
        return count;
    }
    size_t write_some(asio::const_buffer buffer, error_code& error) {
        return whenReady(POLLOUT, false, error, [&] { return socket_.write_some(buffer, error); });
    }

    std::chrono::milliseconds timeout = std::chrono::seconds(30);
    std::chrono::milliseconds interval{};
    Connection::Waiting waiting;

private:
    template <class Transfer>
    size_t whenReady(short event, bool waitsFirst, error_code& error, const Transfer& transfer) {
        for (bool waits = waitsFirst; !waits || await(event); waits = true) {
            const size_t count = transfer();
            if (error != asio::error::would_block) return count;
        }
        error = asio::error::timed_out;
        return 0;
    }

    /// False if the time is up.
    bool await(short event) const {
        const BlockingScope blocked;
        const std::chrono::milliseconds step =
            waiting ? interval : std::min<std::chrono::milliseconds>(timeout, std::chrono::days(1));
        for (auto left = timeout; left.count() > 0; left -= step) {
            pollfd wanted{.fd = handle_, .events = event};
            if (poll(&wanted, 1, static_cast<int>(step.count())) != 0) return true;
            if (waiting) waiting(event == POLLOUT);
        }
        return false;
    }

    tcp::socket socket_;
    int handle_;
    /// The last read took all that there was.
    bool isDrained_ = false;
};
// NOLINTEND(readability-identifier-naming)

bool isLoopbackAddress(const asio::ip::address& address) {
    const bool isMapped = address.is_v6() && address.to_v6().is_v4_mapped();
    return isMapped ? make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback() : address.is_loopback();
}

class SocketConnection final : public Connection {
public:
    SocketConnection(tcp::socket socket, const asio::ip::address& peer)
        : Connection(peer.to_string(), isLoopbackAddress(peer)), socket_(std::move(socket)) {}

    void startTls(asio::ssl::context& context) {
        error_code error;
        check(tls_.emplace(socket_, context).handshake(asio::ssl::stream_base::server, error));
    }

    void startTls(const ServerAddress& server) {
        asio::ssl::context context(asio::ssl::context::tls_client);
        context.load_verify_file(server.authorityFile.empty() ? certificateAuthorities() : server.authorityFile);
        if (server.checksCertificate) context.set_verify_mode(asio::ssl::verify_peer);
        SSL* session = tls_.emplace(socket_, context).native_handle();
        SSL_set1_host(session, server.host.c_str());
        SSL_set_tlsext_host_name(session, server.host.c_str());
        tls_->handshake(asio::ssl::stream_base::client);
    }

    void whileWaiting(std::chrono::milliseconds interval, Waiting action) override {
        socket_.interval = interval;
        socket_.waiting = std::move(action);
    }

    void setTimeout(std::chrono::seconds timeout) override { socket_.timeout = timeout; }

    std::string_view arrived() override {
        if (!unread_.empty()) return unread_;
        buffer_.resize(size_t{1} << 16);
        error_code error;
        const auto room = asio::buffer(buffer_.data(), buffer_.size());
        unread_ = {buffer_.data(), tls_ ? tls_->read_some(room, error) : socket_.read_some(room, error)};
        if (error != asio::error::eof && error != asio::ssl::error::stream_truncated) check(error);
        return unread_;
    }
    void consume(size_t count) override { unread_.remove_prefix(count); }
    bool hasUnread() override {
        const SSL* session = tls_ ? tls_->native_handle() : nullptr;
        return !unread_.empty() || !peekAtLeast(0).empty() ||
               (session != nullptr && (SSL_has_pending(session) != 0 || BIO_ctrl_pending(SSL_get_rbio(session)) != 0));
    }

    /// Part of a message may have gone, so nothing may follow a write that fails.
    void write(std::string_view bytes) override try {
        while (!bytes.empty()) {
            error_code error;
            const auto rest = asio::buffer(bytes.data(), bytes.size());
            bytes.remove_prefix(tls_ ? tls_->write_some(rest, error) : socket_.write_some(rest, error));
            check(error);
        }
    } catch (...) {
        interrupt();
        throw;
    }

    Activity activity() const override {
        pollfd state{.fd = socket_.handle(), .events = POLLIN | POLLRDHUP};
        if (poll(&state, 1, 0) <= 0) return Activity::None;
        return state.revents == POLLIN ? Activity::Sent : Activity::Left;
    }
    void interrupt() override { shutdown(socket_.handle(), SHUT_RDWR); }

private:
    void check(const error_code& error) {
        if (!error) return;
        interrupt();
        fail(error == asio::error::timed_out ? ErrorCode::SOCKET_TIMEOUT : ErrorCode::NETWORK_ERROR,
             "The connection with {} failed: {}", peer(), error.message());
    }

    TimedSocket socket_;
    std::optional<asio::ssl::stream<TimedSocket&>> tls_;
    /// Made by the thread that reads, in its own pages.
    PodVector<char> buffer_;
    std::string_view unread_;
};

/// All of its members belong to the thread that calls run().
class Listener {
public:
    Listener(const ServerConfig& config, const Serve& serve) : config_(config), serve_(serve) {
        if (config.secureTcpPort || config.httpsPort) loadCertificate();
        open("tcp_port", config.tcpPort, Protocol::Native, false);
        open("http_port", config.httpPort, Protocol::Http, false);
        open("tcp_port_secure", config.secureTcpPort, Protocol::Native, true);
        open("https_port", config.httpsPort, Protocol::Http, true);
    }

    void run() {
        signals_.async_wait([this](const error_code& /*error*/, int /*signal*/) { io_.stop(); });
        for (Port& port : ports_) accept(port);
        fmt::println(stderr, "Ready for connections");
        io_.run();
        ports_.clear();
        for (const Client& client : clients_) client.connection->interrupt();
        clients_.clear();
    }

private:
    struct Port {
        tcp::acceptor acceptor;
        asio::steady_timer pause;
        Protocol protocol;
        bool secure;
    };
    struct Client {
        std::shared_ptr<SocketConnection> connection;
        std::jthread thread;
    };

    void loadCertificate() {
        error_code error;
        asio::ssl::context& context = tls_.emplace(asio::ssl::context::tls_server);
        if (context.use_certificate_chain_file(config_.certificateFile, error) ||
            context.use_private_key_file(config_.privateKeyFile, asio::ssl::context::pem, error)) {
            fail(ErrorCode::INVALID_CONFIG_PARAMETER, "Cannot use certificate_file '{}' with private_key_file '{}': {}",
                 config_.certificateFile, config_.privateKeyFile, error.message());
        }
    }

    void open(std::string_view option, std::optional<UInt16> number, Protocol protocol, bool secure) {
        if (!number) return;
        const bool byDefault = config_.listenHosts.empty();
        for (const std::string& host : byDefault ? std::vector<std::string>{"127.0.0.1", "::1"} : config_.listenHosts) {
            try {
                const tcp::endpoint endpoint(asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host), *number);
                ports_.push_back({tcp::acceptor(io_, endpoint), asio::steady_timer(io_), protocol, secure});
            } catch (const boost::system::system_error& error) {
                if (byDefault && host == "::1") continue;  // Not every machine has IPv6.
                fail(ErrorCode::NETWORK_ERROR, "Cannot listen on {} with {} {}: {}", host, option, *number,
                     error.code().message());
            }
            number = ports_.back().acceptor.local_endpoint().port();
            if (protocol == Protocol::Native) addOwnPort(*number);
            fmt::println(stderr, "Listening on {} with {} {}", host, option, *number);
        }
    }

    void accept(Port& port) {
        port.acceptor.async_accept(
            tcp::socket::executor_type(dormantContext().get_executor()),
            [this, &port](const error_code& error, tcp::socket socket) {
                if (!error && clients_.size() < config_.maxConnections) start(std::move(socket), port);
                if (!error) return accept(port);
                // With no descriptor left, trying again at once would spin.
                port.pause.expires_after(std::chrono::milliseconds(100));
                port.pause.async_wait([this, &port](const error_code& /*cancelled*/) { accept(port); });
            });
    }

    void start(tcp::socket socket, const Port& port) {
        const auto client = clients_.emplace(clients_.end());
        try {
            const asio::ip::address peer = socket.remote_endpoint().address();
            client->connection = std::make_shared<SocketConnection>(std::move(socket), peer);
            client->thread = std::jthread([this, client, protocol = port.protocol, secure = port.secure] {
                preferSharedHeap();
                serve(client->connection, protocol, secure);
                asio::post(io_, [this, client] { clients_.erase(client); });
            });
        } catch (const std::exception&) {
            clients_.erase(client);
        }
    }

    void serve(const std::shared_ptr<SocketConnection>& connection, Protocol protocol, bool secure) {
        try {
            if (secure) connection->startTls(*tls_);
            serve_(protocol, connection);
        } catch (const std::exception&) {
            connection->interrupt();  // It failed, or its client has been told why it ends.
        }
    }

    const ServerConfig& config_;
    const Serve& serve_;
    asio::io_context io_;
    asio::signal_set signals_{io_, SIGTERM, SIGINT};
    std::optional<asio::ssl::context> tls_;
    std::list<Port> ports_;
    std::list<Client> clients_;
};

void listenUntilSignalled(const ServerConfig& config, const Serve& serve) { Listener(config, serve).run(); }

ConnectionPtr connectTo(const ServerAddress& server, const Connection::Waiting& waiting) try {
    constexpr std::chrono::milliseconds kInterval(50);
    constexpr std::chrono::seconds kPatience(10);
    const BlockingScope blocked;
    asio::io_context io;
    tcp::socket socket(io);
    error_code outcome = asio::error::timed_out;
    asio::async_connect(socket, tcp::resolver(io).resolve(server.host, server.port),
                        [&](const error_code& error, const tcp::endpoint& /*peer*/) { outcome = error; });
    for (auto waited = kInterval; io.run_for(kInterval), !io.stopped() && waited < kPatience; waited += kInterval) {
        waiting(true);
    }
    if (outcome) throw boost::system::system_error(outcome);

    const tcp::endpoint peer = socket.remote_endpoint();
    const auto connection = std::make_shared<SocketConnection>(
        tcp::socket(dormantContext(), peer.protocol(), socket.release()), peer.address());
    connection->whileWaiting(kInterval, waiting);
    if (server.secure) connection->startTls(server);
    return connection;
} catch (const boost::system::system_error& error) {
    fail(ErrorCode::NETWORK_ERROR, "Cannot connect to {} on port {}: {}", server.host, server.port,
         error.code().message());
}

}  // namespace

extern "C" const Listen kListen = listenUntilSignalled;
extern "C" const Connect kConnect = connectTo;

}  // namespace millrace
