#include "storage/merge_tree/Footprint.h"

#include "base/MemoryPressure.h"
#include "columns/FlatSize.h"
#include "storage/merge_tree/write/MergePolicy.h"

namespace millrace {
namespace {

constexpr size_t kSampledRows = 256;

size_t blockRowsOf(const PartPtr& part) { return part->summary().rowsInBlock(0); }

}  // namespace

Footprint::Footprint(std::span<const PartPtr> parts, const std::vector<size_t>& columns) {
    const PartPtr& largest =
        *std::ranges::max_element(parts, {}, [](const PartPtr& part) { return part->record().rows; });
    const size_t blockRows = blockRowsOf(largest);
    const size_t sampled = std::min(blockRows, kSampledRows);
    for (const size_t column : columns) {
        const DataType& type = largest->layout()->columns[column].type;
        size_t flat = type.width();
        size_t held = flat;
        if (flat == 0) {
            const BlockPtr block = largest->column(column).blockOnce(0);
            flat = divideRoundingUp(flatByteSize(*block->decode(RowSelection::range(0, sampled))), sampled);
            const size_t entryBytes = divideRoundingUp(block->extraBytes(), blockRows);
            held = type.physical() == Physical::String ? entryBytes + sizeof(UInt16) : std::max(flat, entryBytes);
            flat = std::max(flat, entryBytes);
        }
        rowBytes_ += flat;
        widestBytes_ = std::max(widestBytes_, flat);
        heldRowBytes_ += held;
        heldWidestBytes_ = std::max(heldWidestBytes_, held);
    }
}

size_t Footprint::toFetch(std::span<const PartPtr> parts) const {
    size_t rows = 0;
    for (const PartPtr& part : parts) rows += blockRowsOf(part);
    return rows * heldWidestBytes_;
}

size_t Footprint::toMerge(std::span<const PartPtr> parts) const {
    // Each input has two chunks on their way, and one in the round that is being sorted.
    constexpr size_t kChunks = 3;
    constexpr size_t kSortBytes = 16;
    size_t bytes = 0;
    for (const PartPtr& part : parts) {
        const size_t rows = blockRowsOf(part);
        bytes += (rows * heldRowBytes_) + (kChunks * std::min(rows, kChunkRows) * (rowBytes_ + kSortBytes));
    }
    return bytes;
}

bool areTooSmallToMerge(std::span<const PartPtr> parts) {
    if (parts.size() <= kMostMergedParts) return false;
    size_t rows = 0;
    for (const PartPtr& part : parts) rows += part->record().rows;
    return parts.size() > std::min(rows / parts.size(), kChunkRows);
}

std::vector<size_t> storedAmong(const TableLayout& layout, const Header& fields) {
    std::vector<size_t> positions;
    for (const Field& field : fields) {
        if (const auto position = layout.find(field.name)) positions.push_back(*position);
    }
    return positions;
}

size_t affordableBlockRows(size_t widestBytes, size_t threads) {
    if (isSpillingForced()) return kMostBlockRows;
    return std::clamp<size_t>(pieceBytes(threads) / 2 / std::max<size_t>(widestBytes, 1), 1, kMostBlockRows);
}

std::shared_ptr<const void> reserveMemory(size_t bytes) {
    std::optional<MemoryGrant> grant = MemoryGrant::request(SpillKind::Other, 0, bytes);
    if (!grant && bytes > pieceBytes(1)) return nullptr;
    return std::make_shared<std::optional<MemoryGrant>>(std::move(grant));
}

}  // namespace millrace
