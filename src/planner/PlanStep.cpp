#include "planner/PlanStep.h"

namespace millrace {

ColumnSet PlanStep::keepOnly(const ColumnSet& /*wanted*/) {
    ColumnSet needed;
    for (const PlanPtr& input : inputs) needed.merge(idsOf(input->header()));
    return needed;
}

ColumnSet idsOf(const Header& header) { return including({}, header); }

ColumnSet including(ColumnSet columns, const Header& more) {
    for (const Field& field : more) columns.insert(field.id);
    return columns;
}

std::string namesOf(const Header& header) {
    std::string names;
    for (const Field& field : header) names += (names.empty() ? "" : ", ") + field.name;
    return names;
}

}  // namespace millrace
