// The statements that act at once on a table or on the session.

#include "interpreter/Interpreters.h"
#include "interpreter/SystemTables.h"
#include "planner/PlanStep.h"
#include "sql/Building.h"
#include "storage/PartInfo.h"
#include "storage/engines/DerivedTable.h"

namespace millrace {
namespace {

void reloadDictionary(const ast::TableName& name, StatementContext& context) {
    auto* dictionary = dynamic_cast<DictionaryTable*>(context.open(name).table.get());
    if (dictionary == nullptr) fail(ErrorCode::BAD_ARGUMENTS, "{} is not a dictionary", name.table);
    dictionary->forget();
    // Binding a query of the dictionary loads it, so a source that cannot be read fails this statement.
    bindQuery(*ast::selectAllFrom({.name = name}), context);
}

}  // namespace

QueryPipeline interpret(const ast::Truncate& truncate, StatementContext& context) {
    const ast::TableName& name = truncate.name;
    const bool exists = context.temporaryTable(name) != nullptr ||
                        (!truncate.temporary && context.catalog().definition(context.databaseOf(name), name.table));
    if (!exists && truncate.ifExists) return {};
    if (!exists && truncate.temporary) fail(ErrorCode::UNKNOWN_TABLE, "There is no temporary table {}", name.table);
    context.openForWriting(name).table->truncate(context.transaction());
    return {};
}

QueryPipeline interpret(const ast::Optimize& optimize, StatementContext& context) {
    const TablePtr table = context.openForWriting(optimize.name).table;
    OptimizeRequest request{.final = optimize.final};
    if (optimize.deduplicate) {
        Header columns = table->schema().storedColumns();
        if (!optimize.deduplicateBy.empty()) columns = bindColumnList(optimize.deduplicateBy, columns, context);
        for (const Field& column : columns) request.distinctBy.push_back(column.name);
    }
    if (optimize.partition) {
        using enum ast::Partition::Kind;
        const PartSelector parts = selectParts({{optimize.partitionIsId ? Id : Value, optimize.partition}}, context);
        request.partition = parts.partition;
        request.partitionId = parts.partitionId;
    }
    table->optimize(request, context.context());
    return {};
}

QueryPipeline interpret(const ast::SystemMerges& command, StatementContext& context) {
    const auto apply = [&](const CatalogEntry& entry) {
        if (entry.table && !command.onlyTtl) entry.table->allowMerges(command.start);
    };
    if (command.name) {
        apply(context.open(*command.name));
        return {};
    }
    for (const auto& table : allDefinitions(context.catalog())) {
        apply(context.catalog().get(table->name.database, table->name.table));
    }
    return {};
}

QueryPipeline interpret(const ast::ReloadDictionaries& reload, StatementContext& context) {
    if (reload.name) {
        reloadDictionary(*reload.name, context);
        return {};
    }
    for (const auto& table : allDefinitions(context.catalog())) {
        if (table->dictionary) reloadDictionary(table->name, context);
    }
    return {};
}

QueryPipeline interpret(const ast::SystemHint& /*hint*/, StatementContext& /*context*/) { return {}; }

QueryPipeline interpret(const ast::Rename& rename, StatementContext& context) {
    Catalog& catalog = context.catalog();
    std::vector<Catalog::Renaming> renamings;
    for (const auto& [from, to, ifExists] : rename.pairs) {
        const bool ofDatabase = rename.kind == ast::ObjectKind::Database;
        for (const ast::TableName& name : {from, to}) {
            refuseSystemDatabase(ofDatabase ? name.table : context.databaseOf(name));
        }
        if (ofDatabase) {
            if (!ifExists || catalog.hasDatabase(from.table)) {
                catalog.renameDatabase(from.table, to.table, context.transaction());
            }
        } else if (!ifExists || catalog.definition(context.databaseOf(from), from.table)) {
            renamings.push_back(
                {context.databaseOf(from), from.table, context.databaseOf(to), to.table, rename.exchange});
        }
    }
    if (!renamings.empty()) catalog.rename(std::move(renamings), context.transaction());
    return {};
}

QueryPipeline interpret(const ast::Attachment& attachment, StatementContext& context) {
    if (attachment.kind == ast::ObjectKind::Database) {
        fail(ErrorCode::NOT_IMPLEMENTED, "A database cannot be detached or attached, only its tables");
    }
    Catalog& catalog = context.catalog();
    for (const ast::TableName& name : attachment.names) {
        const std::string& database = context.databaseOf(name);
        const bool isAttached = catalog.definition(database, name.table) != nullptr;
        if (attachment.conditional && isAttached == attachment.attach) continue;
        if (attachment.attach) {
            catalog.attach(database, name.table, context.transaction());
        } else {
            catalog.detach(database, name.table, attachment.permanently, context.transaction());
        }
    }
    return {};
}

QueryPipeline interpret(const ast::CheckTable& check, StatementContext& context) {
    const TablePtr table = context.openForWriting(check.name).table;
    const PartSelector selected = selectParts(check.partition, context);
    if (selected.partition) {
        fail(ErrorCode::NOT_IMPLEMENTED, "CHECK TABLE takes a PART or a PARTITION ID, not a partition's value");
    }
    std::vector<Value::List> rows;
    bool allPassed = true;
    for (const auto& [name, damage] : table->check()) {
        if (name != selected.partName.value_or(name) ||
            (selected.partitionId && !name.starts_with(*selected.partitionId + "_"))) {
            continue;
        }
        rows.push_back({name, damage.empty(), damage});
        allPassed &= damage.empty();
    }
    if (context.settings().flag("check_query_single_value_result")) {
        return constantResult({{"result", TypeId::UInt8}}, {{Value(allPassed)}});
    }
    return constantResult({{"part_path", TypeId::String}, {"is_passed", TypeId::UInt8}, {"message", TypeId::String}},
                          rows);
}

QueryPipeline interpret(const ast::Set& set, StatementContext& context) {
    context.session().set(set.changes);
    return {};
}

QueryPipeline interpret(const ast::Use& use, StatementContext& context) {
    requireDatabase(context.catalog(), use.database);
    context.session().database = use.database;
    return {};
}

}  // namespace millrace
