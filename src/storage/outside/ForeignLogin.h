#pragma once

#include <chrono>

#include "storage/outside/OutsideTable.h"

namespace millrace {

/// How to reach a server and log in.
struct ForeignLogin {
    std::string host;
    std::string port;
    std::string database;
    std::string table;
    std::string user;
    std::string password;
    std::chrono::seconds connectTimeout;
    /// The longest silence.
    std::chrono::seconds timeout;

    /// Takes just the first argument, `host[:port]`, or the named arguments `host` and `port`.
    static ForeignLogin withAddress(OutsideCall& call, std::string_view defaultPort);
    /// Takes the arguments that follow it too, in the order above.
    static ForeignLogin of(OutsideCall& call, std::string_view defaultPort);
};

}  // namespace millrace
