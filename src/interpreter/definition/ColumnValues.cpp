#include "interpreter/definition/ColumnValues.h"

#include "base/Stack.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// `n` for an array column named `n.a`, which is how a Nested column is stored. Otherwise empty.
template <class Column>
std::string_view nestedName(const Column& column) {
    const size_t dot = column.name.find('.');
    return column.type.isArray() && dot != std::string::npos ? std::string_view(column.name).substr(0, dot) : "";
}

}  // namespace

ColumnValues::ColumnValues(TableSchema schema, const Header& given, StatementContext& context)
    : schema_(std::move(schema)), binder_({}, context), context_(context) {
    const auto declare = [&](const Field& column) {
        binder_.add(column);
        names_[column.id] = column.name;
    };
    for (const TableColumn& column : schema_.columns) declare({.name = column.name, .type = column.type});
    for (const Field& field : given) {
        if (!positions_.contains(field.name)) declare({.name = field.name, .type = field.type});
        given_[field.name] = makeColumn(field);
    }
}

void ColumnValues::give(const std::string& column, ExprPtr value) {
    given_[column] = std::move(value);
    computed_ = {};
}

void ColumnValues::withdraw(const std::string& column) {
    given_.erase(column);
    computed_ = {};
}

ExprPtr ColumnValues::valueOf(const std::string& column) const {
    if (const auto given = given_.find(column); given != given_.end()) return given->second;
    ExprPtr& value = computed_[column];
    if (!value) value = compute(schema_.columns[positions_.at(column)]);
    return value;
}

ExprPtr ColumnValues::compute(const TableColumn& column) const {
    checkStack();
    if (column.expression) return castTo(bind(column.expression), column.type, context_.context());
    if (const std::string_view nested = nestedName(column); !nested.empty()) {
        for (const TableColumn& sibling : schema_.columns) {
            if (nestedName(sibling) != nested || !given_.contains(sibling.name)) continue;
            return arrayOfDefaults(column.type, valueOf(sibling.name));
        }
    }
    return makeConstant(column.type, defaultValue(column.type));
}

ExprPtr ColumnValues::bind(const ast::ExpressionPtr& expression) const {
    const ExprPtr bound = binder_.bind(expression);
    Substitutions values;
    for (const ColumnId id : columnsOf(bound)) values[id] = valueOf(names_.at(id));
    return substitute(bound, values);
}

FunctionContext strictContext(const StatementContext& context) {
    FunctionContext strict = context.context();
    strict.settings.set("insert_null_as_default", "0");
    return strict;
}

const Field* nestedSibling(const Field& column, const Header& given) {
    const std::string_view nested = nestedName(column);
    if (nested.empty()) return nullptr;
    const auto sibling = std::ranges::find(given, nested, nestedName<Field>);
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
