#include "Assembly.h"
#include "ParquetFile.h"
#include "formats/columnar/ColumnarFile.h"

namespace millrace::pq {
namespace {

/// Fetches the chunks of a row group of a remote file, each together with those wanted that lie near it.
class ChunkFetcher {
public:
    ChunkFetcher(const ParquetFile& file, std::vector<Extent> wanted) : file_(file) {
        // A request takes about as long as this many bytes do.
        constexpr size_t kLargestGap = 256 << 10;
        constexpr size_t kLargestRequest = 16 << 20;
        std::ranges::sort(wanted, {}, &Extent::offset);
        for (const Extent chunk : wanted) {
            Extent* last = requests_.empty() ? nullptr : &requests_.back().extent;
            if (last == nullptr || chunk.offset > last->end() + kLargestGap ||
                chunk.end() > last->offset + kLargestRequest) {
                requests_.push_back({.extent = chunk});
            } else {
                last->size = std::max(last->size, chunk.end() - last->offset);
            }
        }
    }

    Buffer fetch(Extent chunk) {
        Request& request = *std::ranges::find_if(requests_, [&](const Request& each) {
            return each.extent.offset <= chunk.offset && chunk.end() <= each.extent.end();
        });
        if (request.bytes.size() == 0) request.bytes = file_.read(request.extent);
        return request.bytes.slice(chunk.offset - request.extent.offset, chunk.size);
    }

private:
    struct Request {
        Extent extent;
        Buffer bytes;
    };

    const ParquetFile& file_;
    std::vector<Request> requests_;
};

/// Consecutive rows of one row group.
struct Stretch {
    size_t rowGroup = 0;
    size_t begin = 0;
    size_t end = 0;
};

class StretchPiece final : public StoredPiece {
public:
    StretchPiece(const ParquetFile& file, std::span<const size_t> selected, Stretch stretch)
        : file_(file), selected_(selected), stretch_(stretch), batchStart_(stretch.begin) {}

    ValueRange range(size_t column) override { return indexOf(node(column).firstLeaf).range(); }

    size_t nextBatch(size_t limit) override {
        batchStart_ += batchRows_;
        return batchRows_ = std::min(limit, stretch_.end - batchStart_);
    }

    ValueRange batchRange(size_t column) override {
        return indexOf(node(column).firstLeaf).range(batchStart_, batchRows_);
    }

    ColumnPtr column(size_t column) override {
        const Node& root = node(column);
        std::vector<LeafBatch> batches;
        for (size_t leaf = root.firstLeaf; leaf < root.endLeaf; ++leaf) {
            LeafReader& reader = readerOf(leaf);
            if (reader.row() != batchStart_) reader.skipTo(batchStart_, indexOf(leaf).pageLocations());
            batches.push_back(reader.read(batchRows_));
        }
        return assemble(root, batches, batchRows_);
    }

private:
    const Node& node(size_t column) const { return file_.schema().columns[column]; }
    ChunkIndex& indexOf(size_t leaf) {
        return indexes_.try_emplace(leaf, file_, stretch_.rowGroup, leaf).first->second;
    }

    LeafReader& readerOf(size_t leaf) {
        if (const auto found = readers_.find(leaf); found != readers_.end()) return found->second;
        const ColumnChunk& chunk = indexOf(leaf).chunk();
        PageStream pages = file_.pages(leaf, chunk, file_.isRemote() ? fetcher().fetch(chunk.pages) : Buffer());
        return readers_.try_emplace(leaf, file_.schema().leaves[leaf], std::move(pages)).first->second;
    }

    ChunkFetcher& fetcher() {
        if (fetcher_) return *fetcher_;
        std::vector<Extent> wanted;
        for (const size_t column : selected_) {
            for (size_t leaf = node(column).firstLeaf; leaf < node(column).endLeaf; ++leaf) {
                wanted.push_back(indexOf(leaf).chunk().pages);
            }
        }
        return fetcher_.emplace(file_, std::move(wanted));
    }

    const ParquetFile& file_;
    std::span<const size_t> selected_;
    Stretch stretch_;
    size_t batchStart_;
    size_t batchRows_ = 0;
    /// By leaf.
    std::unordered_map<size_t, ChunkIndex> indexes_;
    std::unordered_map<size_t, LeafReader> readers_;
    std::optional<ChunkFetcher> fetcher_;
};

class ParquetReader final : public ColumnarFile {
public:
    ParquetReader(const ByteSourcePtr& source, const Settings& settings) : file_(source, settings) {
        // Row groups that are too few for the threads are split. Each part decodes the dictionaries again.
        constexpr size_t kLeastPartRows = 16 * kChunkRows;
        const size_t threads = file_.isRemote() ? 1 : settings.number("max_threads");
        for (size_t group = 0; group < file_.rowGroups(); ++group) {
            const size_t rows = file_.rowsIn(group);
            const size_t parts =
                std::max<size_t>(std::min(threads * 2 / file_.rowGroups(), threads > 1 ? rows / kLeastPartRows : 1), 1);
            const size_t step = divideRoundingUp(divideRoundingUp(rows, parts), kChunkRows) * kChunkRows;
            for (size_t begin = 0; begin < rows; begin += step) {
                stretches_.push_back({.rowGroup = group, .begin = begin, .end = std::min(begin + step, rows)});
            }
            rows_ += rows;
        }
    }

    std::vector<StoredColumn> columns() const override {
        std::vector<StoredColumn> columns;
        for (const Node& node : file_.schema().columns) columns.emplace_back(node.name, node.type, node.unsupported);
        return columns;
    }

    void select(std::vector<size_t> columns) override { selected_ = std::move(columns); }

    std::unique_ptr<StoredPiece> nextPiece() override {
        const size_t index = next_++;
        return index < stretches_.size() ? std::make_unique<StretchPiece>(file_, selected_, stretches_[index])
                                         : nullptr;
    }
    size_t parallelism() const override { return stretches_.size(); }
    std::optional<size_t> rowCount() const override { return rows_; }

private:
    ParquetFile file_;
    std::vector<Stretch> stretches_;
    size_t rows_ = 0;
    std::vector<size_t> selected_;
    std::atomic<size_t> next_ = 0;
};

std::unique_ptr<ColumnarFile> open(const ByteSourcePtr& source, const Settings& settings, bool /*willRead*/) {
    return std::make_unique<ParquetReader>(source, settings);
}

}  // namespace

extern "C" const FormatDefinition kParquetInput = columnarInput({.name = "parquet", .open = open});

}  // namespace millrace::pq
