#include "processors/window/Windowing.h"

#include "columns/ColumnOperations.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/sort/ChunkCutter.h"
#include "processors/sort/KeyRanges.h"
#include "processors/sort/SortPermutation.h"
#include "processors/window/PagedPartition.h"

namespace millrace {
namespace {

/// Takes whichever range of partitions is next, sorts it and computes the calls.
class WindowSource final : public Source {
public:
    WindowSource(const Header& header, std::shared_ptr<KeyRanges> ranges, Window window, size_t chunkRows,
                 size_t streams, size_t threads)
        : Source(header),
          ranges_(std::move(ranges)),
          window_(std::move(window)),
          chunkRows_(chunkRows),
          streams_(streams),
          threads_(threads) {}
    std::string name() const override { return "WindowSource"; }

private:
    std::optional<Chunk> generate() override {
        if (computed_.isDone()) {
            if (paged_ && paged_->isDone()) paged_.reset();
            std::optional<Chunk> rows = paged_ ? paged_->computeNextPage() : computeNextRange();
            if (!rows) return std::nullopt;
            computed_ = ChunkCutter(*std::move(rows));
        }
        return computed_.next(chunkRows_);
    }

    /// Of a range that comes in slices, only the first page.
    std::optional<Chunk> computeNextRange() {
        std::optional<KeyRanges::Range> range = ranges_->takeNext();
        if (!range) return std::nullopt;
        if (range->slices.size() == 1) {
            const Chunk rows = sort(range->slices.front()());
            return SortedPartitions(header(), rows, window_).compute();
        }
        paged_.emplace(header(), window_, ranges_->file(), pieceBytes(streams_));
        for (KeyRanges::Slice& slice : range->slices) paged_->append(sort(slice()));
        return paged_->computeNextPage();
    }

    Chunk sort(Chunk rows) const {
        SortDescription keys = window_.partitionBy;
        keys.insert(keys.end(), window_.orderBy.begin(), window_.orderBy.end());
        const PodVector<UInt32> order = sortPermutation(header(), rows.columns(), rows.rows(), keys, threads_);
        if (std::ranges::is_sorted(order)) return rows;
        return {take(rows.takeColumns(), order), order.size()};
    }

    std::shared_ptr<KeyRanges> ranges_;
    Window window_;
    size_t chunkRows_;
    size_t streams_;
    size_t threads_;
    std::optional<PagedPartition> paged_;
    ChunkCutter computed_;
};

}  // namespace

void addWindow(QueryPipelineBuilder& pipeline, const Window& window, size_t chunkRows) {
    Header output = pipeline.header();
    for (const WindowCall& call : window.calls) {
        checkFrame(call.frame, window.orderBy);
        output.push_back(call.result);
    }
    const size_t threads = pipeline.maxThreads();
    const size_t streams = window.partitionBy.empty() ? 1 : threads;
    const auto ranges = std::make_shared<KeyRanges>(pipeline.header(), KeyRanges::Options{.owner = "a window",
                                                                                          .keys = window.partitionBy,
                                                                                          .sliceKeys = window.orderBy,
                                                                                          .threads = threads,
                                                                                          .readers = streams});
    Sources sources;
    for (size_t i = 0; i < streams; ++i) {
        sources.push_back(
            std::make_unique<WindowSource>(output, ranges, window, chunkRows, streams, threads / streams));
    }
    pipeline.addBarrier([&](const Header& /*header*/) { return ranges->makeSink("PartitioningTransform"); },
                        [ranges] { ranges->split(); }, std::move(sources));
}

}  // namespace millrace
