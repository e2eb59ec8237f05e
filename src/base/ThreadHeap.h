#pragma once

#include <cstddef>

// mimalloc keeps dozens of partly used blocks for each thread, about 4 MB in huge pages. That is too much for a thread
// that mostly runs small queries and may be one of a thousand. Such a thread allocates from the C library, where a few
// heaps serve all threads.

namespace millrace {

/// Call it before starting threads: the C library settles the number of its heaps early.
void configureSharedHeaps();
/// Has this thread allocate from the shared heaps, until it holds many megabytes more than it does now.
void preferSharedHeap();
/// For allocate(), which calls it before it takes a buffer.
void chooseHeapFor(size_t bytes);

/// For the program's operator new and delete. Any thread may free the memory. Null if there is none.
void* takeFromHeap(size_t bytes) noexcept;
void returnToHeap(void* memory) noexcept;

}  // namespace millrace
