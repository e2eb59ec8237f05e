#pragma once

#include <variant>

#include "base/MemoryPressure.h"
#include "columns/spill/SpillFile.h"

namespace millrace {

/// A list of chunks, which stay in memory until it is wanted for something else. They lose their info. Thread-safe.
class SpillableChunks {
public:
    /// Lists may share a file.
    explicit SpillableChunks(std::shared_ptr<SpillFile> file, SpillKind kind = SpillKind::Other);

    /// Returns its index.
    size_t add(Chunk chunk);
    size_t size() const { return size_; }
    size_t rows() const { return rows_; }

    /// Leaves in memory what is still there, and returns its size, for a MemoryGrant. Reads may follow.
    size_t pin();

    Chunk read(size_t index);
    /// The last read of a chunk, which frees its memory.
    Chunk take(size_t index);

private:
    Chunk fetch(size_t index, bool isLastRead);
    void spill();

    std::shared_ptr<SpillFile> file_;
    std::vector<std::variant<Chunk, SpilledChunk>> chunks_;
    size_t firstInMemory_ = 0;
    size_t bytesInMemory_ = 0;
    std::atomic<size_t> size_ = 0;
    std::atomic<size_t> rows_ = 0;
    Spillable spillable_;
};

}  // namespace millrace
