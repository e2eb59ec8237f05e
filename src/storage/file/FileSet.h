#pragma once

#include "formats/FormatRegistry.h"
#include "storage/file/ObjectStore.h"

namespace millrace {

/// Objects of one store, one format and one schema.
struct FileSet {
    ObjectStorePtr store;
    std::vector<StoredObject> objects;
    const FormatDefinition* format = nullptr;
    /// A name, or empty to go by each object's extension.
    std::string compression;
    Settings settings;
    /// The columns that the objects hold.
    Header schema;
    bool inferred = false;
    /// Those that their folders give, which win over any of the same name in `schema`.
    Header pathColumns;
    /// Virtual columns from omissionFlag(). Without `setsFlags`, all are 0.
    Header flags;
    bool setsFlags = true;
    /// Its scan gives every chunk a ChunkOrder.
    bool isNumbered = false;

    /// Whether the format is read from its end, and in large pieces.
    bool isColumnar() const;
    /// Decompressed, or null if the object is to be passed over. Threads may open different objects at once.
    ByteSourcePtr open(size_t index);
    /// Has the next open() of an object, by any copy of this set, give this source again, with what was peeked in it.
    void putBack(size_t index, ByteSourcePtr source);
    std::unique_ptr<FormatReader> read(ByteSourcePtr source, std::vector<size_t> wanted) const;

    /// Settles `format` by the objects' extensions, or else by their first bytes. `name` is for errors.
    void detectFormat(std::string_view name);
    /// The columns that the first object with any says it holds, or with schema_inference_mode = 'union', all of them.
    Header infer(std::string_view name);

    struct Peeked;
    std::shared_ptr<Peeked> peeked;
};

}  // namespace millrace
