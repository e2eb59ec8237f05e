#pragma once

#include "storage/Table.h"

namespace millrace {

class DataDirectory;

/// Binds an expression of a table's definition over the given columns, with the default settings.
using DefinitionBinder = std::function<ExprPtr(const ast::ExpressionPtr& expression, const Header& columns)>;

/// What an engine makes a table from. The references last only for the call.
struct EngineArguments {
    const ast::CreateTable& definition;
    TableSchema schema;
    const DefinitionBinder& bind;
    /// Where the table may keep data, and the number that it has there.
    std::shared_ptr<DataDirectory> directory;
    UInt64 tableId = 0;
};

/// A constant of this type in an engine's file registers it: `const TableEngine kEngine("Null", makeNull);`
struct TableEngine {
    /// Checks the definition and opens the table. It writes nothing.
    using Factory = TablePtr (*)(EngineArguments arguments);

    TableEngine(std::string_view name, Factory factory) noexcept;

    /// Fails with UNKNOWN_STORAGE and the nearest names.
    static Factory get(std::string_view name);
    static std::vector<std::string_view> names();
};

/// Binds a PARTITION BY over a table's columns. It gives the key as it is written, too.
using KeyBinder = std::function<std::pair<ast::ExpressionPtr, ExprPtr>(const Header& columns)>;

/// What INSERT INTO FUNCTION is about to write.
struct Insertion {
    /// Those of its SELECT, if it has one.
    Header columns;
    /// Empty if it has no PARTITION BY.
    KeyBinder partitionKey;
};

struct TableFunctionCall {
    std::string_view name;
    /// Constants. A bare word, such as a format's name, comes as a string.
    Exprs arguments;
    const FunctionContext& context;
    const Insertion* insertion = nullptr;
};

/// Likewise: `const TableFunction kNumbers("numbers", makeNumbers);`
struct TableFunction {
    using Factory = TablePtr (*)(const TableFunctionCall& call);

    TableFunction(std::string_view name, Factory factory) noexcept;

    /// An exact name, or else one that differs only in case. Fails with UNKNOWN_FUNCTION and the nearest names.
    static Factory get(std::string_view name);
    static std::vector<std::string_view> names();
};

}  // namespace millrace
