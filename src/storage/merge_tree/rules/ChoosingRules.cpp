#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "processors/sort/SortColumns.h"
#include "storage/merge_tree/rules/FoldingRule.h"

/// The rules that keep some rows of a group as they are.
namespace millrace {
namespace {

class Replacing final : public FoldingRule {
public:
    /// The columns are none; a version; or a version and a flag that marks a row as deleted.
    Replacing(std::vector<size_t> positions, const TableLayout& layout) : FoldingRule(std::move(positions)) {
        if (!columns().empty()) byVersion_ = ascending({layout.columns[columns().front()]});
    }

private:
    PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope scope) const override {
        const SortColumns versions(byVersion_, Columns(values.begin(), values.begin() + std::ssize(byVersion_)),
                                   starts.back());
        const Flags deleted = values.size() == 2 ? values.back()->values<UInt8>() : Flags();
        if (std::ranges::any_of(deleted, [](UInt8 flag) { return flag > 1; })) {
            fail(ErrorCode::INCORRECT_DATA, "The column that marks a row as deleted must hold 0 or 1");
        }
        PodVector<UInt32> kept;
        for (size_t group = 0; group + 1 < starts.size(); ++group) {
            UInt32 best = starts[group];
            for (UInt32 row = best + 1; row < starts[group + 1]; ++row) {
                if (versions.compare(row, versions, best) >= 0) best = row;
            }
            if (scope == Scope::SomeRows || deleted.empty() || deleted[best] == 0) kept.push_back(best);
        }
        values = take(std::move(values), kept);
        return kept;
    }

    SortDescription byVersion_;
};

/// Appends the rows that stay of the group from `begin` to `end`.
using Canceller = void (*)(std::span<const Int8> signs, UInt32 begin, UInt32 end, FoldingRule::Scope scope,
                           PodVector<UInt32>& kept);

/// Keeps the first row that cancels a state from before the group, and the last state if nothing cancels it.
void cancelInSequence(std::span<const Int8> signs, UInt32 begin, UInt32 end, FoldingRule::Scope scope,
                      PodVector<UInt32>& kept) {
    Int64 balance = 0;
    UInt32 firstCancel = end;
    UInt32 lastState = end;
    for (UInt32 row = begin; row < end; ++row) {
        balance += signs[row];
        if (signs[row] > 0) lastState = row;
        if (signs[row] < 0) firstCancel = std::min(firstCancel, row);
    }
    if (balance == 0 && signs[end - 1] < 0) return;
    if (balance <= 0 && scope == FoldingRule::Scope::SomeRows) kept.push_back(firstCancel);
    if (balance >= 0) kept.push_back(lastState);
}

void cancelInPairs(std::span<const Int8> signs, UInt32 begin, UInt32 end, FoldingRule::Scope /*scope*/,
                   PodVector<UInt32>& kept) {
    for (UInt32 row = begin; row < end; ++row) {
        if (!kept.empty() && kept.back() >= begin && signs[kept.back()] != signs[row]) {
            kept.pop_back();
        } else {
            kept.push_back(row);
        }
    }
}

class Collapsing final : public FoldingRule {
public:
    Collapsing(size_t sign, Canceller cancel) : FoldingRule({sign}), cancel_(cancel) {}

private:
    PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope scope) const override {
        const std::span<const Int8> signs = values.front()->values<Int8>();
        for (const Int8 sign : signs) {
            if (sign != 1 && sign != -1) fail(ErrorCode::INCORRECT_DATA, "A row's sign is {}, not 1 or -1", sign);
        }
        PodVector<UInt32> kept;
        for (size_t group = 0; group + 1 < starts.size(); ++group)
            cancel_(signs, starts[group], starts[group + 1], scope, kept);
        values = take(std::move(values), kept);
        return kept;
    }

    Canceller cancel_;
};

class Distinct final : public FoldingRule {
public:
    Distinct(std::vector<size_t> positions, const TableLayout& layout) : FoldingRule(std::move(positions)) {
        for (const size_t position : columns()) types_.push_back(layout.columns[position].type);
        types_.emplace_back(TypeId::UInt32);
    }

private:
    PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope /*scope*/) const override {
        Columns keys = values;
        keys.push_back(Column::fixed(groupOfEachRow(starts)));
        KeyTable seen(types_);
        seen.insert(keys, starts.back());
        values = take(std::move(values), seen.newRows());
        return PodVector<UInt32>(seen.newRows());
    }

    DataTypes types_;
};

void requireType(const Field& column, bool holds, std::string_view expected) {
    if (holds && !column.type.isNullable()) return;
    fail(ErrorCode::BAD_TYPE_OF_FIELD, "The engine needs {} in the column {}, which is {}", expected, column.name,
         column.type);
}

size_t versionColumn(const ast::Expression& argument, const TableLayout& layout) {
    const size_t position = columnArgument(argument, layout);
    const Field& column = layout.columns[position];
    requireType(column, column.type.isInteger() || column.type.isTemporal(), "an integer, a date or a time");
    return position;
}

size_t byteColumn(const ast::Expression& argument, const TableLayout& layout, const DataType& type) {
    const size_t position = columnArgument(argument, layout);
    const Field& column = layout.columns[position];
    requireType(column, column.type.isInteger() && column.type.physical() == type.physical(), type.name());
    return position;
}

}  // namespace

std::unique_ptr<FoldingRule> makeDistinctRule(const std::vector<std::string>& names, const TableLayout& layout) {
    std::vector<size_t> positions;
    for (const std::string& name : names) positions.push_back(layout.positionOf(name));
    return std::make_unique<Distinct>(std::move(positions), layout);
}

std::unique_ptr<FoldingRule> makeReplacingRule(const EngineArguments& arguments, TableLayout& layout) {
    const ast::Expressions& names = engineArguments(arguments, 0, 2);
    std::vector<size_t> positions;
    if (!names.empty()) positions.push_back(versionColumn(*names[0], layout));
    if (names.size() == 2) positions.push_back(byteColumn(*names[1], layout, TypeId::UInt8));
    return std::make_unique<Replacing>(std::move(positions), layout);
}

std::unique_ptr<FoldingRule> makeCollapsingRule(const EngineArguments& arguments, TableLayout& layout) {
    const ast::Expressions& names = engineArguments(arguments, 1, 1);
    return std::make_unique<Collapsing>(byteColumn(*names[0], layout, TypeId::Int8), cancelInSequence);
}

std::unique_ptr<FoldingRule> makeVersionedCollapsingRule(const EngineArguments& arguments, TableLayout& layout) {
    const ast::Expressions& names = engineArguments(arguments, 2, 2);
    const Field& version = layout.columns[versionColumn(*names[1], layout)];
    const ExprPtr part = makeColumn(version);
    if (std::ranges::none_of(layout.sortKey.parts, [&](const ExprPtr& other) { return sameExpr(*other, *part); })) {
        layout.sortKey.add(part, version.name, false);
    }
    return std::make_unique<Collapsing>(byteColumn(*names[0], layout, TypeId::Int8), cancelInPairs);
}

}  // namespace millrace
