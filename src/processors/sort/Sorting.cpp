#include "processors/sort/Sorting.h"

#include "base/ThreadPool.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "pipeline/Routing.h"
#include "processors/sort/ChunkCutter.h"
#include "processors/sort/KeyRanges.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {
namespace {

/// Beyond this, sorting the kept rows again and again costs more than sorting all rows once.
constexpr size_t kLargestTopN = size_t{1} << 17;

/// Sorts whichever range is next, and gives it as a batch. With no ranges it gives nothing.
class SortedRangeSource final : public Source {
public:
    SortedRangeSource(const Header& header, std::shared_ptr<KeyRanges> ranges, SortDescription description,
                      SortOptions options, bool numbersBatches)
        : Source(header),
          ranges_(std::move(ranges)),
          description_(std::move(description)),
          options_(std::move(options)),
          numbersBatches_(numbersBatches) {}
    std::string name() const override { return "SortedRangeSource"; }

private:
    std::optional<Chunk> generate() override {
        if (sorted_.isDone()) {
            std::optional<KeyRanges::Range> range = ranges_ ? ranges_->takeNext() : std::nullopt;
            if (!range) return std::nullopt;
            batch_ = range->number;
            sorted_ = sort(range->slices.front()(), range->firstRow);
        }
        Chunk chunk = sorted_.next(options_.chunkRows);
        if (numbersBatches_) chunk.info = std::make_shared<ChunkOrder>(batch_, sorted_.isDone());
        return chunk;
    }

    ChunkCutter sort(Chunk rows, size_t firstRow) const {
        if (firstRow + rows.rows() <= options_.skipped) return ChunkCutter(std::move(rows));
        const SortColumns keys(description_, keysOf(header(), rows.columns(), description_), rows.rows());
        return {rows.takeColumns(), sortPermutation(keys, options_.limit - firstRow)};
    }

    std::shared_ptr<KeyRanges> ranges_;
    SortDescription description_;
    SortOptions options_;
    bool numbersBatches_;
    size_t batch_ = 0;
    ChunkCutter sorted_;
};

/// `pipe` is a Pipe or a QueryPipelineBuilder.
void addSortingTo(auto& pipe, const SortDescription& description, const SortOptions& options, size_t threads) {
    if (description.empty()) return pipe.resize(1);
    const size_t limit = std::max<size_t>(options.limit, 1);
    const size_t readers = limit <= kLargestTopN ? 1 : threads;
    const auto ranges = std::make_shared<KeyRanges>(pipe.header(), KeyRanges::Options{.owner = "ORDER BY",
                                                                                      .keys = description,
                                                                                      .limit = limit,
                                                                                      .skipped = options.skipped,
                                                                                      .threads = threads,
                                                                                      .readers = readers});
    const auto top = limit <= kLargestTopN
                         ? std::make_shared<TopN>(pipe.header(), description, limit, options.onBound, ranges)
                         : nullptr;
    Sources sources;
    for (size_t i = 0; i < readers; ++i) {
        // More sources than cores would only work further ahead, and push each other's rows out of the cache.
        sources.push_back(std::make_unique<SortedRangeSource>(pipe.header(), i < coreCount() ? ranges : nullptr,
                                                              description, options, readers > 1));
    }
    pipe.addBarrier(
        [&](const Header& /*header*/) { return top ? top->makeSink() : ranges->makeSink("SortingTransform"); },
        [ranges] { ranges->split(); }, std::move(sources));
    if (readers > 1) pipe.mergeInOrder();
}

}  // namespace

void addSorting(QueryPipelineBuilder& pipeline, const SortDescription& description, const SortOptions& options) {
    addSortingTo(pipeline, description, options, pipeline.maxThreads());
}

void addSorting(Pipe& pipe, const SortDescription& description, const SortOptions& options, size_t threads) {
    addSortingTo(pipe, description, options, threads);
}

}  // namespace millrace
