#pragma once

#include <array>

#include "base/Vectorize.h"
#include "expression/Function.h"

// Vector kernels over two operands of one type. A constant operand is read from one small block, over and over, so a
// single loop serves every mix of constants and columns.

namespace millrace {

/// A flat or constant column of numbers, read a block of rows at a time.
class BlockReader {
public:
    static constexpr size_t kRows = 512;

    explicit BlockReader(const Column& column);
    BlockReader(const BlockReader&) = delete;
    BlockReader& operator=(const BlockReader&) = delete;
    ~BlockReader() = default;

    /// Up to kRows values, from `row` on.
    const void* at(size_t row) const { return values_ + (row * stride_); }

private:
    alignas(64) std::array<char, kRows * sizeof(UInt128)> repeated_;
    const char* values_;
    size_t stride_;
};

using PairLoop = void (*)(const void* left, const void* right, void* out, size_t count);

ColumnPtr runPairs(const Column& left, const Column& right, PairLoop loop, size_t resultWidth);
Kernel pairKernel(PairLoop loop, size_t resultWidth);

/// vectorized(), for the types that vector units have.
template <class T, class Loop>
auto vectorizedFor(Loop loop) {
    if constexpr (sizeof(T) > sizeof(UInt64)) {
        return loop();
    } else {
        return vectorized(loop);
    }
}

/// The PairLoop that computes `Operation{}(left, right)`.
template <class T, class Operation, class Result = T>
void pairLoop(const void* left, const void* right, void* out, size_t count) {
    vectorizedFor<T>([=] {
        for (size_t i = 0; i < count; ++i) {
            static_cast<Result*>(out)[i] =
                static_cast<Result>(Operation{}(static_cast<const T*>(left)[i], static_cast<const T*>(right)[i]));
        }
    });
}

}  // namespace millrace
