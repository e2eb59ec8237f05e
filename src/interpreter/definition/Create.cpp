// CREATE and DROP.

#include "expression/AggregateRegistry.h"
#include "interpreter/Interpreters.h"
#include "interpreter/SystemTables.h"
#include "interpreter/definition/TableDefinition.h"
#include "interpreter/insert/Insert.h"
#include "interpreter/insert/MaterializedViews.h"
#include "planner/PlanStep.h"
#include "sql/Inspecting.h"

namespace millrace {
namespace {

void dropTemporary(const ast::TableName& name, StatementContext& context) {
    if (const TablePtr& table = context.temporaryTable(name)->table) table->drop(context.transaction());
    context.setTemporaryTable(name.table, std::nullopt);
}

void dropTable(const ast::Drop& drop, const ast::TableName& name, StatementContext& context) {
    if (context.temporaryTable(name) != nullptr && drop.kind == ast::ObjectKind::Table) {
        return dropTemporary(name, context);
    }
    const std::string& database = context.databaseOf(name);
    refuseSystemDatabase(database);
    const auto definition = drop.temporary ? nullptr : context.catalog().definition(database, name.table);
    if (!definition && drop.ifExists) return;
    if (drop.temporary) fail(ErrorCode::UNKNOWN_TABLE, "There is no temporary table {}", name.table);
    if (definition && drop.kind == ast::ObjectKind::View && !definition->isView) {
        fail(ErrorCode::INCORRECT_QUERY, "{} is not a view", name.table);
    }
    if (drop.ifEmpty && context.openForWriting(name).table->statistics().rows != 0U) {
        fail(ErrorCode::BAD_ARGUMENTS, "Table {} is not empty", name.table);
    }
    context.catalog().drop(database, name.table, context.transaction());
}

void dropDatabase(const ast::Drop& drop, const std::string& name, StatementContext& context) {
    refuseSystemDatabase(name);
    if (drop.ifExists && !context.catalog().hasDatabase(name)) return;
    if (drop.ifEmpty && !context.catalog().tables(name).empty()) {
        fail(ErrorCode::DATABASE_NOT_EMPTY, "Database {} is not empty", name);
    }
    context.catalog().dropDatabase(name, context.transaction());
}

/// Null if there is no query, or if it is that of a view with parameters, which has no plan until it is called.
PlanPtr bindDefiningQuery(const ast::CreateTable& create, StatementContext& context) {
    try {
        return create.query ? bindQuery(*create.query, context) : nullptr;
    } catch (const Error& error) {
        if (error.code() != ErrorCode::UNKNOWN_QUERY_PARAMETER || !create.isView || create.materialized) throw;
        return nullptr;
    }
}

bool isBuiltIn(const std::string& function) {
    return FunctionRegistry::instance().find(function) != nullptr || AggregateRegistry::instance().contains(function);
}

void dropFunction(const ast::Drop& drop, const std::string& name, StatementContext& context) {
    if (isBuiltIn(name)) fail(ErrorCode::BAD_ARGUMENTS, "Function {} is built in, and cannot be dropped", name);
    if (context.catalog().function(name)) return context.catalog().setFunction(name, nullptr, context.transaction());
    if (!drop.ifExists) fail(ErrorCode::UNKNOWN_FUNCTION, "There is no function {}", name);
}

}  // namespace

QueryPipeline interpret(const ast::CreateTable& create, StatementContext& context) {
    const ast::TableName& name = create.name;
    if (create.temporary && !name.database.empty()) {
        fail(ErrorCode::BAD_ARGUMENTS, "A temporary table is in no database");
    }
    if (!create.temporary) refuseSystemDatabase(context.databaseOf(name));
    if (create.attach &&
        std::ranges::contains(context.catalog().detachedTables(context.databaseOf(name)), name.table)) {
        return interpret(ast::Attachment{.attach = true, .names = {name}}, context);
    }
    const bool exists = create.temporary
                            ? context.temporaryTable(name) != nullptr
                            : context.catalog().definition(context.databaseOf(name), name.table) != nullptr;
    if (exists && (create.ifNotExists || (!create.orReplace && context.settings().flag("create_if_not_exists")))) {
        return {};
    }
    if (exists && !create.orReplace) fail(ErrorCode::TABLE_ALREADY_EXISTS, "Table {} already exists", name.table);
    if (!exists && create.mustExist) fail(ErrorCode::UNKNOWN_TABLE, "There is no table {} to replace", name.table);

    PlanPtr plan = bindDefiningQuery(create, context);
    ast::CreateTable definition = completeDefinition(create, plan ? plan->header() : Header(), context);
    if (exists && create.temporary) dropTemporary(name, context);
    CatalogEntry entry = context.catalog().create(std::move(definition), context.transaction());
    if (create.temporary) context.setTemporaryTable(name.table, entry);

    if (create.populate) {
        if (create.target) entry.table = context.openForWriting(*create.target).table;
        return fillView(std::move(plan), entry, context);
    }
    if (!plan || create.isView || create.empty) return {};
    return insertRows(context.build(std::move(plan), heedsOrder(*entry.table)),
                      {.columns = insertableColumns(entry.table->schema())}, entry, context);
}

QueryPipeline interpret(const ast::CreateDatabase& create, StatementContext& context) {
    const std::string& engine = create.storage.engine;
    if (!engine.empty() && engine != "Atomic") {
        fail(ErrorCode::NOT_IMPLEMENTED, "The only database engine is Atomic, not {}", engine);
    }
    if (!hasDatabase(context.catalog(), create.name)) {
        context.catalog().createDatabase(create.name, context.transaction());
    } else if (!create.ifNotExists && !context.settings().flag("create_if_not_exists")) {
        fail(ErrorCode::DATABASE_ALREADY_EXISTS, "Database {} already exists", create.name);
    }
    return {};
}

QueryPipeline interpret(const ast::CreateFunction& create, StatementContext& context) {
    const std::string& name = create.name;
    if (isBuiltIn(name)) fail(ErrorCode::FUNCTION_ALREADY_EXISTS, "Function {} is built in", name);
    if (context.catalog().function(name) && !create.orReplace) {
        if (create.ifNotExists) return {};
        fail(ErrorCode::FUNCTION_ALREADY_EXISTS, "Function {} already exists", name);
    }

    if (ast::hasCall(*create.lambda, [&](const std::string& called) { return called == name; })) {
        fail(ErrorCode::BAD_ARGUMENTS, "Function {} cannot call itself", name);
    }
    context.catalog().setFunction(name, create.lambda, context.transaction());
    return {};
}

QueryPipeline interpret(const ast::Drop& drop, StatementContext& context) {
    for (const ast::TableName& name : drop.names) {
        switch (drop.kind) {
            case ast::ObjectKind::Table:
            case ast::ObjectKind::View: dropTable(drop, name, context); break;
            case ast::ObjectKind::Database: dropDatabase(drop, name.table, context); break;
            case ast::ObjectKind::Function: dropFunction(drop, name.table, context); break;
        }
    }
    return {};
}

}  // namespace millrace
