#pragma once

#include <functional>

#include "protocol/Connection.h"
#include "server/ServerConfig.h"

namespace millrace {

enum class Protocol : UInt8 { Native, Http };

using Serve = std::function<void(Protocol, const ConnectionPtr&)>;

/// What the sockets module exports to the server. It listens on the configured ports, and runs `serve` for each
/// connection on a thread of its own. On SIGTERM or SIGINT it interrupts the connections, and returns when their
/// threads have ended.
using Listen = void (*)(const ServerConfig& config, const Serve& serve);

}  // namespace millrace
