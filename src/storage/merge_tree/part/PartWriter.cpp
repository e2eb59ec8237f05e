#include "storage/merge_tree/part/PartWriter.h"

#include <bit>
#include <cmath>

#include "base/ByteScan.h"
#include "base/Vectorize.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/merge_tree/part/BloomFilter.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Of all the columns of a block, flat.
constexpr size_t kMostBlockBytes = size_t{64} << 20;
/// Longer strings are cut short where they serve as bounds.
constexpr size_t kLongestBound = 64;

template <class T>
void writeNumberBounds(std::span<const T> values, ByteWriter& out) {
    const auto [low, high] = vectorized([values] {
        T least = values.front();
        T most = least;
        for (const T value : values) {
            if constexpr (std::is_floating_point_v<T>) {
                least = std::isnan(least) || value < least ? value : least;
                most = std::isnan(value) || value > most ? value : most;
            } else {
                least = std::min(least, value);
                most = std::max(most, value);
            }
        }
        return std::pair(least, most);
    });
    out.write(low);
    out.write(high);
}

/// A string that is not less than `text`, and is short unless that starts with a long run of the highest byte.
std::string upperBound(std::string_view text) {
    const size_t last = text.find_first_not_of('\xFF', kLongestBound - 1);
    if (last == std::string_view::npos) return std::string(text);
    std::string bound(text.substr(0, last + 1));
    ++bound.back();
    return bound;
}

/// `values` is flat, has rows, and is not Nullable.
void writeBounds(const Column& values, const DataType& type, ByteWriter& out) {
    if (isNumber(type.physical())) {
        dispatchNumber(type.physical(), [&]<class T>() { writeNumberBounds(values.values<T>(), out); });
        return;
    }
    std::string_view low = values.bytesAt(0);
    std::string_view high = low;
    for (size_t row = 1; row < values.size(); ++row) {
        const std::string_view text = values.bytesAt(row);
        if (compareTexts(text, low) < 0) low = text;
        if (compareTexts(text, high) > 0) high = text;
    }
    if (type.physical() == Physical::String) {
        out.writeString(low.substr(0, kLongestBound));
        out.writeString(upperBound(high));
    } else {
        out.writeBytes(low);
        out.writeBytes(high);
    }
}

/// `values` is what encodeColumn returned.
void writeFlagsAndBounds(const ColumnPtr& values, const DataType& type, ByteWriter& out) {
    if (!values || type.is(TypeId::AggregateFunction) || type.width() > kLongestBound) {
        out.write<UInt8>(kHasValues | (type.isNullable() ? kHasNulls : 0));
        return;
    }
    const bool hasNulls = values->isNullable() && countSet(values->nulls()) != 0;
    const ColumnPtr present =
        hasNulls ? take(values->inner(), positionsOf(values->nulls(), false)) : removeNullable(values);
    out.write<UInt8>((hasNulls ? kHasNulls : 0) | (present->size() != 0 ? kHasValues | kHasBounds : 0));
    if (present->size() != 0) writeBounds(*present, type, out);
}

}  // namespace

PartWriter::PartWriter(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, Columns partitionKey,
                       size_t rows, size_t rowBytes, size_t mostBlockRows)
    : layout_(std::move(layout)),
      partitionKey_(std::move(partitionKey)),
      rowBytes_(std::max<size_t>(rowBytes, 1)),
      summary_{.blockRows = std::bit_floor(std::clamp<size_t>(kMostBlockBytes / rowBytes_, 1, mostBlockRows))},
      output_(std::move(directory), rows * rowBytes_) {}

PartWriter::PartWriter(TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory, const Part& part)
    : layout_(std::move(layout)),
      partitionKey_(part.partitionKey()),
      summary_(part.summary()),
      output_(std::move(directory), summary_.flatBytes) {}

void PartWriter::addRows(const Columns& sortKey, size_t count) {
    const auto writeKey = [&](size_t row, PodVector<char>& out) {
        for (size_t part = 0; part < layout_->indexedParts; ++part) ByteWriter(out).writeValue(*sortKey[part], row);
    };
    const size_t granule = summary_.granuleRows();
    for (size_t row = (granule - (summary_.rows % granule)) % granule; row < count; row += granule)
        writeKey(row, index_);
    lastKey_.clear();
    writeKey(count - 1, lastKey_);
    summary_.rows += count;
}

void PartWriter::addBlock(size_t column, size_t block, const ColumnPtr& values) {
    if (column == kDeletions) {
        store(kDeletionsId, block, values, TypeId::UInt8, Compression::Lz4);
        return;
    }
    const UInt32 storageId = layout_->storageIds[column];
    const ColumnPtr distinct =
        store(storageId, block, values, layout_->columns[column].type, layout_->compressions[column]);
    if (layout_->bloomFiltered.contains(column)) {
        store(storageId | kBloomFiltersBit, block, makeBloomFilter(distinct), TypeId::UInt64, Compression::Lz4);
    }
}

void PartWriter::copyBlock(size_t column, size_t block, const PartColumn& source, size_t sourceBlock) {
    PodVector<char> flagsAndBounds;
    ByteWriter out(flagsAndBounds);
    source.writeFlagsAndBounds(sourceBlock, out);
    // The sketch is of all the source's blocks, which go into the same part.
    append(layout_->storageIds[column], block, source.bytesOf(sourceBlock), flagsAndBounds, source.sketch());
}

ColumnPtr PartWriter::store(UInt32 storageId, size_t block, const ColumnPtr& values, const DataType& type,
                            Compression compression) {
    EncodedBytes encoded;
    ColumnPtr distinct = encodeColumn(values, type, compression, encoded);
    PodVector<char> flagsAndBounds;
    ByteWriter out(flagsAndBounds);
    writeFlagsAndBounds(distinct, type, out);
    DistinctSketch sketch;
    if (distinct) sketch.add(distinct);
    append(storageId, block, encoded, flagsAndBounds, sketch);
    return distinct;
}

void PartWriter::append(UInt32 storageId, size_t block, const EncodedBytes& bytes, std::span<const char> flagsAndBounds,
                        const DistinctSketch& sketch) {
    PodVector<char> entry;
    ByteWriter out(entry);
    out.write(output_.append(bytes.head, bytes.frames));
    out.writeVarint(bytes.frames.size());
    entry.append(flagsAndBounds);

    const std::scoped_lock lock(mutex_);
    ColumnState& state = columns_[storageId];
    state.entries.resize(std::max(state.entries.size(), block + 1));
    state.entries[block].assign(entry.data(), entry.size());
    state.sketch.merge(sketch);
}

PartFilePtr PartWriter::finish() {
    index_.append(lastKey_);
    summary_.index = output_.append(index_);
    summary_.flatBytes = summary_.rows * rowBytes_;
    std::map<UInt32, Extent> directories;
    for (const auto& [storageId, state] : columns_) {
        PodVector<char> directory;
        for (const std::string& entry : state.entries) directory.append(entry);
        state.sketch.write(directory);
        directories[storageId] = output_.append(directory);
    }
    return output_.finish(layout_, summary_, partitionKey_, directories);
}

}  // namespace millrace
