#include "functions/scalar/Pairwise.h"

namespace millrace {

BlockReader::BlockReader(const Column& column) : values_(column.chars()), stride_(column.width()) {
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

ColumnPtr runPairs(const Column& left, const Column& right, PairLoop loop, size_t resultWidth) {
    const size_t rows = left.size();
    const BlockReader leftValues(left);
    const BlockReader rightValues(right);
    PodVector<char> out(rows * resultWidth);
    for (size_t row = 0; row < rows; row += BlockReader::kRows) {
        const size_t count = std::min(rows - row, BlockReader::kRows);
        loop(leftValues.at(row), rightValues.at(row), out.data() + (row * resultWidth), count);
    }
    return Column::fixed(std::move(out), resultWidth);
}

Kernel pairKernel(PairLoop loop, size_t resultWidth) {
    return [=](const KernelInput& input) { return runPairs(input[0], input[1], loop, resultWidth); };
}

}  // namespace millrace
