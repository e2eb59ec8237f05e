#include "base/ThreadHeap.h"

#include <optional>
#include <utility>

#include <mimalloc.h>
#include <sys/mman.h>

#include "base/Memory.h"
#include "base/MemoryAccount.h"

namespace millrace {

#ifdef MILLRACE_SANITIZED

// The sanitizers bring their own allocator.
void preferSmallPages() {}
Heap chooseHeapFor(size_t /*bytes*/) { return Heap::Own; }

#else

namespace {

constexpr Int64 kAllowance = 16 << 20;
/// The heap cannot outgrow its addresses, so a process that holds an eighth of this leaves it alone.
constexpr size_t kReservedBytes = size_t{15} << 30;

/// While this thread has small pages, the balance at which it gives them up.
thread_local std::optional<Int64> ceiling;

/// Null if the system refuses the addresses.
mi_heap_t* makeSmallPageHeap() {
    mi_arena_id_t arena{};
    const int error =
        mi_reserve_os_memory_ex(kReservedBytes, /*commit=*/true, /*allow_large=*/false, /*exclusive=*/true, &arena);
    if (error != 0) return nullptr;
    madvise(mi_arena_area(arena, nullptr), kReservedBytes, MADV_NOHUGEPAGE);
    return mi_heap_new_in_arena(arena);
}

void switchTo(mi_heap_t* heap, std::optional<Int64> newCeiling) {
    if (std::exchange(ceiling, newCeiling).has_value() == newCeiling.has_value()) return;
    mi_theap_collect(mi_theap_set_default(mi_heap_theap(heap)), /*force=*/false);
}

}  // namespace

void preferSmallPages() {
    static mi_heap_t* const heap = makeSmallPageHeap();
    if (heap == nullptr || MemoryAccount::process()->used() > kReservedBytes / 8) return switchTo(mi_heap_main(), {});
    switchTo(heap, threadMemoryBalance() + kAllowance);
}

Heap chooseHeapFor(size_t bytes) {
    if (!ceiling) return Heap::Own;
    if (threadMemoryBalance() + static_cast<Int64>(bytes) <= *ceiling) return Heap::Shared;
    // A small process cannot afford what huge pages waste on each of many threads.
    const size_t limit = MemoryAccount::process()->limit();
    if (limit == 0 || limit > kReservedBytes / 8) switchTo(mi_heap_main(), {});
    return Heap::Own;
}

#endif

}  // namespace millrace
