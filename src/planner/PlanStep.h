#pragma once

#include "expression/Expr.h"

namespace millrace {

class QueryPipelineBuilder;
struct FunctionContext;
class PlanStep;
using PlanPtr = std::unique_ptr<PlanStep>;

/// What steps need in order to choose and size their processors.
struct BuildContext {
    /// The query's settings are in here. It outlives the building, not the pipeline: processors copy what they need.
    const FunctionContext& functions;
    size_t threads;
    size_t chunkRows;
};

/// One relational operator of a QueryPlan. A step is open data that the binder fills and the optimizer rewrites. It
/// refers to its inputs' columns by id, never by position, and allows for columns that it does not use.
class PlanStep {
public:
    PlanStep() = default;
    explicit PlanStep(PlanPtr input) { inputs.push_back(std::move(input)); }
    PlanStep(const PlanStep&) = delete;
    PlanStep& operator=(const PlanStep&) = delete;
    virtual ~PlanStep() = default;

    /// As EXPLAIN shows it: "Aggregating".
    virtual std::string_view name() const = 0;
    /// What follows the name in EXPLAIN PLAN: its keys, predicate or table.
    virtual std::string details() const { return {}; }

    /// The output columns, from the inputs' as they now are. By default those of the first input.
    virtual Header header() const { return inputs.front()->header(); }

    /// Told which outputs are read, drops what it computes for the others and returns the columns that it still needs
    /// from its inputs. By default it drops nothing and needs all.
    virtual ColumnSet keepOnly(const ColumnSet& wanted);

    /// Takes the pipeline of each input, in order, and returns the one whose streams have header().
    virtual QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                const BuildContext& context) = 0;

    template <class Step>
    Step* as() {
        return dynamic_cast<Step*>(this);
    }
    template <class Step>
    const Step* as() const {
        return dynamic_cast<const Step*>(this);
    }

    std::vector<PlanPtr> inputs;
    /// Rows that the optimizer expects it to give, once it has estimated them.
    std::optional<double> estimatedRows;
};

ColumnSet idsOf(const Header& header);
/// `columns` with those of `more`.
ColumnSet including(ColumnSet columns, const Header& more);
/// `a, b`
std::string namesOf(const Header& header);

}  // namespace millrace
