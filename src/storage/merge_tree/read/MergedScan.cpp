#include "storage/merge_tree/read/MergedScan.h"

#include "columns/ColumnOperations.h"
#include "pipeline/BasicTransforms.h"
#include "pipeline/Pipe.h"
#include "processors/ExpressionTransform.h"
#include "processors/FilterTransform.h"
#include "processors/sort/MergingSortedTransform.h"
#include "processors/sort/Sorting.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/read/KeySpans.h"
#include "storage/merge_tree/read/PartScan.h"

namespace millrace {
namespace {

/// Applies a table's rule to a sorted stream. It holds rows back until their group is whole.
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

Header ruleFields(const TableLayout& layout) {
    Header fields;
    if (!layout.rule) return fields;
    for (const size_t position : layout.rule->columns()) fields.push_back(layout.columns[position]);
    return fields;
}

}  // namespace

Header columnsToMerge(const TableLayout& layout) {
    ColumnSet needed;
    for (const ExprPtr& part : layout.sortKey.parts) collectColumns(part, needed);
    for (const Field& field : ruleFields(layout)) needed.insert(field.id);
    Header fields = layout.columns;
    std::erase_if(fields, [&](const Field& field) { return !needed.contains(field.id); });
    return fields;
}

Pipe scanMerged(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request,
                FoldingRule::Scope scope) {
    Header header = layout->sortKey.fields;
    Exprs outputs = layout->sortKey.parts;
    for (const Header& fields : {ruleFields(*layout), request.columns}) {
        header.insert(header.end(), fields.begin(), fields.end());
        std::ranges::move(makeColumns(fields), std::back_inserter(outputs));
    }
    if (parts.empty()) return {header, {}};
    ScanRequest ofPart{.columns = columnsToMerge(*layout), .filters = request.filters};
    ofPart.columns.append_range(request.columns);
    const SortDescription& order = layout->sortKey.order;
    const auto withKeys = [&](Pipe pipe) {
        pipe.addSimpleTransform(
            [&](const Header& input) { return std::make_unique<ExpressionTransform>(input, header, outputs); });
        return pipe;
    };

    std::shared_ptr<const void> memory;
    size_t streams = request.streams;
    if (!order.empty() && (parts.size() > 1 || streams > 1)) {
        const size_t bytes = Footprint(parts, storedAmong(*layout, ofPart.columns)).toMerge(parts);
        for (memory = reserveMemory(streams * bytes); !memory && streams > 1; memory = reserveMemory(streams * bytes)) {
            streams /= 2;
        }
    }
    std::vector<Pipe> merged;
    if (!memory) {
        merged.push_back(withKeys(scanParts(layout, parts, ofPart)));
        if (!order.empty() && parts.size() > 1) addSorting(merged.back(), order, {}, request.streams);
    }
    for (const Exprs& span : memory ? keySpans(layout, parts, ofPart, streams) : std::vector<Exprs>()) {
        ScanRequest ofSpan = ofPart;
        ofSpan.filters.append_range(span);
        std::vector<Pipe> pipes;
        for (size_t i = 0; i < parts.size(); ++i) pipes.push_back(scanParts(layout, {&parts[i], 1}, ofSpan, i));
        Pipe& pipe = merged.emplace_back(withKeys(unitePipes(std::move(pipes))));
        if (parts.size() > 1) pipe.addTransform(makeMergingSortedTransform(header, parts.size(), order));
    }
    Pipe pipe = unitePipes(std::move(merged));
    pipe.hold(memory);
    if (layout->rule) {
        pipe.addSimpleTransform(
            [&](const Header& input) { return std::make_unique<FoldingTransform>(input, layout, scope); });
    }
    return pipe;
}

Pipe scanFinal(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request) {
    // A column that the merge carries anyway is taken from there, which also gives the rule's new values.
    Substitutions carried;
    Header inSortKey;
    Substitutions toStored;
    const Header ofRule = ruleFields(*layout);
    ScanRequest merged{.streams = request.streams};
    for (const Field& field : request.inputs()) {
        const auto stored = findColumnNamed(layout->columns, field.name);
        const auto isField = [&](const ExprPtr& part) {
            return part->isColumn() && part->column == layout->columns[*stored].id;
        };
        const auto inKey = stored ? std::ranges::find_if(layout->sortKey.parts, isField) : layout->sortKey.parts.end();
        if (inKey != layout->sortKey.parts.end()) {
            carried[field.id] = makeColumn(layout->sortKey.fields[inKey - layout->sortKey.parts.begin()]);
            inSortKey.push_back(field);
            toStored[field.id] = *inKey;
        } else if (const auto position = findColumnNamed(ofRule, field.name)) {
            carried[field.id] = makeColumn(ofRule[*position]);
        } else {
            merged.columns.push_back(field);
        }
    }
    // Filters on the sort key keep or drop whole groups, so they can prune, unless an earlier filter guards them.
    const auto later = std::ranges::find_if_not(request.filters, [&](const ExprPtr& filter) {
        return filter->deterministic && isComputableFrom(filter, inSortKey);
    });
    for (const ExprPtr& filter : std::span(request.filters.begin(), later))
        merged.filters.push_back(substitute(filter, toStored));

    Pipe pipe = scanMerged(layout, parts, merged, FoldingRule::Scope::AllRows);
    for (const ExprPtr& filter : std::span(later, request.filters.end())) {
        pipe.addSimpleTransform([&](const Header& input) {
            return std::make_unique<FilterTransform>(input, input, substitute(filter, carried));
        });
    }
    Exprs outputs;
    for (const Field& field : request.columns) outputs.push_back(substitute(makeColumn(field), carried));
    pipe.addSimpleTransform(
        [&](const Header& input) { return std::make_unique<ExpressionTransform>(input, request.columns, outputs); });
    return pipe;
}

}  // namespace millrace
