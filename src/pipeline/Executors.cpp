#include "pipeline/Executors.h"

#include "base/Error.h"
#include "base/ThreadPool.h"
#include "pipeline/Endpoints.h"
#include "pipeline/Scheduler.h"

namespace millrace {

Executor::Executor(QueryPipeline& pipeline, bool callerWorks) : pipeline_(pipeline) {
    ThreadPool& pool = pipeline.pool_ ? *pipeline.pool_ : ThreadPool::global();
    scheduler_ = std::make_shared<Scheduler>(pool, this->pipeline().maxThreads(), callerWorks);
    // A processor may be woken for as long as it lives.
    pipeline.hold(scheduler_);
}

Executor::~Executor() { scheduler_->stop(); }

bool Executor::hasFinished() const { return started_ && scheduler_->hasFinished(); }
bool Executor::callerWorks() const { return scheduler_->callerWorks(); }

QueryPipeline& Executor::pipeline() const {
    if (pipeline_.isEmpty()) fail(ErrorCode::LOGICAL_ERROR, "The pipeline is empty, or has already failed");
    return pipeline_;
}

void Executor::runUntil(const std::function<bool()>& condition, Timeout timeout) {
    QueryPipeline& graph = pipeline();
    try {
        if (!std::exchange(started_, true)) scheduler_->start(graph.processors(), graph.lateProcessors());
        scheduler_->runUntil(condition, timeout.transform([](auto span) { return Scheduler::Clock::now() + span; }));
    } catch (...) {
        scheduler_->stop();
        graph = {};
        throw;
    }
}

CompletedExecutor::CompletedExecutor(QueryPipeline& pipeline) : Executor(pipeline, true) {
    if (!pipeline.isCompleted()) fail(ErrorCode::LOGICAL_ERROR, "The pipeline has an open input or output");
}

bool CompletedExecutor::executeFor(std::chrono::milliseconds timeout) {
    runUntil({}, timeout);
    if (!hasFinished()) return false;
    execute();  // A worker may not have left yet.
    return true;
}

PullingExecutor::PullingExecutor(QueryPipeline& pipeline, bool callerWorks) : Executor(pipeline, callerWorks) {
    auto format = std::make_unique<LazyOutputFormat>(pipeline.header());
    exit_ = format.get();
    pipeline.complete(std::move(format));
}

LazyOutputFormat& PullingExecutor::exit() const {
    pipeline();
    return *exit_;
}

std::optional<Chunk> PullingExecutor::pullWithin(Timeout timeout) {
    runUntil([this] { return exit_->hasChunk(); }, timeout);
    if (exit_->hasChunk()) return exit_->take();
    if (!hasFinished()) return Chunk();
    // Waits for the last worker to leave.
    runUntil({});
    return std::nullopt;
}

Chunk PullingExecutor::takeTotals() { return std::move(exit().totals); }
Chunk PullingExecutor::takeExtremes() { return std::move(exit().extremes); }

PushingExecutor::PushingExecutor(QueryPipeline& pipeline, bool callerWorks) : Executor(pipeline, callerWorks) {
    if (!pipeline.isPushing()) fail(ErrorCode::LOGICAL_ERROR, "The pipeline has no open input");
}

void PushingExecutor::push(Chunk chunk) {
    PushedSource& source = entrance();
    const auto isHungry = [&] { return source.isHungry(); };
    runUntil(isHungry);
    if (!source.isHungry()) return;
    source.feed(std::move(chunk));
    if (callerWorks()) runUntil(isHungry);
}

void PushingExecutor::finish() {
    PushedSource& source = entrance();
    runUntil([&] { return source.isHungry(); });
    if (source.isHungry()) source.feed(std::nullopt);
    runUntil({});
}

}  // namespace millrace
