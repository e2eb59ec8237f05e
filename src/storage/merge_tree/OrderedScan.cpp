#include "storage/merge_tree/OrderedScan.h"

#include "pipeline/Pipe.h"
#include "processors/ExpressionTransform.h"
#include "processors/sort/MergingSortedTransform.h"

namespace millrace {

Pipe scanInOrder(const TableLayoutPtr& layout, std::span<const PartPtr> parts, const ScanRequest& request) {
    if (parts.empty()) return {request.columns, {}};
    ScanRequest ofPart = request;
    ofPart.streams = divideRoundingUp(request.streams, parts.size());
    for (const SortKey& key : request.order) {
        if (parts.size() == 1 || findColumn(ofPart.columns, key.column.id)) continue;
        std::erase_if(ofPart.filterColumns, [&](const Field& field) { return field.id == key.column.id; });
        ofPart.columns.push_back(key.column);
    }

    std::vector<Pipe> pipes;
    for (size_t i = 0; i < parts.size(); ++i) {
        pipes.push_back(scanParts(layout, parts.subspan(i, 1), ofPart, i));
        pipes.back().mergeInOrder();
    }
    Pipe pipe = unitePipes(std::move(pipes));
    if (parts.size() > 1) pipe.addTransform(makeMergingSortedTransform(pipe.header(), parts.size(), request.order));
    if (ofPart.columns.size() != request.columns.size()) {
        pipe.addTransform(
            std::make_unique<ExpressionTransform>(pipe.header(), request.columns, makeColumns(request.columns)));
    }
    return pipe;
}

}  // namespace millrace
