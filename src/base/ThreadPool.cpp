#include "base/ThreadPool.h"

#include <algorithm>

#include <sched.h>

#include "base/Blocking.h"
#include "base/Cancellation.h"
#include "base/MemoryAccount.h"

namespace millrace {
namespace {

/// The pool that this thread counts towards.
thread_local ThreadPool* ownPool = nullptr;

/// A parallelFor in progress. Helpers that arrive after its end find no index left, and never touch `body`.
class Loop {
public:
    Loop(size_t count, const std::function<void(size_t)>& body) : count_(count), body_(body) {}

    void work() {
        const MemoryScope memory(account_);
        const CancellationScope cancellation(cancellation_);
        for (size_t index = next_++; index < count_; index = next_++) {
            if (!failed_) run(index);
            if (++done_ == count_) done_.notify_one();
        }
    }

    void wait() {
        for (size_t done = done_; done != count_; done = done_) done_.wait(done);
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    void run(size_t index) {
        try {
            cancellation_->check();
            body_(index);
        } catch (...) {
            if (!failed_.exchange(true)) error_ = std::current_exception();
        }
    }

    size_t count_;
    const std::function<void(size_t)>& body_;
    std::shared_ptr<MemoryAccount> account_ = MemoryAccount::current();
    std::shared_ptr<Cancellation> cancellation_ = Cancellation::current();
    std::atomic<size_t> next_ = 0;
    std::atomic<size_t> done_ = 0;
    std::atomic<bool> failed_ = false;
    std::exception_ptr error_;
};

}  // namespace

size_t coreCount() {
    static const size_t count = [] {
        cpu_set_t cores;
        return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
    }();
    return count;
}

ThreadPool::~ThreadPool() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    if (retired_.joinable()) retired_.join();
}

ThreadPool& ThreadPool::global() {
    // Never destroyed, so that the process need not wait for its threads in order to exit.
    static auto* const pool = new ThreadPool(coreCount());
    return *pool;
}

void ThreadPool::submit(std::function<void()> job) {
    {
        const std::scoped_lock lock(mutex_);
        if (closing_) return;
        startThreadIfNeeded(jobs_.size() + 1);
        jobs_.push_back(std::move(job));
        waiting_ = jobs_.size();
    }
    changed_.notify_one();
}

void ThreadPool::startThreadIfNeeded(size_t jobs) {
    if (closing_ || jobs <= idle_ || threads_.size() >= capacity_ + blocked_) return;
    Threads started(1);
    try {
        started.front() = std::thread([this, self = started.begin()] { serve(self); });
    } catch (const std::system_error&) {
        // A caller may have submitted other jobs that use its stack, so the jobs wait for a thread that there is.
        if (threads_.empty()) throw;
        return;
    }
    threads_.splice(threads_.end(), started);
}

void ThreadPool::serve(Threads::iterator self) {
    ownPool = this;
    std::unique_lock lock(mutex_);
    while (closing_ || threads_.size() <= capacity_ + blocked_) {
        ++idle_;
        changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
        --idle_;
        if (closing_) return;
        std::function<void()> job = std::move(jobs_.front());
        jobs_.pop_front();
        waiting_ = jobs_.size();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    std::thread earlier = std::exchange(retired_, std::move(*self));
    threads_.erase(self);
    lock.unlock();
    if (earlier.joinable()) earlier.join();
}

BlockingScope::BlockingScope() : pool_(std::exchange(ownPool, nullptr)) {
    if (pool_ == nullptr) return;
    const std::scoped_lock lock(pool_->mutex_);
    ++pool_->blocked_;
    pool_->startThreadIfNeeded(pool_->jobs_.size());
}

BlockingScope::~BlockingScope() {
    if (pool_ == nullptr) return;
    ownPool = pool_;
    const std::scoped_lock lock(pool_->mutex_);
    --pool_->blocked_;
}

void BlockingMutex::lock() {
    // The thread sanitizer knows only the waits by this clock.
    if (mutex_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(5))) return;
    const BlockingScope blocked;
    mutex_.lock();
}

void parallelFor(size_t count, size_t maxThreads, const std::function<void(size_t)>& body) {
    const auto loop = std::make_shared<Loop>(count, body);
    const size_t threads = std::min({count, maxThreads, coreCount()});
    for (size_t helper = 1; helper < threads; ++helper) ThreadPool::global().submit([loop] { loop->work(); });
    loop->work();
    loop->wait();
}

}  // namespace millrace
