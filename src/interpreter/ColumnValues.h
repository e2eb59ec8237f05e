#pragma once

#include "interpreter/StatementContext.h"

namespace millrace {

/// The columns of a table as expressions over stored data, for a statement that changes rows in place. A column has
/// the value that it is given, or else that of its own expression, or else its type's default.
class ColumnValues {
public:
    /// `given` are columns of the schema, or virtual ones, each standing for itself.
    ColumnValues(TableSchema schema, const Header& given, StatementContext& context);

    void give(const std::string& column, ExprPtr value) { given_[column] = std::move(value); }
    void withdraw(const std::string& column) { given_.erase(column); }

    ExprPtr valueOf(const std::string& column) const;
    /// An expression over the columns, in terms of their values.
    ExprPtr bind(const ast::ExpressionPtr& expression) const;

private:
    TableSchema schema_;
    Header columns_;
    std::map<std::string, ExprPtr, std::less<>> given_;
    StatementContext& context_;
};

/// The first of `given` that is in the same Nested column as `column`, as `n.a` is for `n.b`; or null.
const Field* nestedSibling(const Field& column, const Header& given);
/// The default of a part of a Nested column: an array of default values that is as long as `sibling`.
ExprPtr arrayOfDefaults(const DataType& type, const ExprPtr& sibling);

}  // namespace millrace
