#include "columns/StateAccumulator.h"

namespace millrace::detail {

StateArray::StateArray(DataType resultType, size_t stateBytes)
    : resultType_(std::move(resultType)), stateBytes_(stateBytes) {}

StateArray::~StateArray() { deallocate(memory_); }

void StateArray::resize(size_t groups) {
    if (groups <= size_) return;
    if (groups > capacity_) {
        const size_t capacity = std::max(groups, 2 * capacity_);
        auto* larger = static_cast<char*>(allocate(capacity * stateBytes_));
        vacate(memory_, size_, larger);
        deallocate(memory_);
        memory_ = larger;
        capacity_ = capacity;
    }
    construct(memory_ + (size_ * stateBytes_), groups - size_);
    size_ = groups;
}

void StateArray::reset() { vacate(memory_, std::exchange(size_, 0), nullptr); }

ColumnPtr StateArray::results(Rows groups) {
    ColumnBuilder out(resultType_);
    out.reserve(groups.size());
    appendResults(groups, out);
    return out.finish();
}

}  // namespace millrace::detail
