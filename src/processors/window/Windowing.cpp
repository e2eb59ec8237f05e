#include "processors/window/Windowing.h"

#include "columns/ColumnOperations.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/sort/ChunkCutter.h"
#include "processors/sort/KeyRanges.h"
#include "processors/sort/SortPermutation.h"
#include "processors/window/FrameAggregation.h"

namespace millrace {
namespace {

/// Takes whichever range of partitions is next, sorts it and computes the calls.
class WindowSource final : public Source {
public:
    WindowSource(const Header& header, std::shared_ptr<KeyRanges> ranges, Window window, size_t chunkRows,
                 size_t threads)
        : Source(header),
          ranges_(std::move(ranges)),
          window_(std::move(window)),
          chunkRows_(chunkRows),
          threads_(threads) {}
    std::string name() const override { return "WindowSource"; }

private:
    std::optional<Chunk> generate() override {
        if (computed_.isDone()) {
            std::optional<KeyRanges::Range> range = ranges_->takeNext();
            if (!range) return std::nullopt;
            if (range->rows.rows() == 0) return Chunk();
            computed_ = ChunkCutter(compute(sort(std::move(range->rows))));
        }
        return computed_.next(chunkRows_);
    }

    Chunk sort(Chunk rows) const {
        SortDescription keys = window_.partitionBy;
        keys.insert(keys.end(), window_.orderBy.begin(), window_.orderBy.end());
        const PodVector<UInt32> order = sortPermutation(header(), rows.columns(), rows.rows(), keys, threads_);
        if (std::ranges::is_sorted(order)) return rows;
        return {take(rows.takeColumns(), order), order.size()};
    }

    Chunk compute(const Chunk& rows) const {
        SortedPartitions partitions(header(), rows, window_);
        Columns columns = rows.columns();
        for (const WindowCall& call : window_.calls) {
            Columns arguments;
            for (const Field& argument : call.arguments) arguments.push_back(rows[positionOf(header(), argument.id)]);
            partitions.setFrame(call.frame);
            columns.push_back(call.function ? call.function->compute(arguments, partitions)
                                            : aggregateFrames(*call.aggregate, arguments, partitions.frames()));
        }
        return {std::move(columns), rows.rows()};
    }

    std::shared_ptr<KeyRanges> ranges_;
    Window window_;
    size_t chunkRows_;
    size_t threads_;
    ChunkCutter computed_;
};

}  // namespace

void addWindow(QueryPipelineBuilder& pipeline, const Window& window, size_t chunkRows) {
    Header output = pipeline.header();
    for (const WindowCall& call : window.calls) {
        checkFrame(call.frame, window.orderBy);
        output.push_back(call.result);
    }
    const auto ranges = std::make_shared<KeyRanges>(pipeline.header(), window.partitionBy);
    const size_t threads = pipeline.maxThreads();
    const size_t streams = window.partitionBy.empty() ? 1 : threads;
    Sources sources;
    for (size_t i = 0; i < streams; ++i) {
        sources.push_back(std::make_unique<WindowSource>(output, ranges, window, chunkRows, threads / streams));
    }
    pipeline.addBarrier([&](const Header& /*header*/) { return ranges->makeSink("PartitioningTransform"); },
                        [ranges, threads] { ranges->split(threads); }, std::move(sources));
}

}  // namespace millrace
