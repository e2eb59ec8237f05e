#pragma once

#include <future>

#include "base/Cancellation.h"
#include "base/FileSystem.h"
#include "base/ThreadPool.h"
#include "storage/catalog/MetadataStore.h"

namespace millrace {

/// The database that a new directory starts with.
inline ObjectRecord defaultDatabase() { return {.kind = ObjectRecord::Kind::Database, .name = "default"}; }

/// Where tables keep their parts, and the store that says which of those are live. Thread-safe.
class DataDirectory {
public:
    /// For data that need not last. There is no store, and a part's file exists only while it is open.
    explicit DataDirectory(FileSystem& files) : files_(files) {}
    /// Makes the directory if it is missing, and locks it. Deletes what interrupted writes left unfinished, and sets
    /// aside finished parts that the store does not know.
    DataDirectory(FileSystem& files, std::string path);

    /// An id for a table or a part, which none has had before.
    static UInt64 newId();

    /// Null if nothing here lasts.
    MetadataStore* store() const { return store_.get(); }
    /// What a table had when the directory was opened.
    StoredTable initialState(UInt64 tableId) const;

    /// Starts taking background work, which runs on one thread of low priority, in bounded memory.
    void startBackground();
    /// Cancels the work that is running and drops the rest. Call it before the last owner lets go of the directory.
    void stopBackground();
    /// False if there is no background. An error ends the job and nothing else.
    bool runInBackground(std::function<void()> job);

    FilePtr createPart(UInt64 id);
    /// Has the first bytes of a new part sent towards the disk, so that finishPart() has less to wait for. Another
    /// thread does it, since that takes as long as the disk is busy.
    void writeBack(const std::shared_ptr<File>& file, UInt64 bytes);
    /// Has a complete part synced, by another thread or by whoever asks for the result first, which also empties the
    /// disk's own cache. The result must be asked for before finishPart(), since the system reports a lost write only
    /// once. It is empty if nothing here lasts.
    std::shared_future<void> syncAhead(const std::shared_ptr<File>& file);
    /// Makes a part's contents durable, and marks it finished. That lasts once syncParts() has returned.
    void finishPart(UInt64 id, File& file);
    void syncParts();
    FilePtr openPart(UInt64 id) const;
    /// Where its bytes are, which may be in the catalog. Empty if nothing here lasts.
    std::string pathOf(const FileRecord& file) const;
    /// Finished or not. Those who have it open can still read it. What cannot be removed is left for the next start.
    void removePart(UInt64 id) noexcept;

private:
    std::string catalogPath() const { return path_ + "/catalog.db"; }
    std::string partsPath() const { return path_ + "/parts"; }
    std::string partPath(UInt64 id, bool finished) const;
    void recover();

    FileSystem& files_;
    std::string path_;
    FilePtr lock_;
    std::unique_ptr<MetadataStore> store_;
    std::map<UInt64, StoredTable> initialState_;

    std::mutex backgroundMutex_;
    std::shared_ptr<Cancellation> stopping_ = std::make_shared<Cancellation>();
    std::unique_ptr<ThreadPool> background_;
    ThreadPool writingBack_{1};
};

}  // namespace millrace
