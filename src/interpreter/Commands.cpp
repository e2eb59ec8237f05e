// The statements that act at once on a table or on the session.

#include "interpreter/Interpreters.h"
#include "interpreter/SystemTables.h"

namespace millrace {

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
    if (optimize.deduplicate) fail(ErrorCode::NOT_IMPLEMENTED, "OPTIMIZE with DEDUPLICATE is not supported");
    OptimizeRequest request{.final = optimize.final};
    if (optimize.partition) request.partition = bindConstant(optimize.partition, context);
    if (optimize.partitionIsId) {
        const ExprPtr id = std::exchange(request.partition, nullptr);
        if (id->type != TypeId::String) fail(ErrorCode::INVALID_PARTITION_VALUE, "A partition's id is a string");
        request.partitionId = id->value().string();
    }
    context.openForWriting(optimize.name).table->optimize(request, context.context());
    return {};
}

QueryPipeline interpret(const ast::SystemMerges& command, StatementContext& context) {
    const auto apply = [&](const CatalogEntry& entry) {
        if (entry.table) entry.table->allowMerges(command.start);
    };
    if (command.name) {
        apply(context.open(*command.name));
        return {};
    }
    const Catalog& catalog = context.catalog();
    for (const std::string& database : catalog.databases()) {
        for (const std::string& table : catalog.tables(database)) apply(catalog.get(database, table));
    }
    return {};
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
