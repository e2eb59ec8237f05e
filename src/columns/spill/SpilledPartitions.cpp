#include "columns/spill/SpilledPartitions.h"

#include <numeric>

#include "base/MemoryPressure.h"
#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

/// Each split goes by the next bits of the hashes, from the top. More partitions are each likelier to fit the cache,
/// but need larger batches if their writes are not to be tiny.
constexpr size_t kFewBits = 6;
constexpr size_t kManyBits = 8;
constexpr size_t kLeastPieceForManyBits = 8 << 20;

/// Rows are sorted in lots that fit the cache, and yet give each partition a good number.
constexpr size_t kLotBytes = 512 << 10;
constexpr size_t kLargestBatch = 16 << 20;
constexpr size_t kBytesPerWrite = 192 << 10;

PodVector<UInt64> hashKeys(const Chunk& chunk, const std::vector<size_t>& positions) {
    Columns keys;
    for (const size_t position : positions) keys.push_back(chunk[position]);
    return hashRows(keys, chunk.rows());
}

}  // namespace

SpilledPartitions::SpilledPartitions(SpillFile& file, std::vector<std::vector<size_t>> keysOfSides)
    : file_(file), keys_(std::move(keysOfSides)) {}

size_t SpilledPartitions::chooseBits(size_t threads) {
    const std::scoped_lock lock(mutex_);
    if (bits_ == 0) bits_ = pieceBytes(threads) >= kLeastPieceForManyBits ? kManyBits : kFewBits;
    return bits_;
}

SpilledPartitions::Writer::Writer(SpilledPartitions& partitions, size_t side, size_t threads)
    : partitions_(&partitions), side_(side), threads_(threads) {}

void SpilledPartitions::Writer::add(Chunk chunk, UInt32 form) {
    if (chunk.rows() == 0) return;
    const size_t bytes = flatByteSize(chunk);
    if (form != formOfUnsorted_ || unsortedBytes_ + bytes > kLotBytes) sortLot();
    formOfUnsorted_ = form;
    unsortedBytes_ += bytes;
    // Codes and slices may hold on to much more than they show.
    const size_t rows = chunk.rows();
    unsorted_.emplace_back(flatten(chunk.takeColumns()), rows);
    if (heldBytes() >= std::min(pieceBytes(threads_) / 2, kLargestBatch)) flush();
}

void SpilledPartitions::Writer::sortLot() {
    if (unsorted_.empty()) return;
    Chunk lot = concatenateChunks(std::exchange(unsorted_, {}));
    unsortedBytes_ = 0;
    const size_t rows = lot.rows();
    const size_t bits = partitions_->chooseBits(threads_);
    PodVector<UInt64> numbers = hashKeys(lot, partitions_->keys_[side_]);
    PodVector<UInt32> starts((size_t{1} << bits) + 1, 0);
    for (const size_t used = partitions_->usedBits_; UInt64& number : numbers) {
        number = (number << used) >> (64 - bits);
        ++starts[number + 1];
    }
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    PodVector<UInt32> order(rows);
    PodVector<UInt32> cursors{Rows(starts)};
    for (UInt32 row = 0; row < rows; ++row) order[cursors[numbers[row]]++] = row;

    // A single row may be enormous.
    if (rows > 1) lot = Chunk(millrace::take(lot.takeColumns(), order), rows);
    sortedBytes_ += lot.byteSize() + starts.sizeInBytes();
    sorted_.push_back({.columns = lot.takeColumns(), .starts = std::move(starts), .form = formOfUnsorted_});
}

void SpilledPartitions::Writer::flush() {
    sortLot();
    if (sorted_.empty()) return;
    std::vector<SpilledChunks> written(sorted_.front().starts.size() - 1);

    struct Label {
        size_t partition;
        UInt32 form;
    };
    std::vector<Chunk> ready;
    std::vector<Label> labels;
    size_t readyBytes = 0;
    const auto write = [&] {
        std::vector<SpilledChunk> places = partitions_->file_.write(ready);
        for (size_t i = 0; i < places.size(); ++i) {
            places[i].form = labels[i].form;
            written[labels[i].partition].add(places[i]);
        }
        ready.clear();
        labels.clear();
        readyBytes = 0;
    };
    for (size_t number = 0; number < written.size(); ++number) {
        for (size_t lot = 0; lot < sorted_.size();) {
            const UInt32 form = sorted_[lot].form;
            Chunk chunk = gather(number, lot);
            if (chunk.rows() == 0) continue;
            readyBytes += chunk.byteSize();
            ready.push_back(std::move(chunk));
            labels.push_back({.partition = number, .form = form});
            if (readyBytes >= kBytesPerWrite) write();
        }
    }
    if (!ready.empty()) write();
    sorted_.clear();
    sortedBytes_ = 0;
    partitions_->record(side_, written);
}

Chunk SpilledPartitions::Writer::gather(size_t partition, size_t& lot) const {
    std::vector<Chunk> slices;
    size_t rows = 0;
    for (const UInt32 form = sorted_[lot].form; lot < sorted_.size() && sorted_[lot].form == form; ++lot) {
        const size_t first = sorted_[lot].starts[partition];
        const size_t count = sorted_[lot].starts[partition + 1] - first;
        if (rows != 0 && rows + count > kChunkRows) break;
        if (count != 0) slices.emplace_back(slice(sorted_[lot].columns, first, count), count);
        rows += count;
    }
    return slices.empty() ? Chunk() : concatenateChunks(std::move(slices));
}

void SpilledPartitions::record(size_t side, const std::vector<SpilledChunks>& written) {
    const std::scoped_lock lock(mutex_);
    partitions_.resize(written.size(),
                       {.sides = std::vector<SpilledChunks>(keys_.size()), .usedBits = usedBits_ + bits_});
    for (size_t number = 0; number < written.size(); ++number) partitions_[number].sides[side].append(written[number]);
}

std::optional<SpilledPartitions::Partition> SpilledPartitions::take(const std::function<bool(const Partition&)>& fits,
                                                                    size_t threads) {
    while (true) {
        std::unique_lock lock(mutex_);
        if (partitions_.empty()) return std::nullopt;
        Partition partition = std::move(partitions_.back());
        partitions_.pop_back();
        lock.unlock();
        if (std::ranges::all_of(partition.sides, &SpilledChunks::empty)) continue;
        if (fits(partition) || partition.usedBits + kFewBits > 64 || hasOneKey(partition.sides.front()))
            return partition;
        split(std::move(partition), threads);
    }
}

std::optional<size_t> SpilledPartitions::find(const std::function<bool(const Partition&)>& suits) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(partitions_, suits);
    return found == partitions_.end() ? std::nullopt : std::optional<size_t>(found - partitions_.begin());
}

SpilledChunks SpilledPartitions::drain(size_t number, size_t side) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(partitions_[number].sides[side], {});
}

bool SpilledPartitions::hasOneKey(const SpilledChunks& firstSide) const {
    std::optional<UInt64> first;
    return std::ranges::all_of(firstSide.chunks(), [&](const SpilledChunk& place) {
        const PodVector<UInt64> hashes = hashKeys(file_.read(place), keys_.front());
        if (!first) first = hashes[0];
        return std::ranges::all_of(hashes, [&](UInt64 hash) { return hash == first; });
    });
}

void SpilledPartitions::split(Partition partition, size_t threads) {
    // One that is only a little too large is not cut into crumbs.
    size_t bytes = 0;
    for (const SpilledChunks& side : partition.sides) bytes += side.bytes();
    SpilledPartitions finer(file_, keys_);
    finer.usedBits_ = partition.usedBits;
    finer.bits_ = bytes < 2 * pieceBytes(threads) ? kFewBits - 2 : kFewBits;
    for (size_t side = 0; side < keys_.size(); ++side) {
        Writer writer(finer, side, threads);
        SpillReader reader(file_, std::move(partition.sides[side]));
        while (std::optional<Chunk> chunk = reader.next()) writer.add(*std::move(chunk), reader.form());
        writer.flush();
    }
    const std::scoped_lock lock(mutex_);
    std::ranges::move(finer.partitions_, std::back_inserter(partitions_));
}

}  // namespace millrace
