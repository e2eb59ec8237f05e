#include "storage/merge_tree/read/OrderedScan.h"

#include "pipeline/Pipe.h"
#include "processors/ExpressionTransform.h"
#include "processors/sort/MergingSortedTransform.h"
#include "processors/sort/Sorting.h"
#include "storage/merge_tree/Footprint.h"

namespace millrace {

namespace {

Pipe mergeParts(const TableLayoutPtr& layout, std::span<const PartPtr> parts, ScanRequest request) {
    request.streams = divideRoundingUp(request.streams, parts.size());
    std::vector<Pipe> pipes;
    for (size_t i = 0; i < parts.size(); ++i) {
        pipes.push_back(scanParts(layout, parts.subspan(i, 1), request, i));
        pipes.back().mergeInOrder();
    }
    Pipe pipe = unitePipes(std::move(pipes));
    if (parts.size() > 1) pipe.addTransform(makeMergingSortedTransform(pipe.header(), parts.size(), request.order));
    return pipe;
}

/// The request's columns include the keys, unless there is only one part.
Pipe scanSorted(const TableLayoutPtr& layout, std::span<const PartPtr> parts, ScanRequest request) {
    if (parts.size() == 1) return mergeParts(layout, parts, request);
    // Each part's scan works up to this many blocks ahead.
    constexpr size_t kBlocksAhead = 3;
    const Footprint footprint(parts, storedAmong(*layout, request.inputs()));
    if (const auto memory =
            areTooSmallToMerge(parts) ? nullptr : reserveMemory(kBlocksAhead * footprint.toMerge(parts))) {
        Pipe pipe = mergeParts(layout, parts, request);
        pipe.hold(memory);
        return pipe;
    }
    const SortDescription order = std::exchange(request.order, {});
    const SortOptions options{.limit = std::exchange(request.limit, std::nullopt).value_or(~size_t{0}),
                              .chunkRows = request.chunkRows};
    Pipe pipe = scanParts(layout, parts, request);
    addSorting(pipe, order, options, request.streams);
    return pipe;
}

}  // namespace

Pipe scanInOrder(const TableLayoutPtr& layout, std::span<const PartPtr> parts, const ScanRequest& request) {
    if (parts.empty()) return {request.columns, {}};
    ScanRequest ofPart = request;
    for (const SortKey& key : request.order) {
        if (parts.size() == 1 || findColumn(ofPart.columns, key.column.id)) continue;
        std::erase_if(ofPart.filterColumns, [&](const Field& field) { return field.id == key.column.id; });
        ofPart.columns.push_back(key.column);
    }

    Pipe pipe = scanSorted(layout, parts, ofPart);
    if (ofPart.columns.size() != request.columns.size()) {
        pipe.addTransform(
            std::make_unique<ExpressionTransform>(pipe.header(), request.columns, makeColumns(request.columns)));
    }
    return pipe;
}

}  // namespace millrace
