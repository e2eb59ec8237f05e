#pragma once

#include "base/Integers.h"

namespace millrace {

// The process holds more than its account shows: what the allocator keeps for reuse, and what libraries allocate.

/// Has the process's real size watched from now on. `trim` makes the allocator return its free memory to the system.
/// For the program only: a process that embeds the library has memory of its own.
void watchResidentMemory(void (*trim)());

/// Called for each charge to the process's account. Now and then it reads the real size. If that is past the limit it
/// trims, and what is still unexplained, beyond the eighth of the limit that the account keeps spare, counts as used.
/// Returns how much it counts so.
size_t reconcileResidentMemory(size_t chargedBytes);

/// The machine's memory, or the lowest limit of the process's cgroup and those above it.
size_t availableMemory();

}  // namespace millrace
