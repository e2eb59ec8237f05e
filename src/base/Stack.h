#pragma once

namespace millrace {

/// For a recursion whose depth the input decides. Fails with TOO_DEEP_RECURSION if less than a quarter of this thread's
/// stack is left, as can happen within the limits of nesting in a thread of a program that embeds the library.
void checkStack();

}  // namespace millrace
