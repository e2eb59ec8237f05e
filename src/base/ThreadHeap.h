#pragma once

#include <cstddef>

// The allocator keeps dozens of partly used blocks for each thread. In huge pages all of those are resident, about 4 MB
// of them, which is too much for a thread that mostly runs small queries and may be one of a thousand. It also leaves
// each thread as much as its last query needed, so such a thread takes its buffers from the C library, whose number of
// heaps depends on the cores alone.

namespace millrace {

/// Has this thread allocate in pages of the ordinary size, until it holds many megabytes more than it does now.
void preferSmallPages();

/// That of operator new, or that of malloc().
enum class Heap : bool { Own, Shared };
/// For allocate(), which calls it before it takes a buffer.
Heap chooseHeapFor(size_t bytes);

}  // namespace millrace
