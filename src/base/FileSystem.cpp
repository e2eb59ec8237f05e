#include "base/FileSystem.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/Cancellation.h"
#include "base/Error.h"

namespace millrace {
namespace {

[[noreturn]] void failWith(std::error_code error, ErrorCode code, std::string_view action, std::string_view path) {
    if (error == std::errc::no_such_file_or_directory) code = ErrorCode::FILE_DOESNT_EXIST;
    if (error == std::errc::file_exists) code = ErrorCode::FILE_ALREADY_EXISTS;
    if (error == std::errc::no_space_on_device) code = ErrorCode::NOT_ENOUGH_SPACE;
    fail(code, "Cannot {} {}: {}", action, path, error.message());
}

/// Makes a system call, again if a signal interrupts it and the query goes on.
template <class SystemCall>
auto checked(ErrorCode code, std::string_view action, std::string_view path, SystemCall call) {
    while (true) {
        const auto result = call();
        if (result >= 0) return result;
        if (errno != EINTR) failWith({errno, std::generic_category()}, code, action, path);
        checkCancelled();
    }
}

class LocalFile final : public File {
public:
    LocalFile(int descriptor, std::string path, bool owned)
        : descriptor_(descriptor), path_(std::move(path)), owned_(owned) {}
    LocalFile(const LocalFile&) = delete;
    LocalFile& operator=(const LocalFile&) = delete;
    ~LocalFile() override {
        if (owned_) ::close(descriptor_);
    }

    const std::string& path() const override { return path_; }
    bool isTerminal() const override { return ::isatty(descriptor_) != 0; }

    std::optional<UInt64> size() const override {
        struct stat status{};
        reading([&] { return ::fstat(descriptor_, &status); });
        return S_ISREG(status.st_mode) ? std::optional<UInt64>(status.st_size) : std::nullopt;
    }

    void readAt(UInt64 offset, std::span<char> into) const override {
        while (!into.empty()) {
            const size_t got =
                reading([&] { return ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)); });
            if (got == 0) fail(ErrorCode::CANNOT_READ_ALL_DATA, "The file {} ends before byte {}", path_, offset);
            offset += got;
            into = into.subspan(got);
        }
    }

    size_t read(std::span<char> into) override {
        return reading([&] { return ::read(descriptor_, into.data(), into.size()); });
    }

    void writeAt(UInt64 offset, std::string_view bytes) override {
        while (!bytes.empty()) {
            const size_t put =
                writing([&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
            offset += put;
            bytes.remove_prefix(put);
        }
    }

    void write(std::string_view bytes) override {
        while (!bytes.empty()) {
            bytes.remove_prefix(writing([&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
        }
    }

    void truncate(UInt64 size) override {
        writing([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); });
    }

    void startSync(UInt64 offset, UInt64 bytes) override {
        // Only a hint: sync() reports any failure.
        ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes), SYNC_FILE_RANGE_WRITE);
    }

    void sync() override {
        checked(ErrorCode::CANNOT_FSYNC, "sync", path_, [&] { return ::fdatasync(descriptor_); });
    }

    bool tryLock() override {
        if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
        if (errno == EWOULDBLOCK) return false;
        failWith({errno, std::generic_category()}, ErrorCode::CANNOT_OPEN_FILE, "lock", path_);
    }

private:
    template <class SystemCall>
    size_t reading(SystemCall call) const {
        return checked(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, "read", path_, call);
    }
    template <class SystemCall>
    size_t writing(SystemCall call) const {
        return checked(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "write to", path_, call);
    }

    int descriptor_;
    std::string path_;
    bool owned_;
};

/// These files take what does not fit in memory, and on many systems /tmp is itself in memory.
std::string temporaryDirectory() {
    if (const char* chosen = ::secure_getenv("TMPDIR"); chosen && *chosen != '\0') return chosen;
    return ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int flagsOf(OpenMode mode) {
    switch (mode) {
        case OpenMode::Read: return O_RDONLY;
        case OpenMode::Create: return O_RDWR | O_CREAT | O_EXCL;
        case OpenMode::Truncate: return O_WRONLY | O_CREAT | O_TRUNC;
        case OpenMode::Append: return O_WRONLY | O_CREAT | O_APPEND;
        case OpenMode::Update: return O_RDWR | O_CREAT;
    }
    std::unreachable();
}

class LocalFileSystem final : public FileSystem {
public:
    /// Every part that has been read stays open, and the usual soft limit is only 1024 files.
    LocalFileSystem() {
        rlimit files{};
        ::getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = files.rlim_max;
        ::setrlimit(RLIMIT_NOFILE, &files);
    }

    FilePtr open(const std::string& path, OpenMode mode) override {
        constexpr mode_t kPermissions = 0666;
        const int descriptor = checked(ErrorCode::CANNOT_OPEN_FILE, "open", path,
                                       [&] { return ::open(path.c_str(), flagsOf(mode) | O_CLOEXEC, kPermissions); });
        return std::make_unique<LocalFile>(descriptor, path, true);
    }

    FilePtr openTemporary() override {
        std::string path = temporaryDirectory() + "/millrace-XXXXXX";
        const int descriptor =
            checked(ErrorCode::CANNOT_OPEN_FILE, "create", path, [&] { return ::mkostemp(path.data(), O_CLOEXEC); });
        ::unlink(path.c_str());
        return std::make_unique<LocalFile>(descriptor, path, true);
    }

    std::optional<FileStatus> status(const std::string& path) override {
        struct stat status{};
        if (::stat(path.c_str(), &status) != 0) {
            if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
            failWith({errno, std::generic_category()}, ErrorCode::CANNOT_OPEN_FILE, "examine", path);
        }
        return FileStatus{.isDirectory = S_ISDIR(status.st_mode),
                          .size = static_cast<UInt64>(status.st_size),
                          .modified = status.st_mtime};
    }

    std::vector<std::string> list(const std::string& directory) override {
        std::vector<std::string> names;
        attempt("list", directory, [&] {
            for (const auto& entry : std::filesystem::directory_iterator(directory)) {
                names.push_back(entry.path().filename());
            }
        });
        std::ranges::sort(names);
        return names;
    }

    void createDirectory(const std::string& path) override {
        attempt("create the directory", path, [&] { std::filesystem::create_directories(path); });
    }
    void rename(const std::string& from, const std::string& to) override {
        attempt("rename", from, [&] { std::filesystem::rename(from, to); });
    }
    void remove(const std::string& path) override {
        attempt("remove", path, [&] { std::filesystem::remove_all(path); });
    }
    void syncDirectory(const std::string& path) override { open(path, OpenMode::Read)->sync(); }

private:
    template <class Operation>
    static void attempt(std::string_view action, std::string_view path, Operation operation) {
        try {
            operation();
        } catch (const std::filesystem::filesystem_error& error) {
            failWith(error.code(), ErrorCode::CANNOT_OPEN_FILE, action, path);
        }
    }
};

}  // namespace

FileSystem& FileSystem::local() {
    static LocalFileSystem files;
    return files;
}

FilePtr standardInput() { return std::make_unique<LocalFile>(STDIN_FILENO, "standard input", false); }
FilePtr standardOutput() { return std::make_unique<LocalFile>(STDOUT_FILENO, "standard output", false); }

}  // namespace millrace
