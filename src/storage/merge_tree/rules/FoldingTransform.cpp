#include "storage/merge_tree/rules/FoldingTransform.h"

#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"

namespace millrace {
namespace {

/// Holds rows back until their group is whole.
class FoldingTransform final : public InflatingTransform {
public:
    FoldingTransform(const Header& header, TableLayoutPtr layout, FoldingRule::Scope scope)
        : InflatingTransform(header, header), layout_(std::move(layout)), scope_(scope) {}

    std::string name() const override { return "FoldingTransform"; }

private:
    void consume(Chunk chunk) override {
        const size_t last = chunk.rows() - 1;
        const auto rows = std::views::iota(size_t{0}, last);
        const size_t lastGroup =
            std::ranges::partition_point(rows, [&](size_t row) { return !sameKey(chunk, row, chunk, last); }) -
            rows.begin();
        if (lastGroup != 0) held_.emplace_back(slice(chunk.columns(), 0, lastGroup), lastGroup);
        if (!held_.empty() && !sameKey(held_.back(), held_.back().rows() - 1, chunk, last)) finish();
        held_.emplace_back(slice(chunk.columns(), lastGroup, chunk.rows() - lastGroup), chunk.rows() - lastGroup);
    }

    void finish() override {
        if (held_.empty()) return;
        const Chunk chunk = concatenateChunks(std::exchange(held_, {}));
        const auto keysEnd = chunk.columns().begin() + std::ssize(layout_->sortKey.parts);
        const auto valuesEnd = keysEnd + std::ssize(layout_->rule->columns());
        const Columns keys(chunk.columns().begin(), keysEnd);
        Columns values(keysEnd, valuesEnd);
        const PodVector<UInt32> kept = layout_->rule->fold(layout_->sortKey.order, keys, chunk.rows(), values, scope_);
        if (kept.empty()) return;
        Columns columns = select(chunk.columns(), kept);
        std::ranges::move(values, columns.begin() + std::ssize(keys));
        folded_.emplace(std::move(columns), kept.size());
    }

    std::optional<Chunk> generate() override { return std::exchange(folded_, std::nullopt); }

    bool sameKey(const Chunk& left, size_t leftRow, const Chunk& right, size_t rightRow) const {
        for (size_t i = 0; i < layout_->sortKey.fields.size(); ++i) {
            if (compareCells(*left[i], leftRow, *right[i], rightRow, layout_->sortKey.fields[i].type) != 0)
                return false;
        }
        return true;
    }

    TableLayoutPtr layout_;
    FoldingRule::Scope scope_;
    std::vector<Chunk> held_;
    std::optional<Chunk> folded_;
};

}  // namespace

ProcessorPtr makeFoldingTransform(const Header& header, TableLayoutPtr layout, FoldingRule::Scope scope) {
    return std::make_unique<FoldingTransform>(header, std::move(layout), scope);
}

}  // namespace millrace
