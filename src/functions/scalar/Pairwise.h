#pragma once

#include "base/Vectorize.h"
#include "expression/BlockKernel.h"

// Vector loops over two operands of one type.

namespace millrace {

using PairLoop = void (*)(const void* left, const void* right, void* out, size_t count);

inline Kernel pairKernel(PairLoop loop, size_t resultWidth) { return blockKernel(loop, resultWidth, {0, 1}); }

/// vectorizedWidely(), for the types that vector units have.
template <class T, class Loop>
auto vectorizedFor(Loop loop) {
    if constexpr (sizeof(T) > sizeof(UInt64)) {
        return loop();
    } else {
        return vectorizedWidely(loop);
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
