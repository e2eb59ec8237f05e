#pragma once

#include <functional>

#include "base/MemoryAccount.h"
#include "pipeline/QueryPipeline.h"

namespace millrace {

class LazyOutputFormat;

/// What the five executors share.
///
/// An executor is used from one thread, and its pipeline must outlive it. All work runs under the MemoryScope and the
/// CancellationScope in which the executor was made; to stop it from another thread or a signal handler, cancel that
/// Cancellation. An error in any processor stops them all, empties the pipeline, and is thrown by the method that is
/// running or called next. Destroying an executor stops the work, and waits for it to stop.
///
/// The plain executors work on the calling thread, and borrow threads from the pool when there is work for more. The
/// async ones leave all work to the pool, so that their caller can tend a connection; a processor must not use them.
class Executor {
public:
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

protected:
    using Timeout = std::optional<std::chrono::milliseconds>;

    Executor(QueryPipeline& pipeline, bool callerWorks);
    ~Executor();

    /// Runs until the condition holds, the pipeline has finished or the time is up. An empty condition never holds.
    void runUntil(const std::function<bool()>& condition, Timeout timeout = {});
    bool hasFinished() const;
    bool callerWorks() const;
    /// Throws if an error has emptied the pipeline.
    QueryPipeline& pipeline() const;
    PushedSource& entrance() const { return pipeline().entrance(); }

private:
    QueryPipeline& pipeline_;
    std::shared_ptr<Scheduler> scheduler_;
    bool started_ = false;
};

class CompletedExecutor : private Executor {
public:
    explicit CompletedExecutor(QueryPipeline& pipeline);
    void execute() { runUntil({}); }
    /// Returns false if the time is up first. Work may then go on in the pool until the next call.
    bool executeFor(std::chrono::milliseconds timeout);
};

class PullingExecutor : protected Executor {
public:
    explicit PullingExecutor(QueryPipeline& pipeline) : PullingExecutor(pipeline, true) {}

    /// The next chunk, which has rows, or nothing at the end.
    std::optional<Chunk> pull() { return pullWithin({}); }
    /// After the end. A chunk with no rows if the query has none.
    Chunk takeTotals();
    Chunk takeExtremes();

protected:
    PullingExecutor(QueryPipeline& pipeline, bool callerWorks);
    std::optional<Chunk> pullWithin(Timeout timeout);

private:
    LazyOutputFormat& exit() const;

    LazyOutputFormat* exit_;
};

class PullingAsyncExecutor : public PullingExecutor {
public:
    explicit PullingAsyncExecutor(QueryPipeline& pipeline) : PullingExecutor(pipeline, false) {}

    using PullingExecutor::pull;
    /// As pull(), but gives a chunk with no rows if the time is up first.
    std::optional<Chunk> pull(std::chrono::milliseconds timeout) { return pullWithin(timeout); }
};

class PushingExecutor : protected Executor {
public:
    explicit PushingExecutor(QueryPipeline& pipeline) : PushingExecutor(pipeline, true) {}

    /// Waits until the pipeline has taken the chunk. If it wants no more, the chunk is dropped.
    void push(Chunk chunk);
    /// Ends the input and runs to the end. Without this call no sink is finished.
    void finish();

protected:
    PushingExecutor(QueryPipeline& pipeline, bool callerWorks);
};

class PushingAsyncExecutor : public PushingExecutor {
public:
    explicit PushingAsyncExecutor(QueryPipeline& pipeline) : PushingExecutor(pipeline, false) {}
};

}  // namespace millrace
