#include "pipeline/QueryPipeline.h"

#include "base/Error.h"
#include "pipeline/Endpoints.h"
#include "pipeline/QueryPipelineBuilder.h"

namespace millrace {
namespace {

/// More renderers than this outrun anything that can take their text.
constexpr size_t kMaxRenderers = 16;

void collect(const std::vector<PipelineStep>& steps, std::vector<Processor*>& processors) {
    for (const PipelineStep& step : steps) {
        collect(step.inputs, processors);
        for (const ProcessorPtr& processor : step.processors) processors.push_back(processor.get());
    }
}

}  // namespace

QueryPipeline::QueryPipeline() = default;
QueryPipeline::QueryPipeline(QueryPipeline&& other) noexcept = default;
QueryPipeline& QueryPipeline::operator=(QueryPipeline&& other) noexcept = default;
QueryPipeline::~QueryPipeline() = default;

QueryPipeline::QueryPipeline(QueryPipelineBuilder graph)
    : graph_(std::make_unique<QueryPipelineBuilder>(std::move(graph))) {
    graph_->endStep({});
}

bool QueryPipeline::isPulling() const { return graph_ && graph_->streamCount() != 0; }
bool QueryPipeline::isPushing() const { return graph_ && graph_->entrance_; }
const Header& QueryPipeline::header() const { return isPushing() ? entrance().header() : graph_->header(); }
size_t QueryPipeline::maxThreads() const { return graph_->maxThreads(); }
void QueryPipeline::hold(std::shared_ptr<const void> resource) { graph_->hold(std::move(resource)); }
const std::vector<PipelineStep>& QueryPipeline::steps() const { return graph_->steps_; }
PushedSource& QueryPipeline::entrance() const { return *graph_->entrance_; }
Processors& QueryPipeline::lateProcessors() { return graph_->steps_.front().processors; }

void QueryPipeline::complete(std::unique_ptr<OutputFormat> format) {
    if (!isPulling()) fail(ErrorCode::LOGICAL_ERROR, "Only a pulling pipeline can be given an output format");
    QueryPipelineBuilder& graph = *graph_;
    const Header header = graph.header();
    if (std::unique_ptr<SimpleTransform> first = format->makeRenderer()) {
        graph.addOrderedTransform(std::min(maxThreads(), kMaxRenderers), [&](const Header& /*input*/) {
            return first ? std::move(first) : format->makeRenderer();
        });
    }

    const auto attach = [&](OutputPort* port, const Header& expected, OutputFormat::Part part) {
        if (!port) return;
        connect(*port, format->addInput(expected));
        format->parts_.push_back(part);
    };
    attach(graph.streams_.front(), graph.header(), OutputFormat::Part::Rows);
    attach(graph.totals_, header, OutputFormat::Part::Totals);
    attach(graph.extremes_, header, OutputFormat::Part::Extremes);
    format->rowsBeforeLimit_ = graph.rowsBeforeLimit;
    graph.add(std::move(format));
    graph.streams_.clear();
    graph.header_ = header;
    std::ranges::move(std::exchange(graph.processors_, {}), std::back_inserter(lateProcessors()));
}

std::vector<Processor*> QueryPipeline::processors() const {
    std::vector<Processor*> all;
    collect(steps(), all);
    return all;
}

}  // namespace millrace
