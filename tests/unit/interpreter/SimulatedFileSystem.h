#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/FileSystem.h"

namespace millrace {

enum class Fault : UInt8 {
    IoError,   ///< One operation fails.
    FullDisk,  ///< From then on, all that needs space fails.
    PowerCut,  ///< From then on, everything fails.
};

/// Files in memory, which promise no more than POSIX does: a file's contents last only once it is synced, and its name
/// only once its directory is. Paths are absolute.
class SimulatedFileSystem final : public FileSystem {
public:
    SimulatedFileSystem();
    ~SimulatedFileSystem() override;

    /// The files as a new process would find them if this one were killed now.
    std::unique_ptr<SimulatedFileSystem> afterKill() const;
    /// Likewise after a power cut. Of what was not synced, it keeps nothing if `seed` is even, and else random pieces.
    std::unique_ptr<SimulatedFileSystem> afterPowerCut(UInt64 seed) const;

    /// Lets `operations` more operations pass, and then has the fault strike.
    void arm(Fault fault, size_t operations);
    /// Ends the fault, and returns the operation that it first struck, or an empty string if it has not.
    std::string disarm();

    /// Syncs of the paths that this accepts do nothing, here and in copies.
    std::function<bool(std::string_view path)> skipsSync;

    FilePtr open(const std::string& path, OpenMode mode) override;
    FilePtr openTemporary() override;
    std::optional<FileStatus> status(const std::string& path) override;
    std::vector<std::string> list(const std::string& directory) override;
    void createDirectory(const std::string& path) override;
    void rename(const std::string& from, const std::string& to) override;
    void remove(const std::string& path) override;
    void syncDirectory(const std::string& path) override;

private:
    struct Node;
    class OpenFile;
    using NodePtr = std::shared_ptr<Node>;
    enum class Space : UInt8 { NotNeeded, Needed };

    /// Counts an operation, and either fails it or returns the lock under which to do it.
    std::unique_lock<std::mutex> begin(std::string_view action, std::string_view path, Space space = Space::NotNeeded);
    NodePtr find(const std::string& path) const;
    Node& directoryOf(const std::string& path) const;
    void sync(Node& node, std::string_view path) const;
    std::unique_ptr<SimulatedFileSystem> copy(const std::function<void(Node&)>& change) const;

    mutable std::mutex mutex_;
    NodePtr root_;
    std::optional<Fault> fault_;
    size_t fuse_ = 0;
    std::string struck_;
};

}  // namespace millrace
