#include "pipeline/Scheduler.h"

#include "base/Error.h"
#include "base/MemoryAccount.h"
#include "base/MemoryPressure.h"
#include "base/ThreadPool.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

/// A query that ends sooner than this is run by its caller alone.
constexpr auto kHeadStart = 100us;
/// How long a worker with nothing to do stays awake: about what waking it again would cost.
constexpr auto kSpin = 40us;
/// How long a helper keeps its thread while other queries wait for one.
constexpr auto kTimeSlice = 2ms;
/// How long a worker follows one stream while others wait, so that an endless one cannot starve them.
constexpr auto kLongestCarry = 250ms;
/// How often a waiting caller looks at the Cancellation, which cannot wake it.
constexpr auto kPollInterval = 20ms;
/// While other queries keep arriving, how often a worker offers its core to their threads and their clients'. The
/// kernel would leave it several milliseconds, which is many times what a lookup takes.
constexpr auto kCourtesyInterval = 300us;
constexpr auto kRecentArrival = 100ms;

std::atomic<std::chrono::steady_clock::time_point> latestStart;

std::string_view statusName(Processor::Status status) {
    constexpr std::array kNames{"NeedData", "PortFull", "Ready", "Async", "ExpandPipeline", "Finished"};
    return kNames.at(static_cast<size_t>(status));
}

}  // namespace

Scheduler::Scheduler(ThreadPool& pool, size_t maxThreads, bool callerWorks)
    : pool_(pool),
      callerWorks_(callerWorks),
      maxHelpers_(std::clamp<size_t>(maxThreads, 1, pool.capacity()) - (callerWorks ? 1 : 0)) {}

void Scheduler::enrol(Processor& processor) {
    const auto requirePeer = [&](const auto& port) {
        if (!port->peer()) fail(ErrorCode::LOGICAL_ERROR, "A port of {} is not connected", processor.name());
    };
    std::ranges::for_each(processor.inputs_, requirePeer);
    std::ranges::for_each(processor.outputs_, requirePeer);
    processor.scheduler_ = this;
    processor.statusSince_ = startTime_;
    ++unfinished_;
}

void Scheduler::start(std::vector<Processor*> processors, Processors& added) {
    Claims claims{.now = Clock::now()};
    startTime_ = claims.now;
    latestStart.store(startTime_, std::memory_order_relaxed);
    added_ = &added;
    processors_ = std::move(processors);
    for (Processor* processor : processors_) enrol(*processor);
    claims.upstream = processors_;
    prepareClaimed(claims);

    const std::scoped_lock lock(mutex_);
    queue_.insert(queue_.end(), claims.ready.begin(), claims.ready.end());
    queued_ = queue_.size();
}

void Scheduler::runUntil(const std::function<bool()>& condition, std::optional<Clock::time_point> deadline) {
    const MemoryScope memory(account_);
    const CancellationScope cancellation(cancellation_);
    const auto isSatisfied = [&](Clock::time_point now) {
        return (condition && condition()) || (deadline && now >= *deadline);
    };

    std::unique_lock lock(mutex_);
    bool hasSpun = false;
    while (true) {
        if (error_) std::rethrow_exception(error_);
        if (hasFinished() && working_ == 0) return;
        cancellation_->check();
        const auto now = Clock::now();
        if (isSatisfied(now)) return;
        if (callerWorks_ && !queue_.empty()) {
            runTask(lock, account_, isSatisfied);
            hasSpun = false;
            continue;
        }
        if (queue_.empty() && working_ == 0 && awaitingOutside_ == 0) failAsStuck();
        recruit();
        callerIdle_ = callerWorks_;
        if (callerWorks_ && !std::exchange(hasSpun, true)) {
            spinWhileIdle(lock);
        } else {
            callerWakeUp_.wait_until(lock, std::min(now + kPollInterval, deadline.value_or(Clock::time_point::max())));
        }
        callerIdle_ = false;
    }
}

void Scheduler::stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    callerWakeUp_.wait(lock, [this] { return working_ == 0; });
    error_ = nullptr;
}

void Scheduler::resume(Processor& processor) {
    // Claimed outside the lock, it would for a moment be neither queued nor worked on, and the pipeline look stuck.
    const std::scoped_lock lock(mutex_);
    if (!processor.claim()) return;
    queue_.emplace_back(&processor);
    queued_ = queue_.size();
    if (!callerWorks_ || working_ != 0) recruit();
    callerWakeUp_.notify_one();
}

void Scheduler::recruit() {
    if (callerIdle_ && !queue_.empty()) callerWakeUp_.notify_one();
    while (!stopped_ && helpers_ < maxHelpers_ && queue_.size() > idleHelpers_ + (callerIdle_ ? 1 : 0)) {
        pool_.submit([self = shared_from_this()] { self->help(); });
        ++helpers_;
        ++idleHelpers_;
    }
}

bool Scheduler::offer(const Job& job) {
    const std::scoped_lock lock(mutex_);
    const size_t spare = (maxHelpers_ - helpers_) + idleHelpers_ + (callerIdle_ ? 1 : 0);
    if (queue_.size() >= spare) return false;
    queue_.emplace_back(job);
    queued_ = queue_.size();
    recruit();
    return true;
}

void Scheduler::help() {
    if (callerWorks_) std::this_thread::sleep_until(startTime_ + kHeadStart);
    // Every buffer holds a reference to its account, so each thread counts those by itself.
    const std::shared_ptr<MemoryAccount> account(std::make_shared<decltype(account_)>(account_), account_.get());
    const CancellationScope cancellation(cancellation_);
    const auto sliceEnd = Clock::now() + kTimeSlice;
    const auto mustYield = [&](Clock::time_point now) { return now > sliceEnd && pool_.hasWaitingJobs(); };

    std::unique_lock lock(mutex_);
    while (!mustYield(Clock::now())) {
        if (queue_.empty()) spinWhileIdle(lock);
        if (queue_.empty() || stopped_) break;
        --idleHelpers_;
        runTask(lock, account, mustYield);
        ++idleHelpers_;
    }
    --helpers_;
    --idleHelpers_;
    recruit();
}

void Scheduler::spinWhileIdle(std::unique_lock<std::mutex>& lock) const {
    lock.unlock();
    const auto end = Clock::now() + kSpin;
    while (queued_ == 0 && !stopped_ && !hasFinished() && Clock::now() < end) {
    }
    lock.lock();
}

void Scheduler::runTask(std::unique_lock<std::mutex>& lock, const std::shared_ptr<MemoryAccount>& account,
                        const std::function<bool(Clock::time_point)>& shouldLeave) {
    const Task task = std::move(queue_.front());
    queue_.pop_front();
    queued_ = queue_.size();
    ++working_;
    try {
        const MemoryScope memory(account);
        const CrewScope crew([this](const Job& job) { return offer(job); });
        recruit();
        lock.unlock();
        Processor* held = nullptr;
        if (const Job* job = std::get_if<Job>(&task)) {
            (*job)();
        } else {
            held = carry(std::get<Processor*>(task), shouldLeave);
        }
        lock.lock();
        if (held) queue_.emplace_back(held);
        queued_ = queue_.size();
    } catch (...) {
        if (!lock) lock.lock();
        if (!stopped_.exchange(true)) error_ = std::current_exception();
    }
    if (--working_ == 0 || stopped_) callerWakeUp_.notify_one();
}

Processor* Scheduler::carry(Processor* task, const std::function<bool(Clock::time_point)>& shouldLeave) {
    Claims claims{.now = Clock::now()};
    const auto turnEnd = claims.now + kLongestCarry;
    auto lastCourtesy = claims.now;
    while (true) {
        if (claims.now > lastCourtesy + kCourtesyInterval) {
            const auto latest = latestStart.load(std::memory_order_relaxed);
            if (latest != startTime_ && claims.now < latest + kRecentArrival) std::this_thread::yield();
            lastCourtesy = claims.now = Clock::now();
        }
        if (mustGiveWay()) {
            std::this_thread::sleep_for(kTimeSlice);
            return task;
        }
        if (task->status_ == Status::Ready) work(*task, claims);
        claims.downstream.push_back(task);
        prepareClaimed(claims);
        if (claims.ready.empty()) return nullptr;

        task = claims.ready.front();
        if (claims.ready.size() > 1) {
            const std::scoped_lock lock(mutex_);
            queue_.insert(queue_.end(), claims.ready.begin() + 1, claims.ready.end());
            queued_ = queue_.size();
            recruit();
        }
        claims.ready.clear();
        cancellation_->check();
        if (stopped_ || shouldLeave(claims.now) || (claims.now > turnEnd && queued_ != 0)) return task;
    }
}

void Scheduler::work(Processor& processor, Claims& claims) {
    const Int64 balance = threadMemoryBalance();
    try {
        processor.work();
    } catch (Error& error) {
        if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) {
            const std::string& step = processor.step_;
            error.addContext(fmt::format("while executing {}", step.empty() ? processor.name() : step));
        }
        throw;
    }
    const auto began = std::exchange(claims.now, Clock::now());
    processor.profile_.working += claims.now - began;
    processor.memory_ = std::max<Int64>(0, processor.memory_ + threadMemoryBalance() - balance);
    processor.profile_.peakMemory = std::max(processor.profile_.peakMemory, processor.memory_);
}

void Scheduler::prepareClaimed(Claims& claims) {
    size_t nextUpstream = 0;
    while (!claims.downstream.empty() || nextUpstream < claims.upstream.size()) {
        if (claims.downstream.empty()) {
            prepare(*claims.upstream[nextUpstream++], claims);
        } else {
            Processor* processor = claims.downstream.back();
            claims.downstream.pop_back();
            prepare(*processor, claims);
        }
    }
    claims.upstream.clear();
}

void Scheduler::prepare(Processor& processor, Claims& claims) {
    while (true) {
        processor.ownership_.exchange(Processor::kOwned, std::memory_order_acq_rel);
        const Status status = processor.prepare();
        if (status == Status::Finished) {
            for (const auto& port : processor.inputs_) port->close();
            for (const auto& port : processor.outputs_) port->finish();
        }
        setStatus(processor, status, claims.now);
        claimNeighbours(processor, claims);

        // A processor stays owned while it is Ready, and for ever once it has finished.
        if (status == Status::Ready) claims.ready.push_back(&processor);
        if (status == Status::Ready || status == Status::Finished) return;
        if (status == Status::ExpandPipeline) {
            expand(processor, claims);
        } else if (UInt8 fresh = Processor::kOwned; processor.ownership_.compare_exchange_strong(fresh, 0)) {
            return;
        }
    }
}

void Scheduler::expand(Processor& processor, Claims& claims) {
    Processors added = processor.expand();
    const std::scoped_lock lock(mutex_);
    for (ProcessorPtr& newcomer : added) {
        enrol(*newcomer);
        newcomer->statusSince_ = claims.now;
        claims.upstream.push_back(newcomer.get());
        processors_.push_back(newcomer.get());
        added_->push_back(std::move(newcomer));
    }
}

void Scheduler::setStatus(Processor& processor, Status status, Clock::time_point now) {
    const Status previous = std::exchange(processor.status_, status);
    if (now > processor.statusSince_) {
        const auto waited = now - std::exchange(processor.statusSince_, now);
        if (previous == Status::NeedData) processor.profile_.awaitingInput += waited;
        if (previous == Status::PortFull) processor.profile_.awaitingOutput += waited;
    }
    if (previous == Status::Async) --awaitingOutside_;
    if (status == Status::Finished) --unfinished_;
    if (status == Status::Async) {
        ++awaitingOutside_;
        // It may be the caller that it waits for.
        const std::scoped_lock lock(mutex_);
        callerWakeUp_.notify_one();
    }
}

void Scheduler::claimNeighbours(Processor& processor, Claims& claims) {
    for (const Port* port : processor.changedPorts_) {
        Processor& neighbour = port->peer()->owner();
        if (neighbour.watchesPorts_) {
            const std::scoped_lock lock(neighbour.updatesMutex_);
            neighbour.updatedPorts_.push_back(port->peer());
        }
        if (neighbour.claim()) (port->isInput() ? claims.upstream : claims.downstream).push_back(&neighbour);
    }
    processor.changedPorts_.clear();
}

void Scheduler::failAsStuck() const {
    std::string state;
    const auto describePort = [&](const auto& port) {
        state += fmt::format("\n    {} {}: {}", port->isInput() ? "from" : "to", port->peer()->owner().name(),
                             port->describeState());
    };
    for (const Processor* processor : processors_) {
        if (processor->status_ == Status::Finished) continue;
        state += fmt::format("\n  {}: {}", processor->name(), statusName(processor->status_));
        std::ranges::for_each(processor->inputs_, describePort);
        std::ranges::for_each(processor->outputs_, describePort);
    }
    fail(ErrorCode::LOGICAL_ERROR, "The pipeline is stuck. Its unfinished processors are:{}", state);
}

}  // namespace millrace
