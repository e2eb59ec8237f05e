#include "interpreter/SimulatedFileSystem.h"

#include <filesystem>
#include <random>

#include "base/Error.h"

namespace millrace {
namespace {

constexpr size_t kSector = 512;

std::string nameOf(const std::string& path) { return std::filesystem::path(path).filename(); }

}  // namespace

struct SimulatedFileSystem::Node {
    struct Contents {
        std::string bytes;
        std::map<std::string, NodePtr> entries;
    };

    bool isDirectory = false;
    Contents now;
    Contents synced;

    /// Lets each sector, each name and the size be either as it is or as it was last synced.
    void losePieces(std::mt19937_64& random) {
        const auto isLost = [&] { return random() % 2 == 0; };
        std::string old = synced.bytes;
        const size_t size = isLost() ? old.size() : now.bytes.size();
        const size_t written = now.bytes.size();
        old.resize(size);
        now.bytes.resize(size);
        for (size_t at = 0; at < size; at += kSector) {
            if (at >= written || isLost()) now.bytes.replace(at, kSector, old, at, kSector);
        }
        std::erase_if(now.entries,
                      [&](const auto& entry) { return !synced.entries.contains(entry.first) && isLost(); });
        for (const auto& [name, node] : synced.entries) {
            if (isLost()) now.entries[name] = node;
        }
    }
};

class SimulatedFileSystem::OpenFile final : public File {
public:
    OpenFile(SimulatedFileSystem& files, NodePtr node, std::string path, size_t position)
        : files_(files), node_(std::move(node)), path_(std::move(path)), position_(position) {}

    const std::string& path() const override { return path_; }
    bool isTerminal() const override { return false; }
    bool tryLock() override { return true; }
    void startSync(UInt64 /*offset*/, UInt64 /*bytes*/) override {}

    std::optional<UInt64> size() const override {
        const std::scoped_lock lock(files_.mutex_);
        return bytes().size();
    }

    void readAt(UInt64 offset, std::span<char> into) const override {
        if (into.empty()) return;
        const auto lock = files_.begin("read", path_);
        if (offset + into.size() > bytes().size()) fail(ErrorCode::CANNOT_READ_ALL_DATA, "{} is too short", path_);
        bytes().copy(into.data(), into.size(), offset);
    }

    size_t read(std::span<char> into) override {
        const size_t count = std::min(into.size(), size().value_or(0) - position_);
        readAt(std::exchange(position_, position_ + count), into.first(count));
        return count;
    }

    void writeAt(UInt64 offset, std::string_view data) override {
        // A long write may fail when half is done.
        const size_t half = data.size() > 8 * kSector ? data.size() / 2 : data.size();
        for (const std::string_view piece : {data.substr(0, half), data.substr(half)}) {
            if (piece.empty()) continue;
            const auto lock = files_.begin("write", path_, Space::Needed);
            bytes().resize(std::max(bytes().size(), offset + piece.size()));
            bytes().replace(std::exchange(offset, offset + piece.size()), piece.size(), piece);
        }
    }

    void write(std::string_view data) override { writeAt(std::exchange(position_, position_ + data.size()), data); }

    void truncate(UInt64 size) override {
        const auto lock = files_.begin("truncate", path_);
        bytes().resize(size);
    }

    void sync() override {
        const auto lock = files_.begin("sync", path_, Space::Needed);
        files_.sync(*node_, path_);
    }

private:
    std::string& bytes() const { return node_->now.bytes; }

    SimulatedFileSystem& files_;
    NodePtr node_;
    std::string path_;
    size_t position_;
};

SimulatedFileSystem::SimulatedFileSystem() : root_(std::make_shared<Node>(true)) {}
SimulatedFileSystem::~SimulatedFileSystem() = default;

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::copy(const std::function<void(Node&)>& change) const {
    // One file may have an old name and a new one.
    std::map<NodePtr, NodePtr> copies;
    const std::function<void(NodePtr&)> replaceByCopy = [&](NodePtr& node) {
        const auto [place, isNew] = copies.try_emplace(node);
        if (isNew) place->second = std::make_shared<Node>(*node);
        node = place->second;
        if (!isNew) return;
        change(*node);
        for (auto& entry : node->now.entries) replaceByCopy(entry.second);
        for (auto& entry : node->synced.entries) replaceByCopy(entry.second);
    };
    auto files = std::make_unique<SimulatedFileSystem>();
    const std::scoped_lock lock(mutex_);
    files->skipsSync = skipsSync;
    files->root_ = root_;
    replaceByCopy(files->root_);
    return files;
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::afterKill() const {
    return copy([](Node& /*node*/) {});
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::afterPowerCut(UInt64 seed) const {
    std::mt19937_64 random(seed);
    return copy([&](Node& node) {
        if (seed % 2 == 0) {
            node.now = node.synced;
        } else {
            node.losePieces(random);
            node.synced = node.now;
        }
    });
}

void SimulatedFileSystem::arm(Fault fault, size_t operations) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
    fuse_ = operations;
}

std::string SimulatedFileSystem::disarm() {
    const std::scoped_lock lock(mutex_);
    fault_.reset();
    return std::exchange(struck_, {});
}

std::unique_lock<std::mutex> SimulatedFileSystem::begin(std::string_view action, std::string_view path, Space space) {
    std::unique_lock lock(mutex_);
    if (!fault_ || (fault_ == Fault::FullDisk && space == Space::NotNeeded)) return lock;
    if (fuse_ != 0) {
        --fuse_;
        return lock;
    }
    if (struck_.empty()) struck_ = fmt::format("{} {}", action, path);
    if (fault_ == Fault::FullDisk) fail(ErrorCode::NOT_ENOUGH_SPACE, "Cannot {} {}: the disk is full", action, path);
    if (fault_ == Fault::IoError) fault_.reset();
    fail(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "Cannot {} {}: the disk has failed", action, path);
}

SimulatedFileSystem::NodePtr SimulatedFileSystem::find(const std::string& path) const {
    NodePtr node = root_;
    for (const auto& name : std::filesystem::path(path).lexically_normal().relative_path()) {
        if (name.empty()) continue;
        const auto found = node->now.entries.find(name);
        if (found == node->now.entries.end()) return nullptr;
        node = found->second;
    }
    return node;
}

SimulatedFileSystem::Node& SimulatedFileSystem::directoryOf(const std::string& path) const {
    const NodePtr directory = find(std::filesystem::path(path).parent_path());
    if (!directory) fail(ErrorCode::FILE_DOESNT_EXIST, "The directory of {} does not exist", path);
    return *directory;
}

void SimulatedFileSystem::sync(Node& node, std::string_view path) const {
    if (!skipsSync || !skipsSync(path)) node.synced = node.now;
}

FilePtr SimulatedFileSystem::open(const std::string& path, OpenMode mode) {
    const auto lock = begin("open", path, mode == OpenMode::Create ? Space::Needed : Space::NotNeeded);
    NodePtr node = find(path);
    if (!node && mode == OpenMode::Read) fail(ErrorCode::FILE_DOESNT_EXIST, "{} does not exist", path);
    if (node && mode == OpenMode::Create) fail(ErrorCode::FILE_ALREADY_EXISTS, "{} exists", path);
    if (!node) node = directoryOf(path).now.entries[nameOf(path)] = std::make_shared<Node>();
    if (mode == OpenMode::Truncate) node->now.bytes.clear();
    return std::make_unique<OpenFile>(*this, node, path, mode == OpenMode::Append ? node->now.bytes.size() : 0);
}

FilePtr SimulatedFileSystem::openTemporary() {
    const auto lock = begin("open", "a temporary file", Space::Needed);
    return std::make_unique<OpenFile>(*this, std::make_shared<Node>(), "a temporary file", 0);
}

std::optional<FileStatus> SimulatedFileSystem::status(const std::string& path) {
    const auto lock = begin("examine", path);
    const NodePtr node = find(path);
    if (!node) return std::nullopt;
    return FileStatus{.isDirectory = node->isDirectory, .size = node->now.bytes.size()};
}

std::vector<std::string> SimulatedFileSystem::list(const std::string& directory) {
    const auto lock = begin("list", directory);
    return std::ranges::to<std::vector>(std::views::keys(directoryOf(directory + "/").now.entries));
}

void SimulatedFileSystem::createDirectory(const std::string& path) {
    const auto lock = begin("create", path, Space::Needed);
    NodePtr node = root_;
    for (const auto& name : std::filesystem::path(path).lexically_normal().relative_path()) {
        if (!name.empty()) node = node->now.entries.try_emplace(name, std::make_shared<Node>(true)).first->second;
    }
}

void SimulatedFileSystem::rename(const std::string& from, const std::string& to) {
    const auto lock = begin("rename", from, Space::Needed);
    const NodePtr node = find(from);
    if (!node) fail(ErrorCode::FILE_DOESNT_EXIST, "{} does not exist", from);
    directoryOf(to).now.entries[nameOf(to)] = node;
    directoryOf(from).now.entries.erase(nameOf(from));
}

void SimulatedFileSystem::remove(const std::string& path) {
    const auto lock = begin("remove", path);
    if (find(path)) directoryOf(path).now.entries.erase(nameOf(path));
}

void SimulatedFileSystem::syncDirectory(const std::string& path) {
    const auto lock = begin("sync", path, Space::Needed);
    sync(directoryOf(path + "/"), path);
}

}  // namespace millrace
