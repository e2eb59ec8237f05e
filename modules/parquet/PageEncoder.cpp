#include "PageEncoder.h"

#include "Bytes.h"
#include "Codecs.h"
#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"
#include "columns/PaddedCopy.h"
#include "formats/columnar/Adaptation.h"
#include "formats/columnar/Bits.h"

namespace millrace::pq {
namespace {

/// Values are packed in groups of this many.
constexpr size_t kGroup = 8;

template <class T>
void appendPacked(std::span<const T> values, unsigned width, PodVector<char>& bytes) {
    if (values.empty()) return;
    const size_t groups = divideRoundingUp(values.size(), kGroup);
    ByteWriter(bytes).writeVarint((groups * 2) + 1);
    char* out = bytes.extend(groups * width);
    UInt64 pending = 0;
    unsigned bits = 0;
    for (const T value : values) {
        pending |= UInt64{value} << bits;
        bits += width;
        std::memcpy(out, &pending, sizeof(pending));
        out += bits / 8;
        pending >>= bits / 8 * 8;
        bits %= 8;
    }
    std::fill(std::min(out + (bits != 0 ? 1 : 0), bytes.end()), bytes.end(), 0);
}

/// What RunDecoder reads.
template <class T>
void appendRuns(std::span<const T> values, unsigned width, PodVector<char>& bytes) {
    // Shorter repeats save few bytes, and are slower to read.
    constexpr size_t kLeastRepeats = 4 * kGroup;
    size_t packedFrom = 0;
    for (size_t next = 0; next + kLeastRepeats <= values.size();) {
        const UInt32 value = values[next];
        T differences = 0;
        for (size_t i = 0; i < kLeastRepeats; ++i) differences |= values[next + i] ^ values[next];
        if (differences != 0) {
            next += kGroup * 2;
            continue;
        }
        appendPacked(values.subspan(packedFrom, next - packedFrom), width, bytes);
        packedFrom =
            std::find_if(values.begin() + next, values.end(), [&](T each) { return each != value; }) - values.begin();
        ByteWriter(bytes).writeVarint((packedFrom - next) * 2);
        bytes.append({reinterpret_cast<const char*>(&value), divideRoundingUp(width, 8)});
        next = packedFrom;
    }
    appendPacked(values.subspan(packedFrom), width, bytes);
}

template <class T>
ColumnPtr numberBounds(const Column& column) {
    PodVector<T> bounds(2);
    const bool hasNan = vectorized([values = column.values<T>(), out = bounds.data()] {
        T least = values[0];
        T greatest = values[0];
        bool isUnordered = false;
        for (const T value : values) {
            least = std::min(least, value);
            greatest = std::max(greatest, value);
            if constexpr (std::is_floating_point_v<T>) isUnordered |= std::isnan(value);
        }
        // The format has a zero bound cover both zeros.
        out[0] = least == 0 ? -T{} : least;
        out[1] = greatest == 0 ? T{} : greatest;
        return isUnordered;
    });
    return hasNan ? nullptr : Column::fixed(std::move(bounds));
}

/// The first bytes of a padded string, as a number that orders as they do.
UInt64 leadingBytes(std::string_view text) {
    const UInt64 bytes = std::byteswap(load(text.data()));
    return text.size() >= sizeof(bytes) ? bytes : bytes & ~(~UInt64{0} >> (text.size() * 8));
}

ColumnPtr textBounds(const ColumnPtr& values) {
    constexpr size_t kLongestBound = 512;
    std::array<UInt32, 2> rows{};
    UInt64 least = leadingBytes(values->bytesAt(0));
    UInt64 greatest = least;
    for (UInt32 row = 1; row < values->size(); ++row) {
        const std::string_view text = values->bytesAt(row);
        const UInt64 leading = leadingBytes(text);
        if (leading <= least && text < values->bytesAt(rows[0])) std::tie(rows[0], least) = std::pair(row, leading);
        if (leading >= greatest && text > values->bytesAt(rows[1]))
            std::tie(rows[1], greatest) = std::pair(row, leading);
    }
    const bool isShort = std::max(values->bytesAt(rows[0]).size(), values->bytesAt(rows[1]).size()) <= kLongestBound;
    return isShort ? flatten(take(values, rows)) : nullptr;
}

}  // namespace

ColumnPtr inStoredOrder(const ColumnPtr& values, const DataType& type) {
    if (type.is(TypeId::UUID)) return swapUuidBytes(*values);
    if (!type.isDecimal() || type.width() != 16) return values;
    PodVector<UInt128> swapped(values->values<UInt128>());
    for (UInt128& value : swapped) value = std::byteswap(value);
    return Column::fixed(std::move(swapped));
}

ColumnPtr boundsOf(const ColumnPtr& values, const DataType& type) {
    if (type.isText()) return textBounds(values);
    switch (type.physical()) {
        case Physical::UInt8: return numberBounds<UInt8>(*values);
        case Physical::UInt32: return numberBounds<UInt32>(*values);
        case Physical::UInt64: return numberBounds<UInt64>(*values);
        case Physical::Int32: return numberBounds<Int32>(*values);
        case Physical::Int64: return numberBounds<Int64>(*values);
        case Physical::Int128: return type.isDecimal() ? numberBounds<Int128>(*values) : nullptr;
        case Physical::Float32: return numberBounds<Float32>(*values);
        case Physical::Float64: return numberBounds<Float64>(*values);
        default: return nullptr;
    }
}

void PageEncoder::addLevels(std::span<const UInt8> levels, UInt8 greatest) {
    if (greatest == 0) return;
    const size_t start = bytes_.size();
    bytes_.extend(sizeof(UInt32));
    appendRuns(levels, std::bit_width(greatest), bytes_);
    const UInt32 length = bytes_.size() - start - sizeof(UInt32);
    std::memcpy(&bytes_[start], &length, sizeof(length));
}

void PageEncoder::addPlain(const Column& values, const DataType& type) {
    if (type.is(TypeId::Bool)) {
        bytes_.append(packBits(values.values<UInt8>(), false).view());
    } else if (type.width() != 0) {
        bytes_.append({values.chars(), values.size() * type.width()});
    } else {
        bytes_.reserve(bytes_.size() + values.byteSize());
        for (size_t row = 0; row < values.size(); ++row) {
            const std::string_view text = values.bytesAt(row);
            ByteWriter(bytes_).write(static_cast<UInt32>(text.size()));
            appendPadded(bytes_, text);
        }
    }
}

void PageEncoder::addCodes(Rows codes, size_t dictionarySize) {
    const unsigned width = std::bit_width(std::max<size_t>(dictionarySize, 2) - 1);
    bytes_.push_back(static_cast<char>(width));
    appendRuns(codes, width, bytes_);
}

EncodedPage PageEncoder::finish(PageHeader header, const PageOptions& options) const {
    // Below the format's own limit by what compression may add.
    constexpr size_t kLargestPage = 1536 << 20;
    if (std::max(bytes_.size(), header.entries) > kLargestPage) {
        fail(ErrorCode::TOO_LARGE_STRING_SIZE, "A Parquet page cannot hold {} bytes: lower max_block_size",
             bytes_.size());
    }
    PodVector<char> room;
    const std::string_view stored = compress(options.codec, options.level, std::string_view(bytes_), room);
    header.uncompressedSize = bytes_.size();
    header.compressedSize = stored.size();
    if (options.hasChecksums) header.checksum = checksumOf(stored);
    const std::string serialized = serializePageHeader(header);
    EncodedPage page{.uncompressedSize = serialized.size() + bytes_.size()};
    page.bytes.reserve(serialized.size() + stored.size());
    page.bytes.append(serialized);
    page.bytes.append(stored);
    return page;
}

}  // namespace millrace::pq
