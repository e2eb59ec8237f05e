#include "storage/merge_tree/part/PartOutput.h"

#include "base/MemoryAccount.h"
#include "columns/BinaryForm.h"

namespace millrace {
namespace {

constexpr size_t kMostBytesInCatalog = size_t{32} << 10;
/// The file is sent towards the disk in pieces of this size, while the rest is still being encoded.
constexpr UInt64 kWriteBackBytes = UInt64{4} << 20;

}  // namespace

PartOutput::PartOutput(std::shared_ptr<DataDirectory> directory, size_t expectedBytes)
    : directory_(std::move(directory)),
      id_(DataDirectory::newId()),
      file_(expectedBytes > kMostBytesInCatalog ? directory_->createPart(id_) : nullptr) {}

PartOutput::~PartOutput() {
    if (file_) directory_->removePart(id_);
}

Extent PartOutput::append(std::span<const char> bytes, std::span<const char> before) {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!file_) lock.lock();
    const UInt64 begin = size_.fetch_add(before.size() + bytes.size());
    const Extent extent{
        .offset = begin + before.size(), .bytes = bytes.size(), .checksum = checksumOf(std::string_view(bytes))};
    if (!file_) {
        memory_.append(before);
        memory_.append(bytes);
        return extent;
    }
    file_->writeAt(begin, std::string_view(before));
    file_->writeAt(extent.offset, std::string_view(bytes));
    if (begin / kWriteBackBytes != (extent.offset + extent.bytes) / kWriteBackBytes)
        directory_->writeBack(file_, begin);
    return extent;
}

PartFilePtr PartOutput::finish(const TableLayoutPtr& layout, PartSummary summary, const Columns& partitionKey,
                               const std::map<UInt32, Extent>& directories) {
    summary.id = id_;
    PodVector<char> footer;
    ByteWriter out(footer);
    out.write(summary);
    for (const ColumnPtr& value : partitionKey) out.writeValue(*value, 0);
    for (const auto& [storageId, extent] : directories) {
        out.writeVarint(storageId);
        out.write(extent);
    }
    const PartTrailer trailer{.footer = append(footer), .version = kFormatVersion};
    append({reinterpret_cast<const char*>(&trailer), sizeof(trailer)});

    // The contents outlast the statement, so it does not pay for them.
    const MemoryScope scope(MemoryAccount::process());
    // A statement may write many more files before it commits them all.
    std::shared_future<void> syncedAhead;
    if (file_ && size_ > kWriteBackBytes) syncedAhead = directory_->syncAhead(file_);
    FileRecord record{.id = id_, .bytes = size_, .contents = PodVector<char>(std::span<const char>(memory_))};
    return std::make_shared<PartFile>(std::move(record), layout, directory_, std::move(file_), std::move(syncedAhead));
}

}  // namespace millrace
