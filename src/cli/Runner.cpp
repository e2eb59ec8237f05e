#include "cli/Runner.h"

#include <filesystem>

#include <absl/strings/ascii.h>

#include "base/FileSystem.h"
#include "base/Quoting.h"
#include "cli/ProgressBar.h"
#include "formats/Appending.h"
#include "sql/Statement.h"
#include "storage/file/FileTable.h"

namespace millrace {
namespace {

/// Empty if it is to be detected.
std::string inputFormatOf(const Options& options) {
    const bool isShared = options.inputFormat.empty() && !options.format.empty() && findFormat(options.format).read;
    return isShared ? options.format : options.inputFormat;
}

/// For INTO OUTFILE.
Destination openFile(const ast::OutputFile& file, std::string formatName, const ByteSinkPtr& screen) {
    refuseUrl(file.path);
    if (formatName.empty()) {
        const FormatDefinition* byExtension = formatOfPath(file.path);
        formatName = byExtension != nullptr ? byExtension->name : "TabSeparated";
    }
    const FormatDefinition& format = outputFormat(formatName);
    auto ifExists = IfFileExists::Refuse;
    if (file.mode == ast::OutputFile::Mode::Truncate) ifExists = IfFileExists::Replace;
    if (file.mode == ast::OutputFile::Mode::Append) ifExists = IfFileExists::Append;
    const Compression compression = chooseCompression(file.compression, file.path);
    if (ifExists == IfFileExists::Append && !(format.appendable && allowsAppending(compression))) {
        fail(ErrorCode::CANNOT_APPEND_TO_FILE, "Rows cannot be appended to a file in {}",
             format.appendable ? contentCoding(compression) : format.name);
    }
    const ByteSinkPtr sink =
        compressed(fileSink(file.path, ifExists), compression, file.level.value_or(kUsualCompressionLevel));
    if (ifExists == IfFileExists::Append && std::filesystem::is_regular_file(file.path) &&
        !std::filesystem::is_empty(file.path)) {
        sink->write(jointForRows(rawFileSource(file.path), compression, format));
    }
    return {.format = formatName, .sink = file.andStdout ? teeSink(sink, screen) : sink};
}

std::string summarize(std::optional<UInt64> rows, const Progress& progress, double seconds) {
    const std::string outcome = rows ? fmt::format("{} row{}", *rows, *rows == 1 ? "" : "s") : "Done";
    const std::string reading = progress.readRows > 1 ? " Read " + describeReading(progress, seconds) + "." : "";
    return fmt::format("\n{} in {:.3f} s.{}\n\n", outcome, seconds, reading);
}

}  // namespace

std::string readAll(ByteSource& source) {
    std::string text(source.size(), '\0');
    source.readAt(0, text);
    return text;
}

std::vector<std::string> collectScripts(const Options& options) {
    std::vector<std::string> scripts;
    for (const std::string& path : options.queryFiles) scripts.push_back(readAll(*fileSource(path)));
    scripts.append_range(options.queries);
    if (!scripts.empty()) return scripts;
    const bool describesTable = !options.file.empty() || !options.structure.empty() || !options.inputFormat.empty();
    if (describesTable && options.mode == Options::Mode::Local) return {"SELECT * FROM " + quote(options.table, '`')};
    if (standardInput()->isTerminal()) return {};
    return {readAll(*standardInputSource())};
}

Runner::Runner(const Options& options, bool forPerson)
    : options_(options),
      forPerson_(forPerson),
      input_{.source = standardInput()->isTerminal() ? nullptr : standardInputSource(),
             .format = inputFormatOf(options)},
      signals_(!forPerson),
      instance_(options.path) {
    session_.set(options.settings);
    if (!options.database.empty()) session_.database = options.database;
    backend_ = options.mode == Options::Mode::Local ? makeLocalBackend(options, session_, input_)
                                                    : makeRemoteBackend(options, session_, interrupts_);
}

void Runner::run(std::string_view script, std::string_view format) {
    if (format.empty()) format = options_.outputFormat.empty() ? options_.format : options_.outputFormat;
    if (format.empty()) format = output_->isTerminal() ? "PrettyCompact" : "TabSeparated";
    if (forPerson_) interrupts_.forget();
    for (size_t offset = 0; offset < script.size();) {
        try {
            interrupts_.check();
            const size_t start = offset;
            const auto statement = parseStatement(script, offset, parseOptionsOf(session_));
            if (!statement) break;
            runStatement(*statement, absl::StripAsciiWhitespace(script.substr(start, offset - start)), format);
        } catch (...) {
            if (!options_.ignoreErrors || interrupts_.received()) throw;
            fmt::println(stderr, "{}", Error::current().describe());
        }
    }
}

void Runner::runStatement(const ast::Statement& statement, std::string_view text, std::string_view format) {
    if (options_.echo) output_->write(fmt::format("{}\n", text));
    const auto start = std::chrono::steady_clock::now();
    ByteSinkPtr sink = forPerson_ || options_.progress ? std::make_shared<ProgressBar>(*backend_, output_) : output_;
    const auto openDestination = [&] {
        if (statement.outputFile) return openFile(*statement.outputFile, statement.format, sink);
        return Destination{.format = statement.format.empty() ? std::string(format) : statement.format, .sink = sink};
    };
    const std::optional<UInt64> rows =
        backend_->run({.statement = statement, .text = text, .input = input_, .openDestination = openDestination});
    sink.reset();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (forPerson_) output_->write(summarize(rows, backend_->progress(), elapsed.count()));
    if (options_.time) fmt::println(stderr, "{:.3f}", elapsed.count());
}

std::string Runner::fetch(std::string_view query) {
    interrupts_.forget();
    std::string result;
    const auto statement = parseStatement(query);
    backend_->run({.statement = *statement, .text = query, .openDestination = [&] {
                       return Destination{.format = "TabSeparatedRaw", .sink = stringSink(result)};
                   }});
    return result;
}

}  // namespace millrace
