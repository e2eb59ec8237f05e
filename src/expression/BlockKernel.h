#pragma once

#include <array>

#include "expression/Function.h"

namespace millrace {

/// A flat or constant column of numbers, read a block of rows at a time. A constant is read from one small block, over
/// and over, so a single loop serves every mix of constants and columns.
class NumberBlocks {
public:
    /// The blocks of a dozen columns fit the fastest cache together.
    static constexpr size_t kRows = 256;

    explicit NumberBlocks(const Column& column);
    NumberBlocks(const NumberBlocks&) = delete;
    NumberBlocks& operator=(const NumberBlocks&) = delete;
    ~NumberBlocks() = default;

    /// Up to kRows values, from `row` on.
    const void* at(size_t row) const { return values_ + (row * stride_); }

private:
    alignas(64) std::array<char, kRows * sizeof(UInt128)> repeated_;
    const char* values_;
    size_t stride_;
};

/// A Kernel from numbers to numbers that is made of loops over blocks. The evaluator joins a tree of these into one, so
/// that what lies between the loops is never a whole column.
struct BlockKernel {
    /// A loop of one operand ignores `second`. It takes any positive number of rows, and is a function of its operands
    /// alone: if those are constants, it runs for one block and the result serves for all.
    using Loop = std::function<void(const void* first, const void* second, void* out, size_t rows)>;

    /// An argument of the kernel, or the result of an earlier step.
    struct Operand {
        size_t index;
        bool isStep = false;
    };

    struct Step {
        Loop loop;
        /// One or two.
        std::vector<Operand> operands;
        size_t resultWidth;
    };

    /// The last gives the result. With none, that is the first argument.
    std::vector<Step> steps;

    ColumnPtr operator()(const KernelInput& input) const;
};

/// One loop over the arguments in these positions.
Kernel blockKernel(BlockKernel::Loop loop, size_t resultWidth, std::initializer_list<size_t> arguments);

}  // namespace millrace
