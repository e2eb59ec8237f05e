#include "cli/Options.h"

#include <variant>

#include "base/Error.h"
#include "base/SettingsTable.h"

namespace millrace {
namespace {

struct Option {
    std::string_view name;
    char letter;
    /// Nothing for a switch of ClickHouse's that makes no difference here.
    std::variant<std::monostate, bool Options::*, std::string Options::*, std::vector<std::string> Options::*> field;
    /// Nothing if both modes have it.
    std::optional<Options::Mode> mode;
};

using enum Options::Mode;

constexpr auto kOptions = std::to_array<Option>({
    {"query", 'q', &Options::queries},
    {"queries-file", 0, &Options::queryFiles},
    {"path", 0, &Options::path, Local},
    {"max_server_memory_usage", 0, &Options::maxMemory, Local},
    {"database", 'd', &Options::database},
    {"format", 'f', &Options::format},
    {"input-format", 0, &Options::inputFormat},
    {"output-format", 0, &Options::outputFormat},
    {"vertical", 'E', &Options::vertical},
    {"table", 'N', &Options::table, Local},
    {"structure", 'S', &Options::structure, Local},
    {"file", 'F', &Options::file, Local},
    {"host", 'h', &Options::host, Client},
    {"port", 0, &Options::port, Client},
    {"user", 'u', &Options::user, Client},
    {"password", 0, &Options::password, Client},
    {"ask-password", 0, &Options::askPassword, Client},
    {"secure", 's', &Options::secure, Client},
    {"ca-file", 0, &Options::authorityFile, Client},
    {"accept-invalid-certificate", 0, &Options::acceptInvalidCertificate, Client},
    {"compression", 0, &Options::compression, Client},
    {"history_file", 0, &Options::historyFile},
    {"progress", 0, &Options::progress},
    {"time", 't', &Options::time},
    {"echo", 0, &Options::echo},
    {"ignore-error", 0, &Options::ignoreErrors},
    {"help", 'h', &Options::help},
    {"version", 'V', &Options::version},
    {"multiquery", 'n', {}},
    {"stacktrace", 0, {}},
    {"no-system-tables", 0, {}},
    {"log-level", 0, &Options::logLevel},
    {"multiline", 'm', &Options::multiline},
});

/// Takes the arguments apart: `--name=value`, `--name value`, `-xvalue`, `-x value`, or switches run together.
class ArgumentReader {
public:
    ArgumentReader(Options::Mode mode, std::span<const std::string_view> arguments)
        : rest_(arguments), options_{.mode = mode} {}

    Options read() && {
        while (!rest_.empty()) {
            const std::string_view argument = next();
            if (argument.starts_with("--") && argument.size() > 2) {
                readLong(argument.substr(2));
            } else if (argument == "-if") {
                readLong("input-format");
            } else if (argument.starts_with('-') && argument.size() > 1) {
                readShort(argument.substr(1));
            } else if (argument.contains(' ')) {
                options_.queries.emplace_back(argument);
            } else {
                fail(ErrorCode::BAD_ARGUMENTS, "Unexpected argument {}. See --help", argument);
            }
        }
        if (options_.vertical) options_.outputFormat = "Vertical";
        return std::move(options_);
    }

private:
    using Attached = std::optional<std::string_view>;

    std::string_view next() {
        const std::string_view argument = rest_.front();
        rest_ = rest_.subspan(1);
        return argument;
    }

    template <class Key>
    const Option* find(Key Option::* field, Key key) const {
        for (const Option& option : kOptions) {
            if (option.*field == key && option.mode.value_or(options_.mode) == options_.mode) return &option;
        }
        return nullptr;
    }

    std::string valueFor(std::string_view name, Attached attached) {
        if (!attached && rest_.empty()) fail(ErrorCode::BAD_ARGUMENTS, "Option --{} needs a value", name);
        return std::string(attached ? *attached : next());
    }

    /// Returns whether the option takes a value.
    bool apply(const Option& option, Attached attached) {
        if (const auto* text = std::get_if<std::string Options::*>(&option.field)) {
            options_.*(*text) = valueFor(option.name, attached);
            return true;
        }
        if (const auto* list = std::get_if<std::vector<std::string> Options::*>(&option.field)) {
            (options_.*(*list)).push_back(valueFor(option.name, attached));
            return true;
        }
        if (const auto* flag = std::get_if<bool Options::*>(&option.field)) options_.*(*flag) = true;
        return false;
    }

    void readLong(std::string_view text) {
        const size_t equals = text.find('=');
        const std::string_view name = text.substr(0, equals);
        const Attached attached = equals == std::string_view::npos ? Attached() : text.substr(equals + 1);
        if (const Option* option = find(&Option::name, name)) {
            if (!apply(*option, attached) && attached) {
                fail(ErrorCode::BAD_ARGUMENTS, "Option --{} takes no value", name);
            }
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
            const Option* option = find(&Option::letter, letters[0]);
            if (option == nullptr) fail(ErrorCode::BAD_ARGUMENTS, "Unknown option -{}. See --help", letters[0]);
            letters.remove_prefix(1);
            if (apply(*option, letters.empty() ? Attached() : letters)) return;
        }
    }

    std::span<const std::string_view> rest_;
    Options options_;
};

constexpr std::string_view kLocalUsage = R"(Usage: millrace local [OPTION...]

Runs SQL over files and tables, with no server. See also `millrace client --help` and `millrace server --help`.

      --path DIRECTORY      where tables are kept; without it they last until the program ends
  -N, --table NAME          the name by which queries read standard input (the default is `table`)
  -S, --structure COLUMNS   its columns, such as "id UInt32, name String"; by default they are inferred
  -F, --file FILE           a file to stand for that table instead
      --max_server_memory_usage BYTES   the most memory for the whole process
)";

constexpr std::string_view kClientUsage = R"(Usage: millrace client [OPTION...]

Runs SQL on a server.

  -h, --host NAME           by default localhost
      --port NUMBER         by default 9000, or 9440 with --secure
  -u, --user NAME           by default `default`
      --password TEXT       by default $CLICKHOUSE_PASSWORD
      --ask-password        read the password from the terminal
  -s, --secure              use TLS
      --ca-file FILE        the certificates to trust, in PEM; by default $SSL_CERT_FILE or the usual ones
      --accept-invalid-certificate
      --compression 0|1     by default 1, unless the server is on this machine
)";

constexpr std::string_view kCommonUsage = R"(
With no query it opens a shell, or reads statements from standard input if that is not a terminal.

  -q, --query SQL           statements to run; may be repeated
      --queries-file FILE   a file of statements, run before any --query; may be repeated
  -d, --database NAME       the current database
      --param_NAME=VALUE    the value of {NAME:Type} in a query
      --SETTING=VALUE       any setting in system.settings

  -f, --format NAME         the format of both input and output
      --input-format NAME   by default it is detected
      --output-format NAME  by default PrettyCompact on a terminal, and otherwise TabSeparated
  -E, --vertical            the output format Vertical

  -m, --multiline           in the shell, run nothing until a line ends with a semicolon
      --history_file FILE   by default ~/.millrace_history
      --progress            show the shell's progress bar on standard error
  -t, --time                print each statement's seconds to standard error
      --echo                print each statement before it runs
      --ignore-error        go on after a statement fails
      --help
  -V, --version
)";

}  // namespace

Options Options::parse(Mode mode, std::span<const std::string_view> arguments) {
    return ArgumentReader(mode, arguments).read();
}

std::string Options::usage() const {
    return fmt::format("{}{}", mode == Local ? kLocalUsage : kClientUsage, kCommonUsage);
}

}  // namespace millrace
