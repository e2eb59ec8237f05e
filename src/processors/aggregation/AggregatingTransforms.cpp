#include "processors/aggregation/AggregatingTransforms.h"

#include "columns/Positions.h"
#include "columns/hash/KeyTable.h"
#include "pipeline/BasicTransforms.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/GroupBy.h"

namespace millrace {
namespace {

/// The keys that a GROUP BY will keep, chosen by the first stream to have seen enough. Thread-safe.
class ChosenKeys {
public:
    explicit ChosenKeys(const DataTypes& types) : keys_(types), leadingValues_({types.front()}) {}

    bool isChosen() const { return isChosen_; }

    void propose(const Columns& keys, size_t rows) {
        std::call_once(choosing_, [&] {
            keys_.insert(keys, rows);
            leadingValues_.insert({keys.front()}, rows);
            isChosen_ = true;
        });
    }

    void dropOthers(Chunk& chunk, const std::vector<size_t>& keyPositions) const {
        if (!isChosen_) return;
        // One column is cheaper to look up, and turns away nearly all the rows that the whole key would.
        if (keyPositions.size() > 1) keepFound(chunk, leadingValues_, {keyPositions.front()});
        keepFound(chunk, keys_, keyPositions);
    }

private:
    static void keepFound(Chunk& chunk, const KeyTable& table, const std::vector<size_t>& positions) {
        const PodVector<UInt32> ids = table.find(columnsAt(chunk.columns(), positions), chunk.rows());
        keepRows(chunk,
                 positionsWhere(ids.size(), [id = ids.data()](size_t row) { return id[row] != KeyTable::kAbsent; }));
    }

    std::once_flag choosing_;
    std::atomic<bool> isChosen_ = false;
    KeyTable keys_;
    KeyTable leadingValues_;
};

}  // namespace

void addGroupBy(QueryPipelineBuilder& pipeline, GroupByDescription description, size_t chunkRows) {
    const Header output = description.outputHeader();
    const bool withTotals = description.withTotals;
    const size_t threads = pipeline.maxThreads();
    const size_t outlets = description.keys.empty() ? 1 : threads;
    const auto groupBy = std::make_shared<GroupBy>(pipeline.header(), std::move(description), threads, chunkRows);
    pipeline.hold(groupBy);

    Sources sources;
    for (size_t i = 0; i < outlets; ++i) {
        sources.push_back(makeSource("AggregatedGroupsSource", output,
                                     [outlet = GroupBy::Outlet(*groupBy)] mutable { return outlet.next(); }));
    }
    const auto makeIntake = [&](const Header& input) {
        return makeSink("AggregatingTransform", input,
                        [intake = GroupBy::Intake(*groupBy)](const Chunk& chunk) mutable { intake.add(chunk); });
    };
    pipeline.addBarrier(makeIntake, [groupBy] { groupBy->seal(); }, std::move(sources));
    if (withTotals) pipeline.setTotals(makeSource("TotalsSource", output, [groupBy] { return groupBy->totals(); }));
}

void addGroupByOfAnyGroups(QueryPipelineBuilder& pipeline, GroupByDescription description, size_t chunkRows,
                           size_t count) {
    const Header keys = description.keys;
    const auto chosen = std::make_shared<ChosenKeys>(typesOf(keys));
    const auto addFilter = [&](bool proposes) {
        pipeline.addSimpleTransform([&](const Header& input) {
            auto filter = [=, seen = KeyTable(typesOf(keys)),
                           positions = columnPositions(input, keys)](Chunk& chunk) mutable {
                if (proposes && !chosen->isChosen()) {
                    seen.insert(columnsAt(chunk.columns(), positions), chunk.rows());
                    if (seen.size() >= count) chosen->propose(seen.keys(consecutive(count)), count);
                }
                chosen->dropOthers(chunk, positions);
            };
            return makeTransform("ChosenGroupsTransform", input, input, std::move(filter));
        });
    };
    addFilter(true);
    addGroupBy(pipeline, std::move(description), chunkRows);
    // Other groups have only the rows that came before the choice.
    addFilter(false);
}

}  // namespace millrace
