#pragma once

#include "storage/catalog/DataDirectory.h"
#include "storage/merge_tree/BlockCache.h"
#include "storage/merge_tree/DistinctSketch.h"
#include "storage/merge_tree/PartFormat.h"
#include "storage/merge_tree/TableLayout.h"

namespace millrace {

/// One column of one part. Thread-safe.
class PartColumn {
public:
    PartColumn(std::shared_ptr<const File> file, const Extent& directory, DataType type, size_t blocks);

    ValueRange range(size_t block) const;
    DistinctSketch sketch() const;

    BlockPtr block(size_t index) const;
    /// For a reader that will not be back: it leaves the cache as it is.
    BlockPtr blockOnce(size_t index) const;

private:
    struct Block {
        Extent head;
        /// They lie just before the head.
        UInt64 frameBytes = 0;
        UInt8 flags = 0;
        /// The row of `bounds_` that has its least value. The next has its greatest.
        UInt32 firstBound = 0;
        mutable BlockCache::Slot slot;
    };

    BlockCache::Loaded load(const Block& block) const;

    std::shared_ptr<const File> file_;
    DataType type_;
    Buffer directory_;
    std::vector<Block> blocks_;
    ColumnPtr bounds_;
    /// What follows the blocks in the directory.
    std::string_view sketch_;
};

/// Sorted rows of one partition, in a file that never changes. Each piece of it is read when first needed, and
/// checked. Thread-safe.
class Part {
public:
    /// `file` is null if the directory can open it.
    Part(PartRecord record, TableLayoutPtr layout, std::shared_ptr<DataDirectory> directory,
         std::shared_ptr<const File> file = nullptr);

    const PartRecord& record() const { return record_; }
    /// `202401_1_5_1`: its partition, its first and last inserts, and its level.
    std::string name() const;

    const PartSummary& summary() const { return footer().summary; }
    /// A column of one row for each part of the partition key.
    const Columns& partitionKey() const { return footer().partitionKey; }
    /// By its position in the layout.
    const PartColumn& column(size_t position) const;
    /// The indexed key of a granule's first row; or, for one past the last granule, of the part's last row.
    std::vector<Value> keyAt(size_t granule) const;

    /// Removes the file, now that the part is not live. Scans that hold the part can still read all of it.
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
        /// For each column of the layout.
        std::vector<Extent> directories;
        std::vector<Lazy<PartColumn>> columns;
    };

    const std::shared_ptr<const File>& file() const;
    const Footer& footer() const;
    Footer readFooter() const;

    PartRecord record_;
    TableLayoutPtr layout_;
    std::shared_ptr<DataDirectory> directory_;
    Lazy<std::shared_ptr<const File>> file_;
    Lazy<Footer> footer_;
    Lazy<Columns> index_;
};

using PartPtr = std::shared_ptr<const Part>;
/// By partition, and within one from the oldest rows to the newest.
using Parts = std::vector<PartPtr>;

}  // namespace millrace
