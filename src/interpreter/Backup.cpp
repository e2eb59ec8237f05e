// BACKUP and RESTORE. A backup is a data directory of its own, so either is a copy from one catalog to another.

#include <absl/cleanup/cleanup.h>

#include "base/Module.h"
#include "base/UserFiles.h"
#include "interpreter/Interpreters.h"
#include "interpreter/access/Checks.h"
#include "interpreter/definition/TableDefinition.h"
#include "pipeline/Executors.h"
#include "planner/steps/ReadStep.h"
#include "sql/Rewriting.h"
#include "storage/file/Archive.h"
#include "storage/file/ObjectTable.h"

namespace millrace {
namespace {

struct Copy {
    ast::TableName from;
    ast::TableName to;
};

struct BackupOptions {
    std::string name;
    /// For one that is kept in S3, a temporary directory.
    std::string path;
    std::optional<ObjectLocation> inS3;
    bool structureOnly = false;
    bool allowsRows = false;
};

BackupOptions inS3(const ast::Expression& place, StatementContext& context) {
    checkTableFunction(place.text, context.rights());
    FunctionContext scope = context.context();
    OutsideCall call = OutsideCall::of({place.text, bindTableArguments(place, scope, context), scope});
    const ObjectLocation location = moduleExport<ObjectLocator>("http", "kS3Location")(call);
    call.finish();
    return {.name = location.store->pathOf(location.name), .inS3 = location};
}

BackupOptions inDirectory(const ast::Expression& place, StatementContext& context) {
    const ExprPtr path =
        place.isCall("File") && place.arguments.size() == 1 ? bindConstant(place.arguments[0], context) : nullptr;
    if (!path || path->type != TypeId::String || path->value().string().empty()) {
        fail(ErrorCode::NOT_IMPLEMENTED,
             "A backup is kept in a directory, File('path'), or in S3('url', 'key', 'secret')");
    }
    return {.name = path->value().string(), .path = backupPath(path->value().string())};
}

BackupOptions readOptions(const ast::Backup& backup, StatementContext& context) {
    BackupOptions options = (backup.place->isCall("S3") ? inS3 : inDirectory)(*backup.place, context);
    for (const ast::SettingChange& setting : backup.settings) {
        if (setting.name == "structure_only") {
            options.structureOnly = isOn(setting);
        } else if (setting.name == "allow_non_empty_tables") {
            options.allowsRows = isOn(setting);
        } else {
            fail(ErrorCode::NOT_IMPLEMENTED, "A backup has no setting {}", setting.name);
        }
    }
    return options;
}

/// Copies tables between two catalogs, in one transaction.
class Copier {
public:
    Copier(const Catalog& from, Catalog& to, bool restores, const BackupOptions& options, StatementContext& context)
        : from_(from), to_(to), restores_(restores), options_(options), context_(context) {}

    void run(const std::vector<ast::Backup::Item>& items) {
        if (items.empty()) {
            for (const std::string& database : from_.databases()) listDatabase(database, database);
        }
        for (const auto& [kind, name, as] : items) {
            const ast::TableName& newName = as ? *as : name;
            if (kind == ast::ObjectKind::Database) {
                listDatabase(name.table, newName.table);
            } else {
                copies_.push_back(
                    {{context_.databaseOf(name), name.table}, {context_.databaseOf(newName), newName.table}});
            }
        }
        for (const Copy& copy : copies_) copyTable(copy);
        transaction_.commit();
    }

private:
    static constexpr std::string_view kRowsPrefix = ".rows.";

    /// In a backup, the rows of such a table are in a Log table beside it.
    static bool keepsRowsInMemory(const Table& table) {
        return !table.canCopyParts() &&
               (table.engine() == "Memory" || table.engine() == "Join" || table.engine() == "Set");
    }

    void ensureDatabase(const std::string& name) {
        if (!to_.hasDatabase(name) && newDatabases_.insert(name).second) to_.createDatabase(name, transaction_);
    }

    void listDatabase(const std::string& from, const std::string& to) {
        ensureDatabase(to);
        for (const std::string& table : from_.tables(from)) {
            if (!table.starts_with(kRowsPrefix)) copies_.push_back({{from, table}, {to, table}});
        }
    }

    /// The copy of a view reads and writes the copies of its tables, and not the tables themselves.
    void followCopy(ast::TableName& name) const {
        const auto copy = std::ranges::find_if(copies_, [&](const Copy& one) {
            return one.from.database == name.database && one.from.table == name.table;
        });
        if (copy != copies_.end()) name = copy->to;
    }

    void copyTable(const Copy& copy) {
        const CatalogEntry source = from_.get(copy.from.database, copy.from.table);
        ast::CreateTable definition = *source.definition;
        definition.name = copy.to;
        if (definition.target) followCopy(*definition.target);
        if (definition.query) {
            definition.query = ast::withTableNames(definition.query, [&](ast::TableName& name) { followCopy(name); });
        }
        // Anyone could have written a backup that is not in the server's own directory.
        if (restores_ && options_.inS3) authorizeDefinition(definition, context_);
        ensureDatabase(copy.to.database);
        const TablePtr target = prepareTarget(definition);
        if (!source.table || options_.structureOnly) return;

        if (source.table->canCopyParts()) {
            target->copyParts(*source.table, {}, transaction_);
        } else if (keepsRowsInMemory(*source.table) && restores_) {
            const std::string rows = std::string(kRowsPrefix) + copy.from.table;
            if (from_.definition(copy.from.database, rows)) {
                copyRows(from_.get(copy.from.database, rows).table, *target);
            }
        } else if (keepsRowsInMemory(*source.table)) {
            const ast::CreateTable rows{.name = {copy.to.database, std::string(kRowsPrefix) + copy.to.table},
                                        .columns = definition.columns,
                                        .storage = {.engine = "Log"}};
            copyRows(source.table, *to_.create(rows, transaction_).table);
        }
    }

    /// Creates the table, or checks that the one which is there can take the rows.
    TablePtr prepareTarget(const ast::CreateTable& definition) {
        const auto& [database, name] = definition.name;
        if (!to_.definition(database, name)) return to_.create(definition, transaction_).table;
        const CatalogEntry existing = to_.get(database, name);
        if (existing.definition->storage.engine != definition.storage.engine ||
            !storesAlike(*existing.definition, definition)) {
            fail(ErrorCode::CANNOT_RESTORE_TABLE, "Table {}.{} exists, with another definition than the backup has",
                 database, name);
        }
        const bool ownsRows = existing.table && (existing.table->canCopyParts() || keepsRowsInMemory(*existing.table));
        if (ownsRows && !options_.structureOnly && !options_.allowsRows && existing.table->statistics().rows != 0U) {
            fail(ErrorCode::CANNOT_RESTORE_TABLE,
                 "Table {}.{} has rows. To add to them, set allow_non_empty_tables = 1", database, name);
        }
        return existing.table;
    }

    void copyRows(const TablePtr& source, Table& target) {
        QueryPipelineBuilder rows =
            context_.build(std::make_unique<ReadStep>(source, source->schema().storedColumns()));
        const SinkFactory sinks = target.write(rows, transaction_, context_.context());
        QueryPipeline pipeline = std::move(rows).finish(sinks);
        CompletedExecutor(pipeline).execute();
    }

    const Catalog& from_;
    Catalog& to_;
    bool restores_;
    const BackupOptions& options_;
    StatementContext& context_;
    std::vector<Copy> copies_;
    std::set<std::string> newDatabases_;
    Transaction transaction_;
};

void restore(const ast::Backup& statement, const BackupOptions& options, StatementContext& context) {
    Instance& instance = context.session().instance;
    if (!instance.files.status(options.path)) {
        fail(ErrorCode::BACKUP_NOT_FOUND, "There is no backup at {}", options.path);
    }
    const Catalog backup(options.path, instance.bindDefinition, instance.files, false);
    Copier(backup, instance.catalog, true, options, context).run(statement.items);
}

/// The directory takes its name only when it is whole.
void makeBackup(const ast::Backup& statement, const BackupOptions& options, StatementContext& context) {
    Instance& instance = context.session().instance;
    FileSystem& files = instance.files;
    const std::filesystem::path path = std::filesystem::path(options.path + "/").lexically_normal().parent_path();
    if (files.status(path)) fail(ErrorCode::BACKUP_ALREADY_EXISTS, "There is already something at {}", options.path);
    const std::string unfinished = path.string() + ".unfinished";
    if (files.status(unfinished)) {
        fail(ErrorCode::BACKUP_ALREADY_EXISTS, "{} is a backup that is being made, or was cut short and can be removed",
             unfinished);
    }
    try {
        Catalog backup(unfinished, instance.bindDefinition, files, false);
        Copier(instance.catalog, backup, false, options, context).run(statement.items);
    } catch (const Error&) {
        files.remove(unfinished);
        throw;
    }
    files.rename(unfinished, path);
    files.syncDirectory(path.has_parent_path() ? path.parent_path() : ".");
}

/// A backup goes to S3, or comes from it, by way of a directory.
void throughS3(const ast::Backup& statement, BackupOptions options, StatementContext& context) {
    if (!statement.restore && archiveExists(*options.inS3)) {
        fail(ErrorCode::BACKUP_ALREADY_EXISTS, "There is already a backup at {}", options.name);
    }
    // Beside the files that take what does not fit in memory.
    std::string folder =
        std::filesystem::path(FileSystem::local().openTemporary()->path()).replace_filename("millrace-XXXXXX");
    if (::mkdtemp(folder.data()) == nullptr) fail(ErrorCode::CANNOT_CREATE_DIRECTORY, "Cannot create {}", folder);
    const absl::Cleanup remove = [&] {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    };
    options.path = folder + "/backup";
    if (statement.restore) {
        downloadArchive(*options.inS3, options.path);
        restore(statement, options, context);
    } else {
        makeBackup(statement, options, context);
        uploadArchive(options.path, *options.inS3);
    }
}

}  // namespace

QueryPipeline interpret(const ast::Backup& backup, StatementContext& context) {
    const BackupOptions options = readOptions(backup, context);
    if (options.inS3) {
        throughS3(backup, options, context);
    } else {
        (backup.restore ? restore : makeBackup)(backup, options, context);
    }
    return constantResult(stringColumns({"id", "status"}),
                          {{options.name, backup.restore ? "RESTORED" : "BACKUP_CREATED"}});
}

}  // namespace millrace
