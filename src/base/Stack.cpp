#include "base/Stack.h"

#include <pthread.h>

#include "base/Error.h"

namespace millrace {
namespace {

/// The addresses of the last quarter of a stack, which grows downwards.
struct Reserve {
    uintptr_t begin = 0;
    uintptr_t end = 0;
};

Reserve findReserve() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
    void* lowest = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const auto begin = reinterpret_cast<uintptr_t>(lowest);
    return {.begin = begin, .end = begin + (size / 4)};
}

}  // namespace

void checkStack() {
    // Finding the main thread's stack reads a file, which a shallow statement should not wait for.
    constexpr uintptr_t kShallowBytes = 64 << 10;
    const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    thread_local const uintptr_t first = here;
    if (here + kShallowBytes > first) return;

    thread_local const Reserve reserve = findReserve();
    if (here >= reserve.begin && here < reserve.end) {
        fail(ErrorCode::TOO_DEEP_RECURSION, "The query nests too deeply for the stack of its thread");
    }
}

}  // namespace millrace
