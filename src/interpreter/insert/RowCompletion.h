#pragma once

#include "interpreter/StatementContext.h"
#include "sql/Statement.h"

namespace millrace {

/// How the rows of an INSERT are laid out.
struct InsertLayout {
    /// The table's columns that they give, in order. The rows' own types need only convert to these.
    Header columns;
    /// After the values comes an omissionFlag() for each column with a DEFAULT, set where a row asks for it.
    bool flagsDefaults = false;
};

/// Makes a table's stored rows of those that an INSERT gives: converts each value or refuses it, computes the columns
/// that were left out, and checks the constraints.
class RowCompletion {
public:
    using Constraints = std::vector<ast::ConstraintDefinition>;

    RowCompletion(const Header& input, const InsertLayout& layout, const TableSchema& schema,
                  const Constraints& constraints, StatementContext& context);

    /// Fails if a definition's expressions do not bind, do not convert to their columns' types, or form a cycle.
    static void check(const TableSchema& schema, const Constraints& constraints, StatementContext& context);

    /// Adds the transforms. Afterwards the streams have the table's stored columns.
    void addTo(QueryPipelineBuilder& rows) const;

private:
    class Transform;

    /// There is one for each given column, in the order of the input.
    struct Conversion {
        size_t slot;
        std::function<ColumnPtr(const ColumnPtr&)> convert;
    };
    struct Formula {
        ExprPtr expr;
        std::vector<size_t> slotsRead;
    };
    struct Computation {
        size_t slot;
        Formula value;
    };
    struct Check {
        Formula condition;
        Error violation;
    };

    class Planner;

    /// What expressions read: all the table's columns, those of the input, and then any intermediate ones.
    Header slots_;
    size_t tableColumns_;
    std::vector<size_t> storedSlots_;
    std::vector<Conversion> conversions_;
    std::vector<size_t> defaultSlots_;
    std::vector<Computation> computations_;
    std::vector<Check> checks_;
};

}  // namespace millrace
