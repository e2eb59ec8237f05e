#include "columns/spill/SpilledPartitions.h"

#include <numeric>

#include "base/MemoryPressure.h"
#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"

namespace millrace {
namespace {

PodVector<UInt64> hashKeys(const Chunk& chunk, const std::vector<size_t>& positions) {
    Columns keys;
    for (const size_t position : positions) keys.push_back(chunk[position]);
    return hashRows(keys, chunk.rows());
}

}  // namespace

SpilledPartitions::SpilledPartitions(SpillFile& file, std::vector<std::vector<size_t>> keysOfSides)
    : SpilledPartitions(file, std::move(keysOfSides), 1) {}

SpilledPartitions::SpilledPartitions(SpillFile& file, std::vector<std::vector<size_t>> keysOfSides, size_t depth)
    : file_(file), keys_(std::move(keysOfSides)), depth_(depth) {}

SpilledPartitions::Writer::Writer(SpilledPartitions& partitions, size_t side, size_t threads)
    : partitions_(&partitions), side_(side), threads_(threads) {}

void SpilledPartitions::Writer::add(Chunk chunk, UInt32 form) {
    constexpr size_t kLargestBatch = 16 << 20;
    const size_t rows = chunk.rows();
    if (rows == 0) return;
    PodVector<UInt64> numbers = hashKeys(chunk, partitions_->keys_[side_]);
    const size_t shift = 64 - (kBits * partitions_->depth_);
    Starts starts{};
    for (UInt64& number : numbers) {
        number = (number >> shift) % kFanOut;
        ++starts[number + 1];
    }
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    PodVector<UInt32> order(rows);
    Starts cursors = starts;
    for (UInt32 row = 0; row < rows; ++row) order[cursors[numbers[row]]++] = row;

    Columns columns = chunk.takeColumns();
    // A single row may be enormous.
    if (rows > 1) columns = millrace::take(std::move(columns), order);
    for (ColumnPtr& column : columns) {
        if (column->isCoded()) column = flatten(column);
        bytes_ += column->byteSize();
    }
    held_.push_back({.columns = std::move(columns), .starts = starts, .form = form});
    bytes_ += sizeof(SortedChunk);
    if (bytes_ >= std::min(pieceBytes(threads_) / 2, kLargestBatch)) flush();
}

void SpilledPartitions::Writer::flush() {
    if (held_.empty()) return;
    std::array<SpilledChunks, kFanOut> written;
    for (size_t number = 0; number < kFanOut; ++number) {
        std::vector<Chunk> slices;
        size_t rows = 0;
        UInt32 formOfSlices = 0;
        const auto write = [&] {
            SpilledChunk place = partitions_->file_.write(concatenateChunks(std::exchange(slices, {})));
            place.form = formOfSlices;
            written[number].add(place);
            rows = 0;
        };
        for (const auto& [columns, starts, form] : held_) {
            const size_t count = starts[number + 1] - starts[number];
            if (count == 0) continue;
            if (rows != 0 && (form != formOfSlices || rows + count > kChunkRows)) write();
            formOfSlices = form;
            slices.emplace_back(slice(columns, starts[number], count), count);
            rows += count;
        }
        if (rows != 0) write();
    }
    held_.clear();
    bytes_ = 0;

    const std::scoped_lock lock(partitions_->mutex_);
    std::vector<Partition>& all = partitions_->partitions_;
    all.resize(kFanOut, {.sides = std::vector<SpilledChunks>(partitions_->keys_.size()), .depth = partitions_->depth_});
    for (size_t number = 0; number < kFanOut; ++number) all[number].sides[side_].append(written[number]);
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
        if (fits(partition) || partition.depth == 64 / kBits || hasOneKey(partition.sides.front())) return partition;
        split(std::move(partition), threads);
    }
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
    SpilledPartitions finer(file_, keys_, partition.depth + 1);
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
