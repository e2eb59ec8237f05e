#include "processors/join/JoinIndex.h"

#include <numeric>

#include "base/MemoryPressure.h"
#include "base/ThreadPool.h"
#include "columns/Accumulator.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/NullKeys.h"

namespace millrace {
namespace {

constexpr size_t kPerTask = size_t{1} << 15;

void forEachRange(size_t total, size_t threads, const std::function<void(size_t first, size_t count)>& body) {
    parallelFor(divideRoundingUp(total, kPerTask), threads,
                [&](size_t task) { body(task * kPerTask, std::min(kPerTask, total - (task * kPerTask))); });
}

void excludeRows(Flags excluded, UInt32* groups, UInt32 noGroup) {
    for (size_t row = 0; row < excluded.size(); ++row) groups[row] = excluded[row] != 0 ? noGroup : groups[row];
}

bool countsUp(Rows numbers) {
    UInt32 difference = 0;
    for (UInt32 i = 0; i < numbers.size(); ++i) difference |= numbers[i] ^ i;
    return difference == 0;
}

}  // namespace

std::shared_ptr<const DenseKeys> denseKeysOf(const Column& column) {
    // A place takes two bits. So many for each row cost no more than hashing would.
    constexpr size_t kFreePlacesPerRow = 64;
    if (!holdsWords(column) || column.size() == 0) return nullptr;
    if (rangeOf(column).span > (kFreePlacesPerRow * column.size()) + (pieceBytes(1) / 2)) return nullptr;
    std::optional<DenseKeys> dense = DenseKeys::of(column);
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
    // Each row's group, the groups' starts and their rows; and then the slots of a hash table, and its keys.
    constexpr size_t kListBytes = 3 * sizeof(UInt32);
    constexpr size_t kSlotBytes = 4 * sizeof(UInt32);
    return kListBytes + (types_.empty() ? 0 : kSlotBytes + (layout_.shape().words * sizeof(UInt64)));
}

void JoinIndex::build(Columns keys, size_t rows, size_t threads) {
    if (rows == 0) return;
    const PodVector<UInt8> anyNull = setNullsAside(keys);
    if (keys.size() == 1 && !types_[0].isNullable()) dense_ = denseKeysOf(*keys[0]);

    PodVector<UInt32> groups(rows);
    if (keys.empty()) {
        groups_ = 1;
        std::ranges::fill(groups, 0);
    } else if (dense_) {
        groups_ = dense_->size();
        forEachRange(rows, threads,
                     [&](size_t first, size_t count) { dense_->find(*slice(keys[0], first, count), &groups[first]); });
    } else {
        groups_ = rows;
        hashKeys(keys, groups, threads);
    }
    excludeRows(anyNull, groups.data(), noGroup());
    hasKeys_ = countSet(anyNull) != rows;

    const bool allDiffer = dense_ && groups_ == rows && countSet(anyNull) == 0;
    if (groups_ == rows && countsUp(groups)) return;
    if (!allDiffer) return listGroups(groups);
    rows_.resize(rows);
    forEachRange(rows, threads, [&](size_t first, size_t count) {
        for (size_t row = first; row < first + count; ++row) rows_[groups[row]] = row;
    });
}

void JoinIndex::hashKeys(const Columns& keys, std::span<UInt32> groups, size_t threads) {
    const size_t words = layout_.shape().words;
    PodVector<UInt64> packed(groups.size() * words);
    texts_.resize(divideRoundingUp(groups.size(), kPerTask));
    const auto isPlain = [](const DataType& type) { return type.width() != 0 || type.physical() == Physical::String; };
    forEachRange(groups.size(), threads, [&](size_t first, size_t count) {
        KeyPacker packer(layout_);
        const std::span own(&packed[first * words], count * words);
        std::copy_n(packer.pack(slice(keys, first, count), count), own.size(), own.begin());
        // Strings stay where they are, but nested values have been serialized into the packer.
        if (!std::ranges::all_of(types_, isPlain)) packer.keepTexts(own, texts_[first / kPerTask]);
    });
    keys_ = keys;
    hashed_.adopt(std::move(packed));
    forEachRange(groups.size(), threads,
                 [&](size_t first, size_t count) { hashed_.link(first, count, &groups[first]); });
}

void JoinIndex::listGroups(Rows groups) {
    // Counted two places ahead, the starts serve as cursors one place ahead, and end where they belong.
    starts_.resize(size_t{groups_} + 3, 0);
    UInt32* starts = starts_.data();
    for (const UInt32 group : groups) ++starts[size_t{group} + 2];
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    rows_.resize(groups.size());
    UInt32* rows = rows_.data();
    for (UInt32 row = 0; row < groups.size(); ++row) rows[starts[size_t{groups[row]} + 1]++] = row;
    starts[groups_ + 1] = starts[groups_];
    if (countsUp(rows_)) rows_ = {};
}

void JoinIndex::sortGroups(PodVector<UInt64>& values, size_t threads) {
    if (rows_.empty()) rows_ = consecutive(values.size());
    if (isUnique()) {
        starts_ = consecutive(size_t{groups_} + 2);
        starts_.back() = groups_;
    }
    PodVector<UInt64> sorted(values.size());
    forEachRange(groups_, threads, [&](size_t firstGroup, size_t count) {
        const size_t first = starts_[firstGroup];
        PodVector<UInt128> entries(starts_[firstGroup + count] - first);
        for (size_t i = 0; i < entries.size(); ++i)
            entries[i] = (UInt128{values[rows_[first + i]]} << 64) | rows_[first + i];
        for (size_t group = firstGroup; group < firstGroup + count; ++group) {
            std::sort(entries.data() + (starts_[group] - first), entries.data() + (starts_[group + 1] - first));
        }
        for (size_t i = 0; i < entries.size(); ++i) {
            sorted[first + i] = static_cast<UInt64>(entries[i] >> 64);
            rows_[first + i] = static_cast<UInt32>(entries[i]);
        }
    });
    values = std::move(sorted);
}

void JoinIndex::Finder::find(Columns keys, size_t rows, PodVector<UInt32>& groups) {
    groups.clear();
    if (keys.empty() || index_.groups_ == 0) return groups.resize(rows, 0);
    const PodVector<UInt8> anyNull = index_.setNullsAside(keys);
    if (index_.dense_) {
        groups.resize(rows);
        index_.dense_->find(*flatten(keys[0]), groups.data());
    } else {
        folder_.assign(keys, rows, [this](const Columns& some, size_t count, UInt32* ids) {
            index_.hashed_.find(packer_.pack(some, count), count, ids);
            for (const UInt32 none = index_.noGroup(); UInt32& id : std::span(ids, count)) id = std::min(id, none);
        });
        groups.append(folder_.ids());
    }
    excludeRows(anyNull, groups.data(), index_.noGroup());
}

}  // namespace millrace
