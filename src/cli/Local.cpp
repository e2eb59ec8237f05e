#include "cli/Local.h"

#include "base/FileSystem.h"
#include "base/Quoting.h"
#include "cli/Interrupts.h"
#include "interpreter/ExecuteQuery.h"
#include "interpreter/SystemTables.h"
#include "storage/FileTable.h"
#include "storage/generated/Arguments.h"

namespace millrace {
namespace {

std::string readAll(ByteSource& source) {
    std::string text(source.size(), '\0');
    source.readAt(0, text);
    return text;
}

std::vector<std::string> collectScripts(const LocalOptions& options) {
    std::vector<std::string> scripts;
    for (const std::string& path : options.queryFiles) scripts.push_back(readAll(*fileSource(path)));
    scripts.append_range(options.queries);
    if (!scripts.empty()) return scripts;
    if (!options.file.empty() || !options.structure.empty() || !options.inputFormat.empty()) {
        return {"SELECT * FROM " + quote(options.table, '`')};
    }
    if (standardInput()->isTerminal())
        fail(ErrorCode::BAD_ARGUMENTS, "There is no query to run. See millrace local --help");
    return {readAll(*standardInputSource())};
}

ClientStreams openStreams(const LocalOptions& options) {
    ClientStreams streams{.input = {.format = options.inputFormat.empty() ? options.format : options.inputFormat},
                          .output = standardOutputSink(),
                          .outputFormat = options.outputFormat.empty() ? options.format : options.outputFormat,
                          .echoes = options.echo};
    if (!standardInput()->isTerminal()) streams.input.source = standardInputSource();
    if (streams.outputFormat.empty())
        streams.outputFormat = streams.output->isTerminal() ? "PrettyCompact" : "TabSeparated";
    return streams;
}

TablePtr openInputTable(const LocalOptions& options, const InsertData& input, const Settings& settings) {
    FileTableOptions table{.format = input.format};
    if (!options.structure.empty()) table.structure = resolveStructure(options.structure);
    if (!options.file.empty() && options.file != "-") {
        // A file's extension says more about it than a format that was given for the output too.
        if (options.inputFormat.empty() && formatOfPath(options.file) != nullptr) table.format.clear();
        return makeFileTable(options.file, std::move(table), settings);
    }
    return makeStreamTable(standardInputSource(), std::move(table), settings);
}

}  // namespace

void runLocal(const LocalOptions& options) {
    const std::vector<std::string> scripts = collectScripts(options);
    const ClientStreams streams = openStreams(options);
    Instance instance(options.path);
    const Interrupts interrupts(instance.processes);

    Session session(instance);
    session.set(options.settings);
    if (!options.database.empty()) {
        requireDatabase(instance.catalog, options.database);
        session.database = options.database;
    }
    session.externalTables[options.table] = [&](const FunctionContext& context) {
        return openInputTable(options, streams.input, context.settings);
    };

    for (const std::string& script : scripts) {
        for (size_t offset = 0; offset < script.size();) {
            if (interrupts.received()) fail(ErrorCode::QUERY_WAS_CANCELLED, "The program was interrupted");
            const auto start = std::chrono::steady_clock::now();
            try {
                if (!executeQuery(script, offset, session, streams)) break;
            } catch (...) {
                if (!options.ignoreErrors || interrupts.received()) throw;
                fmt::println(stderr, "{}", Error::current().describe());
            }
            const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
            if (options.time) fmt::println(stderr, "{:.3f}", elapsed.count());
        }
    }
}

}  // namespace millrace
