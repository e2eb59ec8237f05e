#include "storage/merge_tree/PartWriter.h"

#include <bit>
#include <cmath>

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/Frames.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Of all the columns of a block, flat.
constexpr size_t kMostBlockBytes = size_t{64} << 20;
/// Longer strings are cut short where they serve as bounds.
constexpr size_t kLongestBound = 64;
/// The file is sent towards the disk in pieces of this size, while the rest is still being encoded.
constexpr UInt64 kWriteBackBytes = UInt64{16} << 20;

std::string_view viewOf(const PodVector<char>& bytes) { return {bytes.data(), bytes.size()}; }

template <class T>
void writeNumberBounds(std::span<const T> values, ByteWriter& out) {
    T low = values.front();
    T high = low;
    for (const T value : values) {
        if constexpr (std::is_floating_point_v<T>) {
            low = std::isnan(low) || value < low ? value : low;
            high = std::isnan(value) || value > high ? value : high;
        } else {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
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
        low = std::min(low, values.bytesAt(row));
        high = std::max(high, values.bytesAt(row));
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
                       size_t rowBytes)
    : layout_(std::move(layout)),
      directory_(std::move(directory)),
      partitionKey_(std::move(partitionKey)),
      rowBytes_(std::max<size_t>(rowBytes, 1)),
      summary_{.id = DataDirectory::newId(),
               .blockRows = std::bit_floor(std::clamp<size_t>(kMostBlockBytes / rowBytes_, 1, kMostBlockRows))},
      file_(directory_->createPart(summary_.id)),
      columns_(layout_->columns.size()) {}

PartWriter::~PartWriter() {
    if (file_) directory_->removePart(summary_.id);
}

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

Extent PartWriter::append(const PodVector<char>& bytes) {
    const Extent extent{.offset = allocate(bytes.size()), .bytes = bytes.size(), .checksum = checksumOf(viewOf(bytes))};
    file_->writeAt(extent.offset, viewOf(bytes));
    return extent;
}

void PartWriter::addBlock(size_t column, const ColumnPtr& values) {
    const DataType& type = layout_->columns[column].type;
    EncodedBytes encoded;
    const ColumnPtr distinct = encodeColumn(values, type, layout_->compressions[column], encoded);

    const UInt64 begin = allocate(encoded.frames.size() + encoded.head.size());
    const Extent head{.offset = begin + encoded.frames.size(),
                      .bytes = encoded.head.size(),
                      .checksum = checksumOf(viewOf(encoded.head))};
    file_->writeAt(begin, viewOf(encoded.frames));
    file_->writeAt(head.offset, viewOf(encoded.head));
    const UInt64 end = head.offset + head.bytes;
    if (directory_->store() && begin / kWriteBackBytes != end / kWriteBackBytes) file_->startSync(0, begin);

    ColumnState& state = columns_[column];
    ByteWriter directory(state.directory);
    directory.write(head);
    directory.writeVarint(encoded.frames.size());
    writeFlagsAndBounds(distinct, type, directory);
    if (distinct) state.sketch.add(distinct);
}

void PartWriter::finish() {
    index_.append(lastKey_);
    summary_.index = append(index_);
    summary_.flatBytes = summary_.rows * rowBytes_;

    PodVector<char> footer;
    ByteWriter out(footer);
    out.write(summary_);
    for (const ColumnPtr& value : partitionKey_) out.writeValue(*value, 0);
    for (size_t column = 0; column < columns_.size(); ++column) {
        ColumnState& state = columns_[column];
        state.sketch.write(state.directory);
        out.writeVarint(layout_->storageIds[column]);
        out.write(append(state.directory));
    }
    columns_ = std::vector<ColumnState>();

    PodVector<char> trailer;
    ByteWriter(trailer).write(PartTrailer{.footer = append(footer), .version = kFormatVersion});
    append(trailer);
}

void PartWriter::sync() { directory_->finishPart(summary_.id, *file_); }

PartPtr PartWriter::publish(PartRecord record) {
    record.id = summary_.id;
    record.partitionId = layout_->partitionId(partitionKey_);
    record.rows = summary_.rows;
    record.bytes = fileBytes_;
    FilePtr file = std::move(file_);
    return std::make_shared<Part>(std::move(record), layout_, directory_,
                                  directory_->store() ? nullptr : std::move(file));
}

}  // namespace millrace
