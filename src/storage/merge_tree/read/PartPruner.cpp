#include "storage/merge_tree/read/PartPruner.h"

#include "columns/ColumnOperations.h"
#include "expression/ValueSet.h"
#include "storage/merge_tree/part/BloomFilter.h"

namespace millrace {

PartPruner::PartPruner(TableLayoutPtr layout, const Header& columns, const Exprs& filters)
    : layout_(std::move(layout)) {
    if (filters.empty()) return;
    for (const ExprPtr& filter : filters) addLookup(*filter, columns);
    Substitutions toQuery;
    for (const Field& field : columns) {
        if (const auto position = layout_->find(field.name)) {
            toQuery.emplace(layout_->columns[*position].id, makeColumn(field));
        }
    }
    const auto inQueryTerms = [&](const Exprs& parts, size_t count) {
        Exprs translated;
        for (size_t i = 0; i < count; ++i) translated.push_back(substitute(parts[i], toQuery));
        return translated;
    };
    onPartition_.emplace(filters, inQueryTerms(layout_->partitionKey.parts, layout_->partitionKey.parts.size()));

    const Exprs key = inQueryTerms(layout_->sortKey.parts, layout_->indexedParts);
    if (key.empty() || !RangeAnalysis(filters, {key.front()}).isUseful()) return;
    // Without the filters that the key says nothing about, a verdict can be All, and end the search.
    Exprs relevant = filters;
    std::erase_if(relevant, [&](const ExprPtr& filter) { return !RangeAnalysis({filter}, key).isUseful(); });
    onKey_.emplace(relevant, key);
}

void PartPruner::addLookup(const Expr& filter, const Header& columns) {
    // More values than this are likely to hit every filter.
    constexpr size_t kMostValues = 256;
    if (layout_->bloomFiltered.empty() || !filter.isCall() || filter.arguments.empty() ||
        !filter.arguments[0]->isColumn())
        return;
    const Field& column = columns[positionOf(columns, filter.arguments[0]->column)];
    const auto position = layout_->find(column.name);
    if (!position || !layout_->bloomFiltered.contains(*position)) return;
    if (filter.role() == Role::Equals && filter.arguments[1]->isConstant() &&
        filter.arguments[1]->type.bare() == column.type.bare()) {
        lookups_.push_back({.position = *position, .hashes = bloomHashes(filter.arguments[1]->constant)});
    } else if (filter.role() == Role::In && filter.arguments.size() == 1) {
        const ValueSet& set = setOf(filter);
        if (!set.isListable() || set.nullsMatch() || set.size() > kMostValues) return;
        lookups_.push_back({.position = *position, .hashes = bloomHashes(set.sortedValues())});
    }
}

std::vector<UInt32> PartPruner::blocksOf(const Part& part) const {
    const auto partitionValue = [&](size_t index) {
        return ValueRange::point(valueAt(*part.partitionKey()[index], 0, layout_->partitionKey.fields[index].type));
    };
    std::vector<UInt32> found;
    if (!onPartition_ || onPartition_->judge(partitionValue) != Verdict::None) {
        search(part, {.end = part.summary().blockCount()}, found);
    }
    return found;
}

Verdict PartPruner::judge(const Part& part, size_t beginRow, size_t endRow) const {
    if (!onKey_) return Verdict::All;
    const size_t granule = part.summary().granuleRows();
    const size_t end = divideRoundingUp(std::min(endRow, part.record().rows), granule);
    return onKey_->judgeBetween(part.keyAt(beginRow / granule), part.keyAt(end));
}

void PartPruner::search(const Part& part, IndexRange blocks, std::vector<UInt32>& found) const {
    const size_t blockRows = part.summary().blockRows;
    const Verdict verdict = judge(part, blocks.begin * blockRows, blocks.end * blockRows);
    if (verdict == Verdict::None) return;
    if (verdict == Verdict::All || blocks.end - blocks.begin == 1) {
        for (size_t block = blocks.begin; block < blocks.end; ++block) found.push_back(block);
        return;
    }
    const size_t middle = std::midpoint(blocks.begin, blocks.end);
    search(part, {.begin = blocks.begin, .end = middle}, found);
    search(part, {.begin = middle, .end = blocks.end}, found);
}

IndexRange PartPruner::rowsOf(const Part& part, size_t block) const {
    for (const Lookup& lookup : lookups_) {
        const Buffer words = part.bloomFilter(lookup.position, block);
        if (words.size() != 0 && !mayHaveAny(words.as<UInt64>(), lookup.hashes)) return {};
    }
    const PartSummary& summary = part.summary();
    const size_t granule = summary.granuleRows();
    const auto isRuledOut = [&](size_t index) {
        const size_t row = (block * summary.blockRows) + (index * granule);
        return judge(part, row, row + granule) == Verdict::None;
    };
    const size_t rows = summary.rowsInBlock(block);
    IndexRange granules{.end = divideRoundingUp(rows, granule)};
    while (granules.begin < granules.end && isRuledOut(granules.begin)) ++granules.begin;
    while (granules.begin < granules.end && isRuledOut(granules.end - 1)) --granules.end;
    return {.begin = std::min(rows, granules.begin * granule), .end = std::min(rows, granules.end * granule)};
}

}  // namespace millrace
