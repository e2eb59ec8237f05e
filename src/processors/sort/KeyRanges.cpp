#include "processors/sort/KeyRanges.h"

#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"
#include "columns/FlatSize.h"

namespace millrace {
namespace {

constexpr size_t kBlockRows = size_t{1} << 16;
constexpr size_t kBlockWeight = size_t{32} << 20;
constexpr size_t kRangeRows = size_t{1} << 15;
/// With more ranges, a block's share of each is too short to copy quickly.
constexpr size_t kMostRanges = 2048;
/// Likewise on disk, though a split makes at least kLeastFanOut ranges if it has to.
constexpr size_t kLeastPieceBytes = size_t{16} << 10;
constexpr size_t kLeastFanOut = 16;

/// What `readers` threads may need at once.
size_t heaviestRanges(const DealtRows& dealt, size_t readers) {
    std::vector<size_t> weights;
    for (size_t range = 0; range < dealt.rangeCount(); ++range) weights.push_back(dealt.sizeOf(range).weight());
    std::ranges::sort(weights, std::greater());
    return std::ranges::fold_left(std::views::take(weights, static_cast<Int64>(readers)), size_t{0}, std::plus());
}

}  // namespace

KeyRanges::KeyRanges(Header header, Options options)
    : header_(std::move(header)), options_(std::move(options)), file_(std::make_shared<SpillFile>(options_.owner)) {}

KeyRanges::Stream::Stream(const KeyRanges& ranges)
    : mostWeight_(std::min(kBlockWeight, pieceBytes(ranges.options_.threads) / 2)),
      blocks_(ranges.file_, SpillKind::Sort) {}

void KeyRanges::Stream::add(const Chunk& chunk) {
    for (Chunk& rows : cutByFlatSize(chunk, mostWeight_ / 4)) {
        // Codes keep their dictionary alive while they wait.
        const BlockSize size{.rows = rows.rows(), .bytes = std::max(flatByteSize(rows), rows.byteSize() / 4)};
        if ((pendingSize_ + size).weight() > mostWeight_) flush();
        pending_.push_back(std::move(rows));
        pendingSize_ = pendingSize_ + size;
        if (pendingSize_.rows >= kBlockRows || pendingSize_.weight() >= mostWeight_) flush();
    }
}

void KeyRanges::Stream::flush() {
    if (pending_.empty()) return;
    Chunk block(flatten(concatenateChunks(std::exchange(pending_, {})).takeColumns()),
                std::exchange(pendingSize_, {}).rows);
    sizes_.push_back(BlockSize::of(block));
    blocks_.add(std::move(block));
}

SinkPtr KeyRanges::makeSink(std::string name) {
    const std::shared_ptr<Stream> stream(shared_from_this(), &addStream());
    return millrace::makeSink(
        std::move(name), header_, [stream](const Chunk& chunk) { stream->add(chunk); }, [stream] { stream->flush(); });
}

BlockList KeyRanges::pinBlocks(size_t& heldBytes) {
    BlockList list;
    std::vector<std::pair<SpillableChunks*, size_t>> places;
    for (Stream& stream : streams_) {
        heldBytes += stream.blocks_.pin();
        list.sizes.append_range(stream.sizes_);
        for (size_t i = 0; i < stream.sizes_.size(); ++i) places.emplace_back(&stream.blocks_, i);
    }
    list.read = [places = std::move(places)](size_t block, bool isLastRead) {
        const auto [blocks, index] = places[block];
        return isLastRead ? blocks->take(index) : blocks->read(index);
    };
    return list;
}

void KeyRanges::split() {
    size_t heldBytes = 0;
    BlockList blocks = pinBlocks(heldBytes);
    if (blocks.sizes.empty() || splitInMemory(blocks, heldBytes)) return;
    if (options_.keys.empty()) {
        splitTies(std::move(blocks), Level::Ranges);
    } else {
        splitOnDisk(blocks, Level::Ranges);
    }
}

bool KeyRanges::splitInMemory(BlockList& blocks, size_t heldBytes) {
    const BlockSize total = blocks.total();
    const size_t wanted = options_.keys.empty() ? 1 : std::clamp<size_t>(total.rows / kRangeRows, 1, kMostRanges);
    const bool needsGrant = total.weight() > pieceBytes(options_.readers);
    const auto grant = std::make_shared<std::optional<MemoryGrant>>();
    const auto mayWorkWith = [&](size_t weight) {
        if (!needsGrant) return true;
        grant->reset();
        *grant =
            MemoryGrant::request(SpillKind::Sort, heldBytes, total.bytes - std::min(total.bytes, heldBytes) + weight);
        return grant->has_value();
    };
    if (!mayWorkWith(total.weight() / wanted * std::min(wanted, options_.threads))) return false;
    if (wanted == 1) {
        addSlice(Level::Ranges, total.rows, [blocks, grant] { return blocks.take(0, blocks.sizes.size()); });
        return true;
    }

    const auto dealt = std::make_shared<DealtRows>(
        header_, options_.keys, blocks,
        DealtRows::Options{.wantedRanges = wanted,
                           .threads = options_.threads,
                           .isLazy = std::min(options_.limit, total.rows) < options_.skipped + (total.rows / 3)});
    heldBytes = total.bytes;
    // Skew may have made some range far larger than was thought.
    if (!mayWorkWith(heaviestRanges(*dealt, options_.readers))) {
        blocks = dealt->takeBlocks();
        return false;
    }
    for (size_t range = 0; range < dealt->rangeCount(); ++range) {
        const size_t rows = dealt->sizeOf(range).rows;
        addSlice(Level::Ranges, rows, [dealt, grant, range, rows, isSkipped = rows_ + rows <= options_.skipped] {
            return isSkipped ? dealt->copiesOfAnyRow(rows) : dealt->read(range);
        });
    }
    return true;
}

void KeyRanges::splitOnDisk(const BlockList& blocks, Level level) {
    const BlockSize total = blocks.total();
    const size_t dealtWeight = std::min(pieceBytes(options_.threads), 2 * kBlockWeight);
    const size_t mostWeight = pieceBytes(options_.readers);
    const size_t fanOut =
        std::max(dealtWeight / divideRoundingUp(total.weight(), total.bytes + 1) / kLeastPieceBytes, kLeastFanOut);
    const size_t wanted = std::min(std::max(2 + (2 * total.weight() / mostWeight), total.rows / kRangeRows), fanOut);
    const auto dealt = std::make_shared<const DealtRows>(
        header_, level == Level::Ranges ? options_.keys : *options_.sliceKeys, blocks,
        DealtRows::Options{
            .wantedRanges = wanted, .threads = options_.threads, .file = file_.get(), .mostWeight = dealtWeight});
    for (size_t range = 0; range < dealt->rangeCount() && rows_ < options_.limit; ++range) {
        const BlockSize size = dealt->sizeOf(range);
        if (size.weight() <= mostWeight) {
            addSlice(level, size.rows, [dealt, range] { return dealt->read(range); });
        } else if (dealt->isTied(range)) {
            splitTies(dealt->blocksOf(range), level);
        } else {
            splitOnDisk(dealt->blocksOf(range), level);
        }
    }
}

void KeyRanges::splitTies(BlockList blocks, Level level) {
    if (level == Level::Ranges && options_.sliceKeys) {
        startRange();
        level = Level::Slices;
        if (!options_.sliceKeys->empty()) return splitOnDisk(blocks, level);
    }
    const auto list = std::make_shared<const BlockList>(std::move(blocks));
    const std::vector<size_t> runs = list->runs(pieceBytes(options_.readers));
    for (const auto [begin, end] : std::views::pairwise(runs)) {
        size_t rows = 0;
        for (size_t block = begin; block < end; ++block) rows += list->sizes[block].rows;
        addSlice(level, rows, [list, begin, end] { return list->take(begin, end); });
    }
}

void KeyRanges::addSlice(Level level, size_t rows, Slice slice) {
    if (rows == 0 || rows_ >= options_.limit) return;
    if (level == Level::Ranges) startRange();
    ranges_.back().slices.push_back(std::move(slice));
    rows_ += rows;
}

std::optional<KeyRanges::Range> KeyRanges::takeNext() {
    const size_t number = next_++;
    if (number >= ranges_.size()) return std::nullopt;
    return std::move(ranges_[number]);
}

}  // namespace millrace
