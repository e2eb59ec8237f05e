#include "processors/window/SortedPartitions.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortColumns.h"
#include "processors/window/FrameAggregation.h"
#include "processors/window/RangeKeys.h"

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

bool isSameFrame(const WindowFrame& left, const WindowFrame& right) {
    return left.unit == right.unit && displacement(left.begin) == displacement(right.begin) &&
           displacement(left.end) == displacement(right.end);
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

Columns argumentsOf(const WindowCall& call, const Header& header, const Chunk& rows) {
    Columns arguments;
    for (const Field& argument : call.arguments) arguments.push_back(rows[positionOf(header, argument.id)]);
    return arguments;
}

Chunk SortedPartitions::compute() {
    Columns columns = rows_.columns();
    for (call_ = 0; call_ < window_.calls.size(); ++call_) {
        const WindowCall& call = window_.calls[call_];
        if (call_ != 0 && !isSameFrame(call.frame, window_.calls[call_ - 1].frame)) frames_.reset();
        arguments_ = argumentsOf(call, header_, rows_);
        columns.push_back(call.function ? call.function->compute(arguments_, *this) : aggregate(*call.aggregate));
    }
    return {std::move(columns), size()};
}

ColumnPtr SortedPartitions::aggregate(const AggregateFunction& function) {
    return aggregateFrames(function, arguments_, size(), frames());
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

const Frames& SortedPartitions::frames() {
    const WindowFrame& frame = window_.calls[call_].frame;
    if (!frames_) frames_ = Frames{.begins = locate(frame.begin, false), .ends = locate(frame.end, true)};
    return *frames_;
}

PodVector<UInt32> SortedPartitions::locate(const Bound& bound, bool isEnd) {
    const Unit unit = window_.calls[call_].frame.unit;
    PodVector<UInt32> found(size());
    constexpr auto kFar = static_cast<Float64>(Int64{1} << 40);
    const auto distance = static_cast<Int64>(std::clamp(displacement(bound), -kFar, kFar));
    const Int64 shift = distance + (isEnd ? 1 : 0);
    if (unit == Unit::Rows || std::isinf(displacement(bound))) {
        UInt32* out = found.data();
        for (const auto [begin, end] : std::views::pairwise(partitions())) {
            for (const size_t position : among(begin, end)) {
                *out++ = std::clamp<Int64>(static_cast<Int64>(position) + shift, begin, end);
            }
        }
    } else if (unit == Unit::Range && hasOffset(bound)) {
        const SortKey& key = window_.orderBy.front();
        locateByValue(RangeKeys(*rows_[positionOf(header_, key.column.id)], key), distance, isEnd, found.data());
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

void SortedPartitions::locateByValue(const RangeKeys& keys, Int64 shift, bool isEnd, UInt32* out) {
    for (const auto [begin, end] : std::views::pairwise(partitions())) {
        size_t found = begin;
        for (size_t row = begin; row < end; ++row) {
            out[row] = found = keys.advance(found, end, keys.shifted(row, shift), isEnd);
        }
    }
}

}  // namespace millrace
