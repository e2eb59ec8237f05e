#pragma once

#include "planner/PlanStep.h"
#include "storage/ScanRequest.h"

namespace millrace {

class Table;

/// Scans a table.
class ReadStep final : public PlanStep {
public:
    /// `columns` have the table's names and types.
    ReadStep(std::shared_ptr<Table> source, Header columns);

    std::string_view name() const override;
    std::string details() const override;
    Header header() const override;
    ColumnSet keepOnly(const ColumnSet& wanted) override;
    QueryPipelineBuilder updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                        const BuildContext& context) override;

    std::shared_ptr<Table> table;
    ScanRequest request;

private:
    std::string name_;
};

}  // namespace millrace
