#include "planner/steps/ExpressionStep.h"

#include "pipeline/QueryPipelineBuilder.h"
#include "processors/ExpressionTransform.h"

namespace millrace {

std::vector<Projection> passThrough(const Header& header) {
    std::vector<Projection> projections;
    projections.reserve(header.size());
    for (const Field& field : header) projections.push_back({.field = field, .expr = makeColumn(field)});
    return projections;
}

ExpressionStep::ExpressionStep(PlanPtr input, std::vector<Projection> projections)
    : PlanStep(std::move(input)), outputs(std::move(projections)) {}

std::string ExpressionStep::details() const { return namesOf(header()); }

Header ExpressionStep::header() const {
    Header fields;
    fields.reserve(outputs.size());
    for (const Projection& output : outputs) fields.push_back(output.field);
    return fields;
}

Substitutions ExpressionStep::definitions() const {
    Substitutions byId;
    for (const Projection& output : outputs) byId.emplace(output.field.id, output.expr);
    return byId;
}

bool ExpressionStep::isDeterministic() const {
    return std::ranges::all_of(outputs, [](const Projection& output) { return output.expr->deterministic; });
}

bool ExpressionStep::changesNothing() const {
    return std::ranges::equal(outputs, inputs.front()->header(), [](const Projection& output, const Field& input) {
        return output.field.id == input.id && output.field.name == input.name && output.field.type == input.type;
    });
}

ColumnSet ExpressionStep::keepOnly(const ColumnSet& wanted) {
    std::erase_if(outputs, [&](const Projection& output) { return !wanted.contains(output.field.id); });
    ColumnSet needed;
    for (const Projection& output : outputs) collectColumns(output.expr, needed);
    return needed;
}

QueryPipelineBuilder ExpressionStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                    const BuildContext& /*context*/) {
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    const Header output = header();
    Exprs exprs;
    for (const Projection& projection : outputs) exprs.push_back(projection.expr);
    const TransformFactory make = [&](const Header& input) {
        return std::make_unique<ExpressionTransform>(input, output, exprs);
    };
    pipeline.addSideTransform(make);
    pipeline.addSimpleTransform(make);
    return pipeline;
}

}  // namespace millrace
