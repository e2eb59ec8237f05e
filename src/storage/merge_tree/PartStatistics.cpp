#include "storage/merge_tree/PartStatistics.h"

#include "columns/text/ValueText.h"

namespace millrace {
namespace {

/// Widens `all` to cover every block of a part's column.
void widen(ValueRange& all, const Part& part, size_t position) {
    const PartColumn& column = part.column(position);
    for (size_t block = 0; block < part.summary().blockCount(); ++block) all.widen(column.range(block));
}

PartInfo::ColumnInfo columnInfoOf(const Part& part, std::string_view name) {
    const size_t position = part.layout()->positionOf(name);
    PartInfo::ColumnInfo info{.bytes = part.column(position).storedBytes(), .range = ValueRange::empty()};
    widen(info.range, part, position);
    return info;
}

std::string partitionText(const Part& part) {
    const Header& key = part.layout()->partitionKey.fields;
    if (key.empty()) return "tuple()";
    if (key.size() == 1) return valueText(*part.partitionKey().front(), 0, key.front().type, TextStyle::Raw);
    std::vector<std::string> values;
    for (const auto& [value, field] : std::views::zip(part.partitionKey(), key))
        values.push_back(valueText(*value, 0, field.type, TextStyle::Quoted));
    return fmt::format("({})", fmt::join(values, ","));
}

}  // namespace

TableStatistics statisticsOf(const Parts& parts) {
    UInt64 rows = 0;
    UInt64 bytes = 0;
    for (const PartPtr& part : parts) {
        rows += part->record().rows - part->record().deletedRows;
        bytes += part->record().bytes();
    }
    return {.rows = rows, .exact = true, .bytes = bytes};
}

ColumnStatistics columnStatisticsOf(const TableLayout& layout, const Parts& parts, size_t position) {
    const DataType& type = layout.columns[position].type;
    if (type.physical() >= Physical::Array) return {};
    ValueRange range = ValueRange::empty();
    DistinctSketch sketch;
    bool hasDeletions = false;
    for (const PartPtr& part : parts) {
        widen(range, *part, position);
        sketch.merge(part->column(position).sketch());
        hasDeletions |= part->record().deletedRows != 0;
    }
    const bool isExact = !hasDeletions && range.low && type.width() != 0 && !type.isFloat();
    return {.distinct = std::min(sketch.estimate(), static_cast<double>(*statisticsOf(parts).rows)),
            .range = std::move(range),
            .exactRange = isExact};
}

PartInfo infoOf(const PartPtr& part, bool merging) {
    const PartRecord& record = part->record();
    return {.name = part->name(),
            .partitionId = record.partitionId,
            .partition = partitionText(*part),
            .rows = record.rows,
            .deletedRows = record.deletedRows,
            .bytes = record.bytes(),
            .uncompressedBytes = part->summary().flatBytes,
            .firstInsert = record.firstInsert,
            .lastInsert = record.lastInsert,
            .level = record.level,
            .detached = record.detached,
            .merging = merging,
            .marks = divideRoundingUp(record.rows, part->summary().granuleRows()) + 1,
            .path = part->files().front()->path(),
            .writtenAt = part->files().front()->writtenAt(),
            .column = [part](std::string_view name) { return columnInfoOf(*part, name); }};
}

}  // namespace millrace
