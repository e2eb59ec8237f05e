#include "base/Cancellation.h"

#include <utility>

#include "base/Error.h"

namespace millrace {
namespace {

thread_local const std::shared_ptr<Cancellation>* scoped = nullptr;

}  // namespace

Cancellation::Cancellation(double limitSeconds, UInt64 maxRowsToRead)
    : rowLimit(maxRowsToRead), limitSeconds_(limitSeconds), start_(std::chrono::steady_clock::now()) {}

const std::shared_ptr<Cancellation>& Cancellation::current() {
    static const auto never = std::make_shared<Cancellation>();
    return scoped ? *scoped : never;
}

void Cancellation::check() const {
    if (isCancelled()) fail(ErrorCode::QUERY_WAS_CANCELLED, "Query was cancelled");
    if (limitSeconds_ <= 0) return;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (elapsed.count() > limitSeconds_) {
        fail(ErrorCode::TIMEOUT_EXCEEDED, "Timeout exceeded: elapsed {:.3f} seconds, and max_execution_time is {}",
             elapsed.count(), limitSeconds_);
    }
}

CancellationScope::CancellationScope(const std::shared_ptr<Cancellation>& cancellation)
    : outer_(std::exchange(scoped, &cancellation)) {}

CancellationScope::~CancellationScope() { scoped = outer_; }

void checkCancelled() { Cancellation::current()->check(); }

}  // namespace millrace
