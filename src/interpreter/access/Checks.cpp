#include "interpreter/access/Checks.h"

#include <absl/strings/match.h>

#include "interpreter/SystemTables.h"
#include "sql/Inspecting.h"
#include "sql/OutsideSystems.h"

namespace millrace {
namespace {

using namespace privilege;
using ast::ObjectKind;

/// Any other table function or engine counts as reaching outside the database.
constexpr auto kInwardFunctions =
    std::to_array<std::string_view>({"numbers", "numbers_mt", "zeros", "zeros_mt", "generate_series", "generateSeries",
                                     "generateRandom", "values", "format", "null"});
constexpr auto kInwardEngines = std::to_array<std::string_view>(
    {"", "Memory", "Null", "Log", "TinyLog", "StripeLog", "Set", "Join", "Merge", "Buffer", "Dictionary"});

/// For a table function or an engine that is not one of those.
Privileges grantToReach(std::string_view name) {
    const OutsideSystem* system = findOutsideSystem(name);
    return system != nullptr ? system->grant : kFile;
}

bool hasDefiner(const ast::CreateTable& table) { return table.materialized || table.dictionary; }

class Checker {
public:
    explicit Checker(const StatementContext& context) : context_(context), rights_(context.rights()) {}

    /// A kind of statement that has no rule below.
    template <class Body>
    void operator()(const Body& /*body*/) const {
        rights_.require(kAll);
    }

    // These reach nothing but what they bind.
    void operator()(const ast::SelectStatement& /*select*/) const {}
    void operator()(const ast::Explain& /*explain*/) const {}
    void operator()(const ast::ShowList& /*show*/) const {}
    void operator()(const ast::Set& /*set*/) const {}
    // These depend on whom they are about, so their interpreters check them.
    void operator()(const ast::ManageAccess& /*manage*/) const {}
    void operator()(const ast::KillQuery& /*kill*/) const {}

    void operator()(const ast::Use& use) const { toSee({.database = use.database}); }
    void operator()(const ast::Exists& exists) const {
        if (!exists.temporary && exists.kind != ObjectKind::Function) toSee(scopeOf(exists.name, exists.kind));
    }
    void operator()(const ast::ShowCreate& show) const {
        if (show.kind == ObjectKind::Database) return toSee({.database = show.name.table});
        if (!show.temporary) toDescribe(show.name);
    }
    void operator()(const ast::Describe& describe) const {
        if (!describe.source.query && !describe.source.function) toDescribe(describe.source.name);
    }

    void operator()(const ast::Insert& insert) const {
        if (insert.function) return checkTableFunction(insert.function->text, rights_);
        onRows(kInsert, insert.name);
    }
    void operator()(const ast::Truncate& truncate) const { onRows(kTruncate, truncate.name); }
    void operator()(const ast::Optimize& optimize) const { onRows(kOptimize, optimize.name); }
    void operator()(const ast::CheckTable& check) const { onRows(kSelect, check.name); }

    void operator()(const ast::Alter& alter) const {
        onRows(kAlter, alter.name);
        const auto definition = context_.catalog().definition(context_.databaseOf(alter.name), alter.name.table);
        const bool actsAsAnother = definition && hasDefiner(*definition) && definition->definer != rights_.user();
        for (const ast::AlterCommand& command : alter.commands) {
            if (actsAsAnother && command.kind < ast::AlterCommand::Kind::Update) rights_.require(kManageAccess);
            if (!command.table) continue;
            const bool moves = command.kind == ast::AlterCommand::Kind::MovePartition;
            onRows(moves ? kSelect : kInsert, alter.name);
            onRows(moves ? kInsert : kSelect, *command.table);
        }
    }

    void operator()(const ast::CreateDatabase& create) const { rights_.require(kCreate, {.database = create.name}); }
    void operator()(const ast::CreateFunction& create) const {
        rights_.require(kCreate | (create.orReplace ? kDrop : 0));
    }
    void operator()(const ast::CreateTable& create) const {
        const bool fills = create.query && !create.isView && !create.empty;
        if (!create.temporary) {
            rights_.require(kCreate | (create.orReplace ? kDrop : 0) | (fills ? kInsert : 0), scopeOf(create.name));
        } else if (!rights_.holds(kCreate)) {
            rights_.require(kCreateTemporary);
        }
        if (create.asTable) {
            toCopy(*create.asTable, create.storage.engine.empty() && !create.storage.orderBy && !create.temporary);
        }
        if (create.asFunction) checkTableFunction(create.asFunction->text, rights_);
        if (!create.target) return;
        onRows(kInsert, *create.target);
        onRows(kInsert, {.database = context_.databaseOf(*create.target), .table = create.target->table});
    }

    void operator()(const ast::Drop& drop) const {
        for (const ast::TableName& name : drop.names) {
            const bool isTemporary =
                drop.kind == ObjectKind::Table && (drop.temporary || context_.temporaryTable(name) != nullptr);
            if (!isTemporary) rights_.require(kDrop, scopeOf(name, drop.kind));
        }
    }
    void operator()(const ast::Attachment& attachment) const {
        for (const ast::TableName& name : attachment.names) {
            rights_.require(attachment.attach ? kCreate : kDrop, scopeOf(name, attachment.kind));
        }
    }
    void operator()(const ast::Rename& rename) const {
        constexpr Privileges kTaking = kSelect | kDrop;
        constexpr Privileges kGiving = kCreate | kInsert;
        for (const ast::Rename::Pair& pair : rename.pairs) {
            rights_.require(kTaking | (rename.exchange ? kGiving : 0), scopeOf(pair.from, rename.kind));
            rights_.require(kGiving | (rename.exchange ? kTaking : 0), scopeOf(pair.to, rename.kind));
        }
    }

    /// To restore also takes BACKUP on the name in the backup, or anyone could read a table through its backup.
    void operator()(const ast::Backup& backup) const {
        const Privileges restoring = backup.restore ? kCreate | kInsert : kBackup;
        if (backup.items.empty()) rights_.require(kBackup | restoring);
        for (const auto& [kind, name, as] : backup.items) {
            rights_.require(kBackup, scopeOf(name, kind));
            rights_.require(restoring, scopeOf(as.value_or(name), kind));
        }
    }

    void operator()(const ast::SystemMerges& /*command*/) const { rights_.require(kSystem); }
    void operator()(const ast::ReloadDictionaries& /*reload*/) const { rights_.require(kSystem); }
    void operator()(const ast::SystemHint& /*hint*/) const { rights_.require(kSystem); }

    /// For an action on the rows of whatever StatementContext::open gives for the name.
    void onRows(Privileges wanted, const ast::TableName& name) const {
        const GrantScope scope = scopeOf(name);
        if (wanted == kSelect && isBuiltInDatabase(scope.database)) return;
        const CatalogEntry* temporary = context_.temporaryTable(name);
        const auto definition =
            temporary != nullptr ? temporary->definition : context_.catalog().definition(scope.database, scope.table);
        if (!definition && context_.isExternalTable(name, context_.context())) return;

        const bool looksUp =
            wanted == kSelect && definition && definition->dictionary && !rights_.holds(kSelect, scope);
        if (temporary == nullptr) rights_.require(looksUp ? kDictGet : wanted, scope);
        // A materialized view stands for the table that it writes to, as far as its definer may reach that.
        if (definition && definition->target) {
            context_.definerRights(*definition).require(wanted, scopeOf(*definition->target));
        }
    }

private:
    GrantScope scopeOf(const ast::TableName& name, ObjectKind kind = ObjectKind::Table) const {
        if (kind == ObjectKind::Function) return {};
        if (kind == ObjectKind::Database) return {.database = name.table};
        return {.database = context_.databaseOf(name), .table = name.table};
    }

    void toSee(const GrantScope& scope) const {
        if (!isBuiltInDatabase(scope.database) && !rights_.sees(scope)) rights_.require(kShow, scope);
    }

    void toDescribe(const ast::TableName& name) const {
        if (context_.temporaryTable(name) == nullptr && !context_.isExternalTable(name, context_.context())) {
            toSee(scopeOf(name));
        }
    }

    /// The copy of an outside table's engine has its hidden secrets, and so reads and writes the same rows.
    void toCopy(const ast::TableName& name, bool withEngine) const {
        toDescribe(name);
        if (!withEngine || context_.temporaryTable(name) != nullptr) return;
        const auto source = context_.catalog().definition(context_.databaseOf(name), name.table);
        if (source &&
            findOutsideSystem(source->asFunction ? source->asFunction->text : source->storage.engine) != nullptr) {
            rights_.require(kSelect | kInsert, scopeOf(name));
        }
    }

    const StatementContext& context_;
    const Rights& rights_;
};

}  // namespace

void checkStatement(const ast::Statement& statement, const StatementContext& context) {
    if (!context.rights().isUnlimited()) std::visit(Checker(context), statement.body);
}

void checkReading(const ast::TableName& name, const StatementContext& context) {
    if (!context.rights().isUnlimited()) Checker(context).onRows(kSelect, name);
}

void checkWriting(const ast::TableName& name, const StatementContext& context) {
    if (!context.rights().isUnlimited()) Checker(context).onRows(kInsert, name);
}

void checkTableFunction(std::string_view name, const Rights& rights) {
    const auto isNamed = [&](std::string_view inward) { return absl::EqualsIgnoreCase(name, inward); };
    if (std::ranges::none_of(kInwardFunctions, isNamed)) rights.require(grantToReach(name));
}

void authorizeDefinition(ast::CreateTable& definition, const StatementContext& context) {
    const Rights& rights = context.rights();
    const ast::Storage& storage = definition.storage;
    const bool isInward = ast::isMergeTree(storage) || std::ranges::contains(kInwardEngines, storage.engine) ||
                          (storage.engine == "File" && storage.engineArguments.size() == 1);
    if (!isInward) rights.require(grantToReach(storage.engine));
    if (const auto& dictionary = definition.dictionary;
        dictionary && (dictionary->source.name == "FILE" || findOutsideSystem(dictionary->source.name) != nullptr)) {
        rights.require(grantToReach(dictionary->source.name));
    }
    if (definition.asFunction) checkTableFunction(definition.asFunction->text, rights);

    std::string& definer = definition.definer;
    if (!hasDefiner(definition)) return;
    if (definer.empty()) definer = rights.user();
    if (definer != rights.user()) rights.require(kManageAccess);
    if (context.definerRights(definition).isUnlimited()) definer.clear();
}

}  // namespace millrace
