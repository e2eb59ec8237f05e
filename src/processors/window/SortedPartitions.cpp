#include "processors/window/SortedPartitions.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortColumns.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

using Bound = WindowFrame::Bound;
using Edge = WindowFrame::Edge;
using Unit = WindowFrame::Unit;

bool hasOffset(const Bound& bound) { return bound.edge == Edge::Preceding || bound.edge == Edge::Following; }

/// How far after the current row the bound is.
Float64 displacement(const Bound& bound) {
    switch (bound.edge) {
        case Edge::UnboundedPreceding: return -std::numeric_limits<Float64>::infinity();
        case Edge::Preceding: return -bound.offset.as<Float64>();
        case Edge::CurrentRow: return 0;
        case Edge::Following: return bound.offset.as<Float64>();
        case Edge::UnboundedFollowing: return std::numeric_limits<Float64>::infinity();
    }
    std::unreachable();
}

void checkOffset(const Bound& bound, Unit unit, const SortDescription& orderBy) {
    if (!hasOffset(bound)) return;
    if (bound.offset.kind() != Value::Kind::Integer || bound.offset >= std::numeric_limits<Int32>::max()) {
        fail(ErrorCode::BAD_ARGUMENTS, "The offset of a window frame must be an integer below 2^31 - 1, not {}",
             bound.offset.as<Float64>());
    }
    if (unit != Unit::Range) return;
    if (orderBy.size() != 1) {
        fail(ErrorCode::BAD_ARGUMENTS, "A RANGE frame with an offset needs one ORDER BY key, not {}", orderBy.size());
    }
    if (const DataType& type = orderBy.front().column.type; !isNumber(type.physical()) || type.scale() != 0) {
        fail(ErrorCode::NOT_IMPLEMENTED, "A RANGE frame with an offset cannot be ordered by {}", type);
    }
}

template <class T>
T saturatingSum(T value, Int64 shift) {
    if constexpr (std::is_floating_point_v<T>) {
        return value + static_cast<T>(shift);
    } else {
        const Int128 extreme = shift < 0 ? std::numeric_limits<Int128>::min() : std::numeric_limits<Int128>::max();
        return __builtin_add_overflow(value, shift, &value) ? extreme : value;
    }
}

/// `values` rise from `begin` to `end`.
template <class T>
void locateAmong(const T* values, size_t begin, size_t end, Int64 shift, bool isEnd, UInt32* out) {
    size_t found = begin;
    for (size_t row = begin; row < end; ++row) {
        const T target = saturatingSum(values[row], shift);
        while (found < end && (isEnd ? values[found] <= target : values[found] < target)) ++found;
        out[row] = found;
    }
}

}  // namespace

void checkFrame(const WindowFrame& frame, const SortDescription& orderBy) {
    checkOffset(frame.begin, frame.unit, orderBy);
    checkOffset(frame.end, frame.unit, orderBy);
    if (frame.begin.edge == Edge::UnboundedFollowing || frame.end.edge == Edge::UnboundedPreceding ||
        displacement(frame.begin) > displacement(frame.end)) {
        fail(ErrorCode::BAD_ARGUMENTS, "A window frame cannot end before it begins");
    }
}

PodVector<UInt32> SortedPartitions::divideBy(const SortDescription& keys) {
    starts_.resize(size() + 1, 0);
    starts_[0] = starts_.back() = 1;
    SortColumns(keys, keysOf(header_, rows_.columns(), keys), size()).markChanges(std::span(starts_).first(size()));
    return positionsOf(starts_);
}

Rows SortedPartitions::partitions() {
    if (partitions_.empty()) partitions_ = divideBy(window_.partitionBy);
    return partitions_;
}

Rows SortedPartitions::peers() {
    partitions();
    if (peers_.empty()) peers_ = divideBy(window_.orderBy);
    return peers_;
}

void SortedPartitions::setFrame(const WindowFrame& frame) {
    if (frame.unit != frame_.unit || displacement(frame.begin) != displacement(frame_.begin) ||
        displacement(frame.end) != displacement(frame_.end)) {
        frames_.reset();
    }
    frame_ = frame;
}

const Frames& SortedPartitions::frames() {
    if (!frames_) frames_ = Frames{.begins = locate(frame_.begin, false), .ends = locate(frame_.end, true)};
    return *frames_;
}

PodVector<UInt32> SortedPartitions::locate(const Bound& bound, bool isEnd) {
    PodVector<UInt32> found(size());
    constexpr auto kFar = static_cast<Float64>(Int64{1} << 40);
    const Int64 shift = static_cast<Int64>(std::clamp(displacement(bound), -kFar, kFar)) + (isEnd ? 1 : 0);
    if (frame_.unit == Unit::Rows || std::isinf(displacement(bound))) {
        for (const auto [begin, end] : std::views::pairwise(partitions())) {
            for (Int64 row = begin; row < end; ++row) found[row] = std::clamp<Int64>(row + shift, begin, end);
        }
    } else if (frame_.unit == Unit::Range && hasOffset(bound)) {
        locateByValue(bound, isEnd, found.data());
    } else {
        locateByGroups(shift, found.data());
    }
    return found;
}

void SortedPartitions::locateByGroups(Int64 shift, UInt32* out) {
    const Rows groups = peers();
    Int64 first = 0;
    for (const UInt32 end : partitions().subspan(1)) {
        Int64 last = first;
        while (groups[last] < end) ++last;
        for (Int64 group = first; group < last; ++group) {
            std::fill(out + groups[group], out + groups[group + 1], groups[std::clamp(group + shift, first, last)]);
        }
        first = last;
    }
}

void SortedPartitions::locateByValue(const Bound& bound, bool isEnd, UInt32* out) {
    const SortKey& key = window_.orderBy.front();
    const Column& column = *rows_[positionOf(header_, key.column.id)];
    const Column& numbers = column.isNullable() ? *column.inner() : column;

    // Values that rise with the order, in one of two wide types.
    PodVector<Float64> floats;
    PodVector<Int128> integers;
    dispatchNumber(key.column.type.physical(), [&]<class T>() {
        for (const T value : numbers.values<T>()) {
            if constexpr (std::is_floating_point_v<T>) {
                floats.push_back(key.descending ? -value : value);
            } else {
                const Int128 rising = value ^ (std::is_same_v<T, UInt128> ? std::numeric_limits<Int128>::min() : 0);
                integers.push_back(key.descending ? ~rising : rising);
            }
        }
    });
    const auto hasDistance = [&](size_t row) {
        return !column.isNullAt(row) && (floats.empty() || !std::isnan(floats[row]));
    };

    // The frame of a NULL or a NaN is its peers.
    locateByGroups(isEnd ? 1 : 0, out);
    const auto shift = static_cast<Int64>(displacement(bound));
    for (const auto [first, last] : std::views::pairwise(partitions())) {
        size_t begin = first;
        size_t end = last;
        while (begin < end && !hasDistance(begin)) ++begin;
        while (begin < end && !hasDistance(end - 1)) --end;
        if (floats.empty()) {
            locateAmong(integers.data(), begin, end, shift, isEnd, out);
        } else {
            locateAmong(floats.data(), begin, end, shift, isEnd, out);
        }
    }
}

}  // namespace millrace
