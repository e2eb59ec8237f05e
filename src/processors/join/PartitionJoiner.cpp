#include "processors/join/PartitionJoiner.h"

#include "columns/ColumnOperations.h"

namespace millrace {

std::optional<Chunk> PartitionJoiner::next() {
    if (!build_) {
        if (isLastBatch() && !startPartition()) return std::nullopt;
        startBatch();
        return Chunk();
    }
    if (!matcher_->isDone()) return joinLeftChunk();
    if (std::optional<Chunk> chunk = readsLeft_ ? leftReader_->next() : std::nullopt) {
        startLeftChunk(*std::move(chunk));
        return joinLeftChunk();
    }
    if (join_.description.givesUnmatchedRight()) {
        if (std::optional<Chunk> unmatched = join_.nextUnmatchedRight(*build_)) return unmatched;
    }
    matcher_.reset();
    build_.reset();
    return Chunk();
}

bool PartitionJoiner::startPartition() {
    const JoinDescription& description = join_.description;
    const BuildSide model(description, join_.left, join_.right);
    const auto givesRows = [&](const SpilledPartitions::Partition& partition) {
        if (partition.sides[SharedJoin::kLeft].empty()) return description.givesUnmatchedRight();
        return !partition.sides[SharedJoin::kRight].empty() || description.givesUnmatchedLeft();
    };
    const auto fits = [&](const SpilledPartitions::Partition& partition) {
        return !givesRows(partition) || join_.fitsOnePiece(model, partition);
    };
    batches_.clear();
    nextBatch_ = 0;
    asofRanges_ = nullptr;
    spilledMatches_.clear();
    while (std::optional<SpilledPartitions::Partition> partition = join_.partitions().take(fits, join_.streams)) {
        if (!givesRows(*partition)) continue;
        const SpilledChunks& rows = partition->sides[SharedJoin::kRight];
        if (const std::optional<AsofCondition>& asof = model.asof(); asof && !fits(*partition)) {
            cutIntoAsofBatches(rows, *asof);
        } else {
            cutIntoBatches(rows, model);
        }
        leftReader_.emplace(join_.file(), std::move(partition->sides[SharedJoin::kLeft]));
        return true;
    }
    return false;
}

/// There is at least one, even with no rows.
void PartitionJoiner::cutIntoBatches(const SpilledChunks& rows, const BuildSide& model) {
    const size_t mostBytes = pieceBytes(join_.streams);
    std::vector<SpilledChunks> batches(1);
    for (const SpilledChunk& chunk : rows.chunks()) {
        const size_t bytes = batches.back().bytes() + chunk.bytes;
        const bool isFull = model.bytesToBuild(batches.back().rows() + chunk.rows, bytes, bytes) > mostBytes;
        if (isFull && !batches.back().empty()) batches.emplace_back();
        batches.back().add(chunk);
    }
    for (SpilledChunks& batch : batches) {
        batches_.emplace_back([&join = join_, places = std::move(batch)] { return join.read(places); });
    }
}

/// Ranges of the compared value, in such an order that the first to match a left row has the nearest.
void PartitionJoiner::cutIntoAsofBatches(const SpilledChunks& rows, const AsofCondition& asof) {
    Header header = join_.right;
    header.push_back({.type = asof.right->type});
    asofRanges_ = std::make_shared<KeyRanges>(
        header, KeyRanges::Options{.owner = "JOIN", .keys = {{.column = header.back()}}, .threads = join_.streams});
    KeyRanges::Stream& stream = asofRanges_->addStream();
    Evaluator value(join_.right, {asof.right});
    SpillReader reader(join_.file(), rows);
    while (const std::optional<Chunk> chunk = reader.next()) {
        Columns columns = chunk->columns();
        columns.push_back(value.evaluate(columns, chunk->rows()).front());
        stream.add(Chunk(std::move(columns), chunk->rows()));
    }
    stream.flush();
    asofRanges_->split();

    // Ranges in memory are small, and each batch costs a pass over the left rows, so neighbours are joined.
    const size_t batchRows =
        pieceBytes(join_.streams) / BlockSize{.rows = 1, .bytes = rows.bytes() / rows.rows()}.weight();
    std::vector<std::vector<KeyRanges::Slice>> batches;
    size_t batchStart = 0;
    while (std::optional<KeyRanges::Range> range = asofRanges_->takeNext()) {
        if (batches.empty() || range->firstRow - batchStart >= batchRows) {
            batches.emplace_back();
            batchStart = range->firstRow;
        }
        batches.back().push_back(std::move(range->slices.front()));
    }
    if (asof.looksBack) std::ranges::reverse(batches);
    for (std::vector<KeyRanges::Slice>& batch : batches) {
        batches_.emplace_back([slices = std::move(batch)] mutable {
            std::vector<Chunk> chunks;
            for (KeyRanges::Slice& slice : slices) {
                const Chunk sorted = slice();
                chunks.emplace_back(Columns(sorted.columns().begin(), sorted.columns().end() - 1), sorted.rows());
            }
            return chunks;
        });
    }
}

void PartitionJoiner::startBatch() {
    BuildSide& build = build_.emplace(join_.description, join_.left, join_.right);
    build.build(batches_[nextBatch_++](), 1);
    matcher_.emplace(build, join_.left, join_.chunkRows);
    // NULL keys all fall into one partition, where they match nothing.
    readsLeft_ = std::ranges::any_of(build.indexes(), &JoinIndex::hasKeys) ||
                 (isLastBatch() && join_.description.givesUnmatchedLeft());
    leftReader_->rewind();
    leftChunkNumber_ = 0;
}

void PartitionJoiner::startLeftChunk(Chunk chunk) {
    leftChunk_ = std::move(chunk);
    if (leftChunkNumber_ < spilledMatches_.size()) {
        matched_ = PodVector<UInt8>(join_.file().read(spilledMatches_[leftChunkNumber_])[0]->values<UInt8>());
    } else {
        matched_ = PodVector<UInt8>(batches_.size() > 1 ? leftChunk_.rows() : 0, 0);
    }
    matchesBefore_ = countSet(matched_);
    matcher_->start(leftChunk_, matched_, isLastBatch());
}

Chunk PartitionJoiner::joinLeftChunk() {
    Chunk joined = join_.assembler.ofPairs(leftChunk_, build_->columns(), matcher_->next());
    if (!matcher_->isDone()) return joined;
    const size_t number = leftChunkNumber_++;
    if (!isLastBatch() && (number == spilledMatches_.size() || countSet(matched_) != matchesBefore_)) {
        spilledMatches_.resize(std::max(spilledMatches_.size(), number + 1));
        spilledMatches_[number] = join_.file().write(Chunk({Column::fixed(std::move(matched_))}, leftChunk_.rows()));
    }
    return joined;
}

}  // namespace millrace
