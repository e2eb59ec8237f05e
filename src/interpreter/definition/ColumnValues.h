#pragma once

#include "base/NameIndex.h"
#include "interpreter/StatementContext.h"

namespace millrace {

/// The columns of a table as expressions over stored data, for a statement that changes rows in place. A column has
/// the value that it is given, or else that of its own expression, or else its type's default.
class ColumnValues {
public:
    /// `given` are columns of the schema, or virtual ones, each standing for itself.
    ColumnValues(TableSchema schema, const Header& given, StatementContext& context);

    void give(const std::string& column, ExprPtr value);
    void withdraw(const std::string& column);

    ExprPtr valueOf(const std::string& column) const;
    /// An expression over the columns, in terms of their values.
    ExprPtr bind(const ast::ExpressionPtr& expression) const;

private:
    ExprPtr compute(const TableColumn& column) const;

    const TableSchema schema_;
    const NameIndex positions_{schema_.columns};
    RowBinder binder_;
    /// Of the columns that `binder_` has.
    std::unordered_map<ColumnId, std::string> names_;
    std::map<std::string, ExprPtr, std::less<>> given_;
    /// What has been computed from `given_` as it is now, so that columns which read the same one share it.
    mutable std::unordered_map<std::string, ExprPtr> computed_;
    StatementContext& context_;
};

/// The context for converting what a table already holds, where a NULL is never taken for the default.
FunctionContext strictContext(const StatementContext& context);

/// The first of `given` that is in the same Nested column as `column`, as `n.a` is for `n.b`; or null.
const Field* nestedSibling(const Field& column, const Header& given);
/// The default of a part of a Nested column: an array of default values that is as long as `sibling`.
ExprPtr arrayOfDefaults(const DataType& type, const ExprPtr& sibling);

}  // namespace millrace
