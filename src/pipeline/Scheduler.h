#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>
#include <variant>

#include "base/Cancellation.h"
#include "base/MemoryAccount.h"
#include "pipeline/Processor.h"

namespace millrace {

class ThreadPool;

/// Runs one graph of processors, on the caller's thread and on helpers borrowed from a pool.
///
/// A worker that has run a processor prepares it, and then each neighbour whose port changed, and so on. It carries on
/// with the first that is Ready, looking downstream first, and takes no lock to do so. Only when several are Ready do
/// the others go to the queue, and only the queue brings helpers in. Workers with nothing to do also take the jobs of
/// a parallelFor that a processor has begun.
class Scheduler : public std::enable_shared_from_this<Scheduler> {
public:
    using Clock = std::chrono::steady_clock;

    Scheduler(ThreadPool& pool, size_t maxThreads, bool callerWorks);

    /// Processors that the graph adds while it runs go to `added`.
    void start(std::vector<Processor*> processors, Processors& added);
    /// Returns when the condition holds, the graph has finished or the deadline has passed. Throws the first error.
    void runUntil(const std::function<bool()>& condition, std::optional<Clock::time_point> deadline);
    /// When it returns, no processor is running and none will run again.
    void stop();

    bool hasFinished() const { return unfinished_ == 0; }
    bool callerWorks() const { return callerWorks_; }

    /// Queues a processor that was woken, unless someone has claimed it since.
    void resume(Processor& processor);

private:
    using Status = Processor::Status;
    using Job = std::function<void()>;
    using Task = std::variant<Processor*, Job>;

    /// A worker's own lists of the processors that it has claimed.
    struct Claims {
        std::vector<Processor*> downstream;
        std::vector<Processor*> upstream;
        std::vector<Processor*> ready;
        Clock::time_point now;
    };

    void enrol(Processor& processor);
    void help();
    void recruit();
    /// False if no worker is to spare.
    bool offer(const Job& job);
    void spinWhileIdle(std::unique_lock<std::mutex>& lock) const;
    /// Takes a task from the queue. A processor is followed until it is blocked or `shouldLeave`. Unlocks meanwhile.
    void runTask(std::unique_lock<std::mutex>& lock, const std::shared_ptr<MemoryAccount>& account,
                 const std::function<bool(Clock::time_point)>& shouldLeave);
    /// Returns the task that it still held when it had to leave, if any.
    Processor* carry(Processor* task, const std::function<bool(Clock::time_point)>& shouldLeave);
    static void work(Processor& processor, Claims& claims);
    void prepareClaimed(Claims& claims);
    void prepare(Processor& processor, Claims& claims);
    void expand(Processor& processor, Claims& claims);
    void setStatus(Processor& processor, Status status, Clock::time_point now);
    static void claimNeighbours(Processor& processor, Claims& claims);
    [[noreturn]] void failAsStuck() const;

    ThreadPool& pool_;
    const bool callerWorks_;
    const size_t maxHelpers_;
    const std::shared_ptr<MemoryAccount> account_ = MemoryAccount::current();
    const std::shared_ptr<Cancellation> cancellation_ = Cancellation::current();
    Clock::time_point startTime_;

    std::atomic<bool> stopped_ = false;
    std::atomic<size_t> unfinished_ = 0;
    std::atomic<size_t> awaitingOutside_ = 0;
    std::atomic<size_t> queued_ = 0;

    std::mutex mutex_;  // Guards all that follows.
    std::condition_variable callerWakeUp_;
    std::deque<Task> queue_;
    std::vector<Processor*> processors_;
    Processors* added_ = nullptr;
    std::exception_ptr error_;
    size_t working_ = 0;
    size_t helpers_ = 0;
    size_t idleHelpers_ = 0;
    bool callerIdle_ = false;
};

}  // namespace millrace
