#include "processors/sort/DealtRows.h"

#include <numeric>

#include "base/Cancellation.h"
#include "base/ThreadPool.h"
#include "columns/ChunkOperations.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

constexpr size_t kSamplesPerRange = 16;
/// Of blocks that are on disk, no more than about this many are read for samples.
constexpr size_t kMostSampledBlocks = 128;

/// From rows that are spread evenly over every `blockStride`th block.
Splitters chooseSplitters(const Header& header, const SortDescription& keys, const BlockList& input, size_t ranges,
                          size_t blockStride, size_t threads) {
    constexpr UInt64 kScramble = 0x9E3779B97F4A7C15;
    size_t rows = 0;
    for (size_t block = 0; block < input.sizes.size(); block += blockStride) rows += input.sizes[block].rows;
    const size_t count = std::min(ranges * kSamplesPerRange, rows);
    std::vector<std::pair<size_t, PodVector<UInt32>>> chosen;
    size_t taken = 0;
    size_t firstRow = 0;
    for (size_t block = 0; block < input.sizes.size(); block += blockStride) {
        PodVector<UInt32> positions;
        for (; taken < count; ++taken) {
            // A fixed stride could fall in step with a pattern in the rows.
            const size_t row = (taken * rows / count) + (((taken * kScramble) >> 32) % (rows / count)) - firstRow;
            if (row >= input.sizes[block].rows) break;
            positions.push_back(row);
        }
        firstRow += input.sizes[block].rows;
        if (!positions.empty()) chosen.emplace_back(block, std::move(positions));
    }
    std::vector<Chunk> samples(chosen.size());
    parallelFor(chosen.size(), threads, [&](size_t i) {
        const auto& [block, positions] = chosen[i];
        const Chunk sampled = input.read(block, false);
        samples[i] = Chunk(flatten(take(keysOf(header, sampled.columns(), keys), positions)), positions.size());
    });
    return {keys, concatenateChunks(std::move(samples)).columns(), count, ranges};
}

}  // namespace

BlockSize BlockList::total() const { return std::accumulate(sizes.begin(), sizes.end(), BlockSize()); }

std::vector<size_t> BlockList::runs(size_t mostWeight) const {
    std::vector<size_t> starts;
    size_t weight = 0;
    for (size_t block = 0; block < sizes.size(); ++block) {
        weight += sizes[block].weight();
        if (block != 0 && weight <= mostWeight) continue;
        starts.push_back(block);
        weight = sizes[block].weight();
    }
    starts.push_back(sizes.size());
    return starts;
}

Chunk BlockList::take(size_t begin, size_t end) const {
    checkCancelled();
    std::vector<Chunk> blocks;
    for (size_t block = begin; block < end; ++block) blocks.push_back(read(block, true));
    const Chunk all = concatenateChunks(std::move(blocks));
    return {flatten(all.columns()), all.rows()};
}

DealtRows::DealtRows(const Header& header, const SortDescription& keys, const BlockList& input, const Options& options)
    : header_(header),
      keys_(keys),
      file_(options.file),
      splitters_(chooseSplitters(header, keys, input, options.wantedRanges,
                                 file_ ? divideRoundingUp(input.sizes.size(), kMostSampledBlocks) : 1,
                                 options.threads)),
      sizes_(splitters_.rangeCount()) {
    // Blocks that go to disk are first joined, so that each range's piece is worth a read.
    const std::vector<size_t> runs = input.runs(options.mostWeight);
    blocks_.resize(runs.size() - 1);
    parallelFor(blocks_.size(), options.threads, [&](size_t i) {
        blocks_[i] = deal(input.take(runs[i], runs[i + 1]), options.isLazy);
        if (file_) spill(blocks_[i]);
    });
    for (const Block& block : blocks_) {
        const size_t rowBytes = divideRoundingUp(block.rows.byteSize(), block.starts.back());
        for (size_t range = 0; range < sizes_.size(); ++range) {
            const size_t rows = block.starts[range + 1] - block.starts[range];
            sizes_[range].rows += rows;
            sizes_[range].bytes += file_ ? block.pieces[range].bytes : rows * rowBytes;
        }
    }
}

DealtRows::Block DealtRows::deal(Chunk rows, bool isLazy) const {
    const size_t count = rows.rows();
    const PodVector<UInt32> ranges =
        splitters_.rangesOf(SortColumns(keys_, keysOf(header_, rows.columns(), keys_), count));
    PodVector<UInt32> starts(rangeCount() + 1, 0);
    for (const UInt32 range : ranges) ++starts[range + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    if (!std::ranges::is_sorted(ranges)) {
        PodVector<UInt32> ends{Rows(starts)};
        PodVector<UInt32> order(count);
        for (size_t row = 0; row < count; ++row) order[ends[ranges[row]]++] = row;
        if (isLazy) return {.starts = std::move(starts), .rows = std::move(rows), .order = std::move(order)};
        rows = Chunk(take(rows.takeColumns(), order), count);
    }
    return {.starts = std::move(starts), .rows = std::move(rows)};
}

void DealtRows::spill(Block& block) const {
    const Columns columns = block.rows.takeColumns();
    std::vector<Chunk> pieces;
    for (const auto [begin, end] : std::views::pairwise(block.starts)) {
        if (begin != end) pieces.emplace_back(slice(columns, begin, end - begin), end - begin);
    }
    const std::vector<SpilledChunk> written = file_->write(pieces);
    auto next = written.begin();
    for (const auto [begin, end] : std::views::pairwise(block.starts)) {
        block.pieces.push_back(begin != end ? *next++ : SpilledChunk());
    }
}

Chunk DealtRows::read(size_t range) const {
    if (file_) {
        const BlockList pieces = blocksOf(range);
        return pieces.take(0, pieces.sizes.size());
    }
    Columns columns;
    for (size_t i = 0; i < header_.size(); ++i) {
        ColumnBuilder builder(header_[i].type);
        builder.reserve(sizes_[range].rows);
        for (const Block& block : blocks_) {
            const size_t begin = block.starts[range];
            const size_t count = block.starts[range + 1] - begin;
            if (block.order.empty()) {
                builder.append(*block.rows[i], begin, count);
            } else {
                builder.append(*block.rows[i], Rows(block.order).subspan(begin, count));
            }
        }
        columns.push_back(builder.finish());
    }
    return {std::move(columns), sizes_[range].rows};
}

Chunk DealtRows::copiesOfAnyRow(size_t count) const {
    Columns columns = slice(blocks_.front().rows.columns(), 0, 1);
    for (ColumnPtr& column : columns) column = Column::constant(column, count);
    return {std::move(columns), count};
}

BlockList DealtRows::blocksOf(size_t range) const {
    BlockList list;
    std::vector<SpilledChunk> pieces;
    for (const Block& block : blocks_) {
        const SpilledChunk& piece = block.pieces[range];
        if (piece.rows == 0) continue;
        pieces.push_back(piece);
        list.sizes.push_back({.rows = piece.rows, .bytes = piece.bytes});
    }
    list.read = [file = file_, pieces = std::move(pieces)](size_t index, bool /*isLastRead*/) {
        return file->read(pieces[index]);
    };
    return list;
}

BlockList DealtRows::takeBlocks() {
    BlockList list;
    for (const Block& block : blocks_) list.sizes.push_back(BlockSize::of(block.rows));
    list.read = [blocks = std::make_shared<std::vector<Block>>(std::move(blocks_))](size_t index, bool isLastRead) {
        Chunk& rows = (*blocks)[index].rows;
        return isLastRead ? std::move(rows) : Chunk(rows.columns(), rows.rows());
    };
    return list;
}

}  // namespace millrace
