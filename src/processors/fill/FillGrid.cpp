#include "processors/fill/FillGrid.h"

#include "base/Cancellation.h"

namespace millrace {
namespace {

bool isFinite(const Value& value) {
    return !value.isNull() && (value.kind() != Value::Kind::Float || std::isfinite(value.as<Float64>()));
}

/// 0 for a number, 1 for NaN and 2 for NULL.
int strangeness(const Value& value) {
    if (value.isNull()) return 2;
    return value.kind() == Value::Kind::Float && std::isnan(value.as<Float64>()) ? 1 : 0;
}

}  // namespace

int FillGrid::compare(size_t axis, const Value& left, const Value& right) const {
    const SortKey& key = axes_[axis].key;
    if (const int order = strangeness(left) - strangeness(right); order != 0) return key.nullsFirst ? -order : order;
    if (left == right) return 0;
    return (left < right) != key.descending ? -1 : 1;
}

bool FillGrid::isInside(size_t axis, const Value& value) const {
    return isFinite(value) && (bounds_[axis].isNull() || compare(axis, value, bounds_[axis]) < 0);
}

void FillGrid::restart(size_t first, const Point* row) {
    point_.resize(axes_.size());
    for (size_t axis = first; axis < axes_.size(); ++axis) {
        point_[axis] = axes_[axis].from;
        if (row && point_[axis].isNull()) point_[axis] = (*row)[axis];
        // Once the point has left the row, the row says nothing about the axes that follow.
        if (row && point_[axis] != (*row)[axis]) row = nullptr;
    }
    isPending_ = true;
}

void FillGrid::start(const Point* row) {
    bounds_.clear();
    for (const FillAxis& axis : axes_) bounds_.push_back(axis.to);
    restart(0, row);
}

bool FillGrid::advanceBefore(const Point& row) {
    if (point_.empty()) {
        // Rows with no place on the first axis may come before all that have one.
        if (!isFinite(row.front()) && compare(0, row.front(), Value(0)) < 0) return false;
        start(&row);
    }
    if (advance(&row)) return true;
    if (!std::exchange(hasCaughtUp_, true)) {
        catchUp(row);
        if (advance(&row)) return true;
    }
    hasCaughtUp_ = false;
    return false;
}

bool FillGrid::advanceToEnd() {
    if (point_.empty()) start(nullptr);
    // FROM alone adds nothing after the last row.
    isPending_ = isPending_ && !bounds_.front().isNull();
    if (advance(nullptr)) return true;
    point_.clear();
    return false;
}

bool FillGrid::advance(const Point* row) {
    while (isPending_ || step(row)) {
        int order = row ? 0 : -1;
        for (size_t axis = 0; axis < axes_.size() && order == 0; ++axis) {
            order = compare(axis, point_[axis], (*row)[axis]);
        }
        if (order > 0) return false;
        isPending_ = false;
        if (order == 0) return false;
        if (isInside(0, point_.front())) return true;
    }
    return false;
}

bool FillGrid::step(const Point* row) {
    size_t first = 0;
    while (row && first < axes_.size() && point_[first] == (*row)[first]) ++first;
    if (first == axes_.size() || (row && compare(first, (*row)[first], point_[first]) < 0)) return false;
    const bool isRowAhead = row && isFinite((*row)[first]);

    for (size_t axis = axes_.size(); axis-- > first;) {
        if (!isFinite(point_[axis]) || (bounds_[axis].isNull() && !(axis == first && isRowAhead))) continue;
        Value next = axes_[axis].next(point_[axis]);
        if (!isInside(axis, next) || compare(axis, next, point_[axis]) <= 0) continue;
        const int order = row && axis == first ? compare(axis, next, (*row)[axis]) : -1;
        if (order > 0) return false;
        point_[axis] = std::move(next);
        restart(axis + 1, order == 0 ? row : nullptr);
        return true;
    }
    return false;
}

void FillGrid::catchUp(const Point& row) {
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
        if (!axes_[axis].staleAt || !isFinite(row[axis])) continue;
        const Value& to = axes_[axis].to;
        bounds_[axis] = axes_[axis].staleAt(row[axis]);
        if (!to.isNull() && (bounds_[axis].isNull() || compare(axis, to, bounds_[axis]) < 0)) bounds_[axis] = to;
    }

    size_t first = 0;
    while (first < axes_.size() && point_[first] == row[first]) ++first;
    if (first == axes_.size() || !isFinite(row[first])) return;
    const FillAxis& axis = axes_[first];
    Value& value = point_[first];
    if (!isFinite(value)) {
        restart(first, &row);
        return;
    }
    if (compare(first, row[first], value) < 0 || (!axis.staleAt && first + 1 == axes_.size())) return;

    if (axis.stride != 0) {
        value = value.as<Int128>() + ((row[first].as<Int128>() - value.as<Int128>()) / axis.stride * axis.stride);
    }
    for (Value next = axis.next(value);
         isFinite(next) && compare(first, next, value) > 0 && compare(first, next, row[first]) <= 0;
         next = axis.next(value)) {
        checkCancelled();
        value = next;
    }
    if (value == row[first]) {
        restart(first + 1, &row);
    } else {
        std::fill(point_.begin() + static_cast<std::ptrdiff_t>(first) + 1, point_.end(), Value());
    }
}

}  // namespace millrace
