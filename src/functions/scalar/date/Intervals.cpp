#include "functions/scalar/date/Intervals.h"

#include "functions/scalar/Composition.h"

namespace millrace {
namespace {

ExprPtr moveBy(const Call& call, const ExprPtr& time, const ExprPtr& count, IntervalUnit unit, bool subtracts) {
    return call.apply(fmt::format("{}{}s", subtracts ? "subtract" : "add", intervalUnitName(unit)), {time, count});
}

/// Days between dates, and seconds between times.
ExprPtr timeBetween(Call& call) {
    call.require(1, call.type(0).isAnyDate() == call.type(1).isAnyDate(), "two dates, or two times");
    if (!call.type(0).is(TypeId::DateTime64) && !call.type(1).is(TypeId::DateTime64)) {
        call.castAll(TypeId::Int32);
        return convertTo(call, call.apply("minus", call.arguments()), TypeId::Int32);
    }
    const unsigned scale = std::max(call.type(0).scale(), call.type(1).scale());
    call.castAll(DataType::dateTime64(scale));
    const Exprs ticks{retyped(call[0], TypeId::Int64), retyped(call[1], TypeId::Int64)};
    return retyped(call.apply("minus", ticks), DataType::decimal(18, scale));
}

}  // namespace

bool isIntervals(const DataType& type) {
    const auto isInterval = [](const DataType& one) { return one.is(TypeId::Interval); };
    return isInterval(type) ||
           (type.isTuple() && !type.children().empty() && std::ranges::all_of(type.children(), isInterval));
}

Exprs intervalsOf(const Call& call, size_t index) {
    return call.type(index).isTuple() ? tupleElements(call, call[index]) : Exprs{call[index]};
}

Exprs joinIntervals(const Call& call, Exprs intervals, const Exprs& more, bool subtracts) {
    for (const ExprPtr& interval : more) {
        const ExprPtr added = subtracts ? call.apply("negate", {interval}) : interval;
        const DataType type = added->type.bare();
        if (!intervals.empty() && intervals.back()->type.bare() == type) {
            const Exprs counts{retyped(intervals.back(), TypeId::Int64), retyped(added, TypeId::Int64)};
            intervals.back() = retyped(call.apply("plus", counts), type);
        } else {
            intervals.push_back(added);
        }
    }
    return intervals;
}

ExprPtr moveByIntervals(const Call& call, ExprPtr time, const Exprs& intervals, bool subtracts) {
    for (const ExprPtr& interval : intervals) {
        time = moveBy(call, time, retyped(interval, TypeId::Int64), interval->type.intervalUnit(), subtracts);
    }
    return time;
}

ExprPtr bindTemporalArithmetic(Call& call, bool subtracts) {
    if (isIntervals(call.type(0)) && isIntervals(call.type(1))) {
        const Exprs parts = joinIntervals(call, intervalsOf(call, 0), intervalsOf(call, 1), subtracts);
        return parts.size() == 1 && !call.type(0).isTuple() ? parts.front() : call.apply("tuple", parts);
    }
    if (subtracts && call.type(0).isTemporal() && call.type(1).isTemporal()) return timeBetween(call);
    const bool swapped = !subtracts && (isIntervals(call.type(0)) || call.type(0).isNumber());
    const ExprPtr time = call[swapped ? 1 : 0];
    const size_t amount = swapped ? 0 : 1;
    if (isIntervals(call.type(amount)) && (time->type.isTemporal() || time->type.isString())) {
        return moveByIntervals(call, time, intervalsOf(call, amount), subtracts);
    }
    if (!time->type.isTemporal()) return nullptr;
    call.require(amount, call.type(amount).isInteger() || call.type(amount).isFloat(), "a number or an interval");
    return moveBy(call, time, call[amount], time->type.isAnyDate() ? IntervalUnit::Day : IntervalUnit::Second,
                  subtracts);
}

}  // namespace millrace
