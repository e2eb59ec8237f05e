// ALTER TABLE, DELETE FROM and UPDATE.

#include "base/NameIndex.h"
#include "functions/scalar/Conversion.h"
#include "interpreter/Interpreters.h"
#include "interpreter/definition/AlterDefinition.h"
#include "interpreter/definition/ColumnValues.h"
#include "interpreter/definition/TableDefinition.h"
#include "sql/Printer.h"
#include "storage/outside/Secrets.h"

namespace millrace {
namespace {

using Command = ast::AlterCommand;

/// Turns the commands of one ALTER into steps for the table.
class AlterPlanner {
public:
    AlterPlanner(const CatalogEntry& entry, StatementContext& context)
        : definition_(entry.definition), context_(context) {
        if (entry.table) virtualColumns_ = entry.table->virtualColumns();
    }

    void add(const Command& command) {
        using enum Command::Kind;
        // Commands that follow one another change the definition together, so only their outcome need be valid.
        if (!change_) change_.emplace(*definition_);
        if (change_->apply(command, context_)) {
            isChanged_ = true;
            expires_ |= command.kind == ModifyTtl || (command.kind == ModifyColumn && command.column.ttl);
            return;
        }
        finishChange();
        const PartSelector parts = selectParts(command.partition, context_);
        switch (command.kind) {
            case Update: return update(command, parts);
            case Delete: return remove(command, parts);
            case ClearColumn:
            case MaterializeColumn: return recompute(command, parts);
            case MaterializeTtl: return steps_.push_back({.kind = Alteration::Kind::Expire, .parts = parts});
            case DropPartition: return steps_.push_back({.kind = Alteration::Kind::DropParts, .parts = parts});
            case DetachPartition: return steps_.push_back({.kind = Alteration::Kind::DetachParts, .parts = parts});
            case AttachPartition: return steps_.push_back({.kind = Alteration::Kind::AttachParts, .parts = parts});
            case DropDetachedPartition:
                return steps_.push_back({.kind = Alteration::Kind::DropDetachedParts, .parts = parts});
            // No query sees a deleted row, and the next merge frees its space.
            case ApplyDeletedMask: return;
            default: fail(ErrorCode::LOGICAL_ERROR, "No step carries out {}", ast::toSql(command));
        }
    }

    std::vector<Alteration> finish() && {
        finishChange();
        return std::move(steps_);
    }

private:
    void finishChange() {
        if (std::exchange(isChanged_, false)) {
            steps_.push_back(std::move(*change_).finish(context_));
            definition_ = steps_.back().definition;
        }
        change_.reset();
        if (std::exchange(expires_, false) && context_.settings().flag("materialize_ttl_after_modify")) {
            steps_.push_back({.kind = Alteration::Kind::Expire});
        }
    }

    TableSchema schema() const { return TableSchema::of(*definition_); }

    /// A step that may read every column.
    Alteration begin(Alteration::Kind kind, const PartSelector& parts) const {
        const TableSchema table = schema();
        Alteration step{.kind = kind, .inputs = table.storedColumns(), .parts = parts};
        for (const Field& column : virtualColumns_) {
            if (table.find(column.name) == nullptr) step.inputs.push_back(column);
        }
        return step;
    }

    static ExprPtr bindCondition(const Command& command, const ColumnValues& values) {
        if (!command.expression) return nullptr;
        ExprPtr condition = values.bind(command.expression);
        if (!condition->type.isNumber() && !condition->type.isNothing()) {
            fail(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "WHERE needs a condition, and was given {}",
                 condition->type);
        }
        return condition;
    }

    void remove(const Command& command, const PartSelector& parts) {
        Alteration step = begin(Alteration::Kind::Delete, parts);
        step.where = bindCondition(command, ColumnValues(schema(), step.inputs, context_));
        steps_.push_back(std::move(step));
    }

    void assign(Alteration& step, const std::string& column, ExprPtr value) const {
        if (isKeyColumn(*definition_, column)) {
            fail(ErrorCode::CANNOT_UPDATE_COLUMN, "Cannot update column {}: it is part of one of the table's keys",
                 column);
        }

        step.assignments.push_back({.column = column, .value = std::move(value)});
    }

    static const TableColumn& storedColumn(const TableSchema& table, const NameIndex& positions,
                                           const std::string& name) {
        const std::optional<size_t> position = positions.find(name);
        if (position && table.columns[*position].isStored()) return table.columns[*position];
        fail(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The table stores no column {}", name);
    }

    void update(const Command& command, const PartSelector& parts) {
        const TableSchema table = schema();
        Alteration step = begin(Alteration::Kind::Update, parts);
        const ColumnValues before(table, step.inputs, context_);
        step.where = bindCondition(command, before);
        const FunctionContext strict = strictContext(context_);
        const NameIndex positions(table.columns);
        std::set<std::string_view> assigned;
        for (const auto& [name, value] : command.assignments) {
            const TableColumn& column = storedColumn(table, positions, name);
            if (!assigned.insert(name).second) fail(ErrorCode::BAD_ARGUMENTS, "Column {} is assigned twice", name);
            if (column.kind == TableColumn::Kind::Materialized) {
                fail(ErrorCode::CANNOT_UPDATE_COLUMN, "Cannot update column {}: it is MATERIALIZED", name);
            }
            assign(step, name, castChecked(before.bind(value), column.type, strict));
        }
        updateDependents(table, step);
        steps_.push_back(std::move(step));
    }

    /// Computes again the MATERIALIZED columns that read those which the step assigns.
    void updateDependents(const TableSchema& table, Alteration& step) const {
        ColumnValues values(table, step.inputs, context_);
        const NameIndex inputs(step.inputs);
        ColumnSet assigned;
        for (const auto& assignment : step.assignments) assigned.insert(step.inputs[inputs.at(assignment.column)].id);
        const auto materialized = [](const TableColumn& column) {
            return column.kind == TableColumn::Kind::Materialized;
        };
        for (const TableColumn& column : table.columns | std::views::filter(materialized)) values.withdraw(column.name);

        std::vector<std::string> dependents;
        for (const TableColumn& column : table.columns | std::views::filter(materialized)) {
            const auto isAssigned = [&](ColumnId id) { return assigned.contains(id); };
            if (std::ranges::any_of(columnsOf(values.valueOf(column.name)), isAssigned)) {
                dependents.push_back(column.name);
            }
        }
        ColumnValues after(table, step.inputs, context_);
        for (const auto& [column, value] : step.assignments) after.give(column, value);
        for (const std::string& name : dependents) after.withdraw(name);
        for (const std::string& name : dependents) assign(step, name, after.valueOf(name));
    }

    /// CLEAR COLUMN and MATERIALIZE COLUMN: gives every row the column's default.
    void recompute(const Command& command, const PartSelector& parts) {
        const TableSchema table = schema();
        if (command.conditional && table.find(command.name) == nullptr) return;
        const TableColumn& column = storedColumn(table, NameIndex(table.columns), command.name);
        // Every row already has a value of a DEFAULT column, and materializing it replaces none.
        if (command.kind == Command::Kind::MaterializeColumn && column.kind != TableColumn::Kind::Materialized) return;
        Alteration step = begin(Alteration::Kind::Update, parts);
        ColumnValues values(table, step.inputs, context_);
        values.withdraw(column.name);
        assign(step, column.name, values.valueOf(column.name));
        steps_.push_back(std::move(step));
    }

    std::shared_ptr<const ast::CreateTable> definition_;
    Header virtualColumns_;
    StatementContext& context_;
    std::optional<DefinitionChange> change_;
    bool isChanged_ = false;
    bool expires_ = false;
    std::vector<Alteration> steps_;
};

void carryOut(const CatalogEntry& entry, std::vector<Alteration> steps, StatementContext& context) {
    const auto& [database, name] = entry.definition->name;
    if (!entry.definition->temporary) {
        context.catalog().alter(database, name, std::move(steps), context.transaction(), context.context());
        if (context.catalog().definition(database, name) == entry.definition) return;
        fail(ErrorCode::ABORTED, "Another statement redefined the table while this one ran");
    }
    CatalogEntry last = entry;
    for (Alteration& step : steps) {
        if (!step.definition) continue;
        last = context.catalog().create(*step.definition, context.transaction());
        step.successor = last.table;
    }
    entry.table->alter(steps, context.transaction(), context.context());
    context.setTemporaryTable(name, last);
}

/// ATTACH PARTITION FROM, REPLACE PARTITION and MOVE PARTITION.
void transferParts(const CatalogEntry& own, const Command& command, StatementContext& context) {
    const bool moves = command.kind == Command::Kind::MovePartition;
    const CatalogEntry other = context.openForWriting(*command.table);
    const CatalogEntry& source = moves ? own : other;
    const CatalogEntry& target = moves ? other : own;
    if (!other.definition || !storesAlike(*source.definition, *target.definition)) {
        fail(ErrorCode::INCOMPATIBLE_COLUMNS, "Table {} does not have the same columns and keys", command.table->table);
    }
    if (source.table == target.table && command.kind != Command::Kind::AttachPartition) return;

    const Alteration drop{.kind = Alteration::Kind::DropParts, .parts = selectParts(command.partition, context)};
    if (command.kind == Command::Kind::ReplacePartition) carryOut(target, {drop}, context);
    target.table->copyParts(*source.table, drop.parts, context.transaction());
    if (moves) carryOut(source, {drop}, context);
}

}  // namespace

QueryPipeline interpret(const ast::Alter& alter, StatementContext& context) {
    const auto changesRows = [](const Command& command) { return command.kind >= Command::Kind::Update; };
    const CatalogEntry entry = std::ranges::all_of(alter.commands, changesRows) ? context.openForWriting(alter.name)
                                                                                : context.open(alter.name);
    if (!entry.definition || entry.definition->asFunction) {
        fail(ErrorCode::NOT_IMPLEMENTED, "Table {} cannot be altered", alter.name.table);
    }

    AlterPlanner planner(entry, context);
    for (const Command& command : alter.commands) {
        if (command.table) {
            if (alter.commands.size() > 1) {
                fail(ErrorCode::NOT_IMPLEMENTED, "A command that names another table needs an ALTER of its own");
            }
            transferParts(entry, command, context);
            return {};
        }
        planner.add(command);
    }
    if (std::vector<Alteration> steps = std::move(planner).finish(); !steps.empty()) {
        carryOut(entry, std::move(steps), context);
    }

    for (const Command& command : alter.commands) {
        if (command.kind != Command::Kind::Update && command.kind != Command::Kind::Delete) continue;
        context.afterCommit([&log = context.session().instance.mutations, name = entry.definition->name,
                             text = hideSecrets(ast::toSql(command))] { log.add(name, text); });
    }
    return {};
}

}  // namespace millrace
