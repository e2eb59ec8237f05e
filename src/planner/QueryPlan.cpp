#include "planner/QueryPlan.h"

#include "base/MemoryPressure.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/optimizer/Optimizer.h"

namespace millrace {
namespace {

QueryPipelineBuilder build(PlanStep& step, const BuildContext& context) {
    std::vector<QueryPipelineBuilder> inputs;
    inputs.reserve(step.inputs.size());
    for (const PlanPtr& input : step.inputs) inputs.push_back(build(*input, context));
    QueryPipelineBuilder pipeline = step.updatePipeline(std::move(inputs), context);
    pipeline.endStep(std::string(step.name()));
    return pipeline;
}

void explainStep(const PlanStep& step, size_t depth, bool withHeaders, std::vector<std::string>& lines) {
    const std::string indent(2 * depth, ' ');
    const std::string details = step.details();
    lines.push_back(fmt::format("{}{}{}", indent, step.name(), details.empty() ? "" : " (" + details + ")"));
    if (withHeaders) {
        std::string_view label = "Header:";
        for (const Field& field : step.header()) {
            lines.push_back(fmt::format("{}{:7} {} {}", indent, std::exchange(label, ""), field.name, field.type));
        }
    }
    for (const PlanPtr& input : step.inputs) explainStep(*input, depth + 1, withHeaders, lines);
}

}  // namespace

void QueryPlan::optimize(const FunctionContext& context) { optimizePlan(root_, context); }

QueryPipelineBuilder QueryPlan::buildPipeline(const FunctionContext& context) {
    // Rows within a chunk are numbered in 32 bits, and nothing gains from longer chunks or more streams than these.
    constexpr size_t kLongestChunk = 1 << 20;
    constexpr size_t kMostStreams = 1024;
    const Settings& settings = context.settings;
    return build(*root_,
                 {.functions = context,
                  .threads = affordableThreads(std::clamp<size_t>(settings.number("max_threads"), 1, kMostStreams)),
                  .chunkRows = std::clamp<size_t>(settings.number("max_block_size"), 1, kLongestChunk)});
}

std::vector<std::string> QueryPlan::explain(bool withHeaders) const {
    std::vector<std::string> lines;
    explainStep(*root_, 0, withHeaders, lines);
    return lines;
}

}  // namespace millrace
