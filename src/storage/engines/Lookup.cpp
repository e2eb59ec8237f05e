#include "storage/engines/Lookup.h"

#include <set>

#include "columns/Accumulator.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

static_assert(KeyTable::kAbsent == kNoRow);
constexpr size_t kAddressBytes = 16;

/// The addresses with every bit after each one's prefix cleared.
ColumnPtr networksOf(const Column& addresses, const Column& lengths) {
    PodVector<char> bytes;
    for (size_t row = 0; row < addresses.size(); ++row) {
        const Column::Cell length = lengths.cell(row);
        int bitsLeft = length.column.values<UInt8>()[length.row];
        for (const char byte : addresses.bytesAt(row)) {
            bytes.push_back(static_cast<char>(static_cast<UInt8>(byte) & (0xFF00U >> std::clamp(bitsLeft, 0, 8))));
            bitsLeft -= 8;
        }
    }
    return Column::fixed(Buffer(std::move(bytes)), kAddressBytes);
}

}  // namespace

Lookup::Lookup(Header header, Columns columns, size_t keyCount, Match match)
    : header_(std::move(header)),
      columns_(std::move(columns)),
      keyCount_(keyCount),
      match_(match),
      keys_(typesOf({header_.begin(), header_.begin() + static_cast<std::ptrdiff_t>(keyCount)})) {
    if (size() == 0) return;
    if (match == Match::Prefix) {
        columns_[0] = networksOf(*columns_[0], *columns_[1]);
        const std::set<UInt8> lengths(std::from_range, columns_[1]->values<UInt8>());
        lengths_.assign(lengths.rbegin(), lengths.rend());
    }
    const Rows ids = keys_.insert(Columns(std::from_range, std::span(columns_).first(keyCount)), size());
    if (hasRanges()) {
        chainRanges(ids);
    } else if (keys_.size() < size()) {
        keepOneRowForEachKey(ids);
    }
}

void Lookup::keepOneRowForEachKey(Rows ids) {
    PodVector<UInt32> kept(keys_.newRows());
    for (size_t row = 0; match_ == Match::Last && row < ids.size(); ++row) kept[ids[row]] = static_cast<UInt32>(row);
    columns_ = take(std::move(columns_), kept);
}

void Lookup::chainRanges(Rows ids) {
    const Column& starts = *columns_[keyCount_];
    const Column& ends = *columns_[keyCount_ + 1];
    const DataType& type = header_[keyCount_].type;
    PodVector<UInt32> order = consecutive(size());
    std::ranges::stable_sort(order, [&](UInt32 left, UInt32 right) {
        if (starts.isNullAt(left) != starts.isNullAt(right)) return starts.isNullAt(left);
        const int byStart = compareCells(starts, left, starts, right, type);
        return (byStart != 0 ? byStart : compareCells(ends, left, ends, right, type)) < 0;
    });
    if (match_ == Match::LastRange) std::ranges::reverse(order);
    firstRows_.resize(keys_.size(), kNoRow);
    nextRows_.resize(size());
    for (const UInt32 row : order | std::views::reverse) nextRows_[row] = std::exchange(firstRows_[ids[row]], row);
}

DataTypes Lookup::probeTypes() const {
    if (match_ == Match::Prefix) return {TypeId::IPv6};
    DataTypes types;
    for (const Field& field : std::span(header_).first(keyCount_ + (hasRanges() ? 1 : 0))) {
        types.push_back(field.type.bare());
    }
    return types;
}

PodVector<UInt32> Lookup::find(const Columns& probes, size_t rows) const {
    if (hasRanges()) return findRanges(probes, rows);
    return match_ == Match::Prefix ? findPrefixes(flatten(probes[0])) : keys_.find(probes, rows);
}

PodVector<UInt32> Lookup::findRanges(const Columns& probes, size_t rows) const {
    PodVector<UInt32> found = keys_.find(Columns(probes.begin(), probes.end() - 1), rows);
    const ColumnPtr values = flatten(probes.back());
    const DataType type = header_[keyCount_].type.bare();
    const auto compare = [&](size_t probe, size_t bound, UInt32 row) {
        const Column& bounds = *columns_[keyCount_ + bound];
        return bounds.isNullAt(row) ? 0 : compareCells(*values, probe, *bounds.inner(), row, type);
    };
    for (size_t probe = 0; probe < rows; ++probe) {
        UInt32 row = found[probe] == kNoRow ? kNoRow : firstRows_[found[probe]];
        while (row != kNoRow && (compare(probe, 0, row) < 0 || compare(probe, 1, row) > 0)) row = nextRows_[row];
        found[probe] = row;
    }
    return found;
}

PodVector<UInt32> Lookup::findPrefixes(const ColumnPtr& addresses) const {
    const size_t rows = addresses->size();
    PodVector<UInt32> found(rows, kNoRow);
    for (const UInt8 length : lengths_) {
        const ColumnPtr lengths = constantColumn(TypeId::UInt8, length, rows);
        const PodVector<UInt32> matches = keys_.find({networksOf(*addresses, *lengths), lengths}, rows);
        for (size_t row = 0; row < rows; ++row) {
            if (found[row] == kNoRow) found[row] = matches[row];
        }
    }
    return found;
}

}  // namespace millrace
