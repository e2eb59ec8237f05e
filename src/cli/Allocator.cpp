// The program's operator new, on which the standard library builds its other forms. The sanitizers bring their own.
#ifndef MILLRACE_SANITIZED
#include <new>

#include <malloc.h>
#include <mimalloc.h>

#include "base/ResidentMemory.h"
#include "base/ThreadHeap.h"

namespace {

void trim() {
    // At other times it frees only whole huge pages.
    constexpr long kSmallestKibibytes = 64;
    const long usual = mi_option_get(mi_option_minimal_purge_size);
    mi_option_set(mi_option_minimal_purge_size, kSmallestKibibytes);
    mi_collect(/*force=*/true);
    mi_option_set(mi_option_minimal_purge_size, usual);
    malloc_trim(0);
}

[[gnu::constructor]] void watchAllocator() { millrace::watchResidentMemory(trim); }

}  // namespace

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return millrace::takeFromHeap(bytes); }

void* operator new(size_t bytes) {
    if (void* memory = millrace::takeFromHeap(bytes)) return memory;
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { millrace::returnToHeap(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { millrace::returnToHeap(memory); }
#endif
