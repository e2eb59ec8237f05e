#include "storage/catalog/DataDirectory.h"

#include <unordered_set>

#include <sys/resource.h>
#include <unistd.h>

#include "base/Error.h"
#include "base/MemoryAccount.h"

namespace millrace {
namespace {

constexpr std::string_view kFinished = ".part";
constexpr std::string_view kUnfinished = ".tmp";

std::string fileName(UInt64 id, bool finished) {
    return fmt::format("{:016x}{}", id, finished ? kFinished : kUnfinished);
}

}  // namespace

DataDirectory::DataDirectory(FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {
    const bool isNew = !files_.status(partsPath());
    if (isNew) files_.createDirectory(partsPath());
    lock_ = files_.open(path_ + "/lock", OpenMode::Append);
    if (!lock_->tryLock()) {
        fail(ErrorCode::CANNOT_OPEN_FILE, "Another process is using the data directory {}. Only one can at a time",
             path_);
    }
    if (isNew) {
        files_.syncDirectory(path_);
        files_.syncDirectory(path_ + "/..");
    }
    store_ = openSqliteStore(files_, catalogPath());
    initialState_ = store_->tables();
    recover();
    // A first commit tells a catalog that has no parts yet from one that has been lost.
    if (store_->isNew()) store_->atomically([&] { store_->put(defaultDatabase()); });
}

void DataDirectory::recover() {
    std::unordered_set<std::string> live;
    for (const auto& [id, table] : initialState_) {
        for (const PartRecord& part : table.parts) {
            for (const FileRecord& file : part.files) live.insert(fileName(file.id, true));
        }
    }
    for (const std::string& name : files_.list(partsPath())) {
        const std::string path = fmt::format("{}/{}", partsPath(), name);
        if (name.ends_with(kUnfinished)) files_.remove(path);
        if (!name.ends_with(kFinished) || live.contains(name)) continue;
        if (store_->isNew()) {
            fail(ErrorCode::CORRUPTED_DATA, "The directory {} has parts, but its catalog.db is missing or empty",
                 path_);
        }
        // The catalog may be the one that is damaged, so the part is kept.
        files_.createDirectory(path_ + "/detached");
        files_.rename(path, fmt::format("{}/detached/{}", path_, name));
    }
}

UInt64 DataDirectory::newId() {
    UInt64 id = 0;
    if (::getentropy(&id, sizeof(id)) != 0) fail(ErrorCode::LOGICAL_ERROR, "The system gives no random numbers");
    return id;
}

StoredTable DataDirectory::initialState(UInt64 tableId) const {
    const auto found = initialState_.find(tableId);
    return found == initialState_.end() ? StoredTable() : found->second;
}

void DataDirectory::startBackground() {
    const std::scoped_lock lock(backgroundMutex_);
    background_ = std::make_unique<ThreadPool>(1);
}

void DataDirectory::stopBackground() {
    stopping_->cancel();
    std::unique_lock lock(backgroundMutex_);
    const std::unique_ptr<ThreadPool> ending = std::move(background_);
    lock.unlock();
}

bool DataDirectory::runInBackground(std::function<void()> job) {
    static constexpr size_t kMemoryBudget = size_t{1} << 30;
    constexpr int kNiceness = 10;
    const std::scoped_lock lock(backgroundMutex_);
    if (!background_) return false;
    background_->submit([stopping = stopping_, work = std::move(job)] {
        ::setpriority(PRIO_PROCESS, ::gettid(), kNiceness);
        const auto account =
            std::make_shared<MemoryAccount>("a background merge", kMemoryBudget, MemoryAccount::process());
        const MemoryScope memory(account);
        const CancellationScope cancellation(stopping);
        try {
            work();
        } catch (...) {  // NOLINT(bugprone-empty-catch)
            // It has changed nothing, and the next insert asks again.
        }
    });
    return true;
}

std::string DataDirectory::partPath(UInt64 id, bool finished) const {
    return fmt::format("{}/{}", partsPath(), fileName(id, finished));
}

FilePtr DataDirectory::createPart(UInt64 id) {
    if (!store_) return files_.openTemporary();
    return files_.open(partPath(id, false), OpenMode::Create);
}

void DataDirectory::writeBack(const std::shared_ptr<File>& file, UInt64 bytes) {
    if (!store_) return;
    writingBack_.submit([written = std::weak_ptr(file), bytes] {
        if (const std::shared_ptr<File> stillOpen = written.lock()) stillOpen->startSync(0, bytes);
    });
}

std::shared_future<void> DataDirectory::syncAhead(const std::shared_ptr<File>& file) {
    if (!store_) return {};
    // Whoever waits first does the work, so a statement never queues behind the files of others.
    std::shared_future<void> synced = std::async(std::launch::deferred, [written = std::weak_ptr(file)] {
        if (const std::shared_ptr<File> stillOpen = written.lock()) stillOpen->sync();
    });
    writingBack_.submit([synced] { synced.wait(); });
    return synced;
}

void DataDirectory::finishPart(UInt64 id, File& file) {
    if (!store_) return;
    file.sync();
    files_.rename(partPath(id, false), partPath(id, true));
}

void DataDirectory::syncParts() {
    if (store_) files_.syncDirectory(partsPath());
}

FilePtr DataDirectory::openPart(UInt64 id) const { return files_.open(partPath(id, true), OpenMode::Read); }

std::string DataDirectory::pathOf(const FileRecord& file) const {
    if (!store_) return {};
    return file.contents.size() == 0 ? partPath(file.id, true) : catalogPath();
}

void DataDirectory::removePart(UInt64 id) noexcept {
    if (!store_) return;
    try {
        files_.remove(partPath(id, true));
        files_.remove(partPath(id, false));
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
}

}  // namespace millrace
