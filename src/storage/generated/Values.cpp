// values([structure,] row, ...): a table of constants.

#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "functions/scalar/Conversion.h"
#include "storage/generated/Arguments.h"
#include "storage/generated/ComputedTable.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// A first argument that is not a structure is a row.
std::optional<Header> declaredColumns(const Exprs& arguments) {
    if (arguments.size() < 2 || arguments[0]->type != TypeId::String) return {};
    try {
        return resolveStructure(arguments[0]->value().string());
    } catch (const Error& error) {
        if (error.code() != ErrorCode::SYNTAX_ERROR && error.code() != ErrorCode::UNKNOWN_TYPE) throw;
        return {};
    }
}

Exprs elementsOf(const ExprPtr& row) {
    if (!row->type.isTuple() || row->type.isNullable()) return {row};
    Exprs elements;
    for (const auto& [type, column] : std::views::zip(row->type.children(), row->constant->children())) {
        elements.push_back(makeConstant(type, column));
    }
    return elements;
}

TablePtr makeValues(const TableFunctionCall& call) {
    requireArguments(call, {1, kAny});
    const std::optional<Header> declared = declaredColumns(call.arguments);
    const auto rows = std::span(call.arguments).subspan(declared ? 1 : 0);

    std::vector<Exprs> cells(declared ? declared->size() : elementsOf(rows[0]).size());
    const bool rowIsOneTuple = declared && cells.size() == 1 && declared->front().type.isTuple();
    for (const ExprPtr& row : rows) {
        const Exprs elements = rowIsOneTuple ? Exprs{row} : elementsOf(row);
        if (elements.size() != cells.size()) {
            fail(ErrorCode::BAD_ARGUMENTS, "Row {} of table function values should have {} values", describe(*row),
                 cells.size());
        }
        for (size_t column = 0; column < cells.size(); ++column) cells[column].push_back(elements[column]);
    }

    std::vector<ComputedColumn> columns;
    for (const Exprs& column : cells) {
        DataTypes types;
        for (const ExprPtr& cell : column) types.push_back(cell->type);
        const Field field = declared ? (*declared)[columns.size()]
                                     : Field{.name = fmt::format("c{}", columns.size() + 1), .type = commonType(types)};
        Value::List values;
        for (const ExprPtr& cell : column) {
            values.push_back(valueAt(*evaluateConstant(castChecked(cell, field.type, call.context)), 0, field.type));
        }
        columns.push_back({field.name, field.type, [values = std::move(values)](size_t row) { return values[row]; }});
    }
    return makeComputedTable("Values", std::move(columns), rows.size());
}

const TableFunction kValues("values", makeValues);

}  // namespace
}  // namespace millrace
