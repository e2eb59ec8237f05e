#include "storage/merge_tree/rules/FoldingRule.h"

#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "processors/sort/SortColumns.h"
#include "sql/Printer.h"
#include "sql/Statement.h"

namespace millrace {

FoldingRule::FoldingRule(std::vector<size_t> columns) : columns_(std::move(columns)) {
    for (size_t i = 0; i < columns_.size(); ++i) indexes_.try_emplace(columns_[i], i);
}

std::optional<size_t> FoldingRule::indexOf(size_t position) const {
    const auto found = indexes_.find(position);
    return found == indexes_.end() ? std::nullopt : std::optional(found->second);
}

PodVector<UInt32> FoldingRule::fold(const SortDescription& order, const Columns& keys, size_t rows, Columns& values,
                                    Scope scope) const {
    PodVector<UInt8> isStart(rows + 1, 0);
    SortColumns(order, keys, rows).markChanges(std::span(isStart).first(rows));
    isStart[0] = isStart[rows] = 1;
    values = flatten(std::move(values));
    return foldGroups(positionsOf(isStart), values, scope);
}

PodVector<UInt32> FoldingRule::groupOfEachRow(Rows starts) {
    PodVector<UInt32> groups(starts.back());
    for (UInt32 group = 0; group + 1 < starts.size(); ++group) {
        std::fill(groups.data() + starts[group], groups.data() + starts[group + 1], group);
    }
    return groups;
}

const ast::Expressions& engineArguments(const EngineArguments& arguments, size_t least, size_t most) {
    const ast::Storage& storage = arguments.definition.storage;
    if (storage.engineArguments.size() < least || storage.engineArguments.size() > most) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
             "The engine {} takes from {} to {} arguments, and was given {}", storage.engine, least, most,
             storage.engineArguments.size());
    }
    return storage.engineArguments;
}

size_t columnArgument(const ast::Expression& argument, const TableLayout& layout) {
    if (!argument.is(ast::Expression::Kind::Identifier)) {
        fail(ErrorCode::BAD_ARGUMENTS, "The engine's argument {} must be the name of a column", ast::toSql(argument));
    }
    return layout.positionOf(fmt::to_string(fmt::join(argument.names, ".")));
}

}  // namespace millrace
