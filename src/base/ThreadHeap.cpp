#include "base/ThreadHeap.h"

#include <mutex>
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
void choosePagesFor(size_t /*bytes*/) {}

#else

namespace {

constexpr Int64 kAllowance = 16 << 20;
/// The heap cannot outgrow its addresses, so a process that holds an eighth of this leaves it alone.
constexpr size_t kReservedBytes = size_t{15} << 30;

/// While this thread has small pages, the balance at which it gives them up.
thread_local std::optional<Int64> ceiling;

/// Counts a thread that prefers small pages. Each of its partly used blocks is resident whole if it was cut from memory
/// that had been freed and not yet returned to the system, so among many such threads freed memory goes back sooner.
class Tenant {
public:
    Tenant() { count(1); }
    Tenant(const Tenant&) = delete;
    Tenant& operator=(const Tenant&) = delete;
    ~Tenant() { count(-1); }

private:
    static void count(int change) {
        constexpr int kCrowd = 100;
        constexpr long kCrowdedMilliseconds = 10;
        static const long usual = mi_option_get(mi_option_purge_delay);
        static std::mutex mutex;
        static int tenants = 0;
        const std::scoped_lock lock(mutex);
        tenants += change;
        mi_option_set(mi_option_purge_delay, tenants < kCrowd ? usual : kCrowdedMilliseconds);
    }
};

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
    thread_local const Tenant tenant;
    if (heap == nullptr || MemoryAccount::process()->used() > kReservedBytes / 8) return switchTo(mi_heap_main(), {});
    switchTo(heap, threadMemoryBalance() + kAllowance);
}

void choosePagesFor(size_t bytes) {
    if (!ceiling || threadMemoryBalance() + static_cast<Int64>(bytes) <= *ceiling) return;
    // A small process cannot afford what huge pages waste on each of many threads.
    const size_t limit = MemoryAccount::process()->limit();
    if (limit == 0 || limit > kReservedBytes / 8) switchTo(mi_heap_main(), {});
}

#endif

}  // namespace millrace
