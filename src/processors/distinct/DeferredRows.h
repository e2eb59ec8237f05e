#pragma once

#include <mutex>

#include "columns/Header.h"
#include "columns/spill/SpillFile.h"
#include "pipeline/Transform.h"

namespace millrace {

/// Of each key's rows, those that follow the first `offset`, up to `limit` of them.
struct RowsPerKey {
    /// Counts a row of a key, and returns whether it is kept.
    bool admit(UInt64& count) const {
        const UInt64 before = count++;
        return before >= offset && before - offset < limit;
    }

    size_t offset = 0;
    size_t limit = 1;
};

/// What DISTINCT and LIMIT BY do once the keys that they have seen are on disk. Rows whose fate is unknown wait in a
/// file. Now and then a round partitions their keys along with those seen, marks the rows to keep, and reads these
/// back in their order. Thread-safe.
class DeferredRows {
public:
    /// With one stream, the rows of a key count in their order.
    DeferredRows(std::string owner, const Header& input, const Header& keys, RowsPerKey rule, size_t streams,
                 size_t threads);

    const std::vector<size_t>& keyPositions() const { return keyPositions_; }
    bool isUsed() const { return isUsed_; }

    /// Takes keys, with the number of rows that each has had. It may be called from a Spillable's `spill`.
    void addSeen(Columns keys, ColumnPtr counts);
    /// Takes rows. Those that are not flagged as undecided are to be kept.
    void add(Chunk chunk, PodVector<UInt8> isUndecided);

    /// Notes the end of a stream, and returns whether it was the last.
    bool endStream() { return --openStreams_ == 0; }

    struct Stored {
        Chunk read() const { return file->read(place); }

        std::shared_ptr<SpillFile> file;
        SpilledChunk place;
    };

    /// The rows that a round has kept.
    class Round {
    public:
        std::optional<Chunk> next();

    private:
        friend class DeferredRows;

        std::vector<Stored> chunks_;
        /// A bit for each row of the chunks.
        PodVector<UInt64> isKept_;
        size_t nextChunk_ = 0;
        size_t nextRow_ = 0;
    };

    /// Decides on the rows that wait, if it is the end or there are enough of them. Otherwise the round is empty.
    Round decide(bool isLast);

private:
    void store(const Chunk& chunk, std::vector<Stored>& list, size_t& rows);
    void mark(Round& round, const std::vector<Stored>& seen, bool isLast);

    std::string owner_;
    DataTypes keyTypes_;
    std::vector<size_t> keyPositions_;
    RowsPerKey rule_;
    bool keepsOrder_;
    size_t threads_;
    std::atomic<size_t> openStreams_;
    std::atomic<bool> isUsed_ = false;

    std::mutex mutex_;  // Guards all that follows, and is never held around an allocation.
    /// Each round starts another, so that the space of earlier ones is freed.
    std::shared_ptr<SpillFile> file_;
    std::vector<Stored> seen_;
    std::vector<Stored> waiting_;
    size_t seenKeys_ = 0;
    size_t waitingRows_ = 0;
    bool isDeciding_ = false;
};

/// One stream of an operator that lets rows through at once while it can, and otherwise defers them.
class DeferringTransform : public InflatingTransform {
public:
    DeferringTransform(const Header& header, std::shared_ptr<DeferredRows> deferred)
        : InflatingTransform(header, header), deferred_(std::move(deferred)) {}

protected:
    /// Returns the rows that flow on now, having given any others to deferred().
    virtual Chunk sift(Chunk chunk) = 0;
    /// Called on the last stream to end: the keys in memory are of no more use.
    virtual void dropKeys() = 0;

    DeferredRows& deferred() const { return *deferred_; }

private:
    void consume(Chunk chunk) final;
    void finish() final;
    std::optional<Chunk> generate() final;

    std::shared_ptr<DeferredRows> deferred_;
    std::optional<Chunk> passing_;
    DeferredRows::Round round_;
};

}  // namespace millrace
