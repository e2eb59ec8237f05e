#include "storage/catalog/SqliteVfs.h"

#include <filesystem>

#include <sqlite3.h>

#include "base/Error.h"
#include "base/FileSystem.h"

namespace millrace {

struct SqliteVfs::State : sqlite3_vfs {
    FileSystem& files;
    std::string name;
};

namespace {

struct OpenFile : sqlite3_file {
    FileSystem& files;
    FilePtr file;
    /// A file that may be new needs its directory synced, once, with its first sync.
    bool isListed = false;
};

OpenFile& opened(sqlite3_file* handle) { return *static_cast<OpenFile*>(handle); }
FileSystem& filesOf(sqlite3_vfs* vfs) { return static_cast<SqliteVfs::State*>(vfs)->files; }
std::string directoryOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

/// No exception may pass through SQLite.
int attempt(int failure, const std::function<void()>& operation) noexcept {
    try {
        operation();
        return SQLITE_OK;
    } catch (...) {
        return Error::current().code() == ErrorCode::NOT_ENOUGH_SPACE ? SQLITE_FULL : failure;
    }
}

int closeFile(sqlite3_file* handle) {
    std::destroy_at(&opened(handle));
    return SQLITE_OK;
}

int readFile(sqlite3_file* handle, void* buffer, int amount, sqlite3_int64 offset) {
    const std::span into(static_cast<char*>(buffer), amount);
    size_t present = 0;
    const int status = attempt(SQLITE_IOERR_READ, [&] {
        const File& file = *opened(handle).file;
        present = std::clamp<Int64>(static_cast<Int64>(file.size().value_or(0)) - offset, 0, amount);
        file.readAt(offset, into.first(present));
    });
    std::ranges::fill(into.subspan(present), 0);
    return status == SQLITE_OK && present < into.size() ? SQLITE_IOERR_SHORT_READ : status;
}

int writeFile(sqlite3_file* handle, const void* buffer, int amount, sqlite3_int64 offset) {
    const std::string_view bytes(static_cast<const char*>(buffer), amount);
    return attempt(SQLITE_IOERR_WRITE, [&] { opened(handle).file->writeAt(offset, bytes); });
}

int truncateFile(sqlite3_file* handle, sqlite3_int64 size) {
    return attempt(SQLITE_IOERR_TRUNCATE, [&] { opened(handle).file->truncate(size); });
}

int syncFile(sqlite3_file* handle, int /*flags*/) {
    return attempt(SQLITE_IOERR_FSYNC, [&open = opened(handle)] {
        open.file->sync();
        if (!open.isListed) open.files.syncDirectory(directoryOf(open.file->path()));
        open.isListed = true;
    });
}

int sizeOfFile(sqlite3_file* handle, sqlite3_int64* size) {
    return attempt(SQLITE_IOERR_FSTAT, [&] { *size = static_cast<Int64>(opened(handle).file->size().value_or(0)); });
}

constexpr sqlite3_io_methods kFileMethods{
    .iVersion = 1,
    .xClose = closeFile,
    .xRead = readFile,
    .xWrite = writeFile,
    .xTruncate = truncateFile,
    .xSync = syncFile,
    .xFileSize = sizeOfFile,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int* isLocked) { return *isLocked = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    // As SQLite assumes of Linux: a power cut during a write harms no bytes outside it.
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
};

int openFile(sqlite3_vfs* vfs, const char* path, sqlite3_file* handle, int flags, int* flagsUsed) {
    handle->pMethods = nullptr;
    if (flagsUsed) *flagsUsed = flags;
    return attempt(SQLITE_CANTOPEN, [&] {
        FileSystem& files = filesOf(vfs);
        const OpenMode mode = (flags & SQLITE_OPEN_READWRITE) != 0 ? OpenMode::Update : OpenMode::Read;
        FilePtr file = path ? files.open(path, mode) : files.openTemporary();
        new (handle) OpenFile{{&kFileMethods}, files, std::move(file)};
    });
}

int deleteFile(sqlite3_vfs* vfs, const char* path, int syncsDirectory) {
    return attempt(SQLITE_IOERR_DELETE, [&] {
        filesOf(vfs).remove(path);
        if (syncsDirectory != 0) filesOf(vfs).syncDirectory(directoryOf(path));
    });
}

/// To SQLite, an empty file does not exist.
int findFile(sqlite3_vfs* vfs, const char* path, int /*flags*/, int* exists) {
    return attempt(SQLITE_IOERR_ACCESS,
                   [&] { *exists = filesOf(vfs).status(path).value_or(FileStatus{}).size != 0 ? 1 : 0; });
}

}  // namespace

SqliteVfs::SqliteVfs(FileSystem& files)
    // Paths, time and randomness stay with the default.
    : state_(std::make_unique<State>(*sqlite3_vfs_find(nullptr), files, fmt::format("millrace-{}", fmt::ptr(this)))) {
    state_->szOsFile = sizeof(OpenFile);
    state_->zName = name();
    state_->xOpen = openFile;
    state_->xDelete = deleteFile;
    state_->xAccess = findFile;
    sqlite3_vfs_register(state_.get(), 0);
}

SqliteVfs::~SqliteVfs() { sqlite3_vfs_unregister(state_.get()); }

const char* SqliteVfs::name() const { return state_->name.c_str(); }

}  // namespace millrace
