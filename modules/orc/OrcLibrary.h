#pragma once

#include <orc/OrcFile.hh>

#include "base/Error.h"
#include "formats/ByteSource.h"

// What liborc needs of us, for both reading and writing.

namespace millrace {

/// Gives liborc memory that is padded and charged to the query. Passing the limit throws.
class OrcMemory final : public orc::MemoryPool {
public:
    static orc::MemoryPool& pool() {
        static OrcMemory instance;
        return instance;
    }

    char* malloc(UInt64 size) override { return static_cast<char*>(allocate(size)); }
    void free(char* memory) override { deallocate(memory); }
};

inline void requireIntact(bool holds, std::string_view otherwise) {
    if (!holds) fail(ErrorCode::INCORRECT_DATA, "The ORC data is damaged: {}", otherwise);
}

/// A batch as the kind of vector that its type calls for.
template <class Vector, class Batch>
auto& as(Batch& batch) {
    return dynamic_cast<std::conditional_t<std::is_const_v<Batch>, const Vector, Vector>&>(batch);
}

class SourceStream final : public orc::InputStream {
public:
    explicit SourceStream(ByteSourcePtr source) : source_(std::move(source)), size_(source_->size()) {}

    UInt64 getLength() const override { return size_; }
    UInt64 getNaturalReadSize() const override { return source_->isRemote() ? 16 << 20 : 256 << 10; }
    const std::string& getName() const override { return source_->name(); }
    void read(void* out, UInt64 length, UInt64 offset) override {
        requireIntact(offset <= size_ && length <= size_ - offset, "a part lies outside the file");
        source_->readAt(offset, {static_cast<char*>(out), length});
    }

private:
    ByteSourcePtr source_;
    size_t size_;
};

inline std::unique_ptr<orc::Reader> openReader(ByteSourcePtr source) {
    orc::ReaderOptions options;
    return orc::createReader(std::make_unique<SourceStream>(std::move(source)),
                             options.setMemoryPool(OrcMemory::pool()));
}

}  // namespace millrace
