#pragma once

#include <string_view>

#include "base/Integers.h"

namespace millrace::pq {

/// Decodes Parquet's mix of repeated values and bit-packed runs, which holds levels and dictionary codes.
class RunDecoder {
public:
    RunDecoder() = default;
    /// `bytes` is padded.
    RunDecoder(std::string_view bytes, unsigned bitWidth);

    /// `out` is padded.
    void read(UInt32* out, size_t count);
    void skip(size_t count);
    /// Skips as many of the next `limit` values as are in repeats of `value`, and returns their number.
    size_t skipRepeatsOf(UInt32 value, size_t limit);

private:
    void startRun();

    std::string_view bytes_;
    unsigned width_ = 0;
    size_t leftInRun_ = 0;
    UInt32 repeated_ = 0;
    /// Null in a run of repeats.
    const char* packed_ = nullptr;
    size_t packedBit_ = 0;
};

}  // namespace millrace::pq
