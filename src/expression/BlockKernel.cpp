#include "expression/BlockKernel.h"

namespace millrace {

NumberBlocks::NumberBlocks(const Column& column) : values_(column.chars()), stride_(column.width()) {
    if (!column.isConstant()) return;
    const std::string_view value = column.dictionary()->bytesAt(0);
    const size_t bytes = std::min(column.size(), kRows) * value.size();
    std::ranges::copy(value, repeated_.data());
    for (size_t filled = value.size(); filled < bytes; filled *= 2) {
        std::memcpy(repeated_.data() + filled, repeated_.data(), filled);
    }
    values_ = repeated_.data();
    stride_ = 0;
}

ColumnPtr BlockKernel::operator()(const KernelInput& input) const {
    if (steps.empty()) return input.columns.front();
    constexpr size_t kRows = NumberBlocks::kRows;
    std::vector<std::unique_ptr<NumberBlocks>> arguments(input.size());
    // The steps before the last each have a block of one buffer.
    std::vector<size_t> starts(steps.size());
    for (size_t i = 0; i < steps.size(); ++i) {
        if (i > 0) starts[i] = starts[i - 1] + (kRows * steps[i - 1].resultWidth);
        for (const auto [index, isStep] : steps[i].operands) {
            if (!isStep && !arguments[index]) arguments[index] = std::make_unique<NumberBlocks>(input[index]);
        }
    }
    PodVector<char> between(starts.back());
    const size_t width = steps.back().resultWidth;
    PodVector<char> result(input.rows * width);
    for (size_t row = 0; row < input.rows; row += kRows) {
        const auto blockOf = [&](Operand operand) -> const void* {
            return operand.isStep ? &between[starts[operand.index]] : arguments[operand.index]->at(row);
        };
        for (size_t i = 0; const Step& step : steps) {
            char* out = &step == &steps.back() ? &result[row * width] : &between[starts[i++]];
            step.loop(blockOf(step.operands.front()), blockOf(step.operands.back()), out,
                      std::min(kRows, input.rows - row));
        }
    }
    return Column::fixed(std::move(result), width);
}

Kernel blockKernel(BlockKernel::Loop loop, size_t resultWidth, std::initializer_list<size_t> arguments) {
    BlockKernel::Step step{.loop = std::move(loop), .resultWidth = resultWidth};
    for (const size_t index : arguments) step.operands.push_back({.index = index});
    return BlockKernel{.steps = {std::move(step)}};
}

}  // namespace millrace
