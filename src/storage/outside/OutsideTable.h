#pragma once

#include "base/Settings.h"
#include "storage/TableRegistry.h"

namespace millrace {

/// The arguments of an outside table, in one form whether they were given to its function or to its engine.
struct OutsideCall {
    /// Of the function or the engine.
    std::string name;
    /// Those that have no name, as text. A bare word such as `CSV` or `db.orders` stands for itself.
    std::vector<std::string> arguments;
    /// `key = value`. Each of `headers('a' = 'b')` has the key `headers.a`, and each setting that queries do not have,
    /// `settings.a`.
    std::map<std::string, std::string, std::less<>> named;
    /// The results of subqueries among the arguments.
    std::vector<std::pair<Header, Columns>> inputs;
    /// For a function, those of the query; for an engine, those of the table's definition.
    Settings settings;

    /// For an engine: the table's schema. Its factory must not contact the system, since that may be down while the
    /// table is listed or dropped. A table that was declared without columns has taken those of the function.
    std::optional<TableSchema> declared;
    /// For an engine: its PARTITION BY, and otherwise that of the INSERT. May be empty. It lasts for the call.
    KeyBinder partitionKey;
    /// For INSERT INTO FUNCTION: the columns of its SELECT, if it has one.
    std::optional<Header> inserted;

    static OutsideCall of(const TableFunctionCall& call);
    static OutsideCall of(const EngineArguments& engine);

    /// Removes a named argument.
    std::optional<std::string> take(std::string_view key);
    /// The named argument, or else the first of those without a name; either is removed.
    std::optional<std::string> takeNext(std::string_view key);
    /// As takeNext(), but it must be there.
    std::string require(std::string_view key);
    /// Fails if any argument has not been taken. The message does not show it, as it may be a secret.
    void finish() const;
};

/// What the module of an OutsideSystem exports: `extern "C" const OutsideFactory kUrlTable = makeUrlTable;`
using OutsideFactory = TablePtr (*)(OutsideCall call);

/// A call's arguments in a form that binds to constants. `key = value` becomes a pair of a name and a value, as does
/// each of `headers(...)`, and each setting that queries do not have.
ast::Expressions withNamedArgumentsAsPairs(const ast::Expressions& arguments);
ast::ExpressionPtr makeNamedArgument(std::string key, ast::ExpressionPtr value);
/// Whether this table function's arguments go through the above.
bool takesNamedArguments(std::string_view function);

}  // namespace millrace
