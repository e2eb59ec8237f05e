#include "functions/aggregate/GroupedKeys.h"

#include "columns/BinaryForm.h"

namespace millrace {
namespace {

DataTypes withGroup(DataTypes types) {
    types.emplace_back(TypeId::UInt32);
    return types;
}

}  // namespace

GroupedKeys::GroupedKeys(DataTypes types) : types_(std::move(types)), entries_(withGroup(types_)) {}

void GroupedKeys::resize(size_t groups) {
    if (groups > lists_.size()) lists_.resize(groups, List{});
}

void GroupedKeys::reset() {
    entries_.clear();
    lists_.clear();
    next_.clear();
}

Rows GroupedKeys::insert(Columns keys, Rows groups) {
    if (groups.empty()) return {};
    keys.push_back(Column::fixed(PodVector<UInt32>(groups)));
    const Rows entries = entries_.insert(keys, groups.size());
    next_.resize(entries_.size(), 0);
    for (const UInt32 row : entries_.newRows()) {
        List& list = lists_[groups[row]];
        (list.size++ == 0 ? list.first : next_[list.last]) = entries[row];
        list.last = entries[row];
    }
    return entries;
}

PodVector<UInt32> GroupedKeys::entriesOf(Rows groups) const {
    PodVector<UInt32> entries;
    for (const UInt32 group : groups) {
        UInt32 entry = lists_[group].first;
        for (size_t i = 0; i < entryCount(group); ++i) entries.push_back(std::exchange(entry, next_[entry]));
    }
    return entries;
}

PodVector<UInt32> GroupedKeys::labelEntries(Rows groups, Rows labels) const {
    PodVector<UInt32> labelled;
    for (size_t i = 0; i < groups.size(); ++i) labelled.resize(labelled.size() + entryCount(groups[i]), labels[i]);
    return labelled;
}

Columns GroupedKeys::keysOf(Rows entries) const {
    Columns columns;
    if (entries.empty()) {
        for (const DataType& type : types_) columns.push_back(ColumnBuilder(type).finish());
        return columns;
    }
    columns = entries_.keys(entries);
    columns.pop_back();
    return columns;
}

void GroupedKeys::write(Rows entries, ByteWriter& out) const {
    out.writeVarint(entries.size());
    for (const ColumnPtr& column : keysOf(entries)) {
        for (size_t row = 0; row < entries.size(); ++row) out.writeValue(*column, row);
    }
}

Rows GroupedKeys::read(UInt32 group, ByteReader& in) {
    const size_t rows = in.readCount();
    Columns columns;
    for (const DataType& type : types_) {
        ColumnBuilder values(type);
        for (size_t row = 0; row < rows; ++row) in.readValue(values);
        columns.push_back(values.finish());
    }
    return insert(std::move(columns), PodVector<UInt32>(rows, group));
}

}  // namespace millrace
