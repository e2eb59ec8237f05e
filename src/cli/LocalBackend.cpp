#include "cli/Backend.h"
#include "formats/FormatPipes.h"
#include "interpreter/SystemTables.h"
#include "pipeline/Executors.h"
#include "server/Request.h"
#include "storage/TableSchema.h"
#include "storage/file/FileTable.h"

namespace millrace {
namespace {

TablePtr openInputTable(const Options& options, const InsertData& input, const Settings& settings) {
    FileTableOptions table{.format = input.format};
    if (!options.structure.empty()) table.structure = resolveStructure(options.structure);
    if (!options.file.empty() && options.file != "-") {
        // A file's extension says more about it than a format that was given for the output too.
        if (options.inputFormat.empty() && formatOfPath(options.file) != nullptr) table.format.clear();
        return makeFileTable(options.file, std::move(table), settings);
    }
    return makeStreamTable(standardInputSource(), std::move(table), settings);
}

class LocalBackend final : public Backend {
public:
    LocalBackend(const Options& options, Session& session, const InsertData& input) : session_(session) {
        if (!options.database.empty()) requireDatabase(session.instance.catalog, options.database);
        session.externalTables[options.table] = [&options, input](const FunctionContext& context) {
            return openInputTable(options, input, context.settings);
        };
    }

    std::optional<UInt64> run(const Job& job) override {
        BlockIO io = executeQuery(job.statement, job.text, session_, job.input);
        const bool hasResult = io.pipeline.isPulling();
        io.process->run([&] {
            if (io.pipeline.isPushing()) fail(ErrorCode::NO_DATA_TO_INSERT, "The INSERT was given no data");
            if (hasResult) {
                const auto [name, sink] = job.openDestination();
                io.sendResultTo(makeOutputFormat(name, sink, io.pipeline.header(), io.settings));
            }
            if (!io.pipeline.isEmpty()) CompletedExecutor(io.pipeline).execute();
        });
        io.finish();
        const std::scoped_lock lock(mutex_);
        last_ = progressOf(*io.process);
        return hasResult ? std::optional(io.process->resultRows) : std::nullopt;
    }

    Progress progress() const override {
        const std::vector<ProcessPtr> running = session_.instance.processes.snapshot();
        const std::scoped_lock lock(mutex_);
        return running.empty() ? last_ : progressOf(*running.front());
    }

private:
    Session& session_;
    mutable std::mutex mutex_;
    Progress last_;
};

}  // namespace

std::unique_ptr<Backend> makeLocalBackend(const Options& options, Session& session, const InsertData& input) {
    return std::make_unique<LocalBackend>(options, session, input);
}

}  // namespace millrace
