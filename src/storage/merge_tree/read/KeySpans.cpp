#include "storage/merge_tree/read/KeySpans.h"

#include "expression/FunctionRegistry.h"
#include "storage/merge_tree/read/PartPruner.h"

namespace millrace {
namespace {

/// Whether SQL's comparisons put every value on one side of a bound, and order bounds as Values do.
bool canBeCut(const DataType& type) {
    return !type.isNullable() && !type.isFloat() && (type.isNumber() || type.isTemporal() || type.isString());
}

}  // namespace

std::vector<Exprs> keySpans(const TableLayoutPtr& layout, const Parts& parts, const ScanRequest& request, size_t most) {
    std::vector<Exprs> spans(1);
    if (most == 1 || layout->indexedParts == 0 || !canBeCut(layout->sortKey.parts.front()->type)) return spans;

    // The first key of each whole block that will be read.
    const PartPruner pruner(layout, request.inputs(), request.filters);
    std::vector<Value> starts;
    for (const PartPtr& part : parts) {
        const PartSummary& summary = part->summary();
        for (const UInt32 block : pruner.blocksOf(*part)) {
            if (summary.rowsInBlock(block) != summary.blockRows) continue;
            starts.push_back(part->keyAt(block * summary.blockRows / summary.granuleRows()).front());
        }
    }
    std::ranges::sort(starts, std::less());

    // At each bound, a block of every part is read twice.
    const size_t count = std::min(most, starts.size() / (2 * parts.size()));
    const ExprPtr& key = layout->sortKey.parts.front();
    const FunctionContext context;
    for (size_t i = 1; i < count; ++i) {
        const Value& start = starts[i * starts.size() / count];
        if (start == starts[(i - 1) * starts.size() / count]) continue;
        const ExprPtr bound = makeConstant(key->type.bare(), start);
        spans.back().push_back(callFunction("less", {key, bound}, context));
        spans.push_back({callFunction("greaterOrEquals", {key, bound}, context)});
    }
    return spans;
}

}  // namespace millrace
