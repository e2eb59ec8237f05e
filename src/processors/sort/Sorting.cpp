#include "processors/sort/Sorting.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "pipeline/Routing.h"
#include "processors/sort/ChunkCutter.h"
#include "processors/sort/KeyRanges.h"
#include "processors/sort/SortPermutation.h"

namespace millrace {
namespace {

/// Beyond this, sorting the kept rows again and again costs more than sorting all rows once.
constexpr size_t kLargestTopN = size_t{1} << 17;

/// Sorts whichever range is next, and gives it as a batch.
class SortedRangeSource final : public Source {
public:
    SortedRangeSource(const Header& header, std::shared_ptr<KeyRanges> ranges, SortDescription description,
                      SortOptions options)
        : Source(header),
          ranges_(std::move(ranges)),
          description_(std::move(description)),
          options_(std::move(options)) {}
    std::string name() const override { return "SortedRangeSource"; }

private:
    std::optional<Chunk> generate() override {
        if (sorted_.isDone()) {
            std::optional<KeyRanges::Range> range = ranges_->takeNext(options_.limit);
            if (!range) return std::nullopt;
            batch_ = range->number;
            sorted_ = sort(std::move(range->rows), range->firstRow);
        }
        Chunk chunk = sorted_.next(options_.chunkRows);
        chunk.info = std::make_shared<ChunkOrder>(batch_, sorted_.isDone());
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
    size_t batch_ = 0;
    ChunkCutter sorted_;
};

void addTopN(QueryPipelineBuilder& pipeline, const SortDescription& description, const SortOptions& options) {
    const auto top =
        std::make_shared<TopN>(pipeline.header(), description, std::max<size_t>(options.limit, 1), options.onBound);
    const auto winners = std::make_shared<ChunkCutter>();
    Sources sources;
    sources.push_back(makeSource("TopNSource", pipeline.header(), [winners, chunkRows = options.chunkRows] {
        return winners->isDone() ? std::nullopt : std::optional(winners->next(chunkRows));
    }));
    pipeline.addBarrier([&](const Header& /*header*/) { return top->makeSink(); },
                        [top, winners] { *winners = ChunkCutter(top->finish()); }, std::move(sources));
}

void addFullSort(QueryPipelineBuilder& pipeline, const SortDescription& description, const SortOptions& options) {
    const auto ranges = std::make_shared<KeyRanges>(pipeline.header(), description);
    const size_t threads = pipeline.maxThreads();
    Sources sources;
    for (size_t i = 0; i < threads; ++i) {
        sources.push_back(std::make_unique<SortedRangeSource>(pipeline.header(), ranges, description, options));
    }
    pipeline.addBarrier([&](const Header& /*header*/) { return ranges->makeSink("SortingTransform"); },
                        [ranges, threads] { ranges->split(threads); }, std::move(sources));
    pipeline.mergeInOrder();
}

}  // namespace

void addSorting(QueryPipelineBuilder& pipeline, const SortDescription& description, const SortOptions& options) {
    if (description.empty()) {
        pipeline.resize(1);
    } else if (options.limit <= kLargestTopN) {
        addTopN(pipeline, description, options);
    } else {
        addFullSort(pipeline, description, options);
    }
}

}  // namespace millrace
