#pragma once

#include "pipeline/OutputFormat.h"

namespace millrace {

class PushedSource;
class QueryPipelineBuilder;
class ThreadPool;

/// The processors that one plan step added, in that order, and the steps that feed it.
struct PipelineStep {
    std::string name;
    Processors processors;
    std::vector<PipelineStep> inputs;
};

/// max_result_rows, max_result_bytes and result_overflow_mode. 0 means no limit.
struct ResultLimits {
    UInt64 maxRows = 0;
    UInt64 maxBytes = 0;
    /// Ends the result after the chunk that passes a limit, instead of failing.
    bool truncates = false;
};

/// A whole graph of processors, which one executor runs once. It is pulling if it has an open output, pushing if it
/// has an open input, and otherwise completed.
class QueryPipeline {
public:
    /// An empty pipeline, for a statement that has none.
    QueryPipeline();
    QueryPipeline(QueryPipeline&& other) noexcept;
    QueryPipeline& operator=(QueryPipeline&& other) noexcept;
    ~QueryPipeline();

    bool isEmpty() const { return !graph_; }
    bool isPulling() const;
    bool isPushing() const;
    bool isCompleted() const { return !isEmpty() && !isPulling() && !isPushing(); }

    /// Of the chunks that are pulled or pushed.
    const Header& header() const;
    size_t maxThreads() const;
    void hold(std::shared_ptr<const void> resource);

    /// Turns a pulling pipeline into a completed one.
    void complete(std::unique_ptr<OutputFormat> format);

    /// Has it borrow threads from this pool instead of the global one.
    void usePool(ThreadPool& pool) { pool_ = &pool; }

    /// The plan's last steps, with all the others beneath them. What was added after the plan has a step with no name.
    const std::vector<PipelineStep>& steps() const;

private:
    friend class Executor;
    friend class QueryPipelineBuilder;

    explicit QueryPipeline(QueryPipelineBuilder graph);
    std::vector<Processor*> processors() const;
    PushedSource& entrance() const;
    Processors& lateProcessors();

    std::unique_ptr<QueryPipelineBuilder> graph_;
    ThreadPool* pool_ = nullptr;
};

}  // namespace millrace
