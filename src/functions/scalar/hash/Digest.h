#pragma once

#include <functional>
#include <string_view>

namespace millrace {

/// A cryptographic hash.
struct Digest {
    size_t size;
    /// Writes `size` bytes. Thread-safe.
    std::function<void(std::string_view bytes, char* out)> compute;
};

/// What the digest module exports. It takes OpenSSL's name for the algorithm.
using DigestFinder = Digest (*)(const char* name);

}  // namespace millrace
