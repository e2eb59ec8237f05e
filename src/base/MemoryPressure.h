#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/Integers.h"

namespace millrace {

// How operators stay within the limits of the query and of the process. An operator collects its input in Spillables.
// At the end of the input it pins them, and asks for a MemoryGrant to finish in memory. If it has spilled, or the grant
// is refused, it writes out the rest and finishes in pieces of pieceBytes().
//
// All of this belongs to the MemoryAccount that is current when the object is made or the function is called.

class Cancellation;
class MemoryAccount;

/// Which of the max_bytes_before_external_* settings applies to an operator.
enum class SpillKind : UInt8 { GroupBy, Sort, Join, Other };

/// Some memory that its owner can write out on demand. Usually each thread of an operator has one.
///
/// When an allocation brings an account near its limit, the largest are spilled: an idle one at once, by the thread
/// that allocates, whatever its query; a busy one by its own thread, as its update() ends.
///
/// Declare it after the data that `spill` touches, so that it is destroyed first.
class Spillable {
public:
    /// `spill` frees all that update() last reported, and should do so bit by bit, allocating little. It runs on any
    /// thread, under the owner's account, and never during an update(). It must not call parallelFor or update(), nor
    /// take a lock that is ever held around an allocation. If it throws, so do all later calls of update() and pin().
    Spillable(SpillKind kind, std::function<void()> spill);
    Spillable(const Spillable&) = delete;
    Spillable& operator=(const Spillable&) = delete;
    ~Spillable();

    /// The only way to touch the data until pin(). `change` returns how many bytes a spill would now free. It should
    /// take about as long as a chunk does, and not call parallelFor. Calls from several threads take turns.
    void update(const std::function<size_t()>& change);
    /// Waits for any spill that is under way. None will follow, so the data is the owner's alone.
    void pin();
    /// For a long update(), which should end if the memory is wanted.
    bool isAsked() const { return isAsked_; }
    /// Whether an update() would probably have to wait its turn.
    bool isBusy() const { return state_.load(std::memory_order_relaxed) != State::Idle; }

private:
    friend class Relief;
    enum class State : UInt8 { Idle, Updating, Spilling };

    void setBytes(size_t bytes);
    bool mustSpill() const;
    /// Requires the mutex.
    void spill() noexcept;
    void withdraw() noexcept;

    SpillKind kind_;
    std::function<void()> spill_;
    std::shared_ptr<MemoryAccount> account_;
    std::shared_ptr<Cancellation> cancellation_;

    std::atomic<size_t> bytes_ = 0;
    std::atomic<State> state_ = State::Idle;
    std::atomic<bool> isAsked_ = false;

    std::mutex mutex_;  // Guards the owner's data, and all that follows.
    bool isListed_ = false;
    bool isPinned_ = false;
    std::exception_ptr error_;
};

/// Leave to keep memory that cannot be spilled, such as a join's index while it is probed. Grants add up to no more
/// than a part of each limit, which leaves the other operators room to work. It charges nothing. Drop it with the data.
class MemoryGrant {
public:
    /// For `held` bytes that are allocated and in no unpinned Spillable, and `more` that are yet to be allocated.
    /// Always refused under force_spilling.
    static std::optional<MemoryGrant> request(SpillKind kind, size_t held, size_t more);

    MemoryGrant(MemoryGrant&& other) noexcept = default;
    MemoryGrant& operator=(MemoryGrant&& other) noexcept;
    ~MemoryGrant();

private:
    MemoryGrant(std::shared_ptr<MemoryAccount> account, size_t bytes);

    std::shared_ptr<MemoryAccount> account_;
    size_t bytes_;
};

/// What each of an operator's `threads` may hold with no grant, all copies and indexes included: a partition that it
/// joins, the heads of the runs that it merges, a batch that it is about to write. It shrinks as more queries compete,
/// so ask again for each piece. Under force_spilling it is a few hundred kilobytes.
size_t pieceBytes(size_t threads);
/// pieceBytes() without its cap, past which a larger piece would be no quicker.
size_t shareBytes(size_t threads);

/// As many threads as the limits leave room for, since each has buffers that cannot be spilled.
size_t affordableThreads(size_t wanted);

/// Whether a Spillable of this size could grow by doubling, as a single hash table does. Nobody can spill it in the
/// middle of that, so otherwise its owner should do so first.
bool hasRoomToDouble(size_t bytes);

/// For executors, between steps of work. While the process is short of memory that cannot be spilled, large queries
/// take turns, so that one of them can end and free its share. Returns whether the current one should pause.
bool mustGiveWay();

/// Holds a new query back while the process is short of memory that running queries will free. It can be cancelled.
void awaitMemoryForQuery();

/// Whether force_spilling is on. Spillable and MemoryGrant obey it by themselves.
bool isSpillingForced();

/// Names the process's cache, which is asked to free some bytes before anything spills, and reports what it holds.
void setShrinkableCache(void (*shrink)(size_t bytes), const std::atomic<size_t>& held);

}  // namespace millrace
