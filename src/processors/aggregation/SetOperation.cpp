#include "processors/aggregation/SetOperation.h"

#include "columns/ColumnOperations.h"
#include "expression/AggregateRegistry.h"
#include "pipeline/BasicTransforms.h"
#include "processors/ColumnPositions.h"
#include "processors/aggregation/AggregatingTransforms.h"

namespace millrace {
namespace {

/// Takes distinct rows, each followed by its count in both inputs together and its count in the right one.
class RepeatingTransform final : public InflatingTransform {
public:
    RepeatingTransform(const Header& input, const SetOperation& operation, size_t chunkRows)
        : InflatingTransform(input, operation.left),
          except_(operation.except),
          distinct_(operation.distinct),
          chunkRows_(chunkRows) {}

    std::string name() const override { return "IntersectOrExceptTransform"; }

private:
    void consume(Chunk chunk) override {
        columns_ = chunk.takeColumns();
        const size_t width = outputHeader().size();
        const auto inBoth = columns_[width]->values<UInt64>();
        const auto inRight = columns_[width + 1]->values<UInt64>();
        repeats_.resize(inBoth.size());
        for (size_t row = 0; row < inBoth.size(); ++row) {
            const UInt64 left = std::min(inBoth[row] - inRight[row], distinct_ ? 1 : ~UInt64{0});
            const UInt64 shared = std::min(left, inRight[row]);
            repeats_[row] = except_ ? left - shared : shared;
        }
        columns_.resize(width);
        next_ = 0;
    }

    std::optional<Chunk> generate() override {
        PodVector<UInt32> rows(chunkRows_);
        size_t count = 0;
        while (next_ < repeats_.size() && count < rows.size()) {
            UInt64& left = repeats_[next_];
            const size_t given = left != 0 ? 1 : 0;
            rows[count] = next_;
            count += given;
            left -= given;
            next_ += left == 0 ? 1 : 0;
        }
        if (count == 0) return std::nullopt;
        return Chunk(select(columns_, Rows(rows).first(count)), count);
    }

    bool except_;
    bool distinct_;
    size_t chunkRows_;
    Columns columns_;
    PodVector<UInt64> repeats_;
    size_t next_ = 0;
};

void tagRows(QueryPipelineBuilder& pipeline, const Header& compared, const Header& tagged, bool isRight) {
    pipeline.dropTotals();
    pipeline.dropExtremes();
    pipeline.addSimpleTransform([&](const Header& input) {
        return makeTransform("TaggingTransform", input, tagged,
                             [isRight, positions = columnPositions(input, compared)](Chunk& chunk) {
                                 Columns columns = columnsAt(chunk.columns(), positions);
                                 columns.push_back(constantColumn(TypeId::UInt8, isRight, chunk.rows()));
                                 chunk.setColumns(std::move(columns), chunk.rows());
                             });
    });
}

}  // namespace

QueryPipelineBuilder addSetOperation(QueryPipelineBuilder left, QueryPipelineBuilder right,
                                     const SetOperation& operation, const FunctionContext& context, size_t chunkRows) {
    GroupByDescription counting;
    // With ids of their own, since one input may give a column twice where the other gives two.
    for (const Field& field : operation.left) counting.keys.push_back({.name = field.name, .type = field.type});
    const Field isRight{.name = "is_right", .type = TypeId::UInt8};
    counting.aggregates = {{.function = bindAggregate("count", {}, {}, context).function,
                            .result = {.name = "in_both", .type = TypeId::UInt64}},
                           {.function = bindAggregate("sum", {}, {makeColumn(isRight)}, context).function,
                            .arguments = {isRight},
                            .result = {.name = "in_right", .type = TypeId::UInt64}}};
    Header tagged = counting.keys;
    tagged.push_back(isRight);
    tagRows(left, operation.left, tagged, false);
    tagRows(right, operation.right, tagged, true);

    left.unite(std::move(right));
    addGroupBy(left, std::move(counting), chunkRows);
    left.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<RepeatingTransform>(input, operation, chunkRows); });
    return left;
}

}  // namespace millrace
