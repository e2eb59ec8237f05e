#include "storage/file/ObjectStore.h"

#include <filesystem>
#include <unordered_set>

#include "base/Cancellation.h"
#include "base/Error.h"
#include "base/FileSystem.h"
#include "base/UserFiles.h"
#include "storage/file/Globs.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

StoredObject describeFile(const std::string& path, const FileStatus& status) {
    const bool isStream = status.size == 0 && fs::is_other(path);
    return {.name = path, .size = isStream ? std::nullopt : std::optional(status.size), .modified = status.modified};
}

void collect(const std::string& path, std::span<const std::string> parts, std::vector<StoredObject>& found) {
    checkCancelled();
    const std::string where = path.empty() ? "." : path;
    const std::optional<FileStatus> status = FileSystem::local().status(where);
    if (!status || status->isDirectory == parts.empty()) return;
    const auto inside = [&](const std::string& name) { return (fs::path(path) / name).string(); };
    if (!parts.empty() && !hasWildcards(parts.front())) return collect(inside(parts.front()), parts.subspan(1), found);
    checkUserFile(where);
    if (parts.empty()) return found.push_back(describeFile(path, *status));

    const bool descends = parts.front() == "**";
    if (descends) collect(path, parts.subspan(1), found);
    for (const std::string& name : FileSystem::local().list(where)) {
        if (!matchesName(parts.front(), name) || (descends && fs::is_symlink(inside(name)))) continue;
        collect(inside(name), descends ? parts : parts.subspan(1), found);
    }
}

class LocalFiles final : public ObjectStore {
public:
    explicit LocalFiles(const Settings& settings)
        : ObjectStore({.engine = "File",
                       .canAppend = true,
                       .replaceSetting = "engine_file_truncate_on_insert",
                       .newNameSetting = "engine_file_allow_create_multiple_files",
                       .skipEmptySetting = "engine_file_skip_empty_files"}),
          missingIsEmpty_(settings.flag("engine_file_empty_if_not_exists")) {}

    std::vector<StoredObject> match(const std::string& pattern) const override {
        checkUserFile(pattern);
        const std::optional<FileStatus> status = FileSystem::local().status(pattern);
        if (status && !status->isDirectory) return {describeFile(pattern, *status)};
        if (!status && !hasGlobs(pattern)) return {{.name = pattern, .mayBeMissing = missingIsEmpty_}};
        std::vector<StoredObject> found;
        if (status) collect(pattern, splitPattern("*"), found);
        for (const std::string& choice : status ? std::vector<std::string>() : expandBraces(pattern))
            collect(choice.starts_with('/') ? "/" : "", splitPattern(choice), found);
        if (hasWildcards(pattern)) dropRepeats(found);
        return found;
    }

    ByteSourcePtr open(StoredObject& object, Access /*access*/) const override {
        return object.mayBeMissing && !find(object.name) ? nullptr : rawFileSource(object.name);
    }

    std::optional<StoredObject> find(const std::string& name) const override {
        checkUserFile(name);
        return FileSystem::local().status(name).transform(
            [&](const FileStatus& status) { return describeFile(name, status); });
    }

    ByteSinkPtr create(const std::string& name, IfFileExists ifExists, const Content& /*content*/) const override {
        return fileSink(name, ifExists);
    }

    std::string pathOf(const std::string& name) const override { return fs::absolute(name); }

private:
    bool missingIsEmpty_;
};

class SingleObject final : public ObjectStore {
public:
    SingleObject(const Traits& given, std::function<ByteSourcePtr()> open)
        : ObjectStore(given), open_(std::move(open)) {}

    std::vector<StoredObject> match(const std::string& pattern) const override { return {{.name = pattern}}; }
    ByteSourcePtr open(StoredObject& /*object*/, Access /*access*/) const override { return open_(); }
    std::string pathOf(const std::string& /*name*/) const override { return {}; }

private:
    std::function<ByteSourcePtr()> open_;
};

}  // namespace

void dropRepeats(std::vector<StoredObject>& objects) {
    std::unordered_set<std::string> seen;
    std::erase_if(objects, [&](const StoredObject& object) { return !seen.insert(object.name).second; });
}

bool ObjectStore::isPattern(const std::string& name) const { return hasGlobs(name); }

ByteSinkPtr ObjectStore::create(const std::string& /*name*/, IfFileExists /*ifExists*/,
                                const Content& /*content*/) const {
    fail(ErrorCode::NOT_IMPLEMENTED, "This table with the engine {} does not support INSERT", traits.engine);
}

ObjectStorePtr localFiles(const Settings& settings) { return std::make_shared<LocalFiles>(settings); }

ObjectLocation singleObject(const ObjectStore::Traits& traits, std::string name, std::function<ByteSourcePtr()> open) {
    return {.store = std::make_shared<SingleObject>(traits, std::move(open)), .name = std::move(name)};
}

}  // namespace millrace
