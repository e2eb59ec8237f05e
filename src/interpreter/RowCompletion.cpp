#include "interpreter/RowCompletion.h"

#include "base/Usage.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "formats/ColumnMatching.h"
#include "functions/scalar/Conversion.h"
#include "interpreter/ColumnValues.h"
#include "pipeline/Transform.h"
#include "sql/Printer.h"

namespace millrace {
namespace {

/// The first row that a conversion, known to fail, refuses.
size_t firstRefusedRow(const ColumnConverter& convert, const ColumnPtr& column) {
    const auto rows = std::views::iota(size_t{0}, column->size() - 1);
    return *std::ranges::partition_point(rows, [&](size_t row) {
        try {
            convert(slice(column, 0, row + 1));
            return true;
        } catch (const Error&) {
            return false;
        }
    });
}

}  // namespace

class RowCompletion::Transform final : public SimpleTransform {
public:
    /// Rows have numbers only where they all pass through one stream.
    Transform(const Header& input, const Header& output, const RowCompletion& plan, bool numbersRows)
        : SimpleTransform(input, output), plan_(plan), numbersRows_(numbersRows) {
        for (const Computation& computation : plan.computations_)
            computations_.emplace_back(plan.slots_, Exprs{computation.expr});
        for (const Check& check : plan.checks_) checks_.emplace_back(plan.slots_, Exprs{check.condition});
    }

    std::string name() const override { return "CompletingRowsTransform"; }

private:
    void transform(Chunk& chunk) override {
        const size_t rows = chunk.rows();
        if (rows == 0) {
            chunk = {};
            return;
        }
        countWritten(rows, chunk.byteSize());
        Columns slots(plan_.tableColumns_);
        slots.append_range(chunk.columns());
        slots.resize(plan_.slots_.size());
        for (size_t input = 0; input < plan_.conversions_.size(); ++input) {
            slots[plan_.conversions_[input].slot] = convert(plan_.conversions_[input], chunk[input]);
        }
        for (const size_t slot : plan_.defaultSlots_) slots[slot] = defaultColumn(plan_.slots_[slot].type, rows);
        for (size_t index = 0; index < computations_.size(); ++index) {
            slots[plan_.computations_[index].slot] = computations_[index].evaluate(slots, rows)[0];
        }
        for (size_t index = 0; index < checks_.size(); ++index) {
            verify(plan_.checks_[index], checks_[index].evaluate(slots, rows)[0]);
        }
        Columns stored;
        for (const size_t slot : plan_.storedSlots_) stored.push_back(slots[slot]);
        chunk.setColumns(std::move(stored), rows);
        rowsBefore_ += rows;
    }

    ColumnPtr convert(const Conversion& conversion, const ColumnPtr& column) const {
        try {
            return conversion.convert(column);
        } catch (Error& error) {
            const std::string row =
                numbersRows_ ? fmt::format("row {}, ", rowsBefore_ + firstRefusedRow(conversion.convert, column) + 1)
                             : "";
            error.addContext(fmt::format("in {}column {}", row, plan_.slots_[conversion.slot].name));
            throw;
        }
    }

    void verify(const Check& check, const ColumnPtr& outcome) const {
        const size_t row = truthFlags(outcome, check.condition->type).view().find('\0');
        if (row >= outcome->size()) return;
        fail(check.violation.code(), "{}{}", check.violation.message(),
             numbersRows_ ? fmt::format(" in row {}", rowsBefore_ + row + 1) : "");
    }

    const RowCompletion plan_;
    bool numbersRows_;
    std::vector<Evaluator> computations_;
    std::vector<Evaluator> checks_;
    size_t rowsBefore_ = 0;
};

RowCompletion::RowCompletion(const Header& input, const InsertLayout& layout, const TableSchema& schema,
                             const Constraints& constraints, StatementContext& context)
    : tableColumns_(schema.columns.size()) {
    const FunctionContext& functions = context.context();
    Header table;
    for (const TableColumn& column : schema.columns) {
        if (column.isStored()) storedSlots_.push_back(table.size());
        table.push_back({.name = column.name, .type = column.type});
    }
    slots_ = table;
    for (const Field& field : input) slots_.push_back({.name = field.name, .type = field.type});

    Exprs formulas(table.size());
    for (size_t slot = 0; slot < table.size(); ++slot) {
        if (const ast::ExpressionPtr& expression = schema.columns[slot].expression) {
            formulas[slot] = castTo(bindExpression(expression, table, context), table[slot].type, functions);
        } else if (findColumnNamed(layout.columns, table[slot].name)) {
            continue;
        } else if (const Field* sibling = nestedSibling(table[slot], layout.columns)) {
            formulas[slot] =
                arrayOfDefaults(table[slot].type, makeColumn(table[*findColumnNamed(table, sibling->name)]));
        } else {
            defaultSlots_.push_back(slot);
        }
    }

    for (size_t index = 0; index < layout.columns.size(); ++index) {
        const size_t slot = *findColumnNamed(table, layout.columns[index].name);
        const Field& given = slots_[tableColumns_ + index];
        const DataType& type = table[slot].type;
        conversions_.push_back({.slot = slot, .convert = checkedConverter(given.type, type, functions.settings)});

        ExprPtr wantsDefault;
        const std::optional<size_t> flag =
            formulas[slot] ? findColumnNamed(input, omissionFlag(table[slot].name).name) : std::nullopt;
        if (flag) {
            wantsDefault = makeColumn(slots_[tableColumns_ + *flag]);
        } else if (formulas[slot] && given.type.isNullable() && !type.isNullable()) {
            wantsDefault = callFunction("isNull", {makeColumn(given)}, functions);
        }
        if (formulas[slot] && wantsDefault) {
            // The converted value goes by another id, or the formula would seem to depend on itself.
            slots_.push_back({.name = given.name, .type = type});
            conversions_.back().slot = slots_.size() - 1;
            const ExprPtr chosen =
                callFunction("if", {wantsDefault, formulas[slot], makeColumn(slots_.back())}, functions);
            formulas[slot] = castTo(chosen, type, functions);
        } else {
            formulas[slot] = nullptr;
        }
    }
    orderComputations(formulas);

    checkNestedSizes(layout, functions);
    for (const ast::ConstraintDefinition& constraint : constraints) {
        const ExprPtr condition = bindExpression(constraint.condition, table, context);
        if (!condition->type.isInteger())
            fail(ErrorCode::TYPE_MISMATCH, "Constraint {} is not a condition", constraint.name);
        if (constraint.assumed) continue;
        const auto message =
            fmt::format("Constraint {}, {}, is violated", constraint.name, ast::toSql(*constraint.condition));
        checks_.push_back({.condition = condition, .violation = {ErrorCode::VIOLATED_CONSTRAINT, message}});
    }
}

void RowCompletion::check(const TableSchema& schema, const Constraints& constraints, StatementContext& context) {
    const RowCompletion withNothingGiven({}, {}, schema, constraints, context);
}

/// Puts each formula after those whose columns it reads.
void RowCompletion::orderComputations(const Exprs& formulas) {
    enum class State : UInt8 { Waiting, Entered, Placed };
    std::vector<State> states(formulas.size());
    const auto place = [&](this const auto& self, size_t slot) -> void {
        if (slot >= formulas.size() || !formulas[slot] || states[slot] == State::Placed) return;
        if (states[slot] == State::Entered) {
            fail(ErrorCode::CYCLIC_ALIASES, "The expression of column {} depends on itself", slots_[slot].name);
        }
        states[slot] = State::Entered;
        for (const ColumnId read : columnsOf(formulas[slot])) self(positionOf(slots_, read));
        states[slot] = State::Placed;
        computations_.push_back({.slot = slot, .expr = formulas[slot]});
    };
    for (size_t slot = 0; slot < formulas.size(); ++slot) place(slot);
}

void RowCompletion::checkNestedSizes(const InsertLayout& layout, const FunctionContext& context) {
    const auto length = [&](const Field& column) {
        return callFunction("length", {makeColumn(slots_[*findColumnNamed(slots_, column.name)])}, context);
    };
    for (const Field& column : layout.columns) {
        const Field* first = nestedSibling(column, layout.columns);
        if (first == nullptr || first == &column) continue;
        const auto message =
            fmt::format("The arrays {} and {} of one Nested column differ in size", first->name, column.name);
        checks_.push_back({.condition = callFunction("equals", {length(*first), length(column)}, context),
                           .violation = {ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, message}});
    }
}

void RowCompletion::addTo(QueryPipelineBuilder& rows) const {
    Header stored;
    for (const size_t slot : storedSlots_) stored.push_back(slots_[slot]);
    const bool numbersRows = rows.streamCount() == 1;
    rows.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<Transform>(input, stored, *this, numbersRows); });
}

}  // namespace millrace
