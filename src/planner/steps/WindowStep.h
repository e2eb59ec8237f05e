#pragma once

#include "columns/SortDescription.h"
#include "planner/PlanStep.h"

namespace millrace {

class AggregateFunction;
class WindowFunction;

struct WindowFrame {
    enum class Unit : UInt8 { Rows, Range, Groups };
    enum class Edge : UInt8 { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
    struct Bound {
        Edge edge;
        /// For Preceding and Following: a number that is not negative.
        Value offset;
    };

    Unit unit = Unit::Range;
    Bound begin{.edge = Edge::UnboundedPreceding};
    Bound end{.edge = Edge::CurrentRow};
};

struct WindowCall {
    /// One of these two is set.
    std::shared_ptr<const WindowFunction> function;
    std::shared_ptr<const AggregateFunction> aggregate;
    /// Input columns.
    Header arguments;
    WindowFrame frame;
    Field result;
};

/// Adds a column for each function, over one partitioning and order. It does its own sorting.
class WindowStep final : public PlanStep {
public:
    using PlanStep::PlanStep;

    std::string_view name() const override { return "Window"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    Header partitionBy;
    SortDescription orderBy;
    std::vector<WindowCall> calls;
};

}  // namespace millrace
