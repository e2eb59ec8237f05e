#include "server/ServerConfig.h"

#include <charconv>

#include "base/Error.h"
#include "base/Module.h"

namespace millrace {
namespace {

template <class Number>
Number numberOf(std::string_view name, std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) {
        fail(ErrorCode::INVALID_CONFIG_PARAMETER, "{} takes a whole number up to {}, not '{}'", name,
             std::numeric_limits<Number>::max(), text);
    }
    return number;
}

void apply(ServerConfig& config, const std::string& name, const std::string& value) {
    const std::map<std::string_view, std::string*> texts{{"path", &config.path},
                                                         {"user_files_path", &config.userFilesPath},
                                                         {"user_scripts_path", &config.userScriptsPath},
                                                         {"backups_path", &config.backupsPath},
                                                         {"format_schema_path", &config.formatSchemaPath},
                                                         {"max_server_memory_usage", &config.maxMemory},
                                                         {"certificate_file", &config.certificateFile},
                                                         {"private_key_file", &config.privateKeyFile}};
    const std::map<std::string_view, std::optional<UInt16>*> ports{{"tcp_port", &config.tcpPort},
                                                                   {"http_port", &config.httpPort},
                                                                   {"tcp_port_secure", &config.secureTcpPort},
                                                                   {"https_port", &config.httpsPort}};
    if (texts.contains(name)) {
        *texts.at(name) = value;
    } else if (ports.contains(name)) {
        *ports.at(name) = value == "off" ? std::nullopt : std::optional(numberOf<UInt16>(name, value));
    } else if (name == "listen_host") {
        config.listenHosts.push_back(value);
    } else if (name == "max_connections") {
        config.maxConnections = numberOf<UInt32>(name, value);
    } else if (name == "max_concurrent_queries") {
        config.maxConcurrentQueries = numberOf<UInt32>(name, value);
    } else if (name == "keep_alive_timeout") {
        config.keepAliveTimeout = numberOf<UInt16>(name, value);
    } else {
        config.settings.set(name, value);
    }
}

}  // namespace

ServerConfig ServerConfig::parse(std::span<const std::string_view> arguments) {
    ServerConfig config;
    Options fromFile;
    Options flags;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const std::string_view argument = arguments[i];
        if (argument == "--help" || argument == "-h") return {.help = true};
        const size_t equals = argument.find('=');
        if (!argument.starts_with("--") || (equals == std::string_view::npos && i + 1 == arguments.size())) {
            fail(ErrorCode::BAD_ARGUMENTS, "Expected --NAME=VALUE, not {}. See millrace server --help", argument);
        }
        std::string name(argument.substr(0, equals).substr(2));
        std::ranges::replace(name, '-', '_');
        const std::string value(equals == std::string_view::npos ? arguments[++i] : argument.substr(equals + 1));
        if (name == "config_file") {
            fromFile = moduleExport<FileReader>("yaml", "kReadConfig")(value);
        } else {
            flags.emplace_back(name, value);
        }
    }
    for (const auto& [name, value] : fromFile) {
        if (!std::ranges::contains(flags, name, &Options::value_type::first)) apply(config, name, value);
    }
    for (const auto& [name, value] : flags) apply(config, name, value);
    return config;
}

std::string_view ServerConfig::usage() {
    return R"(Usage: millrace server [OPTION...]

Serves ClickHouse's native and HTTP protocols until it gets SIGTERM or Ctrl-C.

  --config-file FILE        a YAML file whose keys are the options below
  --path DIRECTORY          where tables are kept (the default is ./millrace-data)
  --user_files_path DIR     the only place that statements can read and write files (PATH/user_files)
  --user_scripts_path DIR   the only place from which executable() runs programs (PATH/user_scripts)
  --backups_path DIR        the only place for BACKUP and RESTORE (PATH/backups)
  --format_schema_path DIR  the only place for Protobuf and CapnProto schemas (PATH/format_schemas)
  --listen_host ADDRESS     may be repeated (the default is loopback)
  --tcp_port PORT           9000. A port may be 0, for any free one, or off
  --http_port PORT          8123
  --tcp_port_secure PORT    the native protocol over TLS
  --https_port PORT
  --certificate_file FILE   for TLS, in PEM form
  --private_key_file FILE
  --max_connections N       1024
  --max_concurrent_queries N
  --max_server_memory_usage BYTES
  --keep_alive_timeout S    30
  --SETTING VALUE           a default for any setting in system.settings
)";
}

}  // namespace millrace
