#include "planner/binder/Expressions.h"
#include "planner/binder/Tables.h"
#include "sql/Building.h"
#include "sql/Printer.h"
#include "storage/outside/OutsideTable.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

ResolvedTable callTableFunction(const ast::Expression& call, Scope& scope) {
    FunctionContext context = scope.block.context();
    Exprs arguments = bindTableArguments(call, context, scope);
    ResolvedTable table = scope.block.binding.environment.tableFunction(call.text, std::move(arguments), context);
    table.database.clear();
    table.name.clear();
    return table;
}

/// The rows of a query, as one constant: an array of named tuples.
ExprPtr wholeResult(const ast::Query& query, Block& block) {
    const size_t firstSet = block.binding.sets.size();
    BoundQuery bound = bindQuery(query, block.scope, Nesting::Table);
    if (bound.correlation) fail(ErrorCode::NOT_IMPLEMENTED, "The input of a table function cannot read an outer query");
    const Columns columns = runNow(std::move(bound.plan), kAllRows, block, firstSet);
    PodVector<UInt64> offsets(2, 0);
    const size_t rows = offsets[1] = columns.front()->size();
    const auto names = bound.columns | std::views::transform(&Field::name) | std::ranges::to<std::vector>();
    return makeConstant(DataType::array(DataType::tuple(typesOf(bound.columns), names)),
                        Column::array(std::move(offsets), Column::tuple(columns, rows)));
}

/// The view that `name(a = 1, b = 2)` calls, if it is written so and there is one.
std::optional<ResolvedTable> findParameterizedView(const ast::Expression& call, Block& block) {
    const bool namesArguments = std::ranges::all_of(call.arguments, [](const ast::ExpressionPtr& argument) {
        return argument->isCall("equals") && argument->arguments.size() == 2 && argument->arguments[0]->isSimpleName();
    });
    if (!namesArguments) return std::nullopt;
    const ast::TableName name = ast::splitTableName(call.text);
    BindingEnvironment& environment = block.binding.environment;
    const std::string& database = name.database.empty() ? block.context().currentDatabase : name.database;
    if (!std::ranges::contains(environment.tables(database), name.table)) return std::nullopt;
    ResolvedTable table = environment.table(name, block.context());
    return table.view ? std::optional(std::move(table)) : std::nullopt;
}

/// The argument at `position`, as a Constant.
ExprPtr bindArgument(std::string_view function, size_t position, const ast::ExpressionPtr& argument, Block& block) {
    const bool isInputOfCommand =
        position > 0 && absl::EqualsIgnoreCase(function, "executable") && argument->is(Kind::Subquery);
    if (isInputOfCommand) return wholeResult(*argument->query, block);

    const bool isForOtherServer = position == 1 && absl::StartsWithIgnoreCase(function, "remote") &&
                                  argument->is(Kind::Call) &&
                                  std::ranges::contains(TableFunction::names(), argument->text);
    if (isForOtherServer) {
        const ast::ExpressionPtr sql = ast::makeString(ast::toSql(*argument));
        return bindConstant(makeNamedArgument("function", sql), block.scope, "A table function");
    }

    const bool isBareWord = argument->is(Kind::Identifier) && !tryBindName(argument->names, block.scope);
    if (isBareWord) return makeConstant(TypeId::String, joinPath(argument->names));
    return bindConstant(argument, block.scope, "An argument of a table function");
}

}  // namespace

Relation readFunction(const ast::TableSource& source, Scope& scope) {
    const ast::Expression& call = *source.function;
    Block& block = scope.block;
    if (call.text == "merge") return readMerge(call, source, scope);
    if (call.text == "dictionary" && call.arguments.size() == 1) {
        return readResolved(findNamedTable(call.arguments[0], scope), source, block);
    }
    const std::optional<ResolvedTable> view = findParameterizedView(call, block);
    if (!view) return readResolved(callTableFunction(call, scope), source, block);

    Block arguments(scope, Nesting::Table);
    ViewParameters parameters;
    for (const ast::ExpressionPtr& argument : call.arguments) {
        parameters[argument->arguments[0]->names[0]] =
            bindConstant(argument->arguments[1], arguments.scope, "The parameter of a view");
    }
    return readView(*view, source, block, std::move(parameters));
}

Exprs bindTableArguments(const ast::Expression& call, FunctionContext& context, Scope& scope) {
    Block block(scope, Nesting::Table);
    block.scope.declareAliases(call.arguments);
    const ast::Expressions written =
        takesNamedArguments(call.text) ? withNamedArgumentsAsPairs(call.arguments) : call.arguments;
    Exprs arguments;
    for (const ast::ExpressionPtr& argument : expandMatchers(written, block.scope)) {
        if (argument->isCall("SETTINGS")) {
            for (size_t index = 0; index + 1 < argument->arguments.size(); index += 2) {
                context.settings.set(argument->arguments[index]->text, argument->arguments[index + 1]->text);
            }
        } else {
            arguments.push_back(bindArgument(call.text, arguments.size(), argument, block));
        }
    }
    return arguments;
}

}  // namespace millrace::binder
