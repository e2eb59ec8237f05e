#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "columns/Chunk.h"

namespace millrace {

class File;
class MemoryAccount;

/// Where a chunk lies in a SpillFile.
struct SpilledChunk {
    UInt64 offset = 0;
    /// In the file, and in memory once it is read.
    UInt64 bytes = 0;
    UInt64 rows = 0;
    /// Free for the owner to set, if it has chunks of several layouts. Only those of one form are joined.
    UInt32 form = 0;
};

/// A sequence of chunks in one file: a sorted run, or a partition.
class SpilledChunks {
public:
    void add(SpilledChunk chunk);
    void append(const SpilledChunks& more);

    std::span<const SpilledChunk> chunks() const { return chunks_; }
    bool empty() const { return chunks_.empty(); }
    size_t rows() const { return rows_; }
    size_t bytes() const { return bytes_; }

private:
    // Unaccounted, so that it can grow under a lock that a spill takes.
    std::vector<SpilledChunk> chunks_;
    size_t rows_ = 0;
    size_t bytes_ = 0;
};

/// One operator's temporary file, for chunks of any columns. It has no name, so it goes when it is destroyed or the
/// process dies, and it is opened only by the first write. Thread-safe, and fit for use in a Spillable's `spill`.
class SpillFile {
public:
    /// `owner` is the operator as users know it, for errors and EXPLAIN ANALYZE: "GROUP BY". The bytes written count
    /// for the current query.
    explicit SpillFile(std::string owner);
    ~SpillFile();

    /// Drops the chunk's info. A full disk is NOT_ENOUGH_SPACE.
    SpilledChunk write(const Chunk& chunk);
    /// Several chunks, with one system call if they are small.
    std::vector<SpilledChunk> write(std::span<const Chunk> chunks);
    /// As often as wanted. The columns may have any encoding, and all share one allocation.
    Chunk read(const SpilledChunk& chunk) const;

    /// For what is not a chunk. Returns the offset.
    UInt64 writeBytes(std::string_view bytes);
    void readBytes(UInt64 offset, std::span<char> into) const;

    bool isUsed() const { return size_ != 0; }

private:
    /// Has `write` fill that many bytes at the end of the file, and returns where they start.
    UInt64 append(size_t bytes, const std::function<void(UInt64 offset)>& write);
    UInt64 claim(size_t bytes);

    std::string owner_;
    std::shared_ptr<MemoryAccount> account_;
    std::unique_ptr<File> file_;
    std::atomic<UInt64> size_ = 0;
};

/// Reads chunks in order, and joins those that are small.
class SpillReader {
public:
    SpillReader(const SpillFile& file, SpilledChunks chunks) : file_(&file), chunks_(std::move(chunks)) {}

    /// Nothing at the end.
    std::optional<Chunk> next();
    /// Of the chunk that next() last gave.
    UInt32 form() const { return chunks_.chunks()[next_ - 1].form; }
    void rewind() { next_ = 0; }

private:
    const SpillFile* file_;
    SpilledChunks chunks_;
    size_t next_ = 0;
};

}  // namespace millrace
