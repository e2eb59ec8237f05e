#include "cli/LocalOptions.h"

#include <variant>

#include "base/Error.h"
#include "base/SettingsTable.h"

namespace millrace {
namespace {

struct Option {
    std::string_view name;
    char letter;
    /// Nothing for a switch that asks for what Millrace does anyway.
    std::variant<std::monostate, bool LocalOptions::*, std::string LocalOptions::*,
                 std::vector<std::string> LocalOptions::*>
        field;
};

constexpr auto kOptions = std::to_array<Option>({
    {"query", 'q', &LocalOptions::queries},
    {"queries-file", 0, &LocalOptions::queryFiles},
    {"path", 0, &LocalOptions::path},
    {"database", 'd', &LocalOptions::database},
    {"format", 'f', &LocalOptions::format},
    {"input-format", 0, &LocalOptions::inputFormat},
    {"output-format", 0, &LocalOptions::outputFormat},
    {"table", 'N', &LocalOptions::table},
    {"structure", 'S', &LocalOptions::structure},
    {"file", 'F', &LocalOptions::file},
    {"time", 't', &LocalOptions::time},
    {"echo", 0, &LocalOptions::echo},
    {"ignore-error", 0, &LocalOptions::ignoreErrors},
    {"help", 'h', &LocalOptions::help},
    {"version", 'V', &LocalOptions::version},
    {"multiquery", 'n', {}},
    {"multiline", 'm', {}},
});

/// Takes the arguments apart: `--name=value`, `--name value`, `-xvalue`, `-x value`, or switches run together.
class ArgumentReader {
public:
    explicit ArgumentReader(std::span<const std::string_view> arguments) : rest_(arguments) {}

    LocalOptions read() && {
        while (!rest_.empty()) {
            const std::string_view argument = next();
            if (argument.starts_with("--") && argument.size() > 2) {
                readLong(argument.substr(2));
            } else if (argument.starts_with('-') && argument.size() > 1) {
                readShort(argument.substr(1));
            } else if (argument.contains(' ')) {
                options_.queries.emplace_back(argument);
            } else {
                fail(ErrorCode::BAD_ARGUMENTS, "Unexpected argument {}. See millrace local --help", argument);
            }
        }
        return std::move(options_);
    }

private:
    using Attached = std::optional<std::string_view>;

    std::string_view next() {
        const std::string_view argument = rest_.front();
        rest_ = rest_.subspan(1);
        return argument;
    }

    std::string valueFor(std::string_view name, Attached attached) {
        if (!attached && rest_.empty()) fail(ErrorCode::BAD_ARGUMENTS, "Option --{} needs a value", name);
        return std::string(attached ? *attached : next());
    }

    /// Returns whether the option takes a value.
    bool apply(const Option& option, Attached attached) {
        if (const auto* text = std::get_if<std::string LocalOptions::*>(&option.field)) {
            options_.*(*text) = valueFor(option.name, attached);
            return true;
        }
        if (const auto* list = std::get_if<std::vector<std::string> LocalOptions::*>(&option.field)) {
            (options_.*(*list)).push_back(valueFor(option.name, attached));
            return true;
        }
        if (const auto* flag = std::get_if<bool LocalOptions::*>(&option.field)) options_.*(*flag) = true;
        return false;
    }

    void readLong(std::string_view text) {
        const size_t equals = text.find('=');
        const std::string_view name = text.substr(0, equals);
        const Attached attached = equals == std::string_view::npos ? Attached() : text.substr(equals + 1);
        if (const auto* option = std::ranges::find(kOptions, name, &Option::name); option != kOptions.end()) {
            if (!apply(*option, attached) && attached)
                fail(ErrorCode::BAD_ARGUMENTS, "Option --{} takes no value", name);
            return;
        }
        std::string setting(name);
        std::ranges::replace(setting, '-', '_');
        const bool isFlag = !setting.starts_with("param_") && SettingsTable::forQueries().get(setting).type == "Bool";
        const bool standsAlone = isFlag && !attached && (rest_.empty() || rest_.front().starts_with('-'));
        options_.settings.push_back({.name = setting, .value = standsAlone ? "1" : valueFor(name, attached)});
    }

    void readShort(std::string_view letters) {
        while (!letters.empty()) {
            const auto* option = std::ranges::find(kOptions, letters[0], &Option::letter);
            if (option == kOptions.end())
                fail(ErrorCode::BAD_ARGUMENTS, "Unknown option -{}. See millrace local --help", letters[0]);
            letters.remove_prefix(1);
            if (apply(*option, letters.empty() ? Attached() : letters)) return;
        }
    }

    std::span<const std::string_view> rest_;
    LocalOptions options_;
};

}  // namespace

LocalOptions LocalOptions::parse(std::span<const std::string_view> arguments) {
    return ArgumentReader(arguments).read();
}

std::string_view LocalOptions::usage() {
    return R"(Usage: millrace local [OPTION...]

Runs SQL over files and tables, with no server. With no query, it reads statements from standard input.

  -q, --query SQL           statements to run; may be repeated
      --queries-file FILE   a file of statements, run before any --query; may be repeated
      --path DIRECTORY      where tables are kept; without it they last until the program ends
  -d, --database NAME       the current database

  -f, --format NAME         the format of both input and output
      --input-format NAME   by default it is detected
      --output-format NAME  by default PrettyCompact on a terminal, and otherwise TabSeparated

  -N, --table NAME          the name by which queries read standard input (the default is `table`)
  -S, --structure COLUMNS   its columns, such as "id UInt32, name String"; by default they are inferred
  -F, --file FILE           a file to stand for that table instead

      --param_NAME=VALUE    the value of {NAME:Type} in a query
      --SETTING=VALUE       any setting in system.settings
  -t, --time                print each statement's seconds to standard error
      --echo                print each statement before it runs
      --ignore-error        go on after a statement fails
  -h, --help
  -V, --version
)";
}

}  // namespace millrace
