#include "planner/binder/Engines.h"

#include "planner/binder/Tables.h"
#include "sql/Building.h"
#include "sql/Inspecting.h"
#include "sql/Rewriting.h"

namespace millrace {
namespace {

using Kind = ast::Expression::Kind;

bool isWord(const ast::Expression& argument) { return argument.isSimpleName() || argument.is(Kind::String); }

/// The expression with a database for each dictionary or Join table that it names without one.
ast::ExpressionPtr withQualifiedLookups(const ast::ExpressionPtr& expression, const std::string& database) {
    return ast::rewritten(expression, [&](ast::ExpressionPtr node) {
        if (node->arguments.empty() || !binder::isLookupFunction(node->text)) return node;
        const ast::Expression& table = *node->arguments[0];
        if (!isWord(table) || table.text.contains('.')) return node;
        ast::Expression call = *node;
        call.arguments[0] = ast::finish({.kind = Kind::Identifier, .names = {database, ast::wordOf(table)}});
        return ast::finish(std::move(call));
    });
}

}  // namespace

ast::QueryPtr selectFromEngine(const ast::Storage& storage) {
    if (storage.engine == "Buffer") return ast::selectAllFrom({.name = bufferTarget(storage)});
    if (storage.engine == "File" && storage.engineArguments.size() > 1 && storage.settings.empty()) {
        // File(format, path[, compression]) is file(path, format[, structure, compression]).
        ast::Expressions arguments = storage.engineArguments;
        std::swap(arguments[0], arguments[1]);
        arguments.insert(arguments.begin() + 2, ast::makeString("auto"));
        return ast::selectAllFrom({.function = ast::makeCall("file", arguments)});
    }
    if (storage.engine != "Merge" && storage.engine != "Dictionary") return nullptr;
    const std::string function = storage.engine == "Merge" ? "merge" : "dictionary";
    return ast::selectAllFrom({.function = ast::makeCall(function, storage.engineArguments)});
}

void pinCurrentDatabase(ast::CreateTable& create, const std::string& database) {
    const auto pin = [&](ast::ExpressionPtr& argument) {
        const bool isCurrent = argument->isCall("currentDatabase") || argument->isCall("database");
        if (isCurrent) argument = ast::makeString(database);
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
        if (isWord(argument)) return ast::wordOf(argument);
        fail(ErrorCode::BAD_ARGUMENTS, "The first two arguments of Buffer are the names of a database and a table");
    };
    ast::TableName target{.database = nameAt(0), .table = nameAt(1)};
    if (target.table.empty()) fail(ErrorCode::NOT_IMPLEMENTED, "A Buffer needs a table to write to");
    return target;
}

}  // namespace millrace
