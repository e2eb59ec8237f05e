#include "storage/merge_tree/part/PartFile.h"

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/EncodedIntegers.h"

namespace millrace {
namespace {

PodVector<char> readChecked(const StoredBytes& file, const Extent& extent) {
    PodVector<char> bytes(extent.bytes);
    file.read(extent.offset, bytes);
    file.verify({bytes.data(), bytes.size()}, extent.checksum, extent.offset);
    return bytes;
}

Columns readRows(ByteReader& in, std::span<const Field> fields, size_t rows) {
    std::vector<ColumnBuilder> builders;
    for (const Field& field : fields) builders.emplace_back(field.type);
    for (size_t row = 0; row < rows; ++row) {
        for (ColumnBuilder& builder : builders) in.readValue(builder);
    }
    Columns columns;
    for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
    return columns;
}

}  // namespace

PartColumn::PartColumn(StoredBytesPtr file, const Extent& directory, UInt32 storageId, DataType type,
                       const PartSummary& summary)
    : file_(std::move(file)),
      storageId_(storageId),
      type_(std::move(type)),
      directory_(readChecked(*file_, directory)),
      blocks_(summary.blockCount()) {
    ByteReader in(directory_.view());
    ColumnBuilder bounds(type_.nullable(false));
    for (Block& block : blocks_) {
        block.rows = summary.rowsInBlock(&block - blocks_.data());
        block.head = in.read<Extent>();
        block.frameBytes = in.readVarint();
        block.flags = in.read<UInt8>();
        if ((block.flags & kHasBounds) == 0) continue;
        block.firstBound = bounds.size();
        in.readValue(bounds);
        in.readValue(bounds);
    }
    bounds_ = bounds.finish();
    sketch_ = in.rest();
}

ValueRange PartColumn::range(size_t block) const {
    const Block& stored = blocks_[block];
    ValueRange range{.mayBeNull = (stored.flags & kHasNulls) != 0, .mayHaveValue = (stored.flags & kHasValues) != 0};
    if ((stored.flags & kHasBounds) != 0) {
        range.low = valueAt(*bounds_, stored.firstBound, type_);
        range.high = valueAt(*bounds_, stored.firstBound + 1, type_);
    }
    return range;
}

DistinctSketch PartColumn::sketch() const {
    ByteReader in(sketch_);
    return DistinctSketch::read(in, directory_);
}

BlockCache::Loaded PartColumn::load(const Block& block) const {
    const Buffer head = readChecked(*file_, block.head);
    BlockPtr column = parse(block, head);
    const size_t bytes = head.size() + column->extraBytes();
    return {.block = std::move(column), .bytes = bytes};
}

BlockPtr PartColumn::parse(const Block& block, const Buffer& head) const try {
    ByteReader in(head.view());
    if (storageId_ == kDeletionsId) return EncodedIntegers::parseFlags(in, head, block.rows);
    if ((storageId_ & kBloomFiltersBit) != 0) return EncodedIntegers::parseUpTo(in, head, sizeof(UInt64), block.rows);
    return parseColumn(in, head, type_, block.rows, {.file = file_, .offset = block.head.offset - block.frameBytes});
} catch (Error& error) {
    error.addContext(fmt::format("at byte {} of the file {}", block.head.offset, file_->name()));
    throw;
}

UInt64 PartColumn::storedBytes() const {
    UInt64 bytes = 0;
    for (const Block& block : blocks_) bytes += block.head.bytes + block.frameBytes;
    return bytes;
}

BlockPtr PartColumn::block(size_t index) const {
    return BlockCache::global().get(blocks_[index].slot, [&] { return load(blocks_[index]); });
}

BlockPtr PartColumn::blockOnce(size_t index) const {
    const BlockPtr cached = blocks_[index].slot.peek();
    return cached ? cached : load(blocks_[index]).block;
}

EncodedBytes PartColumn::bytesOf(size_t index) const {
    const Block& block = blocks_[index];
    EncodedBytes bytes{.head = readChecked(*file_, block.head), .frames = PodVector<char>(block.frameBytes)};
    file_->read(block.head.offset - block.frameBytes, bytes.frames);
    return bytes;
}

void PartColumn::writeFlagsAndBounds(size_t index, ByteWriter& out) const {
    const Block& block = blocks_[index];
    out.write(block.flags);
    if ((block.flags & kHasBounds) == 0) return;
    out.writeValue(*bounds_, block.firstBound);
    out.writeValue(*bounds_, block.firstBound + 1);
}

PartFile::PartFile(FileRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory)
    : record_(std::move(record)), layout_(std::move(layout)), directory_(std::move(directory)) {}

PartFile::PartFile(FileRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory,
                   std::shared_ptr<File> written, std::shared_future<void> syncedAhead)
    : PartFile(std::move(record), std::move(layout), std::move(directory)) {
    writtenAt_ = std::time(nullptr);
    if (!written) return;
    isNew_ = true;
    written_ = std::move(written);
    syncedAhead_ = std::move(syncedAhead);
    bytes_.get([&] { return std::make_shared<StoredBytes>(written_); });
}

PartFile::~PartFile() {
    if (isNew_) directory_->removePart(record_.id);
}

const StoredBytesPtr& PartFile::bytes() const {
    return bytes_.get([&] {
        if (record_.contents.size() == 0) return std::make_shared<StoredBytes>(directory_->openPart(record_.id));
        return std::make_shared<StoredBytes>(record_.contents, fmt::format("{:016x} in the catalog", record_.id));
    });
}

const PartFile::Footer& PartFile::footer() const {
    return footer_.get([&] { return readFooter(); });
}

PartFile::Footer PartFile::readFooter() const {
    const StoredBytes& stored = *bytes();
    PartTrailer trailer;
    const UInt64 end = record_.bytes - sizeof(trailer);
    stored.read(end, {reinterpret_cast<char*>(&trailer), sizeof(trailer)});
    if (trailer.magic != PartTrailer::kMagic || trailer.version != kFormatVersion || trailer.footer.offset >= end ||
        trailer.footer.bytes != end - trailer.footer.offset) {
        fail(ErrorCode::CORRUPTED_DATA, "The file {} is damaged: it does not end as a part does", stored.name());
    }
    const Buffer checked = readChecked(stored, trailer.footer);
    ByteReader in(checked.view());
    Footer footer{.summary = in.read<PartSummary>(),
                  .partitionKey = readRows(in, layout_->partitionKey.fields, 1),
                  .bodyBytes = trailer.footer.offset};
    if (footer.summary.id != record_.id)
        fail(ErrorCode::CORRUPTED_DATA, "The file {} holds another part", stored.name());
    const size_t blockRows = footer.summary.blockRows;
    if (!std::has_single_bit(blockRows) || blockRows > kMostBlockRows ||
        footer.summary.rows / blockRows > footer.bodyBytes / sizeof(Extent)) {
        fail(ErrorCode::CORRUPTED_DATA, "The file {} is damaged: it cannot have such blocks", stored.name());
    }
    while (!in.atEnd()) {
        const UInt64 storageId = in.readVarint();
        footer.directories[storageId] = in.read<Extent>();
        footer.columns[storageId];
    }
    return footer;
}

const PartColumn& PartFile::column(UInt32 storageId, const DataType& type) const {
    return footer().columns.at(storageId).get(
        [&] { return PartColumn(bytes(), directories().at(storageId), storageId, type, summary()); });
}

const Columns& PartFile::index() const {
    return index_.get([&] {
        const Buffer checked = readChecked(*bytes(), summary().index);
        ByteReader in(checked.view());
        return readRows(in, std::span(layout_->sortKey.fields).first(layout_->indexedParts),
                        divideRoundingUp(summary().rows, summary().granuleRows()) + 1);
    });
}

PartFilePtr PartFile::reread() const {
    auto fresh = std::make_shared<PartFile>(record_, layout_, directory_);
    fresh->bytes_.get([&] { return bytes(); });
    return fresh;
}

bool PartFile::sync() {
    if (!written_) return false;
    if (syncedAhead_.valid()) syncedAhead_.get();
    directory_->finishPart(record_.id, *std::exchange(written_, nullptr));
    return true;
}

void PartFile::retire() const {
    if (record_.contents.size() != 0) return;
    try {
        bytes();
    } catch (const Error&) {
        // A file that cannot be opened now may be opened later by a scan, and is left for it.
        return;
    }
    directory_->removePart(record_.id);
}

}  // namespace millrace
