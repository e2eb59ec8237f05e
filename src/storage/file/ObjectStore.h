#pragma once

#include "base/Settings.h"
#include "formats/Compression.h"

namespace millrace {

/// A file, an object in a bucket, or what a URL gives.
struct StoredObject {
    std::string name;
    /// As far as they are known. `modified` is in seconds since 1970.
    std::optional<UInt64> size;
    std::optional<Int64> modified;
    /// It was named as one of several, so it is no error if it is not there.
    bool mayBeMissing = false;
    /// The store's own compression, such as a Content-Encoding.
    Compression encoding = Compression::None;
};

/// Keeps the first object of each name. Choices with wildcards may overlap, as `1*` and `10*` do.
void dropRepeats(std::vector<StoredObject>& objects);

/// Named objects of bytes: all that a table of files needs from the place that keeps them. Thread-safe.
class ObjectStore {
public:
    enum class Access : UInt8 { Sequential, Random };

    /// What the bytes of a new object are.
    struct Content {
        std::string_view type = "application/octet-stream";
        Compression encoding = Compression::None;
    };

    struct Traits {
        std::string_view engine;
        /// Its calls wait for a network or a process, so they are kept off the pool's threads.
        bool isRemote = false;
        /// An object can be opened twice.
        bool isRepeatable = true;
        bool canAppend = false;
        /// A PARTITION BY makes `name=value` folders, unless the name says where the value goes.
        bool partitionsByFolder = false;
        /// The names of the settings that say what to do with an object that exists, or that is empty. Each may be
        /// empty, if the store has no such choice.
        std::string_view replaceSetting;
        std::string_view newNameSetting;
        std::string_view skipEmptySetting;
    };

    explicit ObjectStore(const Traits& given) : traits(given) {}
    virtual ~ObjectStore() = default;

    /// The objects that a name with globs stands for, in order. One without stands for its object, even if missing.
    virtual std::vector<StoredObject> match(const std::string& pattern) const = 0;
    virtual bool isPattern(const std::string& name) const;
    /// Its bytes as they are stored, or null if it is missing and may be. Fills in what it learns of the object.
    virtual ByteSourcePtr open(StoredObject& object, Access access) const = 0;

    /// Of an object that a write would meet.
    virtual std::optional<StoredObject> find(const std::string& /*name*/) const { return std::nullopt; }
    /// Nothing shows under the name until the sink has finished, and then all does.
    virtual ByteSinkPtr create(const std::string& name, IfFileExists ifExists, const Content& content) const;

    /// For `_path`, extensions and partition folders. It holds no secret.
    virtual std::string pathOf(const std::string& name) const { return name; }
    /// How some text is written within a name.
    virtual std::string spell(std::string_view text) const { return std::string(text); }

    const Traits traits;
};

using ObjectStorePtr = std::shared_ptr<const ObjectStore>;

/// A name, or a pattern, in a store.
struct ObjectLocation {
    ObjectStorePtr store;
    std::string name;
};

/// The files that users may name: see base/UserFiles.h.
ObjectStorePtr localFiles(const Settings& settings);
/// One object, whose bytes `open` gives. It takes no writes.
ObjectLocation singleObject(const ObjectStore::Traits& traits, std::string name, std::function<ByteSourcePtr()> open);

}  // namespace millrace
