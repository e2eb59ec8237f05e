#include "planner/steps/JoinStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "planner/steps/StepColumns.h"
#include "processors/join/Join.h"

namespace millrace {
namespace {

std::vector<std::string> describeKeys(const JoinKeys& keys) {
    std::vector<std::string> parts;
    for (const JoinKey& key : keys) {
        parts.push_back(fmt::format("{} {} {}", key.left.name, key.nullSafe ? "<=>" : "=", key.right.name));
    }
    return parts;
}

}  // namespace

JoinStep::JoinStep(PlanPtr left, PlanPtr right) : PlanStep(std::move(left)) { inputs.push_back(std::move(right)); }

std::string JoinStep::details() const {
    constexpr std::array kKinds{"INNER", "LEFT", "RIGHT", "FULL"};
    constexpr std::array kStrictnesses{"ALL", "ANY", "SEMI", "ANTI", "ASOF", "MARK", "SINGLE"};
    std::vector<std::string> parts = describeKeys(keys);
    std::vector<std::string> alternatives;
    for (const JoinKeys& alternative : alternativeKeys) {
        alternatives.push_back(fmt::to_string(fmt::join(describeKeys(alternative), " and ")));
    }
    if (!alternatives.empty()) parts.push_back(fmt::to_string(fmt::join(alternatives, " or ")));
    if (condition) parts.push_back(describe(*condition));
    return fmt::format("{} {}{}{}", kKinds[std::to_underlying(kind)], kStrictnesses[std::to_underlying(strictness)],
                       parts.empty() ? "" : " on ", fmt::join(parts, ", "));
}

Header JoinStep::header() const {
    Header fields = inputs[0]->header();
    if (strictness != JoinStrictness::Mark) fields.append_range(inputs[1]->header());
    fields = keptFields(std::move(fields), kept);
    if (mark) fields.push_back(*mark);
    return fields;
}

ColumnSet JoinStep::keepOnly(const ColumnSet& wanted) {
    kept = wanted;
    ColumnSet needed = wanted;
    for (const JoinKeys& lookup : lookupKeys()) {
        for (const JoinKey& key : lookup) needed.insert({key.left.id, key.right.id});
    }
    if (condition) collectColumns(condition, needed);
    return needed;
}

QueryPipelineBuilder JoinStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                              const BuildContext& context) {
    addJoin(pipelines[0], std::move(pipelines[1]), *this, header(), context.functions, context.chunkRows);
    return std::move(pipelines[0]);
}

}  // namespace millrace
