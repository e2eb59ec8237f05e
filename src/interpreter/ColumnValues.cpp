#include "interpreter/ColumnValues.h"

#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// `n` for an array column named `n.a`, which is how a Nested column is stored. Otherwise empty.
std::string_view nestedName(const Field& column) {
    const size_t dot = column.name.find('.');
    return column.type.isArray() && dot != std::string::npos ? std::string_view(column.name).substr(0, dot) : "";
}

}  // namespace

ColumnValues::ColumnValues(TableSchema schema, const Header& given, StatementContext& context)
    : schema_(std::move(schema)), context_(context) {
    for (const TableColumn& column : schema_.columns) columns_.push_back({.name = column.name, .type = column.type});
    for (const Field& field : given) {
        if (schema_.find(field.name) == nullptr) columns_.push_back({.name = field.name, .type = field.type});
        give(field.name, makeColumn(field));
    }
}

ExprPtr ColumnValues::valueOf(const std::string& column) const {
    if (const auto given = given_.find(column); given != given_.end()) return given->second;
    const TableColumn& definition = *schema_.find(column);
    if (definition.expression) return castTo(bind(definition.expression), definition.type, context_.context());

    Header known = columns_;
    std::erase_if(known, [&](const Field& field) { return !given_.contains(field.name); });
    const Field* sibling = nestedSibling({.name = column, .type = definition.type}, known);
    if (sibling != nullptr) return arrayOfDefaults(definition.type, valueOf(sibling->name));
    return makeConstant(definition.type, defaultValue(definition.type));
}

ExprPtr ColumnValues::bind(const ast::ExpressionPtr& expression) const {
    const ExprPtr bound = bindExpression(expression, columns_, context_);
    Substitutions values;
    for (const ColumnId id : columnsOf(bound)) values[id] = valueOf(columns_[positionOf(columns_, id)].name);
    return substitute(bound, values);
}

const Field* nestedSibling(const Field& column, const Header& given) {
    const std::string_view nested = nestedName(column);
    if (nested.empty()) return nullptr;
    const auto sibling = std::ranges::find(given, nested, nestedName);
    return sibling == given.end() ? nullptr : &*sibling;
}

ExprPtr arrayOfDefaults(const DataType& type, const ExprPtr& sibling) {
    const auto kernel = [element = type.element()](const KernelInput& input) {
        const ColumnPtr array = input.flat(0);
        return Column::array(array->offsetsBuffer(), defaultColumn(element, array->elements()->size()));
    };
    return makeCall(std::make_shared<Function>(Function{.name = "arrayOfDefaults", .kernel = kernel}), type, {sibling});
}

}  // namespace millrace
