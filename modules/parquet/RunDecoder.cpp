#include "RunDecoder.h"

#include <algorithm>
#include <cstring>

#include "Bytes.h"
#include "base/Vectorize.h"

namespace millrace::pq {
namespace {

/// May write seven values too many. Eight values take whole bytes, so each group of them lies alike. A lane of the
/// vector takes two, unless they are too wide for one load.
void unpack(const char* packed, size_t bit, size_t width, UInt32* out, size_t count) {
    using Words = UInt64 __attribute__((vector_size(32)));
    const UInt64 mask = (UInt64{1} << width) - 1;
    if (width > 28) {
        for (size_t i = 0; i < count; ++i, bit += width) out[i] = (load(packed + (bit / 8)) >> (bit % 8)) & mask;
        return;
    }
    vectorized([=] {
        const Words bits = (Words{0, 2, 4, 6} * width) + bit;
        const Words bytes = bits / 8;
        const char* group = packed;
        for (size_t i = 0; i < count; i += 8, group += width) {
            const Words pairs =
                Words{load(group + bytes[0]), load(group + bytes[1]), load(group + bytes[2]), load(group + bytes[3])} >>
                (bits % 8);
            const Words values = (pairs & mask) | ((pairs << (32 - width)) & (mask << 32));
            std::memcpy(out + i, &values, sizeof(values));
        }
    });
}

}  // namespace

RunDecoder::RunDecoder(std::string_view bytes, unsigned bitWidth) : bytes_(bytes), width_(bitWidth) {
    if (bitWidth > 32) failDamaged("codes have more than 32 bits");
}

void RunDecoder::startRun() {
    const UInt64 header = static_cast<UInt32>(takeVarint(bytes_));
    if (header % 2 == 1) {
        // Some writers leave out the unused end of the last group.
        const size_t size = std::min(header / 2 * width_, bytes_.size());
        leftInRun_ = size < header / 2 * width_ ? size * 8 / width_ : header / 2 * 8;
        packed_ = bytes_.data();
        packedBit_ = 0;
        bytes_.remove_prefix(size);
        return;
    }
    const size_t size = divideRoundingUp(width_, 8);
    if (size > bytes_.size()) failDamaged("a page has too few values");
    leftInRun_ = header / 2;
    repeated_ = load(bytes_.data()) & ((UInt64{1} << (size * 8)) - 1);
    packed_ = nullptr;
    bytes_.remove_prefix(size);
}

void RunDecoder::read(UInt32* out, size_t count) {
    while (count != 0) {
        if (leftInRun_ == 0) startRun();
        const size_t step = std::min(count, leftInRun_);
        if (packed_ != nullptr) {
            unpack(packed_, packedBit_, width_, out, step);
            packedBit_ += step * width_;
        } else {
            for (size_t i = 0; i < step; i += 8) std::fill_n(out + i, 8, repeated_);
        }
        out += step;
        count -= step;
        leftInRun_ -= step;
    }
}

void RunDecoder::skip(size_t count) {
    while (count != 0) {
        if (leftInRun_ == 0) startRun();
        const size_t step = std::min(count, leftInRun_);
        packedBit_ += step * width_;
        count -= step;
        leftInRun_ -= step;
    }
}

size_t RunDecoder::skipRepeatsOf(UInt32 value, size_t limit) {
    size_t skipped = 0;
    while (skipped < limit) {
        if (leftInRun_ == 0) startRun();
        if (packed_ != nullptr || repeated_ != value) break;
        const size_t step = std::min(limit - skipped, leftInRun_);
        skipped += step;
        leftInRun_ -= step;
    }
    return skipped;
}

}  // namespace millrace::pq
