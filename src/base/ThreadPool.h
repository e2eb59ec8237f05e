#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace millrace {

/// The cores that this process may run on.
size_t coreCount();

/// Runs jobs in the order given, on threads that start when first needed. Thread-safe.
///
/// Queries share it fairly because a long job looks at hasWaitingJobs() now and then, and resubmits itself.
/// A thread in a BlockingScope does not count towards the capacity.
class ThreadPool {
public:
    explicit ThreadPool(size_t capacity) : capacity_(capacity) {}
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    /// Waits for the jobs that have started, and drops the others.
    ~ThreadPool();

    /// The pool of the process, with a thread for each core.
    static ThreadPool& global();

    size_t capacity() const { return capacity_; }

    /// The job must not throw, nor wait for a job of this pool that has not started.
    void submit(std::function<void()> job);
    bool hasWaitingJobs() const { return waiting_.load(std::memory_order_relaxed) != 0; }

private:
    friend class BlockingScope;
    using Threads = std::list<std::thread>;

    void startThreadIfNeeded(size_t jobs);
    void serve(Threads::iterator self);

    size_t capacity_;
    std::mutex mutex_;
    /// The last to fall asleep is woken first: its caches and its heap are warm, and its core is likely to be free.
    std::vector<std::condition_variable*> sleepers_;
    std::deque<std::function<void()>> jobs_;
    std::atomic<size_t> waiting_ = 0;
    size_t idle_ = 0;
    size_t blocked_ = 0;
    bool closing_ = false;
    Threads threads_;
    /// The last that ended because there were too many. The next one joins it.
    std::thread retired_;
};

/// While it lives, parallelFor on this thread offers its jobs to threads that are at hand before it turns to the pool.
/// A thread that is woken while those still run is often left to share a core until the kernel's next tick.
class CrewScope {
public:
    /// Returns whether it has taken the job, which may then run late or never.
    using Offer = std::function<bool(const std::function<void()>& job)>;

    explicit CrewScope(Offer offer);
    CrewScope(const CrewScope&) = delete;
    CrewScope& operator=(const CrewScope&) = delete;
    ~CrewScope();

private:
    Offer offer_;
    const Offer* outer_;
};

/// Calls `body` with each index below `count`, lowest first, on this thread and on whichever are free: its crew's,
/// the global pool's, and those that wait for a loop around this one, `maxThreads` in all. They run under this thread's
/// memory account and Cancellation. The first exception ends the loop and is rethrown. Calls may nest, and may be made
/// from a processor.
void parallelFor(size_t count, size_t maxThreads, const std::function<void(size_t)>& body);

}  // namespace millrace
