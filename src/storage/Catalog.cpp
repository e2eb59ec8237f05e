#include "storage/Catalog.h"

#include "base/Error.h"
#include "base/NameIndex.h"
#include "base/Quoting.h"
#include "base/Suggestions.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "storage/catalog/DataDirectory.h"
#include "storage/catalog/Definitions.h"

namespace millrace {
namespace {

using Kind = ObjectRecord::Kind;

std::vector<std::string> namesIn(const Draft& draft, Kind kind, std::string_view database = {}, bool hidden = false) {
    std::vector<std::string> names;
    for (const ObjectPtr& object : draft.list(kind, database)) {
        if (object->hidden == hidden) names.push_back(object->record.name);
    }
    return names;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
    return didYouMean(name, std::vector<std::string_view>(known.begin(), known.end()));
}

std::string qualified(std::string_view database, std::string_view name) {
    return fmt::format("{}.{}", quoteIfNeeded(database), quoteIfNeeded(name));
}

ObjectPtr findDatabase(const Draft& draft, std::string_view name) {
    return draft.find({.kind = Kind::Database, .name = std::string(name)});
}

ObjectPtr getDatabase(const Draft& draft, std::string_view name) {
    if (ObjectPtr database = findDatabase(draft, name)) return database;
    fail(ErrorCode::UNKNOWN_DATABASE, "Database {} does not exist{}", quoteIfNeeded(name),
         suggest(name, namesIn(draft, Kind::Database)));
}

void addDatabase(Draft& draft, const std::string& name) {
    if (findDatabase(draft, name))
        fail(ErrorCode::DATABASE_ALREADY_EXISTS, "Database {} already exists", quoteIfNeeded(name));
    draft.put(std::make_shared<DefinedObject>(ObjectRecord{.kind = Kind::Database, .name = name}));
}

/// Detached or not.
ObjectPtr findTable(const Draft& draft, std::string_view database, std::string_view name) {
    return draft.find({.kind = Kind::Table, .database = std::string(database), .name = std::string(name)});
}

ObjectPtr getTable(const Draft& draft, std::string_view database, std::string_view name) {
    if (ObjectPtr table = findTable(draft, database, name); table && !table->hidden) return table;
    getDatabase(draft, database);
    fail(ErrorCode::UNKNOWN_TABLE, "Table {} does not exist{}", qualified(database, name),
         suggest(name, namesIn(draft, Kind::Table, database)));
}

[[noreturn]] void refuseNamesake(const DefinedObject& table) {
    fail(ErrorCode::TABLE_ALREADY_EXISTS, "Table {} already exists{}",
         qualified(table.record.database, table.record.name), table.hidden ? ", and is detached" : "");
}

void addTable(Draft& draft, ObjectPtr table) {
    getDatabase(draft, table->record.database);
    if (const ObjectPtr old = findTable(draft, table->record.database, table->record.name)) refuseNamesake(*old);
    draft.put(std::move(table));
}

ObjectPtr renamed(const DefinedObject& table, const std::string& database, const std::string& name) {
    ast::CreateTable definition = *table.definition();
    definition.name = {.database = database, .table = name};
    ObjectRecord record = table.record;
    record.database = database;
    record.name = name;
    record.definition = ast::toSql(definition);
    const auto result = std::make_shared<DefinedObject>(std::move(record), table.opened);
    result->hidden = table.hidden;
    return result;
}

ObjectPtr withDetachment(const DefinedObject& table, bool hidden, bool permanently) {
    const auto result = std::make_shared<DefinedObject>(table.record, table.opened);
    result->hidden = hidden;
    result->record.detached = permanently;
    return result;
}

UInt32 storageIdOf(const DefinedObject& table, size_t position) {
    return table.record.columnIds.empty() ? position : table.record.columnIds.at(position);
}

/// The table under a Redefine's definition. Its columns keep their storage ids, and new ones take unused ids.
ObjectPtr redefined(const DefinedObject& table, const Alteration& step) {
    const auto& before = table.definition()->columns;
    UInt32 unused = 0;
    for (size_t i = 0; i < before.size(); ++i) unused = std::max(unused, storageIdOf(table, i) + 1);
    ObjectRecord record = table.record;
    record.definition = ast::toSql(*step.definition);
    record.columnIds.clear();
    const NameIndex positionsBefore(before);
    for (const ast::ColumnDefinition& column : step.definition->columns) {
        const auto former = step.formerNames.find(column.name);
        const auto old = former == step.formerNames.end() ? std::nullopt : positionsBefore.find(former->second);
        record.columnIds.push_back(old ? storageIdOf(table, *old) : unused++);
    }
    return std::make_shared<DefinedObject>(std::move(record));
}

}  // namespace

struct Catalog::State {
    DefinitionBinder bind;
    std::shared_ptr<DataDirectory> directory;
    Definitions definitions{directory->store()};

    ObjectPtr table(std::string_view database, std::string_view name) const {
        return definitions.read([&](const Draft& draft) { return getTable(draft, database, name); });
    }

    std::vector<std::string> names(Kind kind) const {
        return definitions.read([&](const Draft& draft) { return namesIn(draft, kind); });
    }

    std::vector<std::string> tableNames(std::string_view database, bool hidden) const {
        return definitions.read([&](const Draft& draft) {
            getDatabase(draft, database);
            return namesIn(draft, Kind::Table, database, hidden);
        });
    }

    CatalogEntry open(const DefinedObject& table) const {
        const ast::CreateTable& definition = *table.definition();
        const std::scoped_lock lock(table.opened->mutex);
        if (!table.opened->table && !definition.storage.engine.empty() && !definition.asFunction) {
            TableSchema schema = TableSchema::of(definition);
            for (size_t i = 0; i < schema.columns.size(); ++i) schema.columns[i].storageId = storageIdOf(table, i);
            table.opened->table = TableEngine::get(definition.storage.engine)({
                .definition = definition,
                .schema = std::move(schema),
                .bind = bind,
                .directory = definition.temporary ? std::make_shared<DataDirectory>(FileSystem::local()) : directory,
                .tableId = table.record.id,
            });
        }
        return {.definition = table.definition(), .table = table.opened->table};
    }

    /// Has a table's data go with the transaction. One that cannot be opened can still be dropped: the next start
    /// sets its parts aside.
    void dropData(const DefinedObject& table, Transaction& transaction) const {
        TablePtr opened;
        try {
            opened = open(table).table;
        } catch (const Error&) {
            return;
        }
        if (opened) opened->drop(transaction);
    }
};

Catalog::Catalog(const std::string& path, DefinitionBinder bind, FileSystem& files, bool mergesInBackground)
    : state_(std::make_unique<State>(std::move(bind), path.empty() ? std::make_shared<DataDirectory>(files)
                                                                   : std::make_shared<DataDirectory>(files, path))) {
    if (mergesInBackground) state_->directory->startBackground();
}

Catalog::~Catalog() { state_->directory->stopBackground(); }

std::vector<std::string> Catalog::databases() const { return state_->names(Kind::Database); }

bool Catalog::hasDatabase(std::string_view name) const {
    return state_->definitions.read([&](const Draft& draft) { return findDatabase(draft, name) != nullptr; });
}

void Catalog::createDatabase(const std::string& name, Transaction& transaction) {
    state_->definitions.edit(transaction, [name](Draft& draft) { addDatabase(draft, name); });
}

void Catalog::dropDatabase(const std::string& name, Transaction& transaction) {
    state_->definitions.edit(transaction, [name](Draft& draft) {
        draft.erase(getDatabase(draft, name)->record);
        for (const ObjectPtr& table : draft.list(Kind::Table, name)) draft.erase(table->record);
    });
    for (const ObjectPtr& table :
         state_->definitions.read([&](const Draft& draft) { return draft.list(Kind::Table, name); })) {
        state_->dropData(*table, transaction);
    }
}

void Catalog::renameDatabase(const std::string& from, const std::string& to, Transaction& transaction) {
    state_->definitions.edit(transaction, [from, to](Draft& draft) {
        const ObjectPtr database = getDatabase(draft, from);
        addDatabase(draft, to);
        draft.erase(database->record);
        for (const ObjectPtr& table : draft.list(Kind::Table, from)) {
            draft.erase(table->record);
            draft.put(renamed(*table, to, table->record.name));
        }
    });
}

std::vector<std::string> Catalog::tables(std::string_view database) const {
    return state_->tableNames(database, false);
}

std::vector<std::string> Catalog::detachedTables(std::string_view database) const {
    return state_->tableNames(database, true);
}

std::shared_ptr<const ast::CreateTable> Catalog::definition(std::string_view database, std::string_view name) const {
    const ObjectPtr table =
        state_->definitions.read([&](const Draft& draft) { return findTable(draft, database, name); });
    return table && !table->hidden ? table->definition() : nullptr;
}

std::vector<std::shared_ptr<const ast::CreateTable>> Catalog::materializedViews() const {
    return state_->definitions.materializedViews();
}

CatalogEntry Catalog::get(std::string_view database, std::string_view name) const {
    return state_->open(*state_->table(database, name));
}

CatalogEntry Catalog::create(ast::CreateTable definition, Transaction& transaction) {
    const bool replaces = std::exchange(definition.orReplace, false);
    definition.mustExist = definition.ifNotExists = false;
    // The table is opened from its text, as the next process will open it.
    const auto table = std::make_shared<const DefinedObject>(ObjectRecord{.database = definition.name.database,
                                                                          .name = definition.name.table,
                                                                          .id = DataDirectory::newId(),
                                                                          .definition = ast::toSql(definition)});
    if (definition.temporary) return state_->open(*table);
    const auto namesake = [table](const Draft& draft) {
        return findTable(draft, table->record.database, table->record.name);
    };
    state_->definitions.edit(transaction, [=](Draft& draft) {
        if (const ObjectPtr old = namesake(draft); old && replaces && !old->hidden) draft.erase(old->record);
        addTable(draft, table);
    });
    if (const ObjectPtr old = state_->definitions.read(namesake); old && replaces) state_->dropData(*old, transaction);
    return state_->open(*table);
}

void Catalog::drop(const std::string& database, const std::string& name, Transaction& transaction) {
    state_->dropData(*state_->table(database, name), transaction);
    state_->definitions.edit(transaction, [=](Draft& draft) { draft.erase(getTable(draft, database, name)->record); });
}

void Catalog::alter(const std::string& database, const std::string& name, std::vector<Alteration> steps,
                    Transaction& transaction, const FunctionContext& context) {
    const ObjectPtr before = state_->table(database, name);
    const TablePtr table = state_->open(*before).table;
    ObjectPtr after = before;
    for (Alteration& step : steps) {
        if (step.kind == Alteration::Kind::Redefine) {
            after = redefined(*after, step);
            step.successor = state_->open(*after).table;
        } else if (!table) {
            fail(ErrorCode::NOT_IMPLEMENTED, "{} stores no rows to change", qualified(database, name));
        }
    }
    if (table) table->alter(steps, transaction, context);
    if (after == before) return;
    state_->definitions.edit(transaction, [before, after](Draft& draft) {
        if (getTable(draft, before->record.database, before->record.name) != before) {
            fail(ErrorCode::ABORTED, "Another statement redefined the table while this one ran");
        }
        draft.put(after);
    });
}

void Catalog::rename(std::vector<Renaming> renamings, Transaction& transaction) {
    state_->definitions.edit(transaction, [all = std::move(renamings)](Draft& draft) {
        for (const Renaming& one : all) {
            const ObjectPtr moved = getTable(draft, one.fromDatabase, one.from);
            if (one.exchanges) {
                const ObjectPtr other = getTable(draft, one.toDatabase, one.to);
                draft.put(renamed(*other, one.fromDatabase, one.from));
                draft.put(renamed(*moved, one.toDatabase, one.to));
            } else {
                addTable(draft, renamed(*moved, one.toDatabase, one.to));
                draft.erase(moved->record);
            }
        }
    });
}

void Catalog::detach(const std::string& database, const std::string& name, bool permanently, Transaction& transaction) {
    if (const TablePtr table = get(database, name).table) table->detach(transaction);
    state_->definitions.edit(transaction, [=](Draft& draft) {
        draft.put(withDetachment(*getTable(draft, database, name), true, permanently));
    });
}

void Catalog::attach(const std::string& database, const std::string& name, Transaction& transaction) {
    state_->definitions.edit(transaction, [=](Draft& draft) {
        const ObjectPtr table = findTable(draft, database, name);
        if (!table || !table->hidden) refuseNamesake(*getTable(draft, database, name));
        draft.put(withDetachment(*table, false, false));
    });
}

ast::ExpressionPtr Catalog::function(std::string_view name) const {
    const ObjectPtr found = state_->definitions.read(
        [&](const Draft& draft) { return draft.find({.kind = Kind::Function, .name = std::string(name)}); });
    return found ? found->lambda() : nullptr;
}

std::vector<std::string> Catalog::functions() const { return state_->names(Kind::Function); }

void Catalog::setFunction(const std::string& name, const ast::ExpressionPtr& lambda, Transaction& transaction) {
    const ObjectRecord record{.kind = Kind::Function, .name = name, .definition = lambda ? ast::toSql(*lambda) : ""};
    state_->definitions.edit(transaction, [record](Draft& draft) {
        draft.erase(record);
        if (!record.definition.empty()) draft.put(std::make_shared<DefinedObject>(record));
    });
}

std::string Catalog::accessRules() const {
    const ObjectPtr found =
        state_->definitions.read([](const Draft& draft) { return draft.find({.kind = Kind::Access}); });
    return found ? found->record.definition : "";
}

void Catalog::setAccessRules(const std::string& sql, Transaction& transaction) {
    state_->definitions.edit(transaction, [sql](Draft& draft) {
        draft.put(std::make_shared<DefinedObject>(ObjectRecord{.kind = Kind::Access, .definition = sql}));
    });
}

}  // namespace millrace
