#pragma once

#include "columns/spill/SpillableChunks.h"
#include "columns/spill/SpilledPartitions.h"
#include "processors/join/Assembler.h"

namespace millrace {

class Processor;

/// What the streams of one join share. It collects the right rows, and decides whether they are joined in memory or,
/// with the left ones, in partitions on disk. Thread-safe.
class SharedJoin {
public:
    /// The sides of a partition.
    static constexpr size_t kRight = 0;
    static constexpr size_t kLeft = 1;

    /// `workers` is how many left streams can run at once.
    SharedJoin(JoinDescription join, Header leftInput, Header rightInput, Header joined, size_t mostRows,
               size_t workers);

    void addRight(const Chunk& chunk);
    /// Called once, after the last. Puts the rows into `build` if they fit. Otherwise it spills and returns false, and
    /// `build` gets only the resident partition, whose left rows need not wait for the end of their input.
    bool finishRight(BuildSide& build, size_t rightStreams, size_t threads);
    /// The left rows that have been written to the resident partition since the last call.
    SpilledChunks takeResidentLeftRows();

    /// The next rows of a build side that no left row has matched, perhaps none. Nothing at the end.
    std::optional<Chunk> nextUnmatchedRight(BuildSide& build) const;

    /// Adds a left stream, while the pipeline is built. It is woken when either of the next two turns true.
    void enrol(Processor& stream);
    bool isSpilled() const { return isSpilled_; }
    bool haveLeftStreamsEnded() const { return openStreams_ == 0; }
    /// Each calls it once, when it has no more rows for the partitions.
    void endLeftStream();

    SpilledPartitions& partitions() { return partitions_; }
    SpillFile& file() { return *file_; }
    std::vector<Chunk> read(const SpilledChunks& places) const;
    /// Whether one stream has room to build a side like `model` of a partition's right rows.
    bool fitsOnePiece(const BuildSide& model, const SpilledPartitions::Partition& partition) const;

    const JoinDescription description;
    const Header left;
    const Header right;
    const Header output;
    const Assembler assembler;
    const size_t chunkRows;
    const size_t streams;

private:
    void partitionRight(size_t writers);
    void buildResident(BuildSide& build, size_t threads);
    void wakeStreams();

    std::shared_ptr<SpillFile> file_;
    SpillableChunks rightChunks_;
    std::atomic<size_t> rightFlatBytes_ = 0;
    SpilledPartitions partitions_;
    /// Nothing if no partition fits.
    std::optional<size_t> resident_;
    std::vector<Processor*> leftStreams_;
    std::atomic<bool> isSpilled_ = false;
    std::atomic<size_t> openStreams_ = 0;
};

/// Adds rows of any width, a bounded number of bytes at a time.
void writeToPartitions(const Chunk& chunk, SpilledPartitions::Writer& writer, size_t writers);

}  // namespace millrace
