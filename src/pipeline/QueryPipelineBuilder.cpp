#include "pipeline/QueryPipelineBuilder.h"

#include "pipeline/BasicTransforms.h"
#include "pipeline/Endpoints.h"
#include "pipeline/Routing.h"

namespace millrace {

QueryPipelineBuilder::QueryPipelineBuilder(Pipe pipe, size_t maxThreads)
    : Pipe(std::move(pipe)), maxThreads_(std::max<size_t>(maxThreads, 1)) {}

QueryPipelineBuilder QueryPipelineBuilder::forPushing(const Header& header, size_t maxThreads) {
    auto source = std::make_unique<PushedSource>(header);
    PushedSource* entrance = source.get();
    QueryPipelineBuilder builder(Pipe(std::move(source)), maxThreads);
    builder.entrance_ = entrance;
    return builder;
}

void QueryPipelineBuilder::addSideTransform(const TransformFactory& make) {
    for (OutputPort** side : {&totals_, &extremes_}) {
        if (*side) *side = extend(**side, make(header_));
    }
}

void QueryPipelineBuilder::drop(OutputPort*& side) {
    if (side) connect(*side, add(std::make_unique<NullSink>(side->header())).input());
    side = nullptr;
}

void QueryPipelineBuilder::dropTotals() { drop(totals_); }
void QueryPipelineBuilder::dropExtremes() { drop(extremes_); }

void QueryPipelineBuilder::appendTotalsToStream() {
    if (!totals_) return;
    resize(1);
    streams_.push_back(std::exchange(totals_, nullptr));
    concatenate();
}

void QueryPipelineBuilder::addExtremes(std::unique_ptr<SummarizingTransform> transform) {
    dropExtremes();
    resize(1);
    addTransform(std::move(transform));
    extremes_ = streams_.back();
    streams_.pop_back();
}

void QueryPipelineBuilder::setTotals(SourcePtr source) {
    drop(totals_);
    totals_ = &add(std::move(source)).output();
}

void QueryPipelineBuilder::adoptSteps(QueryPipelineBuilder& other) {
    std::ranges::move(std::exchange(other.steps_, {}), std::back_inserter(steps_));
}

void QueryPipelineBuilder::unite(QueryPipelineBuilder other) {
    if (!totals_) std::swap(totals_, other.totals_);
    if (!extremes_) std::swap(extremes_, other.extremes_);
    other.dropTotals();
    other.dropExtremes();
    adoptSteps(other);
    Pipe::unite(std::move(static_cast<Pipe&>(other)));
}

void QueryPipelineBuilder::runFirst(QueryPipelineBuilder other, const SinkFactory& makeSink,
                                    std::function<void()> between) {
    other.dropTotals();
    other.dropExtremes();
    const std::vector<OutputPort*> signals = other.addSignallingSinks(makeSink);
    adoptSteps(other);
    adopt(other);

    std::vector<OutputPort**> delayed;
    for (OutputPort*& stream : streams_) delayed.push_back(&stream);
    if (totals_) delayed.push_back(&totals_);
    const Processor& barrier = joinSignals(signals, std::move(between), delayed.size());
    for (size_t i = 0; i < delayed.size(); ++i) {
        OutputPort*& port = *delayed[i];
        port = extend(*port, std::make_unique<DelayedPorts>(port->header()));
        connect(barrier.output(i), port->owner().input(1));
    }
}

void QueryPipelineBuilder::endStep(std::string name) {
    for (const ProcessorPtr& processor : processors_) processor->step_ = name;
    PipelineStep step{
        .name = std::move(name), .processors = std::exchange(processors_, {}), .inputs = std::exchange(steps_, {})};
    steps_.push_back(std::move(step));
}

QueryPipeline QueryPipelineBuilder::finish(const ResultLimits& limits) && {
    resize(1);
    if (limits.maxRows != 0 || limits.maxBytes != 0) addTransform(makeLimitsCheckingTransform(header_, limits));
    return QueryPipeline(std::move(*this));
}

QueryPipeline QueryPipelineBuilder::finish(const SinkFactory& makeSink, std::function<void()> atEnd) && {
    dropTotals();
    dropExtremes();
    if (atEnd) {
        joinSignals(addSignallingSinks(makeSink), std::move(atEnd), 0);
    } else {
        for (OutputPort* stream : std::exchange(streams_, {})) connect(*stream, add(makeSink(header_)).input());
    }
    return QueryPipeline(std::move(*this));
}

}  // namespace millrace
