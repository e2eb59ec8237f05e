#include "interpreter/StatementContext.h"

#include <absl/cleanup/cleanup.h>

#include "columns/ColumnBuilder.h"
#include "interpreter/SystemTables.h"
#include "interpreter/access/Checks.h"
#include "pipeline/Executors.h"
#include "planner/QueryPlan.h"
#include "sql/Building.h"
#include "sql/Statement.h"
#include "storage/TableSchema.h"

namespace millrace {
namespace {

QueryPipelineBuilder optimizeAndBuild(PlanPtr root, const FunctionContext& context, bool keepsInputOrder = true) {
    QueryPlan plan(std::move(root));
    plan.optimize(context);
    if (keepsInputOrder) plan.keepInputOrder();
    return plan.buildPipeline(context);
}

ast::QueryPtr selectColumns(const Header& columns, const ast::TableName& table) {
    ast::Expressions names;
    for (const Field& column : columns) names.push_back(ast::makeIdentifier(column.name));
    return ast::selectFrom(std::move(names), {.name = table});
}

}  // namespace

StatementContext::StatementContext(Session& session, Settings settings, Rights rights)
    : session_(session),
      context_{.settings = std::move(settings),
               .currentDatabase = session.database,
               .user = session.client.user,
               .queryId = session.client.queryId,
               .startTime = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()},
      rights_(std::move(rights)),
      transaction_(std::make_shared<Transaction>()) {}

StatementContext::StatementContext(const StatementContext& outer, const ast::CreateTable& view, ast::TableName source,
                                   TablePtr block)
    : session_(outer.session_),
      context_(outer.context_),
      rights_(definerRights(view)),
      hasSessionTables_(false),
      transaction_(outer.transaction_),
      viewDepth_(outer.viewDepth_ + 1),
      blockName_(std::move(source)),
      block_(std::move(block)) {
    constexpr size_t kLongestChain = 32;
    if (viewDepth_ > kLongestChain) {
        fail(ErrorCode::TOO_DEEP_RECURSION, "Materialized views form a cycle, or a chain of more than {}",
             kLongestChain);
    }
    context_.currentDatabase = view.name.database;
    if (view.target) checkWriting(*view.target, *this);
}

Rights StatementContext::definerRights(const ast::CreateTable& definition) const {
    return session_.instance.access.rightsOf(definition.definer.empty() ? std::string(kDefaultUser)
                                                                        : definition.definer);
}

void StatementContext::asDefiner(const ast::CreateTable& definition, const std::function<void()>& bind) {
    Rights own = std::exchange(rights_, definerRights(definition));
    const absl::Cleanup restore = [&, hadTables = std::exchange(hasSessionTables_, false)] {
        rights_ = std::move(own);
        hasSessionTables_ = hadTables;
    };
    bind();
}

void StatementContext::afterCommit(std::function<void()> action) const {
    struct Action final : Change {
        explicit Action(std::function<void()> function) : run(std::move(function)) {}
        void publish() override { run(); }
        std::function<void()> run;
    };
    transaction_->add(std::make_shared<Action>(std::move(action)));
}

void StatementContext::setTemporaryTable(const std::string& name, std::optional<CatalogEntry> entry) const {
    afterCommit([&tables = session_.temporaryTables, name, entry = std::move(entry)] {
        tables.erase(name);
        if (entry) tables.emplace(name, *entry);
    });
}

const std::string& StatementContext::databaseOf(const ast::TableName& name) const {
    return name.database.empty() ? context_.currentDatabase : name.database;
}

const CatalogEntry* StatementContext::temporaryTable(const ast::TableName& name) const {
    if (!hasSessionTables_) return nullptr;
    const auto found = session_.temporaryTables.find(name.table);
    return name.database.empty() && found != session_.temporaryTables.end() ? &found->second : nullptr;
}

bool StatementContext::isExternalTable(const ast::TableName& name, const FunctionContext& context) const {
    return hasSessionTables_ && name.database.empty() && session_.externalTables.contains(name.table) &&
           !catalog().definition(context.currentDatabase, name.table);
}

CatalogEntry StatementContext::open(const ast::TableName& name) { return open(name, context_); }

CatalogEntry StatementContext::open(const ast::TableName& name, const FunctionContext& context) {
    if (const CatalogEntry* temporary = temporaryTable(name)) return *temporary;
    const std::string& database = name.database.empty() ? context.currentDatabase : name.database;
    if (database == kSystemDatabase) return {.table = systemTable(name.table, context)};
    if (isBuiltInDatabase(database)) return {.definition = informationSchemaView(name.table)};
    if (isExternalTable(name, context)) return {.table = session_.externalTables.at(name.table)(context)};

    CatalogEntry entry = catalog().get(database, name.table);
    const std::optional<ast::TableName>& target = entry.definition->target;
    const CatalogEntry storage = target ? catalog().get(target->database, target->table) : entry;
    entry.table =
        storage.definition->asFunction ? callTableFunction(*storage.definition->asFunction, context) : storage.table;
    if (target && !entry.table) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Materialized view {} writes to {}, which is not a table", name.table,
             target->table);
    }
    return entry;
}

TablePtr StatementContext::systemTable(const std::string& name, const FunctionContext& context) {
    TablePtr& table = systemTables_[fmt::format("{}", std::tie(name, rights_.user(), context.settings.changed()))];
    if (!table) table = openSystemTable(name, session_, rights_, context);
    return table;
}

CatalogEntry StatementContext::openForWriting(const ast::TableName& name) {
    CatalogEntry entry = open(name);
    if (!entry.table) {
        fail(ErrorCode::NOT_IMPLEMENTED, "{} is a view, and has no rows of its own to change", name.table);
    }
    return entry.definition && entry.definition->target ? open(*entry.definition->target) : entry;
}

TablePtr StatementContext::callTableFunction(const ast::Expression& call, FunctionContext context,
                                             const Insertion* insertion) {
    Exprs arguments = bindTableArguments(call, context, *this);
    return TableFunction::get(call.text)({call.text, std::move(arguments), context, insertion});
}

QueryPipelineBuilder StatementContext::build(PlanPtr plan, bool keepsInputOrder) const {
    return optimizeAndBuild(std::move(plan), context_, keepsInputOrder);
}

std::optional<std::string> StatementContext::parameter(std::string_view name) const {
    const auto found = session_.parameters.find(name);
    if (found == session_.parameters.end()) return {};
    return found->second;
}

std::vector<std::string> StatementContext::databases() { return visibleDatabases(catalog(), rights_); }

std::vector<std::string> StatementContext::tables(const std::string& database) {
    if (isBuiltInDatabase(database)) return builtInTables(database);
    if (!rights_.sees({.database = database})) return {};
    std::vector<std::string> names = catalog().tables(database);
    std::erase_if(names, [&](const std::string& name) { return !rights_.sees({database, name}); });
    return names;
}

ResolvedTable StatementContext::table(const ast::TableName& name, const FunctionContext& context) {
    ResolvedTable resolved{.database = name.database.empty() ? context.currentDatabase : name.database,
                           .name = name.table};
    if (!isExternalTable(name, context)) {
        checkReading(temporaryTable(name) != nullptr ? name : ast::TableName{resolved.database, name.table}, *this);
    }
    if (block_ && resolved.database == blockName_.database && name.table == blockName_.table) {
        resolved.table = block_;
        return resolved;
    }
    const CatalogEntry entry = open(name, context);
    resolved.definition = entry.definition;
    const bool hasTarget = entry.definition && entry.definition->target;
    if (entry.table && !hasTarget) {
        resolved.table = entry.table;
        return resolved;
    }
    const Header declared = TableSchema::of(*entry.definition).storedColumns();
    if (hasTarget && describe(declared) == describe(entry.table->schema().storedColumns())) {
        resolved.table = entry.table;
        return resolved;
    }
    resolved.view = hasTarget ? selectColumns(declared, *entry.definition->target) : entry.definition->query;
    resolved.viewColumns = declared;
    return resolved;
}

ResolvedTable StatementContext::tableFunction(std::string_view name, Exprs arguments, const FunctionContext& context) {
    if (name == "input") {
        if (!openInput || arguments.size() != 1 || arguments[0]->type != TypeId::String) {
            fail(ErrorCode::BAD_ARGUMENTS,
                 "input('structure') can be read once, in an INSERT SELECT that is given data");
        }
        return {.name = "input",
                .table = std::exchange(openInput, {})(resolveStructure(arguments[0]->value().string()))};
    }
    checkTableFunction(name, rights_);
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

std::vector<std::shared_ptr<const ast::CreateTable>> allDefinitions(const Catalog& catalog) {
    std::vector<std::shared_ptr<const ast::CreateTable>> definitions;
    for (const std::string& database : catalog.databases()) {
        for (const std::string& name : catalog.tables(database)) {
            if (auto definition = catalog.definition(database, name)) definitions.push_back(std::move(definition));
        }
    }
    return definitions;
}

}  // namespace millrace
