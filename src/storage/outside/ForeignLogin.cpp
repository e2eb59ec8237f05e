#include "storage/outside/ForeignLogin.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "storage/outside/Addresses.h"

namespace millrace {

ForeignLogin ForeignLogin::withAddress(OutsideCall& call, std::string_view defaultPort) {
    const auto seconds = [&](std::string_view name) {
        constexpr UInt64 kForever = 1'000'000'000;
        const UInt64 value = call.settings.number(name);
        return std::chrono::seconds(value == 0 ? kForever : std::min(value, kForever));
    };
    ForeignLogin login{.host = call.require("host"),
                       .port = call.take("port").value_or(std::string(defaultPort)),
                       .connectTimeout = seconds("external_storage_connect_timeout_sec"),
                       .timeout = seconds("external_storage_rw_timeout_sec")};
    std::string& host = login.host;
    if (const size_t colon = host.rfind(':');
        colon != std::string::npos && (host.find(':') == colon || host[colon - 1] == ']')) {
        login.port = host.substr(colon + 1);
        host.resize(colon);
    }
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (host.find_first_of("{,|") != std::string::npos)
        fail(ErrorCode::NOT_IMPLEMENTED, "{} reads one server, and is given a list of shards or replicas", call.name);
    // Client libraries take some other spellings for local sockets, which trust the owner of the process.
    const auto isPlain = [](char byte) { return absl::ascii_isalnum(byte) || std::string_view(".-_:").contains(byte); };
    unsigned port = 0;
    if (host.empty() || !std::ranges::all_of(host, isPlain) || !absl::SimpleAtoi(login.port, &port) || port == 0 ||
        port > 65535)
        fail(ErrorCode::BAD_ARGUMENTS, "The address that {} is given is not of the form host:port", call.name);
    if (isMetadataAddress(host)) refuseMetadataAddress(host);
    return login;
}

ForeignLogin ForeignLogin::of(OutsideCall& call, std::string_view defaultPort) {
    ForeignLogin login = withAddress(call, defaultPort);
    login.database = call.require("database");
    login.table = call.require("table");
    login.user = call.require("user");
    login.password = call.require("password");
    if ((login.database + login.table + login.user + login.password).contains('\0'))
        fail(ErrorCode::BAD_ARGUMENTS, "An argument of {} has a zero byte", call.name);
    return login;
}

}  // namespace millrace
