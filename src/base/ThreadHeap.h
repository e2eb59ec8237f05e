#pragma once

#include <cstddef>

// The allocator keeps dozens of partly used blocks for each thread. In huge pages all of those are resident, about 4 MB
// of them, which is too much for a thread that mostly runs small queries and may be one of a thousand.

namespace millrace {

/// Has this thread allocate in pages of the ordinary size, until it holds many megabytes more than it does now.
void preferSmallPages();
/// For allocate(), which calls it first.
void choosePagesFor(size_t bytes);

}  // namespace millrace
