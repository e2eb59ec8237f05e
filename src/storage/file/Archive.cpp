#include "storage/file/Archive.h"

#include <filesystem>
#include <random>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/Error.h"
#include "base/FileSystem.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// The index has this line, then one with the folder of the objects, and then `SIZE PATH` for each file.
constexpr std::string_view kHeading = "Millrace backup 1";
constexpr size_t kBlockBytes = 1 << 20;

std::string inside(const ObjectLocation& location, std::string_view name) {
    return fmt::format("{}{}{}", absl::StripSuffix(location.name, "/"), location.name.empty() ? "" : "/", name);
}

std::string indexName(const ObjectLocation& location) { return inside(location, ".backup"); }

bool staysInside(const fs::path& path) {
    return !path.empty() && path.is_relative() && !std::ranges::contains(path, "..") && !path.native().contains('\0');
}

/// Returns the number of bytes.
size_t copyAll(const std::function<size_t(std::span<char>)>& read, const std::function<void(std::string_view)>& write) {
    PodVector<char> block(kBlockBytes);
    size_t total = 0;
    for (size_t count = read(block); count != 0; count = read(block)) {
        write({block.data(), count});
        total += count;
    }
    return total;
}

[[noreturn]] void refuseAsDamaged(const ObjectLocation& location, std::string_view cause) {
    fail(ErrorCode::BACKUP_DAMAGED, "The backup at {} is damaged: {}", location.store->pathOf(location.name), cause);
}

}  // namespace

bool archiveExists(const ObjectLocation& location) { return location.store->find(indexName(location)).has_value(); }

void uploadArchive(const std::string& directory, const ObjectLocation& location) {
    // A folder of its own keeps it apart from what an earlier try left, and from a rival's objects.
    const std::string folder = fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()());
    std::string index = fmt::format("{}\n{}\n", kHeading, folder);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
        if (!entry.is_regular_file()) continue;
        const std::string path = entry.path().lexically_relative(directory);
        const FilePtr file = FileSystem::local().open(entry.path(), OpenMode::Read);
        const ByteSinkPtr object =
            location.store->create(inside(location, fmt::format("{}/{}", folder, path)), IfFileExists::Refuse, {});
        const size_t size = copyAll([&](std::span<char> out) { return file->read(out); },
                                    [&](std::string_view bytes) { object->write(bytes); });
        object->finish();
        index += fmt::format("{} {}\n", size, path);
    }
    const ByteSinkPtr object = location.store->create(indexName(location), IfFileExists::Refuse, {});
    object->write(index);
    object->finish();
}

void downloadArchive(const ObjectLocation& location, const std::string& directory) {
    StoredObject indexObject{.name = indexName(location), .mayBeMissing = true};
    const ByteSourcePtr index = location.store->open(indexObject, ObjectStore::Access::Sequential);
    if (!index) fail(ErrorCode::BACKUP_NOT_FOUND, "There is no backup at {}", location.store->pathOf(location.name));
    const std::vector<std::string_view> lines =
        absl::StrSplit(index->peek(std::string_view::npos), '\n', absl::SkipEmpty());
    if (lines.size() < 3 || lines[0] != kHeading) refuseAsDamaged(location, "its index is not one that Millrace wrote");

    for (const std::string_view line : lines | std::views::drop(2)) {
        const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(line, absl::MaxSplits(' ', 1));
        const auto& [sizeText, path] = parts;
        size_t size = 0;
        if (!absl::SimpleAtoi(sizeText, &size) || !staysInside(path))
            refuseAsDamaged(location, "its index has a bad line");
        StoredObject object{.name = inside(location, fmt::format("{}/{}", lines[1], path))};
        const ByteSourcePtr source = location.store->open(object, ObjectStore::Access::Sequential);
        const fs::path target = fs::path(directory) / path;
        FileSystem::local().createDirectory(target.parent_path());
        const FilePtr file = FileSystem::local().open(target, OpenMode::Create);
        const size_t copied = copyAll([&](std::span<char> out) { return source->read(out); },
                                      [&](std::string_view bytes) { file->write(bytes); });
        if (copied != size) refuseAsDamaged(location, fmt::format("{} has {} bytes, and not {}", path, copied, size));
    }
}

}  // namespace millrace
