#include "interpreter/insert/RowCompletion.h"

#include "base/NameIndex.h"
#include "base/Stack.h"
#include "base/Usage.h"
#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "formats/ColumnMatching.h"
#include "functions/scalar/Conversion.h"
#include "interpreter/definition/ColumnValues.h"
#include "pipeline/Transform.h"
#include "processors/ColumnPositions.h"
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
        for (const Computation& computation : plan.computations_) {
            computations_.push_back(evaluatorOf(computation.value));
        }
        for (const Check& check : plan.checks_) checks_.push_back(evaluatorOf(check.condition));
    }

    std::string name() const override { return "CompletingRowsTransform"; }

private:
    Evaluator evaluatorOf(const Formula& formula) const {
        Header read;
        for (const size_t slot : formula.slotsRead) read.push_back(plan_.slots_[slot]);
        return {read, Exprs{formula.expr}};
    }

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
            const auto& [slot, value] = plan_.computations_[index];
            slots[slot] = computations_[index].evaluate(columnsAt(slots, value.slotsRead), rows)[0];
        }
        for (size_t index = 0; index < checks_.size(); ++index) {
            const Check& check = plan_.checks_[index];
            verify(check, checks_[index].evaluate(columnsAt(slots, check.condition.slotsRead), rows)[0]);
        }
        chunk.setColumns(columnsAt(slots, plan_.storedSlots_), rows);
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
        const size_t row = truthFlags(outcome, check.condition.expr->type).view().find('\0');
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

/// Fills in a RowCompletion.
class RowCompletion::Planner {
public:
    Planner(RowCompletion& plan, const InsertLayout& layout, const TableSchema& schema, StatementContext& context)
        : plan_(plan), layout_(layout), schema_(schema), functions_(context.context()), binder_({}, context) {}

    void run(const Header& input, const Constraints& constraints) {
        for (const TableColumn& column : schema_.columns) {
            if (column.isStored()) plan_.storedSlots_.push_back(plan_.slots_.size());
            binder_.add(plan_.slots_[addSlot(column.name, column.type)]);
        }
        for (const Field& field : input) addSlot(field.name, field.type);

        bindFormulas();
        const NameIndex inputs(input);
        for (size_t position = 0; position < layout_.columns.size(); ++position) takeGiven(position, inputs);
        for (size_t slot = 0; slot < formulas_.size(); ++slot) place(slot);
        checkNestedSizes();
        for (const ast::ConstraintDefinition& constraint : constraints) addConstraint(constraint);
    }

private:
    enum class State : UInt8 { Waiting, Entered, Placed };

    size_t addSlot(const std::string& name, const DataType& type) {
        plan_.slots_.push_back({.name = name, .type = type});
        return slotOf_[plan_.slots_.back().id] = plan_.slots_.size() - 1;
    }

    ExprPtr tableColumn(const std::string& name) const { return makeColumn(plan_.slots_[tableSlots_.at(name)]); }
    ExprPtr inputColumn(size_t position) const { return makeColumn(plan_.slots_[plan_.tableColumns_ + position]); }

    Formula formulaOf(ExprPtr expr) const {
        Formula formula{.expr = std::move(expr)};
        for (const ColumnId column : columnsOf(formula.expr)) formula.slotsRead.push_back(slotOf_.at(column));
        return formula;
    }

    /// Finds the value that each column has where a row gives none.
    void bindFormulas() {
        const NameIndex given(layout_.columns);
        for (size_t slot = 0; slot < formulas_.size(); ++slot) {
            const TableColumn& column = schema_.columns[slot];
            if (column.expression) {
                formulas_[slot] = castTo(binder_.bind(column.expression), column.type, functions_);
            } else if (given.contains(column.name)) {
                continue;
            } else if (const Field* sibling = nestedSibling(plan_.slots_[slot], layout_.columns)) {
                formulas_[slot] = arrayOfDefaults(column.type, tableColumn(sibling->name));
            } else {
                plan_.defaultSlots_.push_back(slot);
            }
        }
    }

    /// Whether each row asks for the column's formula in place of the given value. Null if none can.
    ExprPtr wantsDefault(const TableColumn& column, const ExprPtr& given, const NameIndex& inputs) const {
        if (!column.expression) return nullptr;
        if (const std::optional<size_t> flag = inputs.find(omissionFlag(column.name).name)) return inputColumn(*flag);
        const bool losesNulls = given->type.isNullable() && !column.type.isNullable();
        return losesNulls ? callFunction("isNull", {given}, functions_) : nullptr;
    }

    void takeGiven(size_t position, const NameIndex& inputs) {
        const size_t slot = tableSlots_.at(layout_.columns[position].name);
        const TableColumn& column = schema_.columns[slot];
        const ExprPtr given = inputColumn(position);
        Conversion conversion{.slot = slot, .convert = checkedConverter(given->type, column.type, functions_.settings)};
        if (const ExprPtr condition = wantsDefault(column, given, inputs)) {
            // The converted value takes another slot, or the formula would seem to depend on itself.
            conversion.slot = addSlot(column.name, column.type);
            const Exprs choice = {condition, formulas_[slot], makeColumn(plan_.slots_[conversion.slot])};
            formulas_[slot] = castTo(callFunction("if", choice, functions_), column.type, functions_);
        } else {
            formulas_[slot] = nullptr;
        }
        plan_.conversions_.push_back(std::move(conversion));
    }

    /// Puts a slot's formula after those whose columns it reads.
    void place(size_t slot) {
        if (slot >= formulas_.size() || !formulas_[slot] || states_[slot] == State::Placed) return;
        if (states_[slot] == State::Entered) {
            fail(ErrorCode::CYCLIC_ALIASES, "The expression of column {} depends on itself", plan_.slots_[slot].name);
        }
        checkStack();
        states_[slot] = State::Entered;
        Formula value = formulaOf(formulas_[slot]);
        for (const size_t read : value.slotsRead) place(read);
        states_[slot] = State::Placed;
        plan_.computations_.push_back({.slot = slot, .value = std::move(value)});
    }

    void checkNestedSizes() {
        const auto length = [&](const Field& column) {
            return callFunction("length", {tableColumn(column.name)}, functions_);
        };
        for (const Field& column : layout_.columns) {
            const Field* first = nestedSibling(column, layout_.columns);
            if (first == nullptr || first == &column) continue;
            const auto message =
                fmt::format("The arrays {} and {} of one Nested column differ in size", first->name, column.name);
            plan_.checks_.push_back(
                {.condition = formulaOf(callFunction("equals", {length(*first), length(column)}, functions_)),
                 .violation = {ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, message}});
        }
    }

    void addConstraint(const ast::ConstraintDefinition& constraint) {
        const ExprPtr condition = binder_.bind(constraint.condition);
        if (!condition->type.isInteger()) {
            fail(ErrorCode::TYPE_MISMATCH, "Constraint {} is not a condition", constraint.name);
        }
        if (constraint.assumed) return;
        const auto message =
            fmt::format("Constraint {}, {}, is violated", constraint.name, ast::toSql(*constraint.condition));
        plan_.checks_.push_back(
            {.condition = formulaOf(condition), .violation = {ErrorCode::VIOLATED_CONSTRAINT, message}});
    }

    RowCompletion& plan_;
    const InsertLayout& layout_;
    const TableSchema& schema_;
    const FunctionContext& functions_;
    RowBinder binder_;
    const NameIndex tableSlots_{schema_.columns};
    std::unordered_map<ColumnId, size_t> slotOf_;
    /// For each of the table's columns. Null where it is given, or is its type's default.
    Exprs formulas_ = Exprs(schema_.columns.size());
    std::vector<State> states_ = std::vector<State>(schema_.columns.size());
};

RowCompletion::RowCompletion(const Header& input, const InsertLayout& layout, const TableSchema& schema,
                             const Constraints& constraints, StatementContext& context)
    : tableColumns_(schema.columns.size()) {
    Planner(*this, layout, schema, context).run(input, constraints);
}

void RowCompletion::check(const TableSchema& schema, const Constraints& constraints, StatementContext& context) {
    const RowCompletion withNothingGiven({}, {}, schema, constraints, context);
}

void RowCompletion::addTo(QueryPipelineBuilder& rows) const {
    Header stored;
    for (const size_t slot : storedSlots_) stored.push_back(slots_[slot]);
    const bool numbersRows = rows.streamCount() == 1;
    rows.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<Transform>(input, stored, *this, numbersRows); });
}

}  // namespace millrace
