
#include "base/NameIndex.h"
#include "base/Re2.h"
#include "columns/ColumnOperations.h"
#include "planner/binder/Engines.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/UnionStep.h"
#include "storage/Table.h"
#include "types/CommonType.h"

namespace millrace::binder {
namespace {

/// One of the tables that are read as one.
struct Member {
    ResolvedTable table;
    Relation rows;
};

std::string textArgument(const ExprPtr& argument) {
    if (!argument->type.isString() || argument->value().isNull()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The arguments of Merge must be strings, and {} is not", describe(*argument));
    }
    return argument->value().string();
}

std::vector<std::string> matching(std::vector<std::string> names, const std::string& pattern) {
    const Re2 regex(pattern);
    std::erase_if(names, [&](const std::string& name) { return !regex.occursIn(name); });
    return names;
}

/// The tables that `[database, ]pattern` names, where the database may be `REGEXP(pattern)`.
std::vector<ast::TableName> matchingTables(ast::Expressions arguments, Scope& scope) {
    const bool matchesDatabases =
        arguments.size() == 2 && arguments[0]->isCall("REGEXP") && arguments[0]->arguments.size() == 1;
    if (matchesDatabases) arguments[0] = ast::ExpressionPtr(arguments[0]->arguments[0]);
    FunctionContext context = scope.block.context();
    const Exprs values = bindTableArguments(*ast::makeCall("merge", std::move(arguments)), context, scope);
    if (values.empty() || values.size() > 2) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
             "Merge takes a pattern for tables, after an optional database");
    }
    BindingEnvironment& environment = scope.block.binding.environment;
    std::string database = values.size() == 2 ? textArgument(values[0]) : "";
    if (database.empty() && !matchesDatabases) database = context.currentDatabase;

    std::vector<ast::TableName> names;
    for (const std::string& name :
         matchesDatabases ? matching(environment.databases(), database) : std::vector{database}) {
        for (std::string& table : matching(environment.tables(name), textArgument(values.back()))) {
            names.push_back({.database = name, .table = std::move(table)});
        }
    }
    return names;
}

std::vector<Member> readMembers(const std::vector<ast::TableName>& names, const ast::TableSource& source,
                                Block& block) {
    std::vector<Member> members;
    for (const ast::TableName& name : names) {
        ResolvedTable table = block.binding.environment.table(name, block.context());
        // A pattern may match the very table that has it.
        if (table.table && block.binding.hides(table.table.get())) continue;
        const Binding::Visit visit(block.binding, kWeightOfQuery);
        const bool isFinal =
            source.final && (!table.table || table.table->supportsFinal() || table.table->engine() == "Merge");
        Relation rows = readResolved(
            table, {.final = isFinal, .sample = source.sample, .sampleOffset = source.sampleOffset}, block);
        members.push_back({.table = std::move(table), .rows = std::move(rows)});
    }
    return members;
}

/// Every column that some member has, with the type that holds it in all of them.
TableSchema unitedSchema(const std::vector<Member>& members) {
    if (members.empty()) fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "No table matches the pattern of merge()");
    TableSchema schema;
    std::unordered_map<std::string_view, size_t> positions;
    for (const Member& member : members) {
        for (const SourceColumn& column : member.rows.sources.columns()) {
            if (column.kind == SourceColumn::Kind::Virtual) continue;
            const auto [known, isNew] = positions.try_emplace(column.field.name, schema.columns.size());
            if (!isNew) {
                DataType& type = schema.columns[known->second].type;
                type = commonType(type, column.field.type);
                continue;
            }
            const bool isOrdinary = column.kind == SourceColumn::Kind::Ordinary;
            schema.columns.push_back({.name = column.field.name,
                                      .type = column.field.type,
                                      .kind = isOrdinary ? TableColumn::Kind::Ordinary : TableColumn::Kind::Alias});
        }
    }
    return schema;
}

/// A member's column of this name, or else the column's default. `block` has the member's columns.
ExprPtr valueIn(Block& block, const Field& field, const TableColumn* declared, const ResolvedTable& member) {
    if (const std::optional<Bound> own = tryBindName({&field.name, 1}, block.scope)) return own->expr;
    if (declared == nullptr && field.name == "_table") return makeConstant(field.type, member.name);
    if (declared == nullptr && field.name == "_database") return makeConstant(field.type, member.database);
    if (declared != nullptr && declared->expression) return bindNode(declared->expression, block.scope).expr;
    return makeConstant(field.type, defaultValue(field.type));
}

Relation unite(std::vector<Member> members, const TableSchema& schema, SourceTable names, bool isSampled,
               Block& reader) {
    std::vector<SourceColumn> columns = sourceColumnsOf(schema);
    const auto addVirtual = [&](std::string name, const DataType& type) {
        if (schema.find(name) != nullptr) return;
        columns.push_back({.field = {.name = std::move(name), .type = type}, .kind = SourceColumn::Kind::Virtual});
    };
    addVirtual("_table", DataType(TypeId::String).lowCardinality());
    addVirtual("_database", DataType(TypeId::String).lowCardinality());
    if (isSampled) addVirtual("_sample_factor", TypeId::Float64);

    auto step = std::make_unique<UnionStep>();
    for (const SourceColumn& column : columns) step->output.push_back(column.field);
    const NameIndex declared(schema.columns);
    for (Member& member : members) {
        Block block(reader, std::move(member.rows.sources));
        std::vector<Projection> outputs;
        for (const Field& field : step->output) {
            const std::optional<size_t> position = declared.find(field.name);
            const ExprPtr value = valueIn(block, field, position ? &schema.columns[*position] : nullptr, member.table);
            outputs.push_back({{.name = field.name, .type = field.type}, block.cast(value, field.type)});
        }
        step->inputs.push_back(std::make_unique<ExpressionStep>(std::move(member.rows.plan), std::move(outputs)));
        step->sources.push_back(step->inputs.back()->header());
    }
    return {.plan = members.empty() ? noRows(step->output) : PlanPtr(std::move(step)),
            .sources = Sources(std::move(names), std::move(columns))};
}

}  // namespace

std::optional<Relation> tryReadDerived(const ResolvedTable& table, const ast::TableSource& source, Block& block) {
    const std::string_view engine = table.table->engine();
    if (!table.definition || (engine != "Merge" && engine != "Buffer" && engine != "Dictionary")) return std::nullopt;
    const ast::Storage& storage = table.definition->storage;
    const Binding::Expansion expansion(block.binding, table.table.get());
    Block own(block, Sources(), table.database);

    std::vector<ast::TableName> names;
    if (engine == "Merge") {
        names = matchingTables(storage.engineArguments, own.scope);
    } else if (engine == "Dictionary") {
        const ResolvedTable dictionary = findNamedTable(storage.engineArguments[0], own.scope);
        names = {{.database = dictionary.database, .table = dictionary.name}};
    } else {
        names = {bufferTarget(storage)};
    }
    return unite(readMembers(names, source, own), table.table->schema(),
                 {.database = table.database, .name = table.name, .alias = source.alias}, source.sample != nullptr,
                 own);
}

Relation readMerge(const ast::Expression& call, const ast::TableSource& source, Scope& scope) {
    std::vector<Member> members = readMembers(matchingTables(call.arguments, scope), source, scope.block);
    const TableSchema schema = unitedSchema(members);
    return unite(std::move(members), schema, {.alias = source.alias}, source.sample != nullptr, scope.block);
}

}  // namespace millrace::binder
