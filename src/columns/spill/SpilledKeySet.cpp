#include "columns/spill/SpilledKeySet.h"

#include <numeric>

#include "base/MemoryPressure.h"
#include "base/ThreadPool.h"
#include "columns/Accumulator.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "columns/hash/IntegerKeys.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

/// A hash's low bits choose three bits of a word of the filter, and its high bits the word.
UInt64 filterBits(UInt64 hash) {
    return (UInt64{1} << (hash % 64)) | (UInt64{1} << ((hash >> 6) % 64)) | (UInt64{1} << ((hash >> 12) % 64));
}

std::string_view spell(const Columns& keys, size_t row, PodVector<char>& bytes) {
    bytes.clear();
    for (const ColumnPtr& column : keys) ByteWriter(bytes).writeValue(*column, row);
    return {bytes.data(), bytes.size()};
}

/// Calls `visit` with each row of a column of words, and its distance above `least`.
void forEachDistance(const ColumnPtr& column, Int64 least, auto visit) {
    const ColumnPtr words = flatten(column);
    dispatchWord(words->width(), [&]<class T>() {
        for (size_t row = 0; row < words->size(); ++row)
            visit(row, static_cast<UInt64>(words->values<T>()[row] - least));
    });
}

std::vector<size_t> allPositions(size_t count) {
    std::vector<size_t> positions(count);
    std::ranges::iota(positions, 0);
    return positions;
}

}  // namespace

SpilledKeySet::SpilledKeySet(std::string owner, DataTypes types)
    : types_(std::move(types)),
      file_(std::move(owner)),
      partitions_(file_, {allPositions(types_.size())}),
      writer_(partitions_, 0, 1) {}

Columns SpilledKeySet::conform(Columns keys) const {
    for (size_t i = 0; i < keys.size(); ++i) {
        if (types_[i].isNullable()) keys[i] = addNullable(keys[i]);
    }
    return keys;
}

void SpilledKeySet::insert(const Columns& keys, size_t rows) {
    Chunk chunk(conform(keys), rows);
    if (const ColumnPtr words = keys.size() == 1 && rows != 0 ? flatten(chunk[0]) : nullptr;
        words && holdsWords(*words)) {
        const WordRange range = rangeOf(*words);
        least_ = std::min(least_, range.least);
        greatest_ = std::max(greatest_, static_cast<Int64>(range.least + range.span));
    }
    rowsInserted_ += rows;
    bytesInserted_ += flatByteSize(chunk);
    writer_.add(std::move(chunk));
}

UInt64& SpilledKeySet::filterWord(UInt64 hash) const { return filter_[(UInt128{hash} * filter_.size()) >> 64]; }

bool SpilledKeySet::finishAsBits() {
    const size_t bytes = (static_cast<UInt64>(greatest_ - least_) / 8) + 1;
    if (least_ > greatest_ || bytes > std::min(bytesInserted_, 2 * shareBytes(1))) return false;
    bits_.resize(bytes, 0);
    while (auto partition = partitions_.take([](const auto& /*partition*/) { return true; }, 1)) {
        SpillReader reader(file_, std::move(partition->sides.front()));
        while (const std::optional<Chunk> chunk = reader.next()) {
            forEachDistance((*chunk)[0], least_, [&](size_t /*row*/, UInt64 at) { bits_[at / 8] |= 1 << (at % 8); });
        }
    }
    return true;
}

void SpilledKeySet::finish(size_t threads) {
    constexpr size_t kKeysPerFilterWord = 6;
    constexpr size_t kSmallestPage = 1024;
    writer_.flush();
    if (finishAsBits()) return;
    // The filter and the list of pages may each take a piece.
    const size_t piece = pieceBytes(1);
    filter_.resize(std::min((rowsInserted_ / kKeysPerFilterWord) + 1, piece / sizeof(UInt64)), 0);
    const size_t recordBytes = bytesInserted_ + (rowsInserted_ * (sizeof(UInt64) + 1));
    const size_t pageBytes = std::max(kSmallestPage, recordBytes / (piece / 4 / sizeof(Page)));

    const auto fits = [&](const SpilledPartitions::Partition& partition) {
        const SpilledChunks& chunks = partition.sides.front();
        return 2 * KeyTable::bytesToHold(chunks.rows(), chunks.bytes()) <= pieceBytes(threads);
    };
    parallelFor(threads, threads, [&](size_t) {
        KeyTable table(types_);
        while (auto partition = partitions_.take(fits, threads)) {
            table.clear();
            SpillReader reader(file_, std::move(partition->sides.front()));
            while (const std::optional<Chunk> chunk = reader.next()) table.insert(chunk->columns(), chunk->rows());
            writePages(table.allKeys(), table.size(), pageBytes);
        }
    });
    // A partition is a range of hashes, so the pages of two never overlap.
    std::ranges::sort(pages_, {}, &Page::firstHash);
}

void SpilledKeySet::writePages(const Columns& keys, size_t rows, size_t pageBytes) {
    const PodVector<UInt64> hashes = hashRows(keys, rows);
    PodVector<UInt32> order = consecutive(rows);
    std::ranges::sort(order, {}, [&](UInt32 row) { return hashes[row]; });

    PodVector<Page> pages;
    PodVector<char> records;
    PodVector<char> key;
    ByteWriter out(records);
    UInt64 previous = 0;
    for (const UInt32 row : order) {
        const UInt64 hash = hashes[row];
        if (pages.empty() || (pages.back().bytes >= pageBytes && hash != previous)) {
            pages.push_back({.firstHash = hash, .offset = records.size(), .bytes = 0});
        }
        previous = hash;
        out.write(hash);
        out.writeString(spell(keys, row, key));
        pages.back().bytes = records.size() - pages.back().offset;
        std::atomic_ref(filterWord(hash)).fetch_or(filterBits(hash), std::memory_order_relaxed);
    }
    const UInt64 offset = file_.writeBytes({records.data(), records.size()});
    for (Page& page : pages) page.offset += offset;
    const std::scoped_lock lock(mutex_);
    pages_.append(pages);
}

PodVector<UInt8> SpilledKeySet::contains(const Columns& keys, size_t rows) const {
    if (bits_.empty()) return search(conform(keys), rows);
    PodVector<UInt8> flags(rows);
    forEachDistance(keys.front(), least_, [&](size_t row, UInt64 at) {
        flags[row] = at / 8 < bits_.size() ? (bits_[at / 8] >> (at % 8)) & 1 : 0;
    });
    return flags;
}

PodVector<UInt8> SpilledKeySet::search(const Columns& conformed, size_t rows) const {
    const PodVector<UInt64> hashes = hashRows(conformed, rows);
    PodVector<UInt32> candidates;
    for (UInt32 row = 0; row < rows; ++row) {
        if ((filterBits(hashes[row]) & ~filterWord(hashes[row])) == 0) candidates.push_back(row);
    }
    // Rows that share a page then share a read.
    std::ranges::sort(candidates, {}, [&](UInt32 row) { return hashes[row]; });

    PodVector<UInt8> flags(rows, 0);
    PodVector<char> records;
    PodVector<char> key;
    const Page* after = pages_.begin();
    for (const UInt32 row : candidates) {
        const UInt64 hash = hashes[row];
        if (after != pages_.end() && after->firstHash <= hash) {
            after = std::ranges::upper_bound(after, pages_.end(), hash, {}, &Page::firstHash);
            records.resize(after[-1].bytes);
            file_.readBytes(after[-1].offset, records);
        }
        for (ByteReader in({records.data(), records.size()}); !in.atEnd() && flags[row] == 0;) {
            const auto stored = in.read<UInt64>();
            if (stored > hash) break;
            const std::string_view bytes = in.readString();
            flags[row] = stored == hash && bytes == spell(conformed, row, key) ? 1 : 0;
        }
    }
    return flags;
}

}  // namespace millrace
