#pragma once

#include <functional>

#include "server/Connection.h"
#include "server/ServerConfig.h"

namespace millrace {

enum class Protocol : UInt8 { Native, Http };

/// Listens on the configured ports, and runs `serve` for each connection on a thread of its own. On SIGTERM or SIGINT
/// it interrupts the connections, and returns when their threads have ended.
void listenUntilSignalled(const ServerConfig& config, const std::function<void(Protocol, const ConnectionPtr&)>& serve);

struct ServerAddress {
    std::string host;
    std::string port;
    bool secure = false;
    bool checksCertificate = true;
    /// The certificates to trust, or else OpenSSL's.
    std::string authorityFile;
};

/// The client's end of a connection. It never times out. A read that has to wait calls `whileWaiting` many times a
/// second, which may write to the connection or throw.
ConnectionPtr connectTo(const ServerAddress& server, std::function<void()> whileWaiting);

}  // namespace millrace
