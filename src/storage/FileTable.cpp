#include "storage/FileTable.h"

#include "base/FileSystem.h"
#include "base/UserFiles.h"
#include "expression/FunctionRegistry.h"
#include "formats/FormatPipes.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "storage/TableRegistry.h"
#include "storage/Transaction.h"
#include "storage/file/FileScan.h"
#include "storage/file/Globs.h"
#include "storage/generated/Arguments.h"

namespace millrace {
namespace {

/// A file gets its name, or its new rows, when the statement commits.
class FileWrite final : public Change {
public:
    explicit FileWrite(std::shared_ptr<FormatWriter> writer) : writer_(std::move(writer)) {}

    void prepare() override { writer_->finish(); }
    void publish() override {}

private:
    std::shared_ptr<FormatWriter> writer_;
};

class FileTable final : public Table {
public:
    /// `path` is empty for a stream.
    FileTable(FileSet files, std::string path)
        : Table(TableSchema::of(files.schema)), files_(std::move(files)), path_(std::move(path)) {}

    std::string_view engine() const override { return "File"; }
    Header virtualColumns() const override { return fileVirtualColumns(); }
    bool appliesFilters() const override { return true; }
    Pipe read(const ScanRequest& request) override { return scanFiles(files_, request); }

    TableStatistics statistics() const override {
        constexpr size_t kTypicalFieldBytes = 12;
        if (path_.empty() || files_.count == 0) return {};
        TableStatistics total{.rows = 0, .exact = true, .bytes = 0};
        // Many files are judged by the first.
        const size_t opened = files_.count <= 16 ? files_.count : 1;
        for (size_t i = 0; i < opened; ++i) {
            const ByteSourcePtr source = files_.open(i);
            const std::optional<size_t> bytes = source->expectedSize();
            if (!bytes) return {};
            const auto rows = files_.read(source, {})->rowCount();
            total.exact = total.exact && rows && opened == files_.count;
            *total.rows += rows.value_or(*bytes / kTypicalFieldBytes / files_.schema.size()) * (files_.count / opened);
            *total.bytes += *bytes * (files_.count / opened);
        }
        return total;
    }

    SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction, const FunctionContext& context) override {
        if (path_.empty()) refuse("INSERT");
        if (hasGlobs(path_))
            fail(ErrorCode::DATABASE_ACCESS_DENIED, "The path {} has globs, so it is read-only", path_);
        const FormatDefinition& format = outputFormat(files_.format->name);
        const bool replace = context.settings.flag("engine_file_truncate_on_insert");
        const bool appending = !replace && FileSystem::local().status(path_).value_or(FileStatus{}).size != 0;
        if (appending && !format.appendable) {
            fail(ErrorCode::CANNOT_APPEND_TO_FILE,
                 "The file {} exists, and rows cannot be added to {}. To replace it, set "
                 "engine_file_truncate_on_insert = 1",
                 path_, format.name);
        }
        const ByteSinkPtr sink = fileSink(path_, replace ? IfFileExists::Replace : IfFileExists::Append);
        const std::shared_ptr<FormatWriter> writer = format.write(sink, files_.schema, context.settings, appending);
        transaction.add(std::make_shared<FileWrite>(writer));
        return writeStreams(rows, writer);
    }

private:
    FileSet files_;
    std::string path_;
};

bool isAutomatic(const std::string& choice) { return choice.empty() || choice == "auto"; }

DataType withNullability(const DataType& type, bool nullable) {
    if (type.isArray()) return DataType::array(withNullability(type.element(), nullable));
    if (type.isMap()) return DataType::map(type.mapKey(), withNullability(type.mapValue(), nullable));
    if (!type.isTuple()) return type.nullable(nullable);
    DataTypes elements;
    for (const DataType& element : type.children()) elements.push_back(withNullability(element, nullable));
    return DataType::tuple(std::move(elements), type.elementNames());
}

Header inferStructure(const FormatDefinition& format, const ByteSourcePtr& source, const Settings& settings) {
    Header header = format.inferSchema ? format.inferSchema(source, settings) : Header();
    if (header.empty()) {
        fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "Cannot infer the columns of {}, which {}: give the structure",
             source->name(), format.inferSchema ? "has no data" : "does not describe itself");
    }
    const std::string nullable = settings.text("schema_inference_make_columns_nullable");
    if (nullable == "auto" || nullable == "2")
        fail(ErrorCode::NOT_IMPLEMENTED, "schema_inference_make_columns_nullable can be 0, 1 or 3");
    const std::string hinted = settings.text("schema_inference_hints");
    const Header hints = hinted.empty() ? Header() : resolveStructure(hinted);
    for (Field& field : header) {
        if (nullable != "3") field.type = withNullability(field.type, nullable != "0");
        if (const std::optional<size_t> hint = findColumnNamed(hints, field.name)) field.type = hints[*hint].type;
    }
    return header;
}

/// Settles the format and the schema, looking at the first input if they are not given.
TablePtr makeTable(FileSet files, const std::string& path, FileTableOptions options) {
    files.format = isAutomatic(options.format) ? formatOfPath(path) : &findFormat(options.format);
    files.schema = std::move(options.structure);
    files.inferred = files.schema.empty();
    if (files.format != nullptr && !files.inferred) return std::make_shared<FileTable>(std::move(files), path);

    if (files.count == 0) fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No file matches {}", path);
    const ByteSourcePtr first = files.open(0);
    if (files.format == nullptr) files.format = &detectFormat(*first);
    if (files.inferred) files.schema = inferStructure(inputFormat(files.format->name), first, files.settings);
    // What was peeked at in a pipe cannot be read from it again.
    if (!first->expectedSize()) {
        files.open = [first, open = std::move(files.open)](size_t index) { return index == 0 ? first : open(index); };
    }
    return std::make_shared<FileTable>(std::move(files), path);
}

std::vector<std::string> textArguments(const TableFunctionCall& call, std::string_view signature) {
    requireArguments(call, {1, 3});
    std::vector<std::string> texts;
    for (const ExprPtr& argument : call.arguments) {
        if (!argument->type.isText() || argument->value().isNull()) {
            fail(ErrorCode::BAD_ARGUMENTS, "Table function {} takes the strings ({})", call.name, signature);
        }
        texts.push_back(argument->value().string());
    }
    return texts;
}

Header structureOf(const std::string& text) { return isAutomatic(text) ? Header() : resolveStructure(text); }

TablePtr fileFunction(const TableFunctionCall& call) {
    std::vector<std::string> arguments = textArguments(call, "path[, format[, structure]]");
    arguments.resize(3);
    const std::string& path = arguments[0];
    FileTableOptions options{.format = arguments[1], .structure = structureOf(arguments[2])};
    if (options.structure.empty()) options.structure = call.insertedColumns;
    checkUserFile(path);
    if (path == "-") return makeStreamTable(standardInputSource(), std::move(options), call.context.settings);
    if (!call.insertedColumns.empty() && isAutomatic(options.format) && formatOfPath(path) == nullptr) {
        fail(ErrorCode::CANNOT_DETECT_FORMAT, "The name {} suggests no format: give one as the second argument", path);
    }
    return makeFileTable(path, std::move(options), call.context.settings);
}

TablePtr formatFunction(const TableFunctionCall& call) {
    const std::vector<std::string> arguments = textArguments(call, "[format, [structure,]] data");
    FileSet files{.settings = call.context.settings, .count = 1};
    files.open = [data = arguments.back()](size_t /*index*/) { return memorySource(data); };
    return makeTable(std::move(files), {},
                     {.format = arguments.size() > 1 ? arguments[0] : "",
                      .structure = structureOf(arguments.size() > 2 ? arguments[1] : "")});
}

const TableFunction kFile("file", fileFunction);
const TableFunction kFormat("format", formatFunction);

}  // namespace

TablePtr makeFileTable(const std::string& path, FileTableOptions options, const Settings& settings) {
    checkUserFile(path);
    const std::optional<FileStatus> status = FileSystem::local().status(path);
    std::vector<std::string> paths{path};
    if (status ? status->isDirectory : hasGlobs(path)) paths = expandGlobs(status ? path + "/*" : path);
    for (const std::string& match : paths) checkUserFile(match);
    FileSet files{.settings = settings, .count = paths.size()};
    files.open = [paths = std::move(paths)](size_t index) { return fileSource(paths[index]); };
    return makeTable(std::move(files), path, std::move(options));
}

TablePtr makeStreamTable(const ByteSourcePtr& source, FileTableOptions options, const Settings& settings) {
    FileSet files{.settings = settings, .count = 1, .open = [source](size_t /*index*/) { return source; }};
    return makeTable(std::move(files), {}, std::move(options));
}

}  // namespace millrace
