#include "base/Error.h"
#include "base/Version.h"
#include "cli/Runner.h"
#include "cli/Shell.h"
#include "server/Server.h"

namespace millrace {
namespace {

void run(std::span<const std::string_view> arguments) {
    if (!arguments.empty() && arguments.front() == "server") {
        ServerConfig config = ServerConfig::parse(arguments.subspan(1));
        if (config.help) return fmt::print("{}", ServerConfig::usage());
        return runServer(std::move(config));
    }
    // `local` is the default mode, so its name may be left out.
    const bool isClient = !arguments.empty() && arguments.front() == "client";
    if (isClient || (!arguments.empty() && arguments.front() == "local")) arguments = arguments.subspan(1);
    const Options options = Options::parse(isClient ? Options::Mode::Client : Options::Mode::Local, arguments);
    if (options.help) return fmt::print("{}", options.usage());
    if (options.version) return fmt::println("Millrace {}", kVersion);
    limitProcessMemory(options.maxMemory);
    const std::vector<std::string> scripts = collectScripts(options);
    if (scripts.empty()) return runShell(options);
    Runner runner(options, false);
    for (const std::string& script : scripts) runner.run(script);
}

}  // namespace
}  // namespace millrace

int main(int count, char** arguments) {
    try {
        millrace::run(std::vector<std::string_view>(arguments + 1, arguments + count));
        return 0;
    } catch (...) {
        const auto error = millrace::Error::current();
        fmt::println(stderr, "{}", error.describe());
        // As in ClickHouse, the status is the low byte of the error's code.
        return std::max(1, std::to_underlying(error.code()) % 256);
    }
}
