#include "storage/encoding/EncodedStrings.h"

#include <mutex>
#include <numeric>

#include "base/MemoryAccount.h"
#include "columns/BinaryForm.h"
#include "columns/Chunk.h"
#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "storage/encoding/EncodedIntegers.h"
#include "storage/encoding/Frames.h"

namespace millrace {
namespace {

/// More rows than this are sure to need most frames.
constexpr size_t kMostRowsFromFrames = 256;

/// The column as codes into its distinct values, or null if too few repeat.
ColumnPtr withDictionary(const ColumnPtr& column, const DataType& type) {
    const size_t rows = column->size();
    if (rows == 0) return nullptr;
    KeyTable distinct({type});
    PodVector<UInt32> codes;
    codes.reserve(rows);
    while (codes.size() < rows) {
        const size_t count = std::min(kChunkRows, rows - codes.size());
        codes.append(distinct.insert({slice(column, codes.size(), count)}, count));
        if (distinct.size() * 20 > codes.size() * 19) return nullptr;
    }
    return Column::coded(std::move(codes), distinct.allKeys().front());
}

class EncodedStrings final : public EncodedColumn {
public:
    EncodedStrings(ByteReader& in, const Buffer& head, const DataType& type, size_t rows, const FrameLocation& location)
        : width_(type.width()),
          entryCount_(in.readVarint()),
          codes_(parseCodes(in, head, rows, entryCount_)),
          nulls_(type.isNullable() ? EncodedIntegers::parseFlags(in, head, entryCount_) : nullptr),
          offsets_(width_ == 0 ? parseOffsets(in, head, entryCount_) : Buffer()),
          frames_(in, location) {
        if (startOf(entryCount_) != frames_.byteSize()) failMalformed("strings do not fill their frames");
    }

    ColumnPtr decode(const RowSelection& rows) const override {
        if (rows.count > 1 && codes_ && codes_->isUniform(rows)) {
            return Column::constant(flatten(decode(RowSelection::range(rows.begin, 1))), rows.count);
        }
        if (!inflated_ && rows.count <= kMostRowsFromFrames) {
            if (ColumnPtr column = decodeFromFrames(entriesOf(rows).as<UInt32>())) return column;
        }
        if (!codes_ && rows.isRange()) return slice(entries(), rows.begin, rows.count);
        return Column::coded(entriesOf(rows), entries());
    }

    size_t entryCount() const override { return codes_ ? entryCount_ : 0; }

    ColumnPtr entries() const override {
        if (inflated_) return entries_;
        const std::scoped_lock lock(mutex_);
        if (!inflated_) {
            const MemoryScope scope(account_);
            PodVector<char> bytes(frames_.byteSize());
            frames_.inflate(0, frames_.count(), bytes.data());
            entries_ = assemble(offsets_, std::move(bytes), nulls_ ? nulls_->allValues() : Buffer());
            inflated_ = true;
        }
        return entries_;
    }

    Buffer spread(Flags entryFlags, const RowSelection& rows) const override {
        return codes_->lookUp(entryFlags, rows);
    }

    size_t extraBytes() const override {
        return offsets_.size() + frames_.byteSize() + (codes_ ? codes_->extraBytes() : 0) + (nulls_ ? entryCount_ : 0);
    }

private:
    static EncodedIntegersPtr parseCodes(ByteReader& in, const Buffer& head, size_t rows, size_t entries) {
        const bool hasCodes = in.read<UInt8>() != 0;
        if (hasCodes ? entries > rows : entries != rows) failMalformed("strings have the wrong number of entries");
        return hasCodes ? EncodedIntegers::parseBelow(in, head, sizeof(UInt32), rows, entries) : nullptr;
    }

    static Buffer parseOffsets(ByteReader& in, const Buffer& head, size_t entries) {
        const UInt64 summable = std::numeric_limits<UInt64>::max() / (entries + 1);
        const Buffer lengths = EncodedIntegers::parseBelow(in, head, sizeof(UInt64), entries, summable)->allValues();
        PodVector<UInt64> offsets(entries + 1);
        offsets[0] = 0;
        std::inclusive_scan(lengths.as<UInt64>().begin(), lengths.as<UInt64>().end(), offsets.begin() + 1);
        return offsets;
    }

    size_t startOf(size_t entry) const { return width_ == 0 ? offsets_.as<UInt64>()[entry] : entry * width_; }

    Buffer entriesOf(const RowSelection& rows) const {
        if (codes_) return codes_->values(rows);
        if (!rows.isRange()) return PodVector<UInt32>(rows.listed());
        PodVector<UInt32> all(rows.count);
        std::ranges::iota(all, rows.begin);
        return all;
    }

    ColumnPtr assemble(Buffer offsets, Buffer bytes, Buffer nulls) const {
        const ColumnPtr values = width_ == 0 ? Column::strings(std::move(offsets), std::move(bytes))
                                             : Column::fixed(std::move(bytes), width_);
        return nulls_ ? Column::nullable(values, std::move(nulls)) : values;
    }

    /// Decompresses only the frames that hold these entries. Declines once such reads would add up to all the frames.
    ColumnPtr decodeFromFrames(Rows wanted) const {
        constexpr size_t kFrameBytes = Frames::kFrameBytes;
        std::vector<size_t> needed;
        for (const size_t entry : wanted) {
            if (startOf(entry) == startOf(entry + 1)) continue;
            for (size_t frame = startOf(entry) / kFrameBytes; frame * kFrameBytes < startOf(entry + 1); ++frame) {
                needed.push_back(frame);
            }
        }
        std::ranges::sort(needed);
        needed.erase(std::ranges::unique(needed).begin(), needed.end());
        framesRead_ += needed.size();
        if (framesRead_ >= frames_.count()) return nullptr;

        PodVector<char> inflated(needed.size() * kFrameBytes);
        for (size_t i = 0; i < needed.size(); ++i) frames_.inflate(needed[i], 1, inflated.data() + (i * kFrameBytes));
        PodVector<UInt64> offsets(1, 0);
        PodVector<char> bytes;
        PodVector<UInt8> nulls;
        for (const size_t entry : wanted) {
            const size_t start = startOf(entry);
            if (const size_t length = startOf(entry + 1) - start; length != 0) {
                const size_t place = std::ranges::lower_bound(needed, start / kFrameBytes) - needed.begin();
                bytes.append({inflated.data() + (place * kFrameBytes) + (start % kFrameBytes), length});
            }
            offsets.push_back(bytes.size());
            if (nulls_) nulls.push_back(nulls_->at(entry));
        }
        return assemble(std::move(offsets), std::move(bytes), std::move(nulls));
    }

    /// Whoever pays for the block also pays for its entries, whichever query first needs them.
    std::shared_ptr<MemoryAccount> account_ = MemoryAccount::current();
    size_t width_;
    size_t entryCount_;
    /// Null if each row is its own entry.
    EncodedIntegersPtr codes_;
    EncodedIntegersPtr nulls_;
    Buffer offsets_;
    Frames frames_;

    mutable std::atomic<size_t> framesRead_ = 0;
    mutable std::mutex mutex_;
    mutable std::atomic<bool> inflated_ = false;
    mutable ColumnPtr entries_;
};

}  // namespace

ColumnPtr encodeStrings(const ColumnPtr& column, const DataType& type, Compression compression, EncodedBytes& out) {
    const ColumnPtr coded = withDictionary(column, type);
    ColumnPtr entries = coded ? coded->dictionary() : flatten(column);
    ByteWriter head(out.head);
    head.writeVarint(entries->size());
    head.write<UInt8>(coded ? 1 : 0);
    if (coded) encodeIntegers(Column::fixed(coded->dataBuffer(), sizeof(UInt32)), false, out.head);
    if (type.isNullable()) encodeIntegers(Column::fixed(entries->dataBuffer(), 1), false, out.head);

    const Column& values = type.isNullable() ? *entries->inner() : *entries;
    if (type.width() != 0) {
        Frames::write({values.chars(), values.size() * type.width()}, compression, out);
        return entries;
    }
    const std::span<const UInt64> offsets = values.offsets();
    PodVector<UInt64> lengths(values.size());
    std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(), lengths.begin(), std::minus<>());
    encodeIntegers(Column::fixed(std::move(lengths)), false, out.head);
    const std::string_view text(values.chars() + offsets.front(), offsets.back() - offsets.front());
    // Text that never repeats has gained nothing from a dictionary, and is often most of a table.
    Frames::write(text, !coded && text.size() > Frames::kFrameBytes ? Compression::Zstd : compression, out);
    return entries;
}

EncodedColumnPtr parseStrings(ByteReader& in, const Buffer& head, const DataType& type, size_t rows,
                              const FrameLocation& frames) {
    return std::make_unique<EncodedStrings>(in, head, type, rows, frames);
}

}  // namespace millrace
