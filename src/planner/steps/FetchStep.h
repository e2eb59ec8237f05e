#pragma once

#include "planner/PlanStep.h"

namespace millrace {

class AddressableTable;

/// Adds further columns of a table to rows that were read from it with their addresses.
class FetchStep final : public PlanStep {
public:
    struct Fetched {
        Field output;
        /// With the table's name for it.
        Field stored;
    };

    using PlanStep::PlanStep;

    std::string_view name() const override { return "Fetch"; }
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    std::shared_ptr<const AddressableTable> table;
    Field address;
    std::vector<Fetched> columns;

private:
    /// The input's columns that stay.
    Header passed() const;
    Header storedColumns() const;
};

}  // namespace millrace
