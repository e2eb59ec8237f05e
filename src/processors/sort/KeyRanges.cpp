#include "processors/sort/KeyRanges.h"

#include "base/ThreadPool.h"
#include "columns/ColumnBuilder.h"
#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"
#include "processors/sort/SortColumns.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {
namespace {

constexpr size_t kBlockRows = size_t{1} << 16;
constexpr size_t kBlockBytes = size_t{8} << 20;
constexpr size_t kRangeRows = size_t{1} << 15;
/// With more ranges, a block's share of each is too short to copy quickly.
constexpr size_t kMaxRanges = 2048;
constexpr size_t kSamplesPerRange = 16;

/// For each word, how many of `sorted` are less. Its size is a power of two, and no word is above its last.
void countLess(std::span<const UInt64> sorted, std::span<const UInt64> words, UInt32* counts) {
    // Several searches at once hide the latency of each step. Both arrays are padded, so there is no tail.
    constexpr size_t kLanes = kPadding / sizeof(UInt64);
    for (size_t first = 0; first < words.size(); first += kLanes) {
        const UInt64* word = words.data() + first;
        std::array<size_t, kLanes> below{};
        for (size_t step = sorted.size() / 2; step != 0; step /= 2) {
#pragma clang loop unroll(full)
            for (size_t lane = 0; lane < kLanes; ++lane) {
                below[lane] += __builtin_unpredictable(sorted[below[lane] + step - 1] < word[lane]) ? step : 0;
            }
        }
        std::ranges::copy(below, counts + first);
    }
}

/// The last key of each range but the last.
class Splitters {
public:
    explicit Splitters(SortColumns keys)
        : keys_(std::move(keys)), first_(keys_.prefixes()), second_(keys_.prefixes(64)) {
        for (size_t i = 0; i < keys_.rows(); ++i) {
            tiesEnd_.push_back(std::ranges::upper_bound(first_, first_[i]) - first_.begin());
        }
        tiesEnd_.push_back(keys_.rows());
        first_.resize(std::bit_ceil(first_.size() + 1), ~UInt64{0});
    }

    size_t rangeCount() const { return keys_.rows() + 1; }

    /// For each row, how many splitters come before it. Whole keys are compared only if 128 bits do not decide.
    PodVector<UInt32> rangesOf(const SortColumns& rows) const {
        const PodVector<UInt64> first = rows.prefixes();
        PodVector<UInt64> second;
        PodVector<UInt32> ranges(rows.rows());
        countLess(first_, first, ranges.data());
        for (size_t row = 0; row < first.size(); ++row) {
            UInt32& range = ranges[row];
            if (first_[range] != first[row]) continue;
            if (second.empty()) second = rows.prefixes(64);
            for (size_t count = tiesEnd_[range] - range; count != 0; count /= 2) {
                const size_t middle = range + (count / 2);
                bool isBefore = second_[middle] < second[row];
                if (second_[middle] == second[row]) [[unlikely]]
                    isBefore = keys_.compare(middle, rows, row) < 0;
                range += __builtin_unpredictable(isBefore) ? count - (count / 2) : 0;
            }
        }
        return ranges;
    }

private:
    SortColumns keys_;
    PodVector<UInt64> first_;
    PodVector<UInt64> second_;
    /// Where the splitters that share each one's first prefix end.
    PodVector<UInt32> tiesEnd_;
};

}  // namespace

void KeyRanges::Stream::add(Chunk chunk) {
    pendingRows += chunk.rows();
    pendingBytes += chunk.byteSize();
    pending.push_back(std::move(chunk));
    if (pendingRows >= kBlockRows || pendingBytes >= kBlockBytes) seal();
}

void KeyRanges::Stream::seal() {
    if (pending.empty()) return;
    Columns columns = flatten(concatenateChunks(std::exchange(pending, {})).takeColumns());
    blocks.push_back({.rows = Chunk(std::move(columns), pendingRows)});
    pendingRows = pendingBytes = 0;
}

SinkPtr KeyRanges::makeSink(std::string name) {
    const std::shared_ptr<Stream> stream(shared_from_this(), &streams_.emplace_back());
    return millrace::makeSink(
        std::move(name), header_, [stream](Chunk chunk) { stream->add(std::move(chunk)); },
        [stream] { stream->seal(); });
}

void KeyRanges::split(size_t threads) {
    size_t rows = 0;
    for (Stream& stream : streams_) {
        for (Block& block : std::exchange(stream.blocks, {})) {
            rows += block.rows.rows();
            blocks_.push_back(std::move(block));
        }
    }
    if (keys_.empty() || rows < 2 * kRangeRows) {
        for (Block& block : blocks_) block.starts.append({{0, static_cast<UInt32>(block.rows.rows())}});
        firstRows_ = {0, rows};
        return;
    }

    const Splitters splitters(chooseSplitters(rows, std::min(rows / kRangeRows, kMaxRanges)));
    parallelFor(blocks_.size(), threads, [&](size_t index) {
        Block& block = blocks_[index];
        const SortColumns keys(keys_, keysOf(header_, block.rows.columns(), keys_), block.rows.rows());
        deal(block, splitters.rangesOf(keys), splitters.rangeCount());
    });
    firstRows_.resize(splitters.rangeCount() + 1);
    for (const Block& block : blocks_) {
        std::ranges::transform(firstRows_, block.starts, firstRows_.begin(), std::plus());
    }
}

SortColumns KeyRanges::chooseSplitters(size_t rows, size_t ranges) const {
    constexpr UInt64 kScramble = 0x9E3779B97F4A7C15;
    const size_t count = ranges * kSamplesPerRange;
    const size_t stride = rows / count;
    std::vector<Chunk> samples;
    size_t taken = 0;
    size_t firstRow = 0;
    for (const Block& block : blocks_) {
        PodVector<UInt32> positions;
        for (; taken < count; ++taken) {
            // A fixed stride could fall in step with a pattern in the rows.
            const size_t row = (taken * stride) + (((taken * kScramble) >> 32) % stride) - firstRow;
            if (row >= block.rows.rows()) break;
            positions.push_back(row);
        }
        samples.emplace_back(take(keysOf(header_, block.rows.columns(), keys_), positions), positions.size());
        firstRow += block.rows.rows();
    }

    const Columns columns = concatenateChunks(std::move(samples)).takeColumns();
    const SortColumns keys(keys_, columns, count);
    const PodVector<UInt32> order = sortPermutation(keys, count);
    PodVector<UInt32> chosen;
    for (size_t rank = kSamplesPerRange; rank < count; rank += kSamplesPerRange) {
        if (chosen.empty() || keys.compare(chosen.back(), keys, order[rank]) != 0) chosen.push_back(order[rank]);
    }
    return {keys_, take(columns, chosen), chosen.size()};
}

void KeyRanges::deal(Block& block, Rows ranges, size_t rangeCount) {
    const size_t rows = ranges.size();
    PodVector<UInt32> starts(rangeCount + 1, 0);
    for (const UInt32 range : ranges) ++starts[range + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    if (!std::ranges::is_sorted(ranges)) {
        PodVector<UInt32> ends{Rows(starts)};
        PodVector<UInt32> order(rows);
        for (size_t row = 0; row < rows; ++row) order[ends[ranges[row]]++] = row;
        block.rows = Chunk(take(block.rows.takeColumns(), order), rows);
    }
    block.starts = std::move(starts);
}

std::optional<KeyRanges::Range> KeyRanges::takeNext(size_t limit) {
    const size_t number = next_++;
    if (blocks_.empty() || number + 1 >= firstRows_.size() || firstRows_[number] >= limit) return std::nullopt;
    const size_t rows = firstRows_[number + 1] - firstRows_[number];
    if (blocks_.size() == 1 && firstRows_.size() == 2) return Range{.rows = std::move(blocks_.front().rows)};

    Columns columns;
    for (size_t i = 0; i < header_.size(); ++i) {
        ColumnBuilder builder(header_[i].type);
        builder.reserve(rows);
        for (const Block& block : blocks_) {
            builder.append(*block.rows[i], block.starts[number], block.starts[number + 1] - block.starts[number]);
        }
        columns.push_back(builder.finish());
    }
    return Range{.number = number, .firstRow = firstRows_[number], .rows = Chunk(std::move(columns), rows)};
}

}  // namespace millrace
