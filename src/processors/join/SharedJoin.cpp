#include "processors/join/SharedJoin.h"

#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"
#include "pipeline/Processor.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Of one build side.
constexpr size_t kFewRows = size_t{1} << 16;
constexpr size_t kMostRows = size_t{1} << 30;

std::vector<std::vector<size_t>> keysOfSides(const JoinDescription& join, const Header& left, const Header& right) {
    std::vector<std::vector<size_t>> sides(2);
    for (const JoinKey& key : join.keys) {
        sides[SharedJoin::kLeft].push_back(positionOf(left, key.left.id));
        sides[SharedJoin::kRight].push_back(positionOf(right, key.right.id));
    }
    return sides;
}

/// A table that is stored in the order of an integer key comes from several streams in pieces. Put back in that order,
/// its rows need no list in the index, and are fetched in sequence by left rows that have the same order.
void sortByFirstKeys(std::vector<Chunk>& chunks, const Header& header, const Field& key) {
    if (!isInteger(key.type.physical()) || key.type.isNullable()) return;
    const size_t position = positionOf(header, key.id);
    std::vector<std::pair<Value, size_t>> order;
    for (const Chunk& chunk : chunks) order.emplace_back(valueAt(*chunk[position], 0, key.type), order.size());
    std::ranges::sort(order);
    std::vector<Chunk> sorted;
    for (const auto& [first, index] : order) sorted.push_back(std::move(chunks[index]));
    chunks = std::move(sorted);
}

}  // namespace

SharedJoin::SharedJoin(JoinDescription join, Header leftInput, Header rightInput, Header joined, size_t mostRows,
                       size_t workers)
    : description(std::move(join)),
      left(std::move(leftInput)),
      right(std::move(rightInput)),
      output(std::move(joined)),
      assembler(left, right, output),
      chunkRows(mostRows),
      streams(workers),
      file_(std::make_shared<SpillFile>("JOIN")),
      rightChunks_(file_, SpillKind::Join),
      partitions_(*file_, keysOfSides(description, left, right)) {}

void SharedJoin::addRight(const Chunk& chunk) {
    for (Chunk& piece : cutByFlatSize(chunk, pieceBytes(streams) / 2)) {
        rightFlatBytes_ += flatByteSize(piece);
        const size_t rows = piece.rows();
        Columns columns = piece.takeColumns();
        // The dictionary of a few rows may be far larger than they are.
        for (ColumnPtr& column : columns) {
            if (column->isCoded() && column->dictionary()->size() > rows) column = flatten(column);
        }
        rightChunks_.add(Chunk(std::move(columns), rows));
    }
}

bool SharedJoin::finishRight(BuildSide& build, size_t rightStreams, size_t threads) {
    const size_t held = rightChunks_.pin();
    const size_t rows = rightChunks_.rows();
    const size_t needed =
        build.bytesToBuild(rows, rightFlatBytes_, file_->isUsed() ? std::max<size_t>(held, rightFlatBytes_) : held);
    std::optional<MemoryGrant> grant;
    if (rows <= kMostRows) grant = MemoryGrant::request(SpillKind::Join, held, needed - held);
    if (!grant && needed > pieceBytes(threads)) {
        // The rows of a single stream keep their order, which decides an ANY join.
        partitionRight(std::min(rightStreams, threads));
        buildResident(build, threads);
        isSpilled_ = true;
        wakeStreams();
        return false;
    }
    std::vector<Chunk> chunks(rightChunks_.size());
    for (size_t i = 0; i < chunks.size(); ++i) chunks[i] = rightChunks_.take(i);
    // Streams race for the rows of a large input, so these have no order to keep.
    if (rightStreams > 1 && rows > kFewRows && !description.keys.empty()) {
        sortByFirstKeys(chunks, right, description.keys.front().right);
    }
    build.build(std::move(chunks), threads, std::move(grant));
    return true;
}

void SharedJoin::partitionRight(size_t writers) {
    const size_t chunks = rightChunks_.size();
    parallelFor(writers, writers, [&](size_t index) {
        SpilledPartitions::Writer writer(partitions_, kRight, writers);
        for (size_t i = chunks * index / writers; i < chunks * (index + 1) / writers; ++i) {
            writeToPartitions(rightChunks_.take(i), writer, writers);
        }
        writer.flush();
    });
}

void SharedJoin::buildResident(BuildSide& build, size_t threads) {
    resident_ = partitions_.find([&](const SpilledPartitions::Partition& partition) {
        return !partition.sides[kRight].empty() && fitsOnePiece(build, partition);
    });
    if (resident_) build.build(read(partitions_.drain(*resident_, kRight)), threads);
}

SpilledChunks SharedJoin::takeResidentLeftRows() {
    return resident_ ? partitions_.drain(*resident_, kLeft) : SpilledChunks();
}

std::vector<Chunk> SharedJoin::read(const SpilledChunks& places) const {
    std::vector<Chunk> chunks;
    for (const SpilledChunk& place : places.chunks()) chunks.push_back(file_->read(place));
    return chunks;
}

bool SharedJoin::fitsOnePiece(const BuildSide& model, const SpilledPartitions::Partition& partition) const {
    const SpilledChunks& rows = partition.sides[kRight];
    return model.bytesToBuild(rows.rows(), rows.bytes(), rows.bytes()) <= pieceBytes(streams);
}

std::optional<Chunk> SharedJoin::nextUnmatchedRight(BuildSide& build) const {
    return build.takeUnusedRows(chunkRows).transform(
        [&](const PodVector<UInt32>& rows) { return assembler.ofRightOnly(build.columns(), rows); });
}

void SharedJoin::enrol(Processor& stream) {
    leftStreams_.push_back(&stream);
    ++openStreams_;
}

void SharedJoin::endLeftStream() {
    if (--openStreams_ == 0 && isSpilled_) wakeStreams();
}

void SharedJoin::wakeStreams() {
    for (Processor* stream : leftStreams_) stream->wake();
}

void writeToPartitions(const Chunk& chunk, SpilledPartitions::Writer& writer, size_t writers) {
    for (Chunk& rows : cutByFlatSize(chunk, pieceBytes(writers) / 2)) writer.add(std::move(rows));
}

}  // namespace millrace
