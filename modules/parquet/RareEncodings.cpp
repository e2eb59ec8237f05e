#include "RareEncodings.h"

#include "Bytes.h"
#include "RunDecoder.h"
#include "columns/PaddedCopy.h"
#include "formats/columnar/Bits.h"

namespace millrace::pq {
namespace {

/// Consumes `count` numbers: the first, then blocks of differences, each with a least one and bit-packed parts.
template <class T>
PodVector<T> takeDeltas(std::string_view& bytes, size_t count) {
    constexpr size_t kLargestBlock = 1 << 24;
    const size_t blockSize = takeVarint(bytes);
    const size_t parts = takeVarint(bytes);
    if (blockSize == 0 || blockSize > kLargestBlock || parts == 0 || blockSize % parts != 0) {
        failDamaged("a block of differences has a bad size");
    }
    if (takeVarint(bytes) != count) failDamaged("a page has the wrong number of values");
    const size_t partSize = blockSize / parts;
    PodVector<T> numbers(count);
    T* out = numbers.data();
    UInt64 last = *out++ = takeSignedVarint(bytes);
    while (out != numbers.end()) {
        const UInt64 least = takeSignedVarint(bytes);
        for (const UInt8 width : takeBytes(bytes, parts)) {
            const size_t step = std::min<size_t>(partSize, numbers.end() - out);
            if (step == 0) break;
            if (width > 64 || step * width > bytes.size() * 8) failDamaged("a block of differences is cut short");
            const auto mask = static_cast<UInt64>((UInt128{1} << width) - 1);
            const char* packed = bytes.data();
            for (size_t i = 0, bit = 0; i < step; ++i, bit += width) {
                last += least + (static_cast<UInt64>(load<UInt128>(packed + (bit / 8)) >> (bit % 8)) & mask);
                *out++ = last;
            }
            bytes.remove_prefix(std::min(partSize * width / 8, bytes.size()));
        }
    }
    return numbers;
}

/// Each string is a prefix of the one before, if `sharesPrefixes`, and then bytes of its own.
PodVector<char> deltaStrings(const Leaf& leaf, std::string_view bytes, size_t count, bool sharesPrefixes) {
    const PodVector<UInt32> prefixes = sharesPrefixes ? takeDeltas<UInt32>(bytes, count) : PodVector<UInt32>(count, 0);
    const PodVector<UInt32> suffixes = takeDeltas<UInt32>(bytes, count);
    PodVector<char> plain;
    plain.reserve(bytes.size() + (count * sizeof(UInt32)));
    size_t previous = 0;
    for (size_t i = 0; i < count; ++i) {
        const std::string_view suffix = takeBytes(bytes, suffixes[i]);
        const UInt32 length = prefixes[i] + suffixes[i];
        if (prefixes[i] > plain.size() - previous || (leaf.width != 0 && length != leaf.width)) {
            failDamaged("a string has a bad length");
        }
        if (leaf.width == 0) ByteWriter(plain).write(length);
        char* start = plain.extend(prefixes[i]);
        std::copy_n(&plain[previous], prefixes[i], start);
        previous = start - plain.data();
        appendPadded(plain, suffix);
    }
    return plain;
}

/// The first bytes of all the values, then the second bytes, and so on.
PodVector<char> joinStreams(std::string_view bytes, size_t width, size_t count) {
    if (bytes.size() != width * count) failDamaged("a page has the wrong number of values");
    PodVector<char> plain(bytes.size());
    char* out = plain.data();
    for (size_t stream = 0; stream < width; ++stream) {
        for (size_t i = 0; i < count; ++i) out[(i * width) + stream] = bytes[(stream * count) + i];
    }
    return plain;
}

PodVector<char> booleanRuns(std::string_view bytes, size_t count) {
    PodVector<UInt32> values(count);
    RunDecoder(takeLengthPrefixed(bytes), 1).read(values.data(), count);
    PodVector<char> plain(count);
    std::ranges::transform(values, plain.begin(), [](UInt32 value) { return value != 0; });
    return plain;
}

}  // namespace

Buffer transcodeToPlain(const Leaf& leaf, Encoding encoding, std::string_view bytes, size_t count) {
    if (count == 0) return {};
    const StoredType type = leaf.stored;
    if (type == StoredType::Boolean) {
        if (encoding == Encoding::Runs) return booleanRuns(bytes, count);
        if (encoding == Encoding::Plain)
            return unpackBits(takeBytes(bytes, divideRoundingUp(count, 8)).data(), 0, count, false);
    } else if (encoding == Encoding::Delta) {
        if (type == StoredType::Int32) return takeDeltas<UInt32>(bytes, count);
        if (type == StoredType::Int64) return takeDeltas<UInt64>(bytes, count);
    } else if (encoding == Encoding::DeltaLengths || encoding == Encoding::DeltaStrings) {
        if (type >= StoredType::ByteArray) return deltaStrings(leaf, bytes, count, encoding == Encoding::DeltaStrings);
    } else if (encoding == Encoding::ByteStreamSplit && leaf.width != 0) {
        return joinStreams(bytes, leaf.width, count);
    }
    fail(ErrorCode::NOT_IMPLEMENTED, "Values of type {} in encoding {} cannot be read", leaf.type,
         std::to_underlying(encoding));
}

}  // namespace millrace::pq
