#include "processors/FilterTransform.h"

#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

Exprs followedBy(Exprs exprs, const ExprPtr& last) {
    exprs.push_back(last);
    return exprs;
}

}  // namespace

FilterTransform::FilterTransform(const Header& input, const Header& output, ExprPtr predicate)
    : SimpleTransform(input, output),
      predicate_(std::move(predicate)),
      evaluator_(input, followedBy(makeColumns(output), predicate_)) {}

void FilterTransform::transform(Chunk& chunk) {
    Columns columns = evaluator_.evaluate(chunk.columns(), chunk.rows());
    const Buffer passes = truthFlags(columns.back(), predicate_->type);
    columns.pop_back();
    const size_t rows = countSet(passes.as<UInt8>());
    if (rows == 0 && predicate_->isConstant()) stopReading();
    if (rows != chunk.rows() && !columns.empty()) columns = select(std::move(columns), positionsOf(passes.as<UInt8>()));
    chunk.setColumns(std::move(columns), rows);
}

}  // namespace millrace
