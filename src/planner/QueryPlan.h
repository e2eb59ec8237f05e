#pragma once

#include "planner/PlanStep.h"

namespace millrace {

/// A tree of steps: what the binder makes, the optimizer rewrites and a pipeline is built from.
class QueryPlan {
public:
    explicit QueryPlan(PlanPtr root) : root_(std::move(root)) {}

    Header header() const { return root_->header(); }

    /// Runs the optimizer's passes. The header stays the same.
    void optimize(const FunctionContext& context);
    /// After optimize(): if the plan only filters and computes the rows of a file, has them come in the file's order.
    void keepInputOrder();

    /// Builds every step's processors, with the threads and chunk size that the settings give. Call it once.
    QueryPipelineBuilder buildPipeline(const FunctionContext& context);

    /// The lines of EXPLAIN PLAN.
    std::vector<std::string> explain(bool withHeaders) const;

private:
    PlanPtr root_;
};

}  // namespace millrace
