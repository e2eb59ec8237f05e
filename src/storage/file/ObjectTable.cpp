#include "storage/file/ObjectTable.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "base/NameIndex.h"
#include "formats/ColumnMatching.h"
#include "pipeline/Pipe.h"
#include "storage/SequentialTable.h"
#include "storage/TableSchema.h"
#include "storage/file/FileScan.h"
#include "storage/file/FileWrite.h"
#include "storage/file/PartitionPaths.h"

namespace millrace {
namespace {

bool isAutomatic(std::string_view choice) { return choice.empty() || choice == "auto"; }

Header without(Header columns, const Header& removed) {
    const NameIndex names(removed);
    std::erase_if(columns, [&](const Field& field) { return names.contains(field.name); });
    return columns;
}

/// For a structure that was given, in `files.schema`: finds the columns that come from folders.
void takeColumnsFromFolders(FileSet& files, std::string_view name) {
    if (!files.settings.flag("use_hive_partitioning")) return;
    files.pathColumns = inferPathColumns(files.objects);
    Header stored = without(files.schema, files.pathColumns);
    if (stored.size() == files.schema.size() || stored.empty()) return;
    // A format that goes by position must be told whether the objects hold those columns as well.
    if (!files.format->inferSchema || files.infer(name).size() != files.schema.size()) files.schema = std::move(stored);
}

void requireFormat(const FileSet& files, std::string_view name) {
    if (files.format == nullptr)
        fail(ErrorCode::CANNOT_DETECT_FORMAT, "The name {} suggests no format: give one as an argument", name);
}

/// Whether the columns that were inferred are matched to those of an INSERT by name, and not by position.
bool matchesByName(const Header& inferred, const Header& offered, const FormatDefinition& format) {
    const size_t strangers = without(inferred, offered).size();
    // These know a first row for a header only by its names.
    return format.name == "CSV" || format.name == "TabSeparated" ? strangers == 0 : strangers < inferred.size();
}

class ObjectTable final : public SequentialTable {
public:
    /// Without `isListed`, the objects are listed for each read, and `files` has none.
    ObjectTable(TableSchema schema, FileSet files, bool isListed, std::string pattern, FileTarget target)
        : SequentialTable(std::move(schema)),
          files_(std::move(files)),
          isListed_(isListed),
          pattern_(std::move(pattern)),
          target_(std::move(target)) {}

    std::string_view engine() const override { return files_.store->traits.engine; }
    bool appliesFilters() const override { return true; }
    Pipe read(const ScanRequest& request) override { return scanFiles(listed(), request); }

    TablePtr numbered() const override {
        // Pieces that are ahead wait in memory, and several objects are better read side by side.
        if (files_.isColumnar() && !files_.settings.flag("input_format_parquet_preserve_order")) return nullptr;
        if (isListed_ ? files_.objects.size() != 1 : files_.store->isPattern(pattern_)) return nullptr;
        FileSet files = files_;
        files.isNumbered = true;
        return std::make_shared<ObjectTable>(schema(), std::move(files), isListed_, pattern_, target_);
    }

    Header virtualColumns() const override {
        Header columns = files_.pathColumns;
        columns.append_range(without(fileVirtualColumns(), files_.pathColumns));
        columns.append_range(files_.flags);
        return columns;
    }

    TableStatistics statistics() const override {
        constexpr size_t kTypicalFieldBytes = 12;
        constexpr size_t kMostOpened = 16;
        const bool isRemote = files_.store->traits.isRemote;
        if (!isListed_ && (isRemote || files_.format == nullptr)) return {};
        FileSet files = listed();
        const size_t count = files.objects.size();
        UInt64 bytes = 0;
        for (const StoredObject& object : files.objects) {
            if (!object.size) return {};
            bytes += *object.size;
        }
        const TableStatistics guess{.rows = bytes / kTypicalFieldBytes / files.schema.size(), .bytes = bytes};
        if (isRemote || count == 0) return guess;
        // Many files are judged by the first.
        const size_t opened = count <= kMostOpened ? count : 1;
        UInt64 rows = 0;
        bool exact = opened == count;
        for (size_t i = 0; i < opened; ++i) {
            const ByteSourcePtr source = files.open(i);
            if (!source) continue;
            const size_t expected = source->expectedSize().value_or(0);
            const std::optional<size_t> known = files.read(source, {})->rowCount();
            exact = exact && known;
            rows += known.value_or(expected / kTypicalFieldBytes / files.schema.size()) * (count / opened);
        }
        return {.rows = rows, .exact = exact, .bytes = bytes};
    }

    SinkFactory write(QueryPipelineBuilder& rows, Transaction& transaction, const FunctionContext& context) override {
        requireFormat(files_, files_.store->pathOf(pattern_));
        // The table's own settings say how its objects are spelled, and either may say what to do with one that exists.
        FileTarget target = target_;
        const ObjectStore::Traits& traits = files_.store->traits;
        for (const std::string_view choice : {traits.replaceSetting, traits.newNameSetting}) {
            if (!choice.empty() && context.settings.flag(choice)) target.settings.set(choice, "1");
        }
        return writeFiles(std::move(target), rows, transaction);
    }

private:
    FileSet listed() const {
        FileSet files = files_;
        if (isListed_) return files;
        files.objects = files.store->match(pattern_);
        const std::string shown = files.store->pathOf(pattern_);
        if (files.format == nullptr) files.detectFormat(shown);
        takeColumnsFromFolders(files, shown);
        files.pathColumns = without(files.pathColumns, without(files.pathColumns, files_.schema));
        return files;
    }

    FileSet files_;
    bool isListed_;
    std::string pattern_;
    FileTarget target_;
};

class TableMaker {
public:
    TableMaker(ObjectLocation location, FileTableOptions options, OutsideCall call)
        : location_(std::move(location)),
          call_(std::move(call)),
          files_{.store = location_.store,
                 .compression = std::move(options.compression),
                 .settings = call_.settings,
                 .schema = std::move(options.structure)} {
        const std::string path = location_.store->pathOf(location_.name);
        shown_ = path.empty() ? location_.name : path;
        files_.format = isAutomatic(options.format) ? formatOfPath(path) : &findFormat(options.format);
        chooseCompression(files_.compression, {});
        if (call_.declared) files_.schema = call_.declared->storedColumns();
        if (files_.schema.empty() && call_.inserted) files_.schema = *call_.inserted;
    }

    TablePtr make() && {
        const std::string offered = call_.take(kTargetStructure).value_or("");
        const bool hasFolders = writesFolders();
        call_.finish();
        const bool isListed = !call_.declared && (!call_.inserted || files_.schema.empty());
        if (hasFolders) requireFormat(files_, shown_);

        std::string pattern = absl::StrReplaceAll(location_.name, {{kPartitionPlaceholder, "*"}});
        if (hasFolders) {
            if (!pattern.empty() && !pattern.ends_with('/')) pattern += '/';
            pattern += "**" + folderedExtension(*files_.format, files_.compression);
        }
        Header columns = files_.schema;
        if (isListed) {
            files_.objects = location_.store->match(pattern);
            columns = settleColumns(offered.empty() ? Header() : resolveStructure(offered));
        }
        FileTarget target{.location = location_,
                          .format = files_.format,
                          .compression = files_.compression,
                          .settings = call_.settings,
                          .columns = columns,
                          .partitioning = partitioningOf(columns, hasFolders),
                          .isReadBack = call_.declared.has_value()};
        return std::make_shared<ObjectTable>(call_.declared.value_or(TableSchema::of(columns)), std::move(files_),
                                             isListed, std::move(pattern), std::move(target));
    }

private:
    /// Whether partitions go to `name=value` folders under the location.
    bool writesFolders() {
        const bool hasPlaceholder = location_.name.contains(kPartitionPlaceholder);
        const bool usuallyDoes = call_.partitionKey && !hasPlaceholder && location_.store->traits.partitionsByFolder &&
                                 call_.settings.text("file_like_engine_default_partition_strategy") == "hive";
        const std::string strategy = call_.take("partition_strategy").value_or(usuallyDoes ? "hive" : "wildcard");
        if (absl::EqualsIgnoreCase(strategy, "wildcard")) return false;
        if (!absl::EqualsIgnoreCase(strategy, "hive") || hasPlaceholder || !call_.partitionKey) {
            fail(ErrorCode::BAD_ARGUMENTS,
                 "partition_strategy is 'wildcard', or is 'hive' with a PARTITION BY and a path without {}",
                 kPartitionPlaceholder);
        }
        return true;
    }

    Partitioning partitioningOf(const Header& columns, bool hasFolders) const {
        if (!call_.partitionKey || (!hasFolders && !location_.name.contains(kPartitionPlaceholder))) return {};
        const auto [written, key] = call_.partitionKey(columns);
        if (!hasFolders) return {.keys = {key}};
        Partitioning partitioning;
        for (const ast::ExpressionPtr& part :
             written->isCall("tuple") ? written->arguments : ast::Expressions{written}) {
            const auto position = part->isSimpleName() ? findColumnNamed(columns, part->names[0]) : std::nullopt;
            if (!position || partitioning.keys.size() + 1 == columns.size()) {
                fail(ErrorCode::BAD_ARGUMENTS,
                     "Folders are made by some of the columns, and not by all or by an expression. Put {} in the path",
                     kPartitionPlaceholder);
            }
            partitioning.keys.push_back(makeColumn(columns[*position]));
            partitioning.folders.push_back(columns[*position].name);
        }
        return partitioning;
    }

    /// Settles the format and what the objects hold, looking at them where that was not given.
    Header settleColumns(const Header& offered) {
        if (files_.format == nullptr) files_.detectFormat(shown_);
        for (const Field& column : offered) files_.flags.push_back(omissionFlag(column.name));
        files_.setsFlags = offered.empty();
        if (files_.schema.empty()) {
            Header columns = inferColumns(!offered.empty());
            if (!columns.empty() && !matchesByName(columns, offered, *files_.format)) return columns;
            files_.schema = offered;
            files_.inferred = false;
            files_.setsFlags = true;
        }
        Header columns = files_.schema;
        takeColumnsFromFolders(files_, shown_);
        return columns;
    }

    /// With `mayFail`, none if they cannot be inferred.
    Header inferColumns(bool mayFail) {
        try {
            files_.schema = files_.infer(shown_);
        } catch (const Error& error) {
            if (mayFail && error.code() == ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE) return {};
            files_.schema = fixedColumns();
            if (files_.schema.empty()) throw;
        }
        files_.inferred = true;
        if (call_.inserted || !call_.settings.flag("use_hive_partitioning")) return files_.schema;
        files_.pathColumns = inferPathColumns(files_.objects);
        Header columns = files_.schema;
        for (const Field& column : files_.pathColumns) {
            const std::optional<size_t> position = findColumnNamed(columns, column.name);
            if (!position) columns.push_back(column);
            if (position && column.type.isNullable()) columns[*position].type = columns[*position].type.nullable();
        }
        return columns;
    }

    /// Those of a format such as LineAsString, which has them whatever it reads. None for any other.
    Header fixedColumns() const {
        try {
            return files_.format->inferSchema ? files_.format->inferSchema(memorySource({}), call_.settings) : Header();
        } catch (const Error&) {
            return {};
        }
    }

    ObjectLocation location_;
    OutsideCall call_;
    FileSet files_;
    /// For errors.
    std::string shown_;
};

}  // namespace

TablePtr makeObjectTable(ObjectLocation location, FileTableOptions options, const Settings& settings) {
    return TableMaker(std::move(location), std::move(options), {.settings = settings}).make();
}

TablePtr makeObjectTable(ObjectLocation location, OutsideCall call) {
    FileTableOptions options{.format = call.takeNext("format").value_or("")};
    const bool skipsStructure = call.arguments.size() == 1 && isCompressionName(call.arguments[0]);
    const std::string structure = (skipsStructure ? call.take("structure") : call.takeNext("structure")).value_or("");
    if (!isAutomatic(structure)) options.structure = resolveStructure(structure);
    const std::string_view key = call.named.contains("compression_method") ? "compression_method" : "compression";
    options.compression = call.takeNext(key).value_or("");
    return TableMaker(std::move(location), std::move(options), std::move(call)).make();
}

bool endsS3Credentials(std::string_view argument) {
    const auto isArgument = [&](std::string_view name) { return absl::EqualsIgnoreCase(name, argument); };
    return isArgument("NOSIGN") || isArgument("auto") || std::ranges::any_of(allFormats(), [&](const auto& format) {
               return isArgument(format.name) || std::ranges::any_of(format.aliases, isArgument);
           });
}

}  // namespace millrace
