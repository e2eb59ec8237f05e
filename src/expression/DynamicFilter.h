#pragma once

#include <atomic>
#include <mutex>

#include "expression/Expr.h"

namespace millrace {

/// A predicate on one column that an operator learns while it runs, such as a top-N bound or a join's keys, and that
/// flows back into a scan. The operator would discard the rows that fail it anyway, so a scan may ignore it.
/// Thread-safe.
class DynamicFilter {
public:
    explicit DynamicFilter(Field column) : column_(std::move(column)) {}

    /// The only column that the predicate reads.
    const Field& column() const { return column_; }

    void publish(ExprPtr predicate) {
        const std::scoped_lock lock(mutex_);
        predicate_ = std::move(predicate);
        ++version_;
    }

    /// Null until one is published.
    ExprPtr predicate() const {
        const std::scoped_lock lock(mutex_);
        return predicate_;
    }

    /// Changes with each publish(), and is cheap to poll.
    UInt64 version() const { return version_; }

    /// Which values a top-N wants. A scan that visits those first gets a tight bound early. Set while planning.
    enum class Prefers : UInt8 { Nothing, Low, High };
    Prefers prefers = Prefers::Nothing;

private:
    Field column_;
    mutable std::mutex mutex_;
    ExprPtr predicate_;
    std::atomic<UInt64> version_ = 0;
};

using DynamicFilterPtr = std::shared_ptr<DynamicFilter>;

}  // namespace millrace
