#pragma once

#include <span>

#include "sql/Query.h"

namespace millrace {

/// The command line of `millrace local` or `millrace client`.
struct Options {
    enum class Mode : UInt8 { Local, Client };

    /// Fails with BAD_ARGUMENTS, or with UNKNOWN_SETTING and the nearest names.
    static Options parse(Mode mode, std::span<const std::string_view> arguments);
    std::string usage() const;

    Mode mode = Mode::Local;
    std::vector<std::string> queries;
    std::vector<std::string> queryFiles;
    std::string path;
    /// As limitProcessMemory() takes it.
    std::string maxMemory;
    std::string database;
    /// With query parameters, as `param_NAME`.
    ast::SettingChanges settings;

    /// Of both input and output, where the next two are empty.
    std::string format;
    std::string inputFormat;
    std::string outputFormat;
    bool vertical = false;

    /// The table that stands for standard input, or for `file`.
    std::string table = "table";
    std::string structure;
    std::string file;

    std::string host = "localhost";
    /// By default 9000, or 9440 with TLS.
    std::string port;
    std::string user = "default";
    std::string password;
    bool askPassword = false;
    bool secure = false;
    std::string authorityFile;
    bool acceptInvalidCertificate = false;
    /// 0 or 1. By default it is on unless the server is on this machine.
    std::string compression;

    /// Accepted as ClickHouse accepts it, but there is no log.
    std::string logLevel;
    std::string historyFile;
    bool multiline = false;
    bool progress = false;
    bool time = false;
    bool echo = false;
    bool ignoreErrors = false;
    bool help = false;
    bool version = false;
};

}  // namespace millrace
