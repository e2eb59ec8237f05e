#include "storage/merge_tree/read/MergedScan.h"

#include "pipeline/Pipe.h"
#include "processors/ExpressionTransform.h"
#include "processors/FilterTransform.h"
#include "processors/sort/MergingSortedTransform.h"
#include "processors/sort/Sorting.h"
#include "storage/merge_tree/Footprint.h"
#include "storage/merge_tree/read/KeySpans.h"
#include "storage/merge_tree/read/PartScan.h"
#include "storage/merge_tree/rules/FoldingTransform.h"

namespace millrace {
namespace {

Header ruleFields(const TableLayout& layout) {
    Header fields;
    if (!layout.rule) return fields;
    for (const size_t position : layout.rule->columns()) fields.push_back(layout.columns[position]);
    return fields;
}

/// Room for some streams, each of which reads all the parts side by side.
struct MergingStreams {
    size_t count;
    std::shared_ptr<const void> memory;
};

/// As many of the request's streams as there is memory for. Nothing if the parts are better read one after another.
std::optional<MergingStreams> reserveStreams(const TableLayout& layout, const Parts& parts, const Header& columns,
                                             size_t wanted) {
    if (layout.sortKey.order.empty() || (parts.size() == 1 && wanted == 1) || areTooSmallToMerge(parts)) return {};
    const size_t bytes = Footprint(parts, storedAmong(layout, columns)).toMerge(parts);
    for (size_t count = wanted; count != 0; count /= 2) {
        if (auto memory = reserveMemory(count * bytes))
            return MergingStreams{.count = count, .memory = std::move(memory)};
    }
    return {};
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

    const auto mergeSpan = [&](const Exprs& span) {
        ScanRequest ofSpan = ofPart;
        ofSpan.filters.append_range(span);
        std::vector<Pipe> pipes;
        for (size_t i = 0; i < parts.size(); ++i) pipes.push_back(scanParts(layout, {&parts[i], 1}, ofSpan, i));
        Pipe pipe = withKeys(unitePipes(std::move(pipes)));
        if (parts.size() > 1) pipe.addTransform(makeMergingSortedTransform(header, parts.size(), order));
        return pipe;
    };

    const std::optional<MergingStreams> streams = reserveStreams(*layout, parts, ofPart.columns, request.streams);
    std::vector<Pipe> sorted;
    if (streams) {
        for (const Exprs& span : keySpans(layout, parts, ofPart, streams->count)) sorted.push_back(mergeSpan(span));
    } else {
        sorted.push_back(withKeys(scanParts(layout, parts, ofPart)));
        if (!order.empty() && parts.size() > 1) addSorting(sorted.back(), order, {}, request.streams);
    }
    Pipe pipe = unitePipes(std::move(sorted));
    if (streams) pipe.hold(streams->memory);
    if (layout->rule)
        pipe.addSimpleTransform([&](const Header& input) { return makeFoldingTransform(input, layout, scope); });
    return pipe;
}

Pipe scanFinal(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request) {
    // A column that the merge carries anyway is taken from there, which also gives the rule's new values.
    Substitutions carried;
    Header inSortKey;
    Substitutions toStored;
    ScanRequest merged{.streams = request.streams};
    for (const Field& field : request.inputs()) {
        const auto stored = layout->find(field.name);
        const auto isField = [&](const ExprPtr& part) {
            return part->isColumn() && part->column == layout->columns[*stored].id;
        };
        const auto inKey = stored ? std::ranges::find_if(layout->sortKey.parts, isField) : layout->sortKey.parts.end();
        if (inKey != layout->sortKey.parts.end()) {
            carried[field.id] = makeColumn(layout->sortKey.fields[inKey - layout->sortKey.parts.begin()]);
            inSortKey.push_back(field);
            toStored[field.id] = *inKey;
        } else if (stored && layout->rule && layout->rule->indexOf(*stored)) {
            carried[field.id] = makeColumn(layout->columns[*stored]);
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
