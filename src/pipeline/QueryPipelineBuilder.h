#pragma once

#include "pipeline/Pipe.h"
#include "pipeline/QueryPipeline.h"

namespace millrace {

/// What plan steps build on: a Pipe, with the side outputs for totals and extremes, and a record of which step added
/// which processors. The methods of Pipe leave the side outputs alone, so a step that changes the header must
/// transform or drop them.
class QueryPipelineBuilder : private Pipe {
public:
    QueryPipelineBuilder(Pipe pipe, size_t maxThreads);
    /// Starts a pipeline that a pushing executor will feed.
    static QueryPipelineBuilder forPushing(const Header& header, size_t maxThreads);

    using Pipe::addBarrier;
    using Pipe::addOrderedTransform;
    using Pipe::addSimpleTransform;
    using Pipe::addTrailingSources;
    using Pipe::addTransform;
    using Pipe::concatenate;
    using Pipe::header;
    using Pipe::hold;
    using Pipe::mergeInOrder;
    using Pipe::resize;
    using Pipe::setHeader;
    using Pipe::streamCount;

    /// The most threads that will run the pipeline, and so the most streams worth making.
    size_t maxThreads() const { return maxThreads_; }

    bool hasTotals() const { return totals_ != nullptr; }
    /// Adds one processor, made for header(), to each side output that there is. Call it before header() changes.
    void addSideTransform(const TransformFactory& make);
    void dropTotals();
    void dropExtremes();
    /// If there are totals, makes one stream of all the others, and then of them.
    void appendTotalsToStream();
    /// Brings the streams into one, through the transform, whose summary replaces the extremes.
    void addExtremes(std::unique_ptr<SummarizingTransform> transform);
    /// Replaces the totals with the one chunk of a source, which is read after the streams have ended.
    void setTotals(SourcePtr source);

    /// Puts another builder's streams after these. The first totals are kept, and the first extremes.
    void unite(QueryPipelineBuilder other);
    /// Runs `other` into a sink for each of its streams, and then `between`, if given, before anything is read from
    /// the present streams: the build side of a join, or the set of an IN. It starts when they are first needed, so
    /// add the transforms that use its result after this call.
    void runFirst(QueryPipelineBuilder other, const SinkFactory& makeSink, std::function<void()> between = {});

    /// The counter that the output format reports as the rows before LIMIT. Null unless a step has set it.
    RowCounterPtr rowsBeforeLimit;

    /// Records that the processors added since the last call belong to this plan step.
    void endStep(std::string name);

    /// A pulling pipeline: one stream, checked against the limits.
    QueryPipeline finish(const ResultLimits& limits = {}) &&;
    /// A completed pipeline, or a pushing one if it began so. Each stream ends in a sink, and `atEnd` runs once, if
    /// given, after all of them have finished.
    QueryPipeline finish(const SinkFactory& makeSink, std::function<void()> atEnd = {}) &&;

private:
    friend class QueryPipeline;

    void drop(OutputPort*& side);
    void adoptSteps(QueryPipelineBuilder& other);

    size_t maxThreads_;
    OutputPort* totals_ = nullptr;
    OutputPort* extremes_ = nullptr;
    PushedSource* entrance_ = nullptr;
    std::vector<PipelineStep> steps_;
};

}  // namespace millrace
