#include "processors/window/RangeKeys.h"

#include "types/Dispatch.h"

namespace millrace {

RangeKeys::RangeKeys(const Column& column, const SortKey& key) : isFloat_(key.column.type.isFloat()) {
    const int nanZone = key.nullsFirst ? -1 : 1;
    const Column& numbers = column.isNullable() ? *column.inner() : column;
    points_.reserve(column.size());
    dispatchNumber(key.column.type.physical(), [&]<class T>() {
        for (const T value : numbers.values<T>()) {
            if constexpr (std::is_floating_point_v<T>) {
                points_.push_back(std::isnan(value) ? Point{.zone = nanZone}
                                                    : Point{.real = key.descending ? -value : value});
            } else {
                const Int128 rising = value ^ (std::is_same_v<T, UInt128> ? std::numeric_limits<Int128>::min() : 0);
                points_.push_back({.integer = key.descending ? ~rising : rising});
            }
        }
    });
    if (!column.isNullable()) return;
    for (size_t row = 0; row < column.size(); ++row) {
        if (column.nulls()[row] != 0) points_[row] = {.zone = 2 * nanZone};
    }
}

RangeKeys::Point RangeKeys::shifted(size_t row, Int64 shift) const {
    Point point = points_[row];
    if (point.zone != 0) return point;
    if (isFloat_) {
        point.real += static_cast<Float64>(shift);
    } else if (__builtin_add_overflow(point.integer, shift, &point.integer)) {
        point.integer = shift < 0 ? std::numeric_limits<Int128>::min() : std::numeric_limits<Int128>::max();
    }
    return point;
}

size_t RangeKeys::search(const Point& target, bool isEnd) const {
    const auto rows = std::views::iota(size_t{0}, size());
    return std::ranges::partition_point(rows, [&](size_t row) { return isBefore(row, target, isEnd); }) - rows.begin();
}

}  // namespace millrace
