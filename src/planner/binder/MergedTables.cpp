
#include "base/Quoting.h"
#include "base/Re2.h"
#include "columns/ColumnOperations.h"
#include "planner/binder/Engines.h"
#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "planner/steps/UnionStep.h"
#include "sql/Building.h"
#include "storage/Table.h"
#include "types/CommonType.h"

namespace millrace {
namespace binder {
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
    for (const Member& member : members) {
        for (const SourceColumn& column : member.rows.sources.columns()) {
            if (column.kind == SourceColumn::Kind::Virtual) continue;
            const auto known = std::ranges::find(schema.columns, column.field.name, &TableColumn::name);
            if (known != schema.columns.end()) {
                known->type = commonType(known->type, column.field.type);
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
    for (Member& member : members) {
        Block block(reader.binding, reader.context());
        block.sources = std::move(member.rows.sources);
        std::vector<Projection> outputs;
        for (const Field& field : step->output) {
            const ExprPtr value = valueIn(block, field, schema.find(field.name), member.table);
            outputs.push_back({{.name = field.name, .type = field.type}, castTo(value, field.type, block.context())});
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
    Block own(block.binding, block.context());
    own.depth = block.depth;
    own.editContext().currentDatabase = table.database;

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

}  // namespace binder

namespace {

/// The expression with a database for each dictionary or Join table that it names without one.
ast::ExpressionPtr withQualifiedLookups(const ast::ExpressionPtr& node, const std::string& database) {
    if (!node || node->arguments.empty()) return node;
    ast::Expression copy = *node;
    for (ast::ExpressionPtr& argument : copy.arguments) argument = withQualifiedLookups(argument, database);
    const ast::Expression& first = *node->arguments[0];
    const bool isBareText = first.is(ast::Expression::Kind::String) && !first.text.contains('.');
    if (binder::isLookupFunction(node->text) && (isBareText || first.isSimpleName())) {
        copy.arguments[0] = ast::finish(
            {.kind = ast::Expression::Kind::Identifier, .names = {database, isBareText ? first.text : first.names[0]}});
    }
    return ast::finish(std::move(copy));
}

}  // namespace

ast::QueryPtr selectFromEngine(const ast::Storage& storage) {
    if (storage.engine == "Buffer") return ast::selectAllFrom({.name = bufferTarget(storage)});
    if (storage.engine == "File" && storage.engineArguments.size() > 1 && storage.settings.empty()) {
        // File(format, path[, compression]) is file(path, format[, structure, compression]).
        ast::Expressions arguments = storage.engineArguments;
        std::swap(arguments[0], arguments[1]);
        arguments.insert(arguments.begin() + 2, ast::makeLiteral(ast::Expression::Kind::String, "auto"));
        return ast::selectAllFrom({.function = ast::makeCall("file", arguments)});
    }
    if (storage.engine != "Merge" && storage.engine != "Dictionary") return nullptr;
    const std::string function = storage.engine == "Merge" ? "merge" : "dictionary";
    return ast::selectAllFrom({.function = ast::makeCall(function, storage.engineArguments)});
}

void pinCurrentDatabase(ast::CreateTable& create, const std::string& database) {
    const auto pin = [&](ast::ExpressionPtr& argument) {
        const bool isCurrent = argument->isCall("currentDatabase") || argument->isCall("database");
        if (isCurrent) argument = ast::makeLiteral(ast::Expression::Kind::String, database);
    };
    for (ast::ColumnDefinition& column : create.columns) {
        column.defaultExpression = withQualifiedLookups(column.defaultExpression, database);
    }
    for (ast::ConstraintDefinition& constraint : create.constraints) {
        constraint.condition = withQualifiedLookups(constraint.condition, database);
    }
    std::ranges::for_each(create.storage.engineArguments, pin);
    if (create.dictionary) std::ranges::for_each(create.dictionary->source.options | std::views::values, pin);
}

ast::TableName bufferTarget(const ast::Storage& storage) {
    const auto nameAt = [&](size_t position) {
        if (position >= storage.engineArguments.size()) return std::string();
        const ast::Expression& argument = *storage.engineArguments[position];
        if (argument.isSimpleName()) return argument.names[0];
        if (argument.is(ast::Expression::Kind::String)) return argument.text;
        fail(ErrorCode::BAD_ARGUMENTS, "The first two arguments of Buffer are the names of a database and a table");
    };
    ast::TableName target{.database = nameAt(0), .table = nameAt(1)};
    if (target.table.empty()) fail(ErrorCode::NOT_IMPLEMENTED, "A Buffer needs a table to write to");
    return target;
}

}  // namespace millrace
