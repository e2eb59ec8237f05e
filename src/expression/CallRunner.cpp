#include "expression/CallRunner.h"

#include <algorithm>

#include "base/Error.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

/// Keeps the work on one dictionary short enough not to delay other queries or a cancel.
constexpr size_t kLargestDictionary = 1 << 18;

class BoundLambda final : public LambdaRunner {
public:
    BoundLambda(Evaluator& body, Columns captured) : body_(body), captured_(std::move(captured)) {}

    ColumnPtr run(Columns parameters, Rows outerRows) override {
        parameters.append_range(select(captured_, outerRows));
        return flatten(body_.evaluate(parameters, outerRows.size()).front());
    }

private:
    Evaluator& body_;
    Columns captured_;
};

Header capturedBy(const ExprPtr& lambda) {
    ColumnSet remaining = columnsOf(lambda);
    Header captured;
    rewrite(lambda, [&](const ExprPtr& node) -> ExprPtr {
        if (node->isColumn() && remaining.erase(node->column) != 0) {
            captured.push_back({.name = node->columnName, .type = node->type, .id = node->column});
        }
        return nullptr;
    });
    return captured;
}

/// The NULL flags of a column in any encoding, or null if its type has none.
ColumnPtr nullFlagsOf(const ColumnPtr& column) {
    const Column& values = column->isFlat() ? *column : *column->dictionary();
    if (!values.isNullable()) return nullptr;
    ColumnPtr flags = Column::fixed(values.dataBuffer(), 1);
    if (column->isFlat()) return flags;
    return column->isCoded() ? take(flags, column->codes()) : flatten(Column::constant(flags, column->size()));
}

ColumnPtr eitherFlag(const ColumnPtr& left, const ColumnPtr& right) {
    if (!left || !right) return left ? left : right;
    PodVector<UInt8> flags(left->size());
    std::ranges::transform(left->values<UInt8>(), right->values<UInt8>(), flags.begin(), std::bit_or<UInt8>());
    return Column::fixed(std::move(flags));
}

}  // namespace

CallRunner::CallRunner(ExprPtr call)
    : call_(std::move(call)),
      operands_(call_->arguments),
      arguments_(operands_.size()),
      deterministic_(call_->function->deterministic),
      costPerRow_(estimateCost(*call_)) {
    for (const ExprPtr& operand : operands_) costPerRow_ -= operand->isLambda() ? 0 : estimateCost(*operand);
    if (operands_.empty() || !operands_.front()->isLambda()) return;
    const ExprPtr lambda = operands_.front();
    const Header captured = capturedBy(lambda);
    Header inputs = lambda->parameters;
    inputs.append_range(captured);
    lambda_.emplace(inputs, lambda->arguments);
    deterministic_ = deterministic_ && lambda->deterministic;
    operands_.erase(operands_.begin());
    --arguments_;
    operands_.append_range(makeColumns(captured));
}

ColumnPtr CallRunner::run(Columns operands, size_t rows) {
    if (deterministic_) {
        if (std::ranges::all_of(operands, &Column::isConstant)) {
            return Column::constant(runAroundNulls(flatten(slice(std::move(operands), 0, 1)), 1), rows);
        }
        if (ColumnPtr result = runOnDictionaries(operands, rows)) return result;
    }
    return runAroundNulls(std::move(operands), rows);
}

ColumnPtr CallRunner::runOnDictionaries(const Columns& operands, size_t rows) {
    const Column* coded = nullptr;
    for (const ColumnPtr& operand : operands) {
        if (operand->isConstant()) continue;
        if (!operand->isCoded()) return nullptr;
        if (coded && (operand->codes().data() != coded->codes().data() ||
                      operand->dictionary()->size() != coded->dictionary()->size())) {
            return nullptr;
        }
        coded = operand.get();
    }
    Columns dictionaries = operands;
    for (ColumnPtr& operand : dictionaries) operand = operand->dictionary();
    if (dictionaries != memo_.dictionaries) {
        memo_ = {.dictionaries = std::move(dictionaries), .rowsSeenBefore = memo_.rowsSeen};
    }
    memo_.rowsSeen += rows;

    if (!memo_.result && !memo_.failed && isWorthRunningOn(*coded->dictionary())) {
        const size_t size = coded->dictionary()->size();
        Columns values = operands;
        for (ColumnPtr& value : values) value = value->isCoded() ? value->dictionary() : Column::constant(value, size);
        try {
            memo_.result = runAroundNulls(std::move(values), size);
        } catch (const Error&) {
            memo_.failed = true;  // Perhaps on a value that no row uses.
        }
    }
    return memo_.result ? Column::coded(coded->dataBuffer(), memo_.result) : nullptr;
}

bool CallRunner::isWorthRunningOn(const Column& dictionary) const {
    if (dictionary.size() > kLargestDictionary) return false;
    // A dictionary is expected to serve as many rows as the one before it did.
    const auto expectedRows = static_cast<double>(std::max(memo_.rowsSeen, memo_.rowsSeenBefore));
    const bool isFixed = (dictionary.isNullable() ? *dictionary.inner() : dictionary).layout() == Column::Layout::Fixed;
    const double copyCost = isFixed || call_->function->acceptsCodes ? 0 : 10;
    const double cost = std::max(costPerRow_, 0.1);
    return static_cast<double>(dictionary.size()) * cost <= expectedRows * (cost + copyCost);
}

ColumnPtr CallRunner::runAroundNulls(Columns operands, size_t rows) {
    ColumnPtr nulls;
    if (call_->function->propagatesNulls) {
        for (ColumnPtr& argument : std::span(operands).first(arguments_)) {
            nulls = eitherFlag(nulls, nullFlagsOf(argument));
            argument = removeNullable(argument);
        }
    }
    if (!nulls) return runKernel(std::move(operands), rows);

    const DataType& type = call_->type;
    const size_t nullRows = countSet(nulls->values<UInt8>());
    if (nullRows == rows) return defaultColumn(type, rows);
    const auto withNulls = [&](const ColumnPtr& result) {
        return type.isNullable() ? Column::nullable(result, nulls->dataBuffer()) : result;
    };
    if (nullRows == 0) return withNulls(runKernel(std::move(operands), rows));
    if (type.isNullable() && !failsOnNullRows_) {
        try {
            return withNulls(runKernel(operands, rows));
        } catch (const Error&) {
            failsOnNullRows_ = true;
        }
    }
    const PodVector<UInt32> present = positionsOf(nulls->values<UInt8>(), false);
    const ColumnPtr values = runKernel(take(std::move(operands), present), present.size());
    if (type.isNullable()) return withNulls(spread(values, present, rows));
    // A type that cannot be NULL takes its default instead.
    return spread(concatenate(Columns{values, defaultColumn(type, 1)}), present, rows, present.size());
}

ColumnPtr CallRunner::runKernel(Columns operands, size_t rows) {
    const Function& function = *call_->function;
    std::optional<BoundLambda> lambda;
    if (lambda_) {
        lambda.emplace(*lambda_, Columns(operands.begin() + static_cast<std::ptrdiff_t>(arguments_), operands.end()));
        operands.resize(arguments_);
    }
    for (ColumnPtr& operand : operands) {
        if (operand->isCoded() && !function.acceptsCodes) operand = flatten(operand);
    }
    if (lambda) operands.insert(operands.begin(), nullptr);
    ColumnPtr result =
        function.kernel({.columns = std::move(operands), .rows = rows, .lambda = lambda ? &*lambda : nullptr});
    if (result->size() != rows) {
        fail(ErrorCode::LOGICAL_ERROR, "Function {} gave {} rows for {}", function.name, result->size(), rows);
    }
    return result;
}

}  // namespace millrace
