#pragma once

#include <string_view>

#include "base/PodVector.h"

namespace millrace::avro {

inline constexpr std::string_view kMagic = "Obj\x01";
/// Of the marker that follows the header and each block.
inline constexpr size_t kSyncBytes = 16;

/// One way to compress the blocks of a file.
struct Codec {
    /// Appends what the bytes become.
    using Transform = void (*)(std::string_view, PodVector<char>&);

    /// By its name in a file. Fails for one that is unknown.
    static const Codec& named(std::string_view name);

    std::string_view name;
    Transform decompress;
    /// Null if it is only read.
    Transform compress;
};

}  // namespace millrace::avro
