#include "storage/merge_tree/Part.h"

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/Frames.h"

namespace millrace {
namespace {

Buffer readChecked(const File& file, const Extent& extent) {
    PodVector<char> bytes(extent.bytes);
    file.readAt(extent.offset, bytes);
    verifyChecksum({bytes.data(), bytes.size()}, extent.checksum, file, extent.offset);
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

PartColumn::PartColumn(std::shared_ptr<const File> file, const Extent& directory, DataType type, size_t blocks)
    : file_(std::move(file)), type_(std::move(type)), directory_(readChecked(*file_, directory)), blocks_(blocks) {
    ByteReader in(directory_.view());
    ColumnBuilder bounds(type_.nullable(false));
    for (Block& block : blocks_) {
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
    ByteReader in(head.view());
    BlockPtr column = parseColumn(in, head, type_, {.file = file_, .offset = block.head.offset - block.frameBytes});
    const size_t bytes = head.size() + column->extraBytes();
    return {.block = std::move(column), .bytes = bytes};
}

BlockPtr PartColumn::block(size_t index) const {
    return BlockCache::global().get(blocks_[index].slot, [&] { return load(blocks_[index]); });
}

BlockPtr PartColumn::blockOnce(size_t index) const {
    const BlockPtr cached = blocks_[index].slot.peek();
    return cached ? cached : load(blocks_[index]).block;
}

Part::Part(PartRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory,
           std::shared_ptr<const File> file)
    : record_(std::move(record)), layout_(std::move(layout)), directory_(std::move(directory)) {
    if (file) file_.get([&] { return std::move(file); });
}

std::string Part::name() const {
    return fmt::format("{}_{}_{}_{}", record_.partitionId, record_.firstInsert, record_.lastInsert, record_.level);
}

const std::shared_ptr<const File>& Part::file() const {
    return file_.get([&] { return directory_->openPart(record_.id); });
}

const Part::Footer& Part::footer() const {
    return footer_.get([&] { return readFooter(); });
}

Part::Footer Part::readFooter() const {
    const File& stored = *file();
    const auto require = [&](bool holds, std::string_view otherwise) {
        if (!holds) fail(ErrorCode::CORRUPTED_DATA, "The file {} of part {} {}", stored.path(), name(), otherwise);
    };
    PartTrailer trailer;
    const UInt64 end = record_.bytes - sizeof(trailer);
    stored.readAt(end, {reinterpret_cast<char*>(&trailer), sizeof(trailer)});
    require(trailer.magic == PartTrailer::kMagic && trailer.version == kFormatVersion && trailer.footer.offset < end &&
                trailer.footer.bytes == end - trailer.footer.offset,
            "has a damaged trailer");

    const Buffer bytes = readChecked(stored, trailer.footer);
    ByteReader in(bytes.view());
    Footer footer{.summary = in.read<PartSummary>(),
                  .partitionKey = readRows(in, layout_->partitionKey.fields, 1),
                  .columns = std::vector<Lazy<PartColumn>>(layout_->columns.size())};
    require(footer.summary.id == record_.id && footer.summary.rows == record_.rows, "is not the one in the catalog");
    std::unordered_map<UInt64, Extent> directories;
    while (!in.atEnd()) {
        const UInt64 storageId = in.readVarint();
        directories[storageId] = in.read<Extent>();
    }
    for (const UInt32 storageId : layout_->storageIds) {
        require(directories.contains(storageId), "lacks a column");
        footer.directories.push_back(directories[storageId]);
    }
    return footer;
}

const PartColumn& Part::column(size_t position) const {
    const Footer& opened = footer();
    return opened.columns[position].get([&] {
        return PartColumn(file(), opened.directories[position], layout_->columns[position].type,
                          opened.summary.blockCount());
    });
}

std::vector<Value> Part::keyAt(size_t granule) const {
    const auto fields = std::span(layout_->sortKey.fields).first(layout_->indexedParts);
    const Columns& index = index_.get([&] {
        const Buffer bytes = readChecked(*file(), summary().index);
        ByteReader in(bytes.view());
        return readRows(in, fields, divideRoundingUp(record_.rows, summary().granuleRows()) + 1);
    });
    std::vector<Value> key;
    key.reserve(fields.size());
    for (size_t i = 0; i < fields.size(); ++i) key.push_back(valueAt(*index[i], granule, fields[i].type));
    return key;
}

void Part::retire() const {
    try {
        file();
    } catch (const Error&) {
        // A file that cannot be opened now may be opened later by a scan, and is left for it.
        return;
    }
    directory_->removePart(record_.id);
}

}  // namespace millrace
