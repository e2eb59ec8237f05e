// The sanitizers bring their own allocator.
#ifndef MILLRACE_SANITIZED
#include <future>

#include <gtest/gtest.h>
#include <mimalloc.h>

#include "base/PodVector.h"
#include "base/ThreadHeap.h"

namespace millrace {
namespace {

/// The memory is freed by another thread than the one that took it.
bool comesFromSharedHeap(size_t bytes) {
    void* memory = takeFromHeap(bytes);
    const bool isShared = !mi_is_in_heap_region(memory);
    std::async(std::launch::async, returnToHeap, memory).get();
    return isShared;
}

void onNewThread(void (*test)()) { std::async(std::launch::async, test).get(); }

TEST(ThreadHeapTest, SharesOnlySmallBlocksOfAThreadThatAsks) {
    onNewThread([] {
        EXPECT_FALSE(comesFromSharedHeap(100));
        preferSharedHeap();
        EXPECT_TRUE(comesFromSharedHeap(100));
        EXPECT_TRUE(comesFromSharedHeap(100 << 10));
        EXPECT_FALSE(comesFromSharedHeap(1 << 20));
    });
}

TEST(ThreadHeapTest, StopsSharingForAThreadThatHoldsMuchUntilItAsksAgain) {
    onNewThread([] {
        preferSharedHeap();
        std::ignore = PodVector<char>(32 << 20);
        EXPECT_FALSE(comesFromSharedHeap(100));
        preferSharedHeap();
        EXPECT_TRUE(comesFromSharedHeap(100));
    });
}

}  // namespace
}  // namespace millrace
#endif
