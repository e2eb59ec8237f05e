#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/Integers.h"

namespace millrace {

/// An open file, pipe or terminal. Every failure is an Error that names it. Reads and writes at an offset are
/// thread-safe, and need a regular file.
class File {
public:
    virtual ~File() = default;

    virtual const std::string& path() const = 0;
    /// Of a regular file. Nothing for a pipe or a terminal.
    virtual std::optional<UInt64> size() const = 0;
    virtual bool isTerminal() const = 0;

    /// Fills `into`, or fails if the file ends first.
    virtual void readAt(UInt64 offset, std::span<char> into) const = 0;
    /// The next bytes, as many as are at hand. Returns 0 only at the end.
    virtual size_t read(std::span<char> into) = 0;

    virtual void writeAt(UInt64 offset, std::string_view bytes) = 0;
    /// All of the bytes, unbuffered.
    virtual void write(std::string_view bytes) = 0;
    /// Cuts it to `size` bytes, or extends it with zeros.
    virtual void truncate(UInt64 size) = 0;
    /// Starts a range on its way to the disk, so that a later sync() has less to wait for.
    virtual void startSync(UInt64 offset, UInt64 bytes) = 0;
    /// Returns once all that was written would survive a power cut.
    virtual void sync() = 0;

    /// Takes an exclusive lock that lasts until the file is closed. False if another opening holds it.
    virtual bool tryLock() = 0;
};

using FilePtr = std::unique_ptr<File>;

enum class OpenMode : UInt8 {
    Read,
    Create,    ///< For reading and writing. The file must not exist.
    Truncate,  ///< For writing. Made if it is missing.
    Append,    ///< Likewise.
    Update,    ///< For reading and writing in place. Made if it is missing.
};

struct FileStatus {
    bool isDirectory = false;
    UInt64 size = 0;
    /// Seconds since 1970.
    Int64 modified = 0;
};

/// The one way to the operating system's files, so that tests can fail any operation. Thread-safe.
class FileSystem {
public:
    virtual ~FileSystem() = default;

    static FileSystem& local();

    virtual FilePtr open(const std::string& path, OpenMode mode) = 0;
    /// A file with no name in the system's temporary directory, which goes when it is closed.
    virtual FilePtr openTemporary() = 0;
    /// Nothing if there is no such path.
    virtual std::optional<FileStatus> status(const std::string& path) = 0;
    /// The names in a directory, sorted.
    virtual std::vector<std::string> list(const std::string& directory) = 0;

    /// With any missing parents.
    virtual void createDirectory(const std::string& path) = 0;
    /// Replaces `to` in one step.
    virtual void rename(const std::string& from, const std::string& to) = 0;
    /// A file, or a directory with all that is in it. A missing one is no error.
    virtual void remove(const std::string& path) = 0;
    /// Makes the creations, renames and removals in a directory durable.
    virtual void syncDirectory(const std::string& path) = 0;
};

/// The process's own streams, which stay open when the File goes.
FilePtr standardInput();
FilePtr standardOutput();

}  // namespace millrace
