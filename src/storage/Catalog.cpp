#include "storage/Catalog.h"

#include <mutex>

#include "base/Error.h"
#include "base/Quoting.h"
#include "base/Suggestions.h"
#include "sql/Parser.h"
#include "sql/Printer.h"
#include "sql/Statement.h"
#include "storage/Transaction.h"
#include "storage/catalog/DataDirectory.h"

namespace millrace {
namespace {

using Kind = ObjectRecord::Kind;

/// A table or a view, which is parsed and opened on first use.
struct TableSlot {
    ObjectRecord record;
    std::mutex opening;
    CatalogEntry entry;
};
using TableSlotPtr = std::shared_ptr<TableSlot>;

template <class T>
using ByName = std::map<std::string, T, std::less<>>;
using Database = ByName<TableSlotPtr>;

template <class T>
std::vector<std::string> namesIn(const ByName<T>& objects) {
    std::vector<std::string> names;
    for (const auto& [name, object] : objects) names.push_back(name);
    return names;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
    return didYouMean(name, std::vector<std::string_view>(known.begin(), known.end()));
}

std::string qualified(std::string_view database, std::string_view name) {
    return fmt::format("{}.{}", quoteIfNeeded(database), quoteIfNeeded(name));
}

template <class Action>
auto underLock(std::mutex& mutex, const Action& action) {
    const std::scoped_lock lock(mutex);
    return action();
}

/// A change to what is defined.
class Redefinition final : public Change {
public:
    struct Edits {
        std::vector<ObjectRecord> erased;
        std::vector<ObjectRecord> put;
    };

    /// `plan` checks the change against the catalog as it is at the commit, and `apply` makes it in memory. Both run
    /// under `mutex`.
    Redefinition(MetadataStore* store, std::mutex& mutex, std::function<Edits()> plan, std::function<void()> apply)
        : store_(store), mutex_(mutex), plan_(std::move(plan)), apply_(std::move(apply)) {}

    MetadataStore* store() const override { return store_; }

    void record() override {
        const Edits edits = underLock(mutex_, plan_);
        if (!store_) return;
        for (const ObjectRecord& object : edits.erased) store_->erase(object);
        for (const ObjectRecord& object : edits.put) store_->put(object);
    }

    void publish() override { underLock(mutex_, apply_); }

private:
    MetadataStore* store_;
    std::mutex& mutex_;
    std::function<Edits()> plan_;
    std::function<void()> apply_;
};

using Edits = Redefinition::Edits;

}  // namespace

struct Catalog::State {
    DefinitionBinder bind;
    std::shared_ptr<DataDirectory> directory;

    /// Guards the two maps, which the methods up to slot() read.
    std::mutex mutex;
    ByName<Database> databases;
    ByName<ast::ExpressionPtr> functions;

    Database& database(std::string_view name) {
        if (const auto found = databases.find(name); found != databases.end()) return found->second;
        fail(ErrorCode::UNKNOWN_DATABASE, "Database {} does not exist{}", quoteIfNeeded(name),
             suggest(name, namesIn(databases)));
    }

    TableSlotPtr findSlot(std::string_view databaseName, std::string_view name) {
        const Database& tables = database(databaseName);
        const auto found = tables.find(name);
        return found == tables.end() ? nullptr : found->second;
    }

    TableSlotPtr slot(std::string_view databaseName, std::string_view name) {
        if (TableSlotPtr found = findSlot(databaseName, name)) return found;
        fail(ErrorCode::UNKNOWN_TABLE, "Table {} does not exist{}", qualified(databaseName, name),
             suggest(name, namesIn(database(databaseName))));
    }

    static std::shared_ptr<const ast::CreateTable> parse(TableSlot& table) {
        const std::scoped_lock lock(table.opening);
        if (!table.entry.definition) {
            const auto statement = parseStatement(table.record.definition);
            table.entry.definition = {statement, &std::get<ast::CreateTable>(statement->body)};
        }
        return table.entry.definition;
    }

    CatalogEntry open(TableSlot& table) const {
        const auto definition = parse(table);
        const std::scoped_lock lock(table.opening);
        if (!table.entry.table && !definition->storage.engine.empty() && !definition->asFunction) {
            table.entry.table = TableEngine::get(definition->storage.engine)({
                .definition = *definition,
                .schema = TableSchema::of(*definition),
                .bind = bind,
                .directory = definition->temporary ? std::make_shared<DataDirectory>(FileSystem::local()) : directory,
                .tableId = table.record.id,
            });
        }
        return table.entry;
    }

    /// Has a table's data go with the transaction. One that cannot be opened can still be dropped: the next start
    /// sets its parts aside.
    void dropData(TableSlot& table, Transaction& transaction) const {
        TablePtr opened;
        try {
            opened = open(table).table;
        } catch (const Error&) {
            return;
        }
        if (opened) opened->drop(transaction);
    }

    /// Also checks the change at once, so that a statement that cannot commit does no work.
    void redefine(Transaction& transaction, std::function<Edits()> plan, std::function<void()> apply) {
        underLock(mutex, plan);
        transaction.add(std::make_shared<Redefinition>(directory->store(), mutex, std::move(plan), std::move(apply)));
    }
};

Catalog::Catalog(const std::string& path, DefinitionBinder bind, FileSystem& files, bool /*mergesInBackground*/)
    : state_(std::make_unique<State>()) {
    state_->bind = std::move(bind);
    if (path.empty()) {
        state_->directory = std::make_shared<DataDirectory>(FileSystem::local());
        state_->databases[kDefaultDatabase];
        return;
    }
    state_->directory = std::make_shared<DataDirectory>(files, path);
    for (ObjectRecord& object : state_->directory->store()->objects()) {
        switch (object.kind) {
            case Kind::Database: state_->databases[object.name]; break;
            case Kind::Function: state_->functions[object.name] = parseExpression(object.definition); break;
            case Kind::Table: {
                TableSlotPtr& slot = state_->databases[object.database][object.name];
                slot = std::make_shared<TableSlot>(std::move(object));
            }
        }
    }
}

Catalog::~Catalog() = default;

std::vector<std::string> Catalog::databases() const {
    const std::scoped_lock lock(state_->mutex);
    return namesIn(state_->databases);
}

bool Catalog::hasDatabase(std::string_view name) const {
    const std::scoped_lock lock(state_->mutex);
    return state_->databases.contains(name);
}

void Catalog::createDatabase(const std::string& name, Transaction& transaction) {
    State& state = *state_;
    const auto plan = [&state, name] {
        if (state.databases.contains(name)) {
            fail(ErrorCode::DATABASE_ALREADY_EXISTS, "Database {} already exists", quoteIfNeeded(name));
        }
        return Edits{.put = {{.kind = Kind::Database, .name = name}}};
    };
    state.redefine(transaction, plan, [&state, name] { state.databases[name]; });
}

void Catalog::dropDatabase(const std::string& name, Transaction& transaction) {
    State& state = *state_;
    const auto plan = [&state, name] {
        Edits edits{.erased = {{.kind = Kind::Database, .name = name}}};
        for (const auto& [tableName, table] : state.database(name)) edits.erased.push_back(table->record);
        return edits;
    };
    const Database tables = underLock(state.mutex, [&] { return state.database(name); });
    for (const auto& [tableName, table] : tables) state.dropData(*table, transaction);
    state.redefine(transaction, plan, [&state, name] { state.databases.erase(name); });
}

std::vector<std::string> Catalog::tables(std::string_view database) const {
    const std::scoped_lock lock(state_->mutex);
    return namesIn(state_->database(database));
}

std::shared_ptr<const ast::CreateTable> Catalog::definition(std::string_view database, std::string_view name) const {
    std::unique_lock lock(state_->mutex);
    const TableSlotPtr table = state_->databases.contains(database) ? state_->findSlot(database, name) : nullptr;
    lock.unlock();
    return table ? State::parse(*table) : nullptr;
}

CatalogEntry Catalog::get(std::string_view database, std::string_view name) const {
    const TableSlotPtr table = underLock(state_->mutex, [&] { return state_->slot(database, name); });
    return state_->open(*table);
}

CatalogEntry Catalog::create(ast::CreateTable definition, Transaction& transaction) {
    State& state = *state_;
    const bool replaces = std::exchange(definition.orReplace, false);
    definition.mustExist = definition.ifNotExists = false;
    const auto table = std::make_shared<TableSlot>(ObjectRecord{.database = definition.name.database,
                                                                .name = definition.name.table,
                                                                .id = DataDirectory::newId(),
                                                                .definition = ast::toSql(definition)});
    table->entry.definition = std::make_shared<const ast::CreateTable>(std::move(definition));
    CatalogEntry entry = state.open(*table);
    if (entry.definition->temporary) return entry;

    const auto namesake = [&state, table] { return state.findSlot(table->record.database, table->record.name); };
    const auto plan = [=] {
        const TableSlotPtr old = namesake();
        if (!old) return Edits{.put = {table->record}};
        if (replaces) return Edits{.erased = {old->record}, .put = {table->record}};
        fail(ErrorCode::TABLE_ALREADY_EXISTS, "Table {} already exists",
             qualified(old->record.database, old->record.name));
    };
    state.redefine(transaction, plan,
                   [&state, table] { state.database(table->record.database)[table->record.name] = table; });
    if (const TableSlotPtr old = underLock(state.mutex, namesake)) state.dropData(*old, transaction);
    return entry;
}

void Catalog::drop(const std::string& database, const std::string& name, Transaction& transaction) {
    State& state = *state_;
    const TableSlotPtr table = underLock(state.mutex, [&] { return state.slot(database, name); });
    state.dropData(*table, transaction);
    state.redefine(
        transaction, [&state, database, name] { return Edits{.erased = {state.slot(database, name)->record}}; },
        [&state, database, name] { state.database(database).erase(name); });
}

ast::ExpressionPtr Catalog::function(std::string_view name) const {
    const std::scoped_lock lock(state_->mutex);
    const auto found = state_->functions.find(name);
    return found == state_->functions.end() ? nullptr : found->second;
}

std::vector<std::string> Catalog::functions() const {
    const std::scoped_lock lock(state_->mutex);
    return namesIn(state_->functions);
}

void Catalog::setFunction(const std::string& name, const ast::ExpressionPtr& lambda, Transaction& transaction) {
    State& state = *state_;
    const ObjectRecord record{.kind = Kind::Function, .name = name, .definition = lambda ? ast::toSql(*lambda) : ""};
    const auto apply = [&state, name, lambda] {
        state.functions.erase(name);
        if (lambda) state.functions.emplace(name, lambda);
    };
    state.redefine(transaction, [=] { return lambda ? Edits{.put = {record}} : Edits{.erased = {record}}; }, apply);
}

}  // namespace millrace
