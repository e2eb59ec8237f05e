#pragma once

#include "storage/catalog/DataDirectory.h"
#include "storage/encoding/StoredBytes.h"
#include "storage/merge_tree/TableLayout.h"
#include "storage/merge_tree/part/BlockCache.h"
#include "storage/merge_tree/part/DistinctSketch.h"
#include "storage/merge_tree/part/PartFormat.h"

namespace millrace {

class ByteWriter;

/// One column of one part. Thread-safe.
class PartColumn {
public:
    PartColumn(StoredBytesPtr file, const Extent& directory, UInt32 storageId, DataType type,
               const PartSummary& summary);

    ValueRange range(size_t block) const;
    DistinctSketch sketch() const;
    UInt64 storedBytes() const;

    BlockPtr block(size_t index) const;
    /// For a reader that will not be back: it leaves the cache as it is.
    BlockPtr blockOnce(size_t index) const;

    /// A block as it is stored, for another file. Its frames are not checked, but their checksums go with them.
    EncodedBytes bytesOf(size_t index) const;
    /// Writes what the directory says of a block's values.
    void writeFlagsAndBounds(size_t index, ByteWriter& out) const;

private:
    struct Block {
        Extent head;
        /// They lie just before the head.
        UInt64 frameBytes = 0;
        UInt32 rows = 0;
        UInt8 flags = 0;
        /// The row of `bounds_` that has its least value. The next has its greatest.
        UInt32 firstBound = 0;
        mutable BlockCache::Slot slot;
    };

    BlockCache::Loaded load(const Block& block) const;
    BlockPtr parse(const Block& block, const Buffer& head) const;

    StoredBytesPtr file_;
    UInt32 storageId_;
    DataType type_;
    Buffer directory_;
    std::vector<Block> blocks_;
    ColumnPtr bounds_;
    /// What follows the blocks in the directory.
    std::string_view sketch_;
};

/// A file of some columns of a part, which never changes. Each piece of it is read when first needed, and checked.
/// Thread-safe.
class PartFile {
public:
    /// One that the catalog lists. Of the layout only the keys are used.
    PartFile(FileRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory);
    /// One that has just been written, to `written` unless the record has its contents. It is removed with this
    /// object unless keep() is called. `syncedAhead` is empty, or from DataDirectory::syncAhead().
    PartFile(FileRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory,
             std::shared_ptr<File> written, std::shared_future<void> syncedAhead);
    PartFile(const PartFile&) = delete;
    PartFile& operator=(const PartFile&) = delete;
    ~PartFile();

    const FileRecord& record() const { return record_; }
    const StoredBytesPtr& bytes() const;
    std::string path() const { return directory_->pathOf(record_); }
    /// Seconds since 1970, if this process wrote it.
    std::optional<Int64> writtenAt() const { return writtenAt_; }
    const PartSummary& summary() const { return footer().summary; }
    /// A column of one row for each part of the partition key.
    const Columns& partitionKey() const { return footer().partitionKey; }
    /// A column for each indexed part of the sort key.
    const Columns& index() const;
    /// Where the directory of each column is, by its storage id.
    const std::map<UInt32, Extent>& directories() const { return footer().directories; }
    /// Where the footer begins.
    UInt64 bodyBytes() const { return footer().bodyBytes; }
    /// One that the file has.
    const PartColumn& column(UInt32 storageId, const DataType& type) const;

    /// The same file, with nothing of it read yet.
    std::shared_ptr<PartFile> reread() const;

    /// Makes a new file durable, if it is on disk. Returns whether its directory then needs a sync.
    bool sync();
    void keep() { isNew_ = false; }
    /// Removes the file, now that no part has it. Scans that hold it can still read all of it.
    void retire() const;

private:
    /// Something that is made once, by whichever thread first needs it, and tried again if that fails.
    template <class T>
    class Lazy {
    public:
        template <class Make>
        const T& get(Make make) const {
            if (ready_) return *value_;
            const std::scoped_lock lock(mutex_);
            if (!ready_) value_.emplace(make());
            ready_ = true;
            return *value_;
        }

    private:
        mutable std::atomic<bool> ready_ = false;
        mutable std::mutex mutex_;
        mutable std::optional<T> value_;
    };

    struct Footer {
        PartSummary summary;
        Columns partitionKey;
        UInt64 bodyBytes = 0;
        std::map<UInt32, Extent> directories;
        std::map<UInt32, Lazy<PartColumn>> columns;
    };

    const Footer& footer() const;
    Footer readFooter() const;

    FileRecord record_;
    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    bool isNew_ = false;
    std::optional<Int64> writtenAt_;
    /// Until it has been synced.
    std::shared_ptr<File> written_;
    std::shared_future<void> syncedAhead_;
    Lazy<StoredBytesPtr> bytes_;
    Lazy<Footer> footer_;
    Lazy<Columns> index_;
};

using PartFilePtr = std::shared_ptr<PartFile>;

}  // namespace millrace
