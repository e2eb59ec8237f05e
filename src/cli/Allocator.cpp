// The program's operator new is mimalloc's. The sanitizers bring their own.
#ifndef MILLRACE_SANITIZED
#include <mimalloc-new-delete.h>

#include "base/ResidentMemory.h"

namespace {

[[gnu::constructor]] void watchAllocator() {
    millrace::watchResidentMemory([] { mi_collect(/*force=*/true); });
}

}  // namespace
#endif
