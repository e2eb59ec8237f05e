#pragma once

#include "storage/merge_tree/TableLayout.h"

namespace millrace {

/// What an engine of the MergeTree family makes of rows that have one sort key. Inserts, merges and FINAL all apply it.
class FoldingRule {
public:
    /// Of which rows, the rest being for a later fold to meet.
    enum class Scope : UInt8 { SomeRows, AllRows };

    explicit FoldingRule(std::vector<size_t> columns);
    virtual ~FoldingRule() = default;

    /// The positions in the layout of the columns that it reads or changes.
    const std::vector<size_t>& columns() const { return columns_; }
    /// Where a position is in that list.
    std::optional<size_t> indexOf(size_t position) const;

    /// Takes those columns of rows that are sorted by `order`, the oldest first among equals; `keys` has a column for
    /// each of its parts. Returns the rows that stay, and leaves in `values` what these then hold.
    PodVector<UInt32> fold(const SortDescription& order, const Columns& keys, size_t rows, Columns& values,
                           Scope scope) const;

protected:
    /// Group i is the rows from `starts[i]` up to `starts[i + 1]`. `values` are flat.
    virtual PodVector<UInt32> foldGroups(Rows starts, Columns& values, Scope scope) const = 0;
    static PodVector<UInt32> groupOfEachRow(Rows starts);

private:
    std::vector<size_t> columns_;
    std::unordered_map<size_t, size_t> indexes_;
};

// Each checks the engine's arguments against a layout that has its columns and keys.

/// The newest row, or the one with the highest version.
std::unique_ptr<FoldingRule> makeReplacingRule(const EngineArguments& arguments, TableLayout& layout);
/// Rows of opposite signs cancel.
std::unique_ptr<FoldingRule> makeCollapsingRule(const EngineArguments& arguments, TableLayout& layout);
/// They cancel if they have one version, which is added to the sort key.
std::unique_ptr<FoldingRule> makeVersionedCollapsingRule(const EngineArguments& arguments, TableLayout& layout);
/// The first row, with the merged states of all.
std::unique_ptr<FoldingRule> makeAggregatingRule(const EngineArguments& arguments, TableLayout& layout);
/// Likewise with the sums of numbers and of nested maps. A row goes if it has only numbers, and all are zero.
std::unique_ptr<FoldingRule> makeSummingRule(const EngineArguments& arguments, TableLayout& layout);

/// For OPTIMIZE DEDUPLICATE: the first of the rows that agree in these columns.
std::unique_ptr<FoldingRule> makeDistinctRule(const std::vector<std::string>& names, const TableLayout& layout);

/// Fails unless the engine has so many arguments.
const ast::Expressions& engineArguments(const EngineArguments& arguments, size_t least, size_t most);
/// The position of the column that an engine's argument names.
size_t columnArgument(const ast::Expression& argument, const TableLayout& layout);

}  // namespace millrace
