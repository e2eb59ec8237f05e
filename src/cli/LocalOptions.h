#pragma once

#include <span>

#include "sql/Query.h"

namespace millrace {

/// The command line of `millrace local`.
struct LocalOptions {
    /// Fails with BAD_ARGUMENTS, or with UNKNOWN_SETTING and the nearest names.
    static LocalOptions parse(std::span<const std::string_view> arguments);
    static std::string_view usage();

    std::vector<std::string> queries;
    std::vector<std::string> queryFiles;
    std::string path;
    std::string database;
    /// With query parameters, as `param_NAME`.
    ast::SettingChanges settings;

    /// Of both input and output, where the next two are empty.
    std::string format;
    std::string inputFormat;
    std::string outputFormat;

    /// The table that stands for standard input, or for `file`.
    std::string table = "table";
    std::string structure;
    std::string file;

    bool time = false;
    bool echo = false;
    bool ignoreErrors = false;
    bool help = false;
    bool version = false;
};

}  // namespace millrace
