// The program's operator new is mimalloc's. The sanitizers bring their own.
#ifndef MILLRACE_SANITIZED
#include <malloc.h>
#include <mimalloc-new-delete.h>

#include "base/ResidentMemory.h"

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
#endif
