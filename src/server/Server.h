#pragma once

#include "interpreter/Session.h"
#include "server/ServerConfig.h"
#include "server/Watchdog.h"
#include "server/http/NamedSessions.h"

namespace millrace {

struct Credentials {
    std::string user;
    std::string password;
    /// The client is on this machine, and is not a browser that another site's page drives.
    bool isLocal = false;
};

/// What all connections share. Thread-safe.
struct Server {
    explicit Server(ServerConfig configuration);

    /// A session with the server's default settings. Fails with AUTHENTICATION_FAILED.
    std::unique_ptr<Session> logIn(const Credentials& credentials, const Connection& connection);

    const ServerConfig config;
    Instance instance;
    Watchdog watchdog;
    NamedSessions sessions;
};

/// `millrace server`. Returns after SIGTERM or SIGINT, once running statements have stopped.
void runServer(ServerConfig config);

}  // namespace millrace
