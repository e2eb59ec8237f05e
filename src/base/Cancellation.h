#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "base/Usage.h"

namespace millrace {

/// The reasons for a query to stop early: someone asked, its time ran out, or it read too much. Thread-safe.
class Cancellation {
public:
    /// The time limit, which is max_execution_time, counts from now. For either limit, 0 means none.
    explicit Cancellation(double limitSeconds = 0, UInt64 maxRowsToRead = 0);

    /// That of the innermost CancellationScope on this thread, or else one that is never cancelled.
    static const std::shared_ptr<Cancellation>& current();

    /// Safe to call from a signal handler.
    void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }

    /// Throws QUERY_WAS_CANCELLED or TIMEOUT_EXCEEDED if the query must stop.
    void check() const;
    bool isCancelled() const { return cancelled_.load(std::memory_order_relaxed); }

    Usage usage;
    const UInt64 rowLimit;

private:
    std::atomic<bool> cancelled_ = false;
    double limitSeconds_;
    std::chrono::steady_clock::time_point start_;
};

/// Makes a Cancellation, which must outlive the scope, this thread's current one.
class CancellationScope {
public:
    explicit CancellationScope(const std::shared_ptr<Cancellation>& cancellation);
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;
    ~CancellationScope();

private:
    const std::shared_ptr<Cancellation>* outer_;
};

/// Executors check between chunks. A loop that may run for much longer than a chunk takes calls this now and then.
void checkCancelled();

}  // namespace millrace
