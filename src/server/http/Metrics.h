#pragma once

#include <string>

namespace millrace {

class ProcessList;

/// The page at /metrics, in Prometheus's text format. The names are those of ClickHouse's own page.
std::string metricsPage(const ProcessList& processes);

}  // namespace millrace
