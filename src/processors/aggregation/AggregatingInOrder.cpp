#include "processors/aggregation/AggregatingInOrder.h"

#include "columns/hash/KeyTable.h"
#include "pipeline/Transform.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/GroupTable.h"

namespace millrace {
namespace {

class AggregatingInOrderTransform final : public InflatingTransform {
public:
    AggregatingInOrderTransform(const Header& input, const GroupByDescription& description)
        : InflatingTransform(input, description.outputHeader()),
          keyPositions_(columnPositions(input, description.keys)),
          keys_(typesOf(description.keys)) {
        for (const AggregateCall& call : description.aggregates) {
            functions_.push_back(call.function);
            argumentPositions_.push_back(columnPositions(input, call.arguments));
        }
        states_ = makeStates(functions_);
    }

    std::string name() const override { return "AggregatingInOrderTransform"; }

private:
    void consume(Chunk chunk) override {
        const Rows groups = keys_.insert(columnsAt(chunk.columns(), keyPositions_), chunk.rows());
        resizeStates(states_, keys_.size());
        for (size_t i = 0; i < states_.size(); ++i) {
            states_[i]->add(aggregateArguments(columnsAt(chunk.columns(), argumentPositions_[i])), 0, groups);
        }
        if (keys_.size() < 2) return;

        // The last group may go on in the next chunk.
        const PodVector<UInt32> last = consecutive(1, keys_.size() - 1);
        emit(last[0]);
        const Columns lastKey = keys_.keys(last);
        keys_.clear();
        const States ended = std::exchange(states_, makeStates(functions_));
        resizeStates(states_, 1);
        mergeStates(states_, ended, last, keys_.insert(lastKey, 1));
    }

    void finish() override { emit(keys_.size()); }
    std::optional<Chunk> generate() override { return std::exchange(ready_, std::nullopt); }

    void emit(size_t count) {
        const PodVector<UInt32> groups = consecutive(count);
        Columns columns = keys_.keys(groups);
        for (const AccumulatorPtr& accumulator : states_) columns.push_back(accumulator->results(groups));
        ready_.emplace(std::move(columns), count);
    }

    std::vector<size_t> keyPositions_;
    std::vector<std::vector<size_t>> argumentPositions_;
    AggregateFunctions functions_;
    KeyTable keys_;
    States states_;
    std::optional<Chunk> ready_;
};

}  // namespace

ProcessorPtr makeAggregatingInOrder(const Header& input, const GroupByDescription& description) {
    return std::make_unique<AggregatingInOrderTransform>(input, description);
}

}  // namespace millrace
