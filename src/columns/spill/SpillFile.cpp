#include "columns/spill/SpillFile.h"

#include <deque>

#include "base/Cancellation.h"
#include "base/Error.h"
#include "base/FileSystem.h"
#include "base/MemoryAccount.h"
#include "base/SpillLedger.h"
#include "columns/ChunkOperations.h"
#include "columns/ColumnOperations.h"

namespace millrace {
namespace {

using Layout = Column::Layout;

/// A chunk is written as a Tuple column. A column is this, then its buffers as they are in memory, then its children.
/// Each part starts at a multiple of 16 bytes, so that columns can be used where they are read.
struct alignas(16) ColumnHead {
    UInt64 rows;
    /// The width of a Fixed column, or the number of children of a Tuple.
    UInt32 count;
    UInt32 layout;
};

constexpr size_t aligned(size_t bytes) { return divideRoundingUp(bytes, sizeof(ColumnHead)) * sizeof(ColumnHead); }

/// The parts of some chunks, which must outlive it.
class Image {
public:
    size_t size() const { return size_; }

    void add(const Chunk& chunk) {
        addHead(Layout::Tuple, chunk.rows(), chunk.columns().size());
        for (const ColumnPtr& column : chunk.columns()) {
            const bool isDictionaryLarge = column->isCoded() && 2 * column->dictionary()->size() > column->size();
            add(isDictionaryLarge ? *flattened_.emplace_back(flatten(column)) : *column);
        }
    }

    void writeTo(File& file, UInt64 offset) const {
        constexpr size_t kMostStaged = 256 << 10;
        PodVector<char> staged;
        staged.reserve(std::min(size_, kMostStaged));
        const auto flush = [&] {
            file.writeAt(offset, {staged.data(), staged.size()});
            offset += staged.size();
            staged.clear();
        };
        for (const std::string_view part : parts_) {
            // Every buffer is padded, so what fills the gap after it can be read.
            const std::string_view padded(part.data(), aligned(part.size()));
            const bool isLarge = padded.size() > kMostStaged / 4;
            if (isLarge || staged.size() + padded.size() > kMostStaged) flush();
            if (isLarge) {
                file.writeAt(offset, padded);
                offset += padded.size();
            } else {
                staged.append(padded);
            }
        }
        flush();
    }

private:
    void add(const Column& column) {
        const size_t rows = column.size();
        addHead(column.layout(), rows, column.layout() == Layout::Fixed ? column.width() : column.children().size());
        switch (column.layout()) {
            case Layout::Fixed: addPart(column.chars(), rows * column.width()); break;
            case Layout::Nullable: addPart(column.chars(), rows); break;
            case Layout::Coded: addPart(column.chars(), rows * sizeof(UInt32)); break;
            case Layout::Array: addPart(column.offsets().data(), column.offsets().size_bytes()); break;
            case Layout::String:
                addPart(column.offsets().data(), column.offsets().size_bytes());
                addPart(column.chars() + column.offsets().front(), column.offsets().back() - column.offsets().front());
                break;
            case Layout::Tuple:
            case Layout::Constant: break;
        }
        for (const ColumnPtr& child : column.children()) add(*child);
    }

    void addHead(Layout layout, size_t rows, size_t count) {
        heads_.push_back({.rows = rows, .count = static_cast<UInt32>(count), .layout = std::to_underlying(layout)});
        addPart(&heads_.back(), sizeof(ColumnHead));
    }

    void addPart(const void* data, size_t bytes) {
        parts_.emplace_back(static_cast<const char*>(data), bytes);
        size_ += aligned(bytes);
    }

    std::deque<ColumnHead> heads_;
    Columns flattened_;
    std::vector<std::string_view> parts_;
    size_t size_ = 0;
};

/// Makes columns that share the memory of an image.
class ImageReader {
public:
    explicit ImageReader(PodVector<char> image) : writable_(image.data()), image_(std::move(image)) {}

    Chunk readChunk() {
        const ColumnHead head = readHead();
        return {readColumns(head.count), head.rows};
    }

private:
    Columns readColumns(size_t count) {
        Columns columns(count);
        for (ColumnPtr& column : columns) column = readColumn();
        return columns;
    }

    ColumnPtr readColumn() {
        const auto [rows, count, layout] = readHead();
        switch (static_cast<Layout>(layout)) {
            case Layout::Fixed: return Column::fixed(readPart(rows * count), count);
            case Layout::Tuple: return Column::tuple(readColumns(count), rows);
            case Layout::Constant: return Column::constant(readColumn(), rows);
            case Layout::String: {
                const Buffer offsets = readOffsets(rows);
                return Column::strings(offsets, readPart(offsets.as<UInt64>().back()));
            }
            case Layout::Array: {
                const Buffer offsets = readOffsets(rows);
                return Column::array(offsets, readColumn());
            }
            case Layout::Nullable: {
                const Buffer nulls = readPart(rows);
                return Column::nullable(readColumn(), nulls);
            }
            case Layout::Coded: {
                const Buffer codes = readPart(rows * sizeof(UInt32));
                return Column::coded(codes, readColumn());
            }
        }
        std::unreachable();
    }

    /// Made to start from 0.
    Buffer readOffsets(size_t rows) {
        const std::span offsets(reinterpret_cast<UInt64*>(writable_ + at_), rows + 1);
        if (const UInt64 first = offsets.front(); first != 0) {
            for (UInt64& offset : offsets) offset -= first;
        }
        return readPart(offsets.size_bytes());
    }

    ColumnHead readHead() { return readPart(sizeof(ColumnHead)).as<ColumnHead>().front(); }
    Buffer readPart(size_t bytes) { return image_.slice(std::exchange(at_, at_ + aligned(bytes)), bytes); }

    char* writable_;
    Buffer image_;
    size_t at_ = 0;
};

}  // namespace

void SpilledChunks::add(SpilledChunk chunk) {
    chunks_.push_back(chunk);
    rows_ += chunk.rows;
    bytes_ += chunk.bytes;
}

void SpilledChunks::append(const SpilledChunks& more) {
    for (const SpilledChunk& chunk : more.chunks_) add(chunk);
}

SpillFile::SpillFile(std::string owner) : owner_(std::move(owner)), account_(MemoryAccount::current()) {}

SpillFile::~SpillFile() {
    for (MemoryAccount* at = account_.get(); at && size_ != 0; at = at->parent()) at->ledger().bytesOnDisk -= size_;
}

SpilledChunk SpillFile::write(const Chunk& chunk) { return write({&chunk, 1}).front(); }

std::vector<SpilledChunk> SpillFile::write(std::span<const Chunk> chunks) {
    Image image;
    std::vector<SpilledChunk> places;
    for (const Chunk& chunk : chunks) {
        const size_t start = image.size();
        image.add(chunk);
        places.push_back({.offset = start, .bytes = image.size() - start, .rows = chunk.rows()});
    }
    const UInt64 offset = append(image.size(), [&](UInt64 at) { image.writeTo(*file_, at); });
    for (SpilledChunk& place : places) place.offset += offset;
    return places;
}

UInt64 SpillFile::writeBytes(std::string_view bytes) {
    return append(bytes.size(), [&](UInt64 at) { file_->writeAt(at, bytes); });
}

void SpillFile::readBytes(UInt64 offset, std::span<char> into) const { file_->readAt(offset, into); }

UInt64 SpillFile::append(size_t bytes, const std::function<void(UInt64 offset)>& write) {
    checkCancelled();
    try {
        const UInt64 offset = claim(bytes);
        write(offset);
        return offset;
    } catch (Error& error) {
        error.addContext(fmt::format("while {} was spilling to disk", owner_));
        throw;
    }
}

UInt64 SpillFile::claim(size_t bytes) {
    SpillLedger& ledger = account_->ledger();
    const std::scoped_lock lock(ledger.mutex);
    if (ledger.mostBytesOnDisk != 0 && ledger.bytesOnDisk + bytes > ledger.mostBytesOnDisk) {
        fail(ErrorCode::TOO_MANY_ROWS_OR_BYTES,
             "Temporary files would pass {} bytes, the max_temporary_data_on_disk_size_for_query",
             ledger.mostBytesOnDisk);
    }
    if (!file_) file_ = FileSystem::local().openTemporary();
    ledger.bytesWritten[owner_] += bytes;
    for (MemoryAccount* at = account_.get(); at; at = at->parent()) at->ledger().bytesOnDisk += bytes;
    return size_.fetch_add(bytes);
}

Chunk SpillFile::read(const SpilledChunk& chunk) const {
    checkCancelled();
    PodVector<char> image(chunk.bytes);
    readBytes(chunk.offset, image);
    return ImageReader(std::move(image)).readChunk();
}

std::optional<Chunk> SpillReader::next() {
    // Larger chunks gain nothing from being copied.
    constexpr size_t kMostJoinedBytes = 64 << 10;
    const std::span<const SpilledChunk> rest = chunks_.chunks().subspan(next_);
    if (rest.empty()) return std::nullopt;
    size_t count = 1;
    size_t rows = rest[0].rows;
    for (size_t bytes = rest[0].bytes; count < rest.size(); rows += rest[count++].rows) {
        bytes += rest[count].bytes;
        if (bytes > kMostJoinedBytes || rows + rest[count].rows > kChunkRows || rest[count].form != rest[0].form) break;
    }
    next_ += count;
    std::vector<Chunk> chunks;
    for (const SpilledChunk& chunk : rest.first(count)) chunks.push_back(file_->read(chunk));
    return concatenateChunks(std::move(chunks));
}

}  // namespace millrace
