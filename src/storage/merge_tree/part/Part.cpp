#include "storage/merge_tree/part/Part.h"

#include "base/Cancellation.h"
#include "base/Error.h"
#include "columns/ColumnOperations.h"
#include "storage/encoding/EncodedIntegers.h"

namespace millrace {

Part::Part(PartRecord record, TableLayoutPtr layout, std::vector<PartFilePtr> files)
    : record_(std::move(record)), layout_(std::move(layout)), files_(std::move(files)) {
    if (files_.size() > 1) {
        std::set<const PartFile*> used{files_.front().get(), fileOf(kDeletionsId)};
        for (const UInt32 storageId : layout_->storageIds) used.insert(fileOf(storageId));
        std::erase_if(files_, [&](const PartFilePtr& file) { return !used.contains(file.get()); });
    }
    record_.id = files_.front()->record().id;
    record_.files.clear();
    for (const PartFilePtr& file : files_) record_.files.push_back(file->record());
}

Part::Part(PartRecord record, TableLayoutPtr layout, const std::shared_ptr<DataDirectory>& directory)
    : record_(std::move(record)), layout_(std::move(layout)) {
    for (const FileRecord& file : record_.files) files_.push_back(std::make_shared<PartFile>(file, layout_, directory));
    if (files_.empty()) fail(ErrorCode::CORRUPTED_DATA, "The catalog lists no file for the part {}", name());
}

PartPtr Part::of(const PartFilePtr& file, const TableLayoutPtr& layout) {
    PartRecord record{.partitionId = layout->partitionId(file->partitionKey()), .rows = file->summary().rows};
    return std::make_shared<Part>(std::move(record), layout, std::vector{file});
}

std::string Part::name() const {
    return fmt::format("{}_{}_{}_{}", record_.partitionId, record_.firstInsert, record_.lastInsert, record_.level);
}

const PartFile* Part::fileOf(UInt32 storageId) const {
    for (const PartFilePtr& file : files_ | std::views::reverse) {
        if (!file->directories().contains(storageId)) continue;
        checkedSummary(*file);
        return file.get();
    }
    return nullptr;
}

const PartSummary& Part::checkedSummary(const PartFile& file) const {
    const PartSummary& found = file.summary();
    if (found.rows != record_.rows || found.blockRows != files_.front()->summary().blockRows)
        fail(ErrorCode::CORRUPTED_DATA, "The file {} has other rows than the part {}", file.bytes()->name(), name());
    return found;
}

const PartColumn& Part::column(size_t position) const {
    const UInt32 storageId = layout_->storageIds[position];
    const Field& field = layout_->columns[position];
    if (const PartFile* file = fileOf(storageId)) return file->column(storageId, field.type);
    fail(ErrorCode::CORRUPTED_DATA, "No file of the part {} has the column {}", name(), field.name);
}

Buffer Part::bloomFilter(size_t position, size_t block) const {
    const UInt32 storageId = layout_->storageIds[position];
    const PartFile* file = fileOf(storageId);
    if (!file || !file->directories().contains(storageId | kBloomFiltersBit)) return {};
    const BlockPtr words = file->column(storageId | kBloomFiltersBit, TypeId::UInt64).block(block);
    return dynamic_cast<const EncodedIntegers&>(*words).allValues();
}

const PartColumn* Part::deletionsIn(size_t block) const {
    if (record_.deletedRows == 0) return nullptr;
    const PartFile* file = fileOf(kDeletionsId);
    if (!file) fail(ErrorCode::CORRUPTED_DATA, "No file of the part {} says which rows are deleted", name());
    const PartColumn& deletions = file->column(kDeletionsId, TypeId::UInt8);
    return deletions.range(block).high == Value(0) ? nullptr : &deletions;
}

std::vector<Value> Part::keyAt(size_t granule) const {
    const Columns& index = files_.front()->index();
    std::vector<Value> key;
    key.reserve(index.size());
    for (size_t i = 0; i < index.size(); ++i)
        key.push_back(valueAt(*index[i], granule, layout_->sortKey.fields[i].type));
    return key;
}

bool Part::isOutdated() const {
    std::set<UInt32> wanted(layout_->storageIds.begin(), layout_->storageIds.end());
    for (const size_t position : layout_->bloomFiltered)
        wanted.insert(layout_->storageIds[position] | kBloomFiltersBit);
    return files_.size() > 1 || !std::ranges::equal(wanted, files_.front()->directories() | std::views::keys);
}

void Part::verify() const {
    std::vector<PartFilePtr> files;
    for (const PartFilePtr& file : files_) files.push_back(file->reread());
    const Part fresh(record_, layout_, std::move(files));
    fresh.keyAt(0);
    for (size_t block = 0; block < fresh.summary().blockCount(); ++block) {
        checkCancelled();
        const auto read = [&](const PartColumn& column) {
            const BlockPtr stored = column.blockOnce(block);
            stored->entries();
            stored->decode(RowSelection::range(0, summary().rowsInBlock(block)));
        };
        for (size_t position = 0; position < layout_->columns.size(); ++position) read(fresh.column(position));
        for (const size_t position : layout_->bloomFiltered) fresh.bloomFilter(position, block);
        if (const PartColumn* deletions = fresh.deletionsIn(block)) read(*deletions);
    }
}

}  // namespace millrace
