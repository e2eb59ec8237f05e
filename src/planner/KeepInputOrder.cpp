#include "pipeline/QueryPipelineBuilder.h"
#include "planner/QueryPlan.h"
#include "planner/steps/CreatingSetsStep.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/FilterStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/ReadStep.h"
#include "storage/SequentialTable.h"

namespace millrace {
namespace {

class RestoreOrderStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "RestoreOrder"; }

    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& /*context*/) override {
        pipelines.front().mergeInOrder();
        return std::move(pipelines.front());
    }
};

}  // namespace

void QueryPlan::keepInputOrder() {
    // The streams meet as late as they can: above the expressions that are right on the scan.
    PlanPtr* meeting = &root_;
    PlanStep* step = root_.get();
    for (; step->as<ReadStep>() == nullptr; step = step->inputs.front().get()) {
        const auto* expression = step->as<ExpressionStep>();
        if (!expression && !step->as<FilterStep>() && !step->as<LimitStep>() && !step->as<CreatingSetsStep>()) return;
        if (!expression || !expression->isDeterministic()) meeting = &step->inputs.front();
    }
    TablePtr& table = step->as<ReadStep>()->table;
    const auto* sequential = dynamic_cast<const SequentialTable*>(table.get());
    if (TablePtr numbered = sequential != nullptr ? sequential->numbered() : nullptr) {
        table = std::move(numbered);
        *meeting = std::make_unique<RestoreOrderStep>(std::move(*meeting));
    }
}

}  // namespace millrace
