#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/Settings.h"

namespace millrace {

/// Flags and keys of the YAML file have the same names, which are ClickHouse's.
struct ServerConfig {
    /// Names and values.
    using Options = std::vector<std::pair<std::string, std::string>>;
    /// What the yaml module exports. A list gives its name once for each item.
    using FileReader = Options (*)(const std::string& path);

    /// Flags take precedence over the file that `--config-file` names.
    static ServerConfig parse(std::span<const std::string_view> arguments);
    static std::string_view usage();

    std::string path = "millrace-data";
    /// By default `user_files` under the path.
    std::string userFilesPath;
    /// By default `user_scripts` under the path.
    std::string userScriptsPath;
    /// By default `backups` under the path.
    std::string backupsPath;
    /// By default `format_schemas` under the path.
    std::string formatSchemaPath;
    /// By default the loopback addresses.
    std::vector<std::string> listenHosts;

    /// Port 0 takes any that is free. The secure ones are off unless given.
    std::optional<UInt16> tcpPort = 9000;
    std::optional<UInt16> httpPort = 8123;
    std::optional<UInt16> secureTcpPort;
    std::optional<UInt16> httpsPort;
    std::string certificateFile;
    std::string privateKeyFile;

    /// As limitProcessMemory() takes it.
    std::string maxMemory;
    size_t maxConnections = 1024;
    /// 0 for no limit.
    size_t maxConcurrentQueries = 0;
    /// Seconds that an HTTP connection may wait for its next request.
    size_t keepAliveTimeout = 30;

    /// The defaults of every session.
    Settings settings;
    bool help = false;
};

}  // namespace millrace
