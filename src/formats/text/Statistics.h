#pragma once

#include <chrono>

#include <fmt/format.h>

#include "base/Cancellation.h"

namespace millrace {

/// What a query has done so far, for the formats that report it.
struct Statistics {
    UInt64 rows;
    UInt64 bytes;
    UInt64 rowsToRead;
    UInt64 nanoseconds;
    std::string seconds;
};

/// Watches the current query from now on.
class StatisticsMeter {
public:
    Statistics read() const {
        const UInt64 elapsed = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
        return {.rows = query_->usage.readRows,
                .bytes = query_->usage.readBytes,
                .rowsToRead = query_->usage.totalRows,
                .nanoseconds = elapsed,
                .seconds = fmt::format("{}.{:09}", elapsed / std::nano::den, elapsed % std::nano::den)};
    }

private:
    std::shared_ptr<Cancellation> query_ = Cancellation::current();
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace millrace
