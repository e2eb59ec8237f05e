#include "interpreter/StatementContext.h"

#include "columns/ColumnBuilder.h"
#include "interpreter/SystemTables.h"
#include "pipeline/Executors.h"
#include "planner/QueryPlan.h"
#include "sql/Statement.h"

namespace millrace {
namespace {

QueryPipelineBuilder optimizeAndBuild(PlanPtr root, const FunctionContext& context) {
    QueryPlan plan(std::move(root));
    plan.optimize(context);
    return plan.buildPipeline(context);
}

}  // namespace

StatementContext::StatementContext(Session& session, Settings settings)
    : session_(session),
      context_{.settings = std::move(settings),
               .currentDatabase = session.database,
               .startTime = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()} {}

const std::string& StatementContext::databaseOf(const ast::TableName& name) const {
    return name.database.empty() ? context_.currentDatabase : name.database;
}

const CatalogEntry* StatementContext::temporaryTable(const ast::TableName& name) const {
    const auto found = session_.temporaryTables.find(name.table);
    return name.database.empty() && found != session_.temporaryTables.end() ? &found->second : nullptr;
}

CatalogEntry StatementContext::open(const ast::TableName& name) { return open(name, context_); }

CatalogEntry StatementContext::open(const ast::TableName& name, const FunctionContext& context) {
    if (const CatalogEntry* temporary = temporaryTable(name)) return *temporary;
    const std::string& database = name.database.empty() ? context.currentDatabase : name.database;
    if (database == kSystemDatabase) return {.table = openSystemTable(name.table, session_, context)};

    const auto external = session_.externalTables.find(name.table);
    if (name.database.empty() && external != session_.externalTables.end() &&
        !catalog().definition(database, name.table)) {
        return {.table = external->second(context)};
    }
    CatalogEntry entry = catalog().get(database, name.table);
    if (entry.definition->asFunction) entry.table = callTableFunction(*entry.definition->asFunction, context);
    return entry;
}

CatalogEntry StatementContext::openForWriting(const ast::TableName& name) {
    CatalogEntry entry = open(name);
    if (!entry.table)
        fail(ErrorCode::NOT_IMPLEMENTED, "{} is a view, and has no rows of its own to change", name.table);
    return entry;
}

TablePtr StatementContext::callTableFunction(const ast::Expression& call, FunctionContext context,
                                             Header insertedColumns) {
    Exprs arguments = bindTableArguments(call, context, *this);
    return TableFunction::get(call.text)({call.text, std::move(arguments), context, std::move(insertedColumns)});
}

QueryPipelineBuilder StatementContext::build(PlanPtr plan) const { return optimizeAndBuild(std::move(plan), context_); }

std::optional<std::string> StatementContext::parameter(std::string_view name) const {
    const auto found = session_.parameters.find(name);
    if (found == session_.parameters.end()) return {};
    return found->second;
}

ResolvedTable StatementContext::table(const ast::TableName& name, const FunctionContext& context) {
    const CatalogEntry entry = open(name, context);
    ResolvedTable resolved{.database = name.database.empty() ? context.currentDatabase : name.database,
                           .name = name.table,
                           .table = entry.table};
    if (!entry.table) {
        resolved.view = entry.definition->query;
        resolved.viewColumns = TableSchema::of(*entry.definition).storedColumns();
    }
    return resolved;
}

ResolvedTable StatementContext::tableFunction(std::string_view name, Exprs arguments, const FunctionContext& context) {
    return {.name = std::string(name), .table = TableFunction::get(name)({name, std::move(arguments), context})};
}

Columns StatementContext::run(PlanPtr plan, size_t maxRows, const FunctionContext& context) {
    QueryPipeline pipeline = optimizeAndBuild(std::move(plan), context).finish();
    std::vector<ColumnBuilder> builders;
    for (const Field& field : pipeline.header()) builders.emplace_back(field.type);

    PullingExecutor executor(pipeline);
    for (size_t wanted = maxRows; wanted != 0;) {
        const std::optional<Chunk> chunk = executor.pull();
        if (!chunk) break;
        const size_t rows = std::min(wanted, chunk->rows());
        for (size_t column = 0; column < builders.size(); ++column) builders[column].append(*(*chunk)[column], 0, rows);
        wanted -= rows;
    }
    Columns columns;
    for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
    return columns;
}

}  // namespace millrace
