#include "processors/distinct/DistinctTransforms.h"

#include "base/ThreadPool.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "pipeline/BasicTransforms.h"
#include "processors/ColumnPositions.h"
#include "processors/distinct/DeferredRows.h"
#include "processors/distinct/SharedKeySet.h"

namespace millrace {
namespace {

class DistinctTransform final : public DeferringTransform {
public:
    DistinctTransform(const Header& header, std::shared_ptr<DeferredRows> deferred, std::shared_ptr<SharedKeySet> seen,
                      bool keepsOrder)
        : DeferringTransform(header, std::move(deferred)),
          seen_(std::move(seen)),
          inserter_(*seen_),
          keepsOrder_(keepsOrder) {}
    std::string name() const override { return "DistinctTransform"; }

private:
    Chunk sift(Chunk chunk) override {
        auto [rows, isUndecided] =
            inserter_.insert(columnsAt(chunk.columns(), deferred().keyPositions()), chunk.rows());
        keepRows(chunk, rows);
        isBehind_ = isBehind_ || (keepsOrder_ && !isUndecided.empty());
        if (isBehind_) {
            isUndecided.resize(chunk.rows(), 0);
            deferred().add(std::move(chunk), std::move(isUndecided));
            return {};
        }
        if (isUndecided.empty()) return chunk;
        const PodVector<UInt32> later = positionsOf(isUndecided);
        deferred().add(Chunk(select(chunk.columns(), later), later.size()), PodVector<UInt8>(later.size(), 1));
        keepRows(chunk, positionsOf(isUndecided, false));
        return chunk;
    }

    void dropKeys() override { seen_->clear(); }

    std::shared_ptr<SharedKeySet> seen_;
    SharedKeySet::Inserter inserter_;
    bool keepsOrder_;
    /// Whether rows have been deferred that later ones must not overtake.
    bool isBehind_ = false;
};

}  // namespace

void addDistinct(QueryPipelineBuilder& pipeline, const Header& keys) {
    const size_t streams = pipeline.streamCount();
    const auto deferred = std::make_shared<DeferredRows>("DISTINCT", pipeline.header(), keys, RowsPerKey(), streams,
                                                         pipeline.maxThreads());
    const auto spill = [deferred](Columns spilled, size_t rows) {
        deferred->addSeen(std::move(spilled), constantColumn(TypeId::UInt64, 1, rows));
    };
    const auto seen = std::make_shared<SharedKeySet>(typesOf(keys), std::min(streams, coreCount()), spill);
    pipeline.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<DistinctTransform>(input, deferred, seen, streams == 1); });
}

ProcessorPtr makeDistinctInOrder(const Header& input, const Header& keys) {
    auto keepNew = [seen = KeyTable(typesOf(keys)), positions = columnPositions(input, keys)](Chunk& chunk) mutable {
        if (chunk.rows() == 0) return;
        const Columns rows = columnsAt(chunk.columns(), positions);
        const Columns last = slice(rows, chunk.rows() - 1, 1);
        seen.insert(rows, chunk.rows());
        keepRows(chunk, seen.newRows());
        seen.clear();
        seen.insert(last, 1);
    };
    return makeTransform("DistinctSortedTransform", input, input, std::move(keepNew));
}

}  // namespace millrace
