#pragma once

#include "base/Integers.h"

namespace millrace {

/// Bytes past the end of every allocation that may be read and overwritten, so vector loops need no scalar tail.
inline constexpr size_t kPadding = 64;

/// Uninitialised, padded memory, aligned to 16 bytes. The current MemoryAccount pays until it is freed, on any thread.
void* allocate(size_t bytes);
void deallocate(void* memory) noexcept;

/// Bytes that this thread has allocated minus those that it has freed. Differences give a piece of work's share.
Int64 threadMemoryBalance();

}  // namespace millrace
