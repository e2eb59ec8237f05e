#include "base/ThreadHeap.h"

#include <cstdlib>
#include <optional>
#include <utility>

#include <malloc.h>
#include <mimalloc.h>

#include "base/Memory.h"
#include "base/MemoryAccount.h"
#include "base/ThreadPool.h"

namespace millrace {

#ifdef MILLRACE_SANITIZED

// The sanitizers bring their own allocator.
void configureSharedHeaps() {}
void preferSharedHeap() {}
void chooseHeapFor(size_t /*bytes*/) {}

#else

namespace {

constexpr Int64 kAllowance = 16 << 20;
/// mimalloc keeps nothing for a thread once it has freed a larger block, and has huge pages for it.
constexpr size_t kLargestShared = 512 << 10;
/// A process with a lower limit cannot afford what huge pages waste on each of many threads.
constexpr size_t kSmallProcessBytes = size_t{2} << 30;

/// While this thread uses the shared heaps, the balance at which it leaves them.
thread_local std::optional<Int64> ceiling;
thread_local bool hasOwnHeap = false;

}  // namespace

void configureSharedHeaps() {
    // Each heap stays as large as it ever had to be, and by default there are eight for each core.
    mallopt(M_ARENA_MAX, static_cast<int>(2 * coreCount()));
    // One query after another finds its pages resident.
    mallopt(M_MMAP_THRESHOLD, 8 * kLargestShared);
    mallopt(M_TRIM_THRESHOLD, 16 * kLargestShared);
}

void preferSharedHeap() {
    if (std::exchange(hasOwnHeap, false)) mi_collect(/*force=*/false);
    ceiling = threadMemoryBalance() + kAllowance;
}

void chooseHeapFor(size_t bytes) {
    if (!ceiling || threadMemoryBalance() + static_cast<Int64>(bytes) <= *ceiling) return;
    const size_t limit = MemoryAccount::process()->limit();
    if (limit != 0 && limit < kSmallProcessBytes) return;
    ceiling.reset();
    hasOwnHeap = true;
}

void* takeFromHeap(size_t bytes) noexcept {
    return ceiling && bytes <= kLargestShared ? std::malloc(bytes) : mi_malloc(bytes);
}

void returnToHeap(void* memory) noexcept { mi_is_in_heap_region(memory) ? mi_free(memory) : std::free(memory); }

#endif

}  // namespace millrace
