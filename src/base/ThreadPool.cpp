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
thread_local const CrewScope::Offer* ownCrew = nullptr;

class Loop;
/// The innermost one whose body this thread is in.
thread_local Loop* ownLoop = nullptr;

/// A parallelFor in progress. Helpers that arrive after its end find no index left, and never touch `body`.
class Loop : public std::enable_shared_from_this<Loop> {
public:
    Loop(size_t count, size_t helpers, const std::function<void(size_t)>& body)
        : count_(count), mostHelpers_(helpers), body_(body) {}

    /// Also invites the callers of the loops around this one, since they keep their threads while they wait for it.
    void askForHelp() {
        if (mostHelpers_ == 0) return;
        const std::shared_ptr<Loop> self = shared_from_this();
        const std::function<void()> job = [self] { self->help(); };
        for (size_t helper = 0; helper < mostHelpers_; ++helper) {
            if (ownCrew == nullptr || !(*ownCrew)(job)) ThreadPool::global().submit(job);
        }
        for (Loop* outer = outer_; outer != nullptr; outer = outer->outer_) {
            const std::scoped_lock lock(outer->mutex_);
            std::erase_if(outer->nested_, [](const auto& loop) { return loop->next_ >= loop->count_; });
            outer->nested_.push_back(self);
            outer->changed_.notify_one();
        }
    }

    void work() {
        const MemoryScope memory(account_);
        const CancellationScope cancellation(cancellation_);
        Loop* const before = std::exchange(ownLoop, this);
        for (size_t index = next_++; index < count_; index = next_++) {
            if (!failed_) run(index);
            if (++done_ != count_) continue;
            const std::scoped_lock lock(mutex_);
            changed_.notify_one();
        }
        ownLoop = before;
    }

    void wait() {
        while (const std::shared_ptr<Loop> nested = nextNested()) nested->help();
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    void help() {
        if (helpers_++ < mostHelpers_) work();
    }

    /// Waits for a loop inside this one to ask for help. Null once this one is done.
    std::shared_ptr<Loop> nextNested() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return done_ == count_ || !nested_.empty(); });
        if (done_ == count_) return nullptr;
        std::shared_ptr<Loop> nested = std::move(nested_.back());
        nested_.pop_back();
        return nested;
    }

    void run(size_t index) {
        try {
            cancellation_->check();
            body_(index);
        } catch (...) {
            if (!failed_.exchange(true)) error_ = std::current_exception();
        }
    }

    size_t count_;
    size_t mostHelpers_;
    const std::function<void(size_t)>& body_;
    Loop* outer_ = ownLoop;
    std::shared_ptr<MemoryAccount> account_ = MemoryAccount::current();
    std::shared_ptr<Cancellation> cancellation_ = Cancellation::current();
    std::atomic<size_t> helpers_ = 0;
    std::atomic<size_t> next_ = 0;
    std::atomic<size_t> done_ = 0;
    std::atomic<bool> failed_ = false;
    std::exception_ptr error_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::shared_ptr<Loop>> nested_;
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
        for (std::condition_variable* sleeper : sleepers_) sleeper->notify_one();
    }
    for (std::thread& thread : threads_) thread.join();
    if (retired_.joinable()) retired_.join();
}

ThreadPool& ThreadPool::global() {
    // Never destroyed, so that the process need not wait for its threads in order to exit.
    static auto* const pool = new ThreadPool(coreCount());
    return *pool;
}

void ThreadPool::submit(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    if (closing_) return;
    startThreadIfNeeded(jobs_.size() + 1);
    jobs_.push_back(std::move(job));
    waiting_ = jobs_.size();
    if (sleepers_.empty()) return;
    sleepers_.back()->notify_one();
    sleepers_.pop_back();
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
    std::condition_variable wakeUp;
    std::unique_lock lock(mutex_);
    while (closing_ || threads_.size() <= capacity_ + blocked_) {
        ++idle_;
        while (!closing_ && jobs_.empty()) {
            sleepers_.push_back(&wakeUp);
            wakeUp.wait(lock);
            std::erase(sleepers_, &wakeUp);
        }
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

CrewScope::CrewScope(Offer offer) : offer_(std::move(offer)), outer_(std::exchange(ownCrew, &offer_)) {}

CrewScope::~CrewScope() { ownCrew = outer_; }

void parallelFor(size_t count, size_t maxThreads, const std::function<void(size_t)>& body) {
    const size_t threads = std::clamp<size_t>(std::min(count, maxThreads), 1, coreCount());
    const auto loop = std::make_shared<Loop>(count, threads - 1, body);
    try {
        loop->askForHelp();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
        // Helpers that were asked already may be in `body`, so the loop must go on. It needs no more of them.
    }
    loop->work();
    loop->wait();
}

}  // namespace millrace
