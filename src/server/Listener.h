#pragma once

#include <functional>

#include "server/Connection.h"
#include "server/ServerConfig.h"

namespace millrace {

enum class Protocol : UInt8 { Native, Http };

/// Listens on the configured ports, and runs `serve` for each connection on a thread of its own. On SIGTERM or SIGINT
/// it interrupts the connections, and returns when their threads have ended.
void listenUntilSignalled(const ServerConfig& config, const std::function<void(Protocol, const ConnectionPtr&)>& serve);

}  // namespace millrace
