#include "functions/aggregate/DistinctRowsAccumulator.h"

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

DataTypes withGroup(DataTypes types) {
    types.emplace_back(TypeId::UInt32);
    return types;
}

}  // namespace

DistinctRowsAccumulator::DistinctRowsAccumulator(DataTypes types)
    : types_(std::move(types)), entries_(withGroup(types_)) {}

void DistinctRowsAccumulator::resize(size_t groups) {
    if (groups > lists_.size()) lists_.resize(groups, List{});
}

void DistinctRowsAccumulator::reset() {
    entries_.clear();
    lists_.clear();
    next_.clear();
}

void DistinctRowsAccumulator::add(const Columns& arguments, size_t firstRow, Rows groups) {
    Columns keys = slice(arguments, firstRow, groups.size());
    keys.push_back(Column::fixed(PodVector<UInt32>(groups)));
    entries_.insert(keys, groups.size());
    for (const UInt32 row : entries_.newRows()) {
        const auto entry = static_cast<UInt32>(next_.size());
        next_.push_back(0);
        List& list = lists_[groups[row]];
        (list.size++ == 0 ? list.first : next_[list.last]) = entry;
        list.last = entry;
    }
}

void DistinctRowsAccumulator::merge(const Accumulator& source, Rows from, Rows into) {
    const auto& other = static_cast<const DistinctRowsAccumulator&>(source);
    add(other.rowsOf(from), 0, other.labelRows(from, into));
}

void DistinctRowsAccumulator::serialize(UInt32 group, ByteWriter& out) const {
    out.writeVarint(rowCount(group));
    for (const ColumnPtr& column : rowsOf({&group, 1})) {
        for (size_t row = 0; row < column->size(); ++row) out.writeValue(*column, row);
    }
}

void DistinctRowsAccumulator::mergeSerialized(UInt32 group, ByteReader& in) {
    const size_t rows = in.readCount();
    Columns columns;
    for (const DataType& type : types_) {
        ColumnBuilder values(type);
        for (size_t row = 0; row < rows; ++row) in.readValue(values);
        columns.push_back(values.finish());
    }
    addToGroup(columns, 0, rows, group);
}

Columns DistinctRowsAccumulator::rowsOf(Rows groups) const {
    PodVector<UInt32> entries;
    for (const UInt32 group : groups) {
        UInt32 entry = lists_[group].first;
        for (size_t i = 0; i < rowCount(group); ++i) entries.push_back(std::exchange(entry, next_[entry]));
    }
    Columns columns = entries_.keys(entries);
    columns.pop_back();
    return columns;
}

PodVector<UInt32> DistinctRowsAccumulator::labelRows(Rows groups, Rows labels) const {
    PodVector<UInt32> labelled;
    for (size_t i = 0; i < groups.size(); ++i) labelled.resize(labelled.size() + rowCount(groups[i]), labels[i]);
    return labelled;
}

}  // namespace millrace
