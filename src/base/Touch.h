#pragma once

namespace millrace {

/// Brings a readable byte into the cache. A loop of nothing else has many such loads in flight at once, and, unlike a
/// burst of prefetches, the processor may not drop them.
inline void touch(const void* address) { static_cast<void>(*static_cast<const volatile char*>(address)); }

}  // namespace millrace
