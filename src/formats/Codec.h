#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "formats/Compression.h"

namespace millrace {

/// What one call of a CodingStep did.
struct CodingProgress {
    size_t read = 0;
    size_t written = 0;
    bool frameEnded = false;
    const char* error = nullptr;
};

/// Codes some of `in` into some of `out`. With `last`, no input follows `in`.
using CodingStep = std::function<CodingProgress(std::string_view in, std::span<char> out, bool last)>;

/// One compression library.
struct Codec {
    /// Reads any number of frames.
    CodingStep (*decoder)();
    /// Writes one frame. The level is within those below.
    CodingStep (*encoder)(int level);
    int leastLevel = 1;
    int greatestLevel = 9;
};

/// Of any but Compression::None.
Codec codecOf(Compression compression);

/// A library's stream, zeroed, which `end` releases.
template <class Stream, class End>
std::shared_ptr<Stream> makeCodingStream(End end) {
    return {new Stream{}, [end](Stream* stream) {
                end(stream);
                delete stream;
            }};
}

}  // namespace millrace
