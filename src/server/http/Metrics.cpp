#include "server/http/Metrics.h"

#include "base/MemoryAccount.h"
#include "interpreter/ProcessList.h"

namespace millrace {

std::string metricsPage(const ProcessList& processes) {
    std::string page;
    const auto add = [&](std::string_view name, UInt64 value, std::string_view help) {
        page += fmt::format("# HELP ClickHouse{0} {1}\n# TYPE ClickHouse{0} {2}\nClickHouse{0} {3}\n", name, help,
                            name.starts_with("ProfileEvents") ? "counter" : "gauge", value);
    };
    const ProcessList::Totals totals = processes.totals();
    add("Metrics_Query", processes.snapshot().size(), "Statements that are running");
    add("Metrics_MemoryTracking", MemoryAccount::process()->used(), "Bytes held for data");
    add("ProfileEvents_Query", totals.queries, "Statements that have ended");
    add("ProfileEvents_FailedQuery", totals.failures, "Statements that have failed");
    add("ProfileEvents_QueryTimeMicroseconds", totals.microseconds, "The time that statements took");
    add("ProfileEvents_SelectedRows", totals.readRows, "Rows that statements read");
    add("ProfileEvents_SelectedBytes", totals.readBytes, "Bytes that statements read");
    add("ProfileEvents_InsertedRows", totals.writtenRows, "Rows that statements inserted");
    add("ProfileEvents_InsertedBytes", totals.writtenBytes, "Bytes that statements inserted");
    return page;
}

}  // namespace millrace
