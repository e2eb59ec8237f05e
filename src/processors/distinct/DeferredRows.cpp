#include "processors/distinct/DeferredRows.h"

#include "base/MemoryPressure.h"
#include "base/ThreadPool.h"
#include "columns/Accumulator.h"
#include "columns/Positions.h"
#include "columns/hash/KeyTable.h"
#include "columns/spill/SpilledPartitions.h"
#include "processors/ColumnPositions.h"

namespace millrace {
namespace {

/// A round rewrites all the keys seen, so it waits for this many rows for each. Yet an endless input gets its rounds.
constexpr size_t kRowsPerSeenKey = 16;

/// A partition's chunks have the keys and then a number, which their form explains.
constexpr UInt32 kCountOfKey = 0;
constexpr UInt32 kNumberOfRow = 1;

void setBit(PodVector<UInt64>& bits, size_t number) {
    std::atomic_ref(bits[number / 64]).fetch_or(UInt64{1} << (number % 64), std::memory_order_relaxed);
}

/// The keys and numbers of a waiting chunk's undecided rows. The others are marked as kept.
Chunk undecidedRows(const Chunk& chunk, size_t firstRow, const std::vector<size_t>& keys, PodVector<UInt64>& isKept) {
    const Flags isUndecided = chunk.columns().back()->values<UInt8>();
    for (const UInt32 row : positionsOf(isUndecided, false)) setBit(isKept, firstRow + row);
    const PodVector<UInt32> rows = positionsOf(isUndecided);
    PodVector<UInt64> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [=](UInt32 row) { return firstRow + row; });
    Chunk undecided(columnsAt(chunk.columns(), keys), chunk.rows());
    keepRows(undecided, rows);
    Columns columns = undecided.takeColumns();
    columns.push_back(Column::fixed(std::move(numbers)));
    return {std::move(columns), rows.size()};
}

/// Returns how many rows each of the table's keys has had.
PodVector<UInt64> markPartition(SpillReader reader, RowsPerKey rule, KeyTable& table, PodVector<UInt64>& isKept) {
    PodVector<UInt64> counts;
    while (const std::optional<Chunk> chunk = reader.next()) {
        const Columns keys(chunk->columns().begin(), chunk->columns().end() - 1);
        const ColumnPtr last = flatten(chunk->columns().back());
        const auto numbers = last->values<UInt64>();
        const Rows ids = table.insert(keys, chunk->rows());
        counts.resize(table.size(), 0);
        for (size_t row = 0; row < ids.size(); ++row) {
            if (reader.form() == kCountOfKey) {
                counts[ids[row]] = numbers[row];
            } else if (rule.admit(counts[ids[row]])) {
                setBit(isKept, numbers[row]);
            }
        }
    }
    return counts;
}

}  // namespace

DeferredRows::DeferredRows(std::string owner, const Header& input, const Header& keys, RowsPerKey rule, size_t streams,
                           size_t threads)
    : owner_(std::move(owner)),
      keyTypes_(typesOf(keys)),
      keyPositions_(columnPositions(input, keys)),
      rule_(rule),
      keepsOrder_(streams == 1),
      threads_(threads),
      openStreams_(streams) {}

void DeferredRows::addSeen(Columns keys, ColumnPtr counts) {
    const size_t rows = counts->size();
    keys.push_back(std::move(counts));
    store(Chunk(std::move(keys), rows), seen_, seenKeys_);
    isUsed_ = true;
}

void DeferredRows::add(Chunk chunk, PodVector<UInt8> isUndecided) {
    const size_t rows = chunk.rows();
    if (rows == 0) return;
    Columns columns = chunk.takeColumns();
    columns.push_back(Column::fixed(std::move(isUndecided)));
    store(Chunk(std::move(columns), rows), waiting_, waitingRows_);
}

void DeferredRows::store(const Chunk& chunk, std::vector<Stored>& list, size_t& rows) {
    std::unique_lock lock(mutex_);
    if (!file_) file_ = std::make_shared<SpillFile>(owner_);
    Stored stored{.file = file_};
    lock.unlock();
    stored.place = stored.file->write(chunk);
    lock.lock();
    list.push_back(std::move(stored));
    rows += chunk.rows();
}

DeferredRows::Round DeferredRows::decide(bool isLast) {
    Round round;
    std::unique_lock lock(mutex_);
    if (waiting_.empty() || isDeciding_ || (!isLast && waitingRows_ < kRowsPerSeenKey * seenKeys_)) return round;
    isDeciding_ = true;
    round.chunks_ = std::exchange(waiting_, {});
    const std::vector<Stored> seen = std::exchange(seen_, {});
    const size_t rows = std::exchange(waitingRows_, 0);
    seenKeys_ = 0;
    file_ = nullptr;
    lock.unlock();

    round.isKept_.resize(divideRoundingUp(rows, 64), 0);
    mark(round, seen, isLast);
    lock.lock();
    isDeciding_ = false;
    return round;
}

void DeferredRows::mark(Round& round, const std::vector<Stored>& seen, bool isLast) {
    SpillFile file(owner_);
    SpilledPartitions partitions(file, {positionsFrom(0, keyTypes_.size())});
    const auto partition = [&](size_t count, size_t threads, UInt32 form, const std::function<Chunk(size_t)>& chunkAt) {
        std::atomic<size_t> next = 0;
        parallelFor(threads, threads, [&](size_t) {
            SpilledPartitions::Writer writer(partitions, 0, threads_);
            for (size_t i = next++; i < count; i = next++) writer.add(chunkAt(i), form);
            writer.flush();
        });
    };
    partition(seen.size(), threads_, kCountOfKey, [&](size_t i) { return seen[i].read(); });
    std::vector<size_t> firstRows{0};
    for (const Stored& chunk : round.chunks_) firstRows.push_back(firstRows.back() + chunk.place.rows);
    partition(round.chunks_.size(), keepsOrder_ ? 1 : threads_, kNumberOfRow, [&](size_t i) {
        return undecidedRows(round.chunks_[i].read(), firstRows[i], keyPositions_, round.isKept_);
    });

    const auto fits = [&](const SpilledPartitions::Partition& candidate) {
        return KeyTable::bytesToHold(candidate.sides.front().rows(), candidate.sides.front().bytes()) <=
               pieceBytes(threads_);
    };
    parallelFor(threads_, threads_, [&](size_t) {
        KeyTable table(keyTypes_);
        while (auto taken = partitions.take(fits, threads_)) {
            table.clear();
            const ColumnPtr counts =
                Column::fixed(markPartition({file, std::move(taken->sides.front())}, rule_, table, round.isKept_));
            if (!isLast) addSeen(table.allKeys(), counts);
        }
    });
}

std::optional<Chunk> DeferredRows::Round::next() {
    if (nextChunk_ == chunks_.size()) return std::nullopt;
    const Stored stored = std::move(chunks_[nextChunk_++]);
    const size_t first = std::exchange(nextRow_, nextRow_ + stored.place.rows);
    const PodVector<UInt32> rows = positionsWhere(stored.place.rows, [first, bits = isKept_.data()](size_t row) {
        return ((bits[(first + row) / 64] >> ((first + row) % 64)) & 1) != 0;
    });
    if (rows.empty()) return Chunk();
    Columns columns = stored.read().takeColumns();
    columns.pop_back();
    Chunk chunk(std::move(columns), stored.place.rows);
    keepRows(chunk, rows);
    return chunk;
}

void DeferringTransform::consume(Chunk chunk) {
    if (Chunk kept = sift(std::move(chunk)); kept.rows() != 0) passing_ = std::move(kept);
    if (deferred_->isUsed()) round_ = deferred_->decide(false);
}

void DeferringTransform::finish() {
    if (!deferred_->endStream()) return;
    dropKeys();
    round_ = deferred_->decide(true);
}

std::optional<Chunk> DeferringTransform::generate() {
    return passing_ ? std::exchange(passing_, std::nullopt) : round_.next();
}

}  // namespace millrace
