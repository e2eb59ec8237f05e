#include "processors/join/JoinIndex.h"

#include "base/MemoryPressure.h"
#include "base/Stretches.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/NullKeys.h"

namespace millrace {
namespace {

void excludeRows(Flags excluded, UInt32* groups, UInt32 noGroup) {
    for (size_t row = 0; row < excluded.size(); ++row) groups[row] = excluded[row] != 0 ? noGroup : groups[row];
}

}  // namespace

std::shared_ptr<const DenseKeys> denseKeysOf(const Column& column, size_t threads) {
    // A place takes two bits. So many for each row cost no more than hashing would.
    constexpr size_t kFreePlacesPerRow = 64;
    const size_t widestSpan = (kFreePlacesPerRow * column.size()) + (pieceBytes(1) / 2);
    std::optional<DenseKeys> dense = DenseKeys::of(column, threads, widestSpan);
    return dense ? std::make_shared<const DenseKeys>(*std::move(dense)) : nullptr;
}

JoinIndex::JoinIndex(DataTypes keyTypes) : types_(std::move(keyTypes)), layout_(types_), hashed_(layout_.shape()) {}

PodVector<UInt8> JoinIndex::setNullsAside(Columns& keys) const {
    PodVector<UInt8> anyNull;
    for (size_t i = 0; i < keys.size(); ++i) {
        if (!types_[i].isNullable()) stripNulls(keys[i], anyNull);
    }
    return anyNull;
}

size_t JoinIndex::bytesPerRow() const {
    constexpr size_t kSlotBytes = 4 * sizeof(UInt32);
    const size_t hashedBytes = types_.empty() ? 0 : kSlotBytes + (layout_.shape().words * sizeof(UInt64));
    return sizeof(UInt32) + GroupLists::kBytesPerRow + hashedBytes;
}

PodVector<UInt32> JoinIndex::build(Columns keys, size_t rows, size_t threads) {
    if (rows == 0) return {};
    const PodVector<UInt8> anyNull = setNullsAside(keys);
    if (keys.size() == 1 && !types_[0].isNullable()) dense_ = denseKeysOf(*keys[0], threads);

    PodVector<UInt32> groups(rows);
    size_t groupCount = 1;
    if (keys.empty()) {
        std::ranges::fill(groups, 0);
    } else if (dense_) {
        groupCount = dense_->size();
        forEachStretch(rows, threads, [&](size_t first, size_t count) {
            dense_->find(*slice(keys[0], first, count), &groups[first]);
        });
    } else {
        // A group has the number of one of its rows, and the other numbers stay empty.
        groupCount = rows;
        hashKeys(keys, groups, threads);
    }
    excludeRows(anyNull, groups.data(), groupCount);
    const size_t nulls = countSet(anyNull);
    hasKeys_ = nulls != rows;
    groups_ = GroupLists(groups, groupCount, dense_ && groupCount == rows && nulls == 0, threads);
    return groups;
}

void JoinIndex::hashKeys(const Columns& keys, std::span<UInt32> groups, size_t threads) {
    const size_t words = layout_.shape().words;
    PodVector<UInt64> packed(groups.size() * words);
    texts_.resize(stretchCount(groups.size()));
    const auto isPlain = [](const DataType& type) { return type.width() != 0 || type.physical() == Physical::String; };
    forEachStretch(groups.size(), threads, [&](size_t first, size_t count) {
        KeyPacker packer(layout_);
        const std::span own(&packed[first * words], count * words);
        std::copy_n(packer.pack(slice(keys, first, count), count), own.size(), own.begin());
        // Strings stay where they are, but nested values have been serialized into the packer.
        if (!std::ranges::all_of(types_, isPlain)) packer.keepTexts(own, texts_[first / kStretchRows]);
    });
    keys_ = keys;
    hashed_.adopt(std::move(packed), threads);
    forEachStretch(groups.size(), threads,
                   [&](size_t first, size_t count) { hashed_.link(first, count, &groups[first]); });
}

void JoinIndex::Finder::find(Columns keys, size_t rows, PodVector<UInt32>& groups) {
    const UInt32 noGroup = index_.groups_.noGroup();
    groups.clear();
    if (keys.empty() || noGroup == 0) return groups.resize(rows, 0);
    const PodVector<UInt8> anyNull = index_.setNullsAside(keys);
    if (index_.dense_) {
        groups.resize(rows);
        index_.dense_->find(*flatten(keys[0]), groups.data());
    } else {
        folder_.assign(keys, rows, [this, noGroup](const Columns& some, size_t count, UInt32* ids) {
            index_.hashed_.find(packer_.pack(some, count), count, ids);
            for (UInt32& id : std::span(ids, count)) id = std::min(id, noGroup);
        });
        groups.append(folder_.ids());
    }
    excludeRows(anyNull, groups.data(), noGroup);
}

}  // namespace millrace
