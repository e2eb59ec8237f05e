#pragma once

#include "base/Vectorize.h"
#include "expression/FunctionRegistry.h"
#include "types/TimeZone.h"

// Date functions do not know the four date and time types. They unpack a column into days or seconds, work on those,
// and pack the result.

namespace millrace {

/// Reads flat columns of a Date, Date32, DateTime or DateTime64 as the clocks of one zone show them.
class Temporal {
public:
    Temporal(DataType type, const TimeZone& zone) : type_(std::move(type)), zone_(&zone) {}

    /// Argument `index` of a call, in the zone that argument `zoneIndex` names if there is one, and else in its own or
    /// the session's. Text is converted to a DateTime64 first.
    static Temporal ofArgument(Call& call, size_t index, size_t zoneIndex);

    const DataType& type() const { return type_; }
    const TimeZone& zone() const { return *zone_; }
    /// The types of results in the same zone.
    DataType dateTimeType() const { return DataType::dateTime(namedZone_.empty() ? type_.zoneName() : namedZone_); }
    DataType dateTime64Type(unsigned scale) const { return DataType::dateTime64(scale, dateTimeType().zoneName()); }

    struct Local {
        PodVector<Int32> days;
        PodVector<UInt32> secondsOfDay;
    };
    Local local(const Column& column) const;
    /// The reverse of local().
    PodVector<Int64> instants(const Local& local) const;
    PodVector<Int32> days(const Column& column) const;
    /// Instants, rounded down. That of a date is its start.
    PodVector<Int64> seconds(const Column& column) const;
    /// What seconds() leaves out.
    PodVector<UInt32> nanoseconds(const Column& column) const;

private:
    DataType type_;
    const TimeZone* zone_;
    std::string namedZone_;
};

/// The zone name that a call gives as argument `index`, once checked; or nothing.
std::string zoneNameArgument(const Call& call, size_t index);

/// The digits of a second's fraction that a call gives as argument `index`, or else `otherwise`.
unsigned precisionArgument(const Call& call, size_t index, unsigned otherwise = 3);

/// The values of a date or time type, from `first` to `last`.
struct TemporalRange {
    Int64 first;
    Int64 last;
};
TemporalRange rangeOf(const DataType& type);

/// Days or ticks as a column of that type. Fails if it cannot hold one of them.
ColumnPtr packDays(PodVector<Int32> days, const DataType& type);
ColumnPtr packTicks(PodVector<Int64> ticks, const DataType& type);
/// Instants as a DateTime or DateTime64. `nanoseconds` may be empty.
ColumnPtr packSeconds(PodVector<Int64> seconds, std::span<const UInt32> nanoseconds, const DataType& type);
[[noreturn]] void failOutOfRange(const DataType& type);

/// The length of a unit up to Week, were there no changes of the clocks; and that of a longer one.
Int64 nanosecondsIn(IntervalUnit unit);
Int32 monthsIn(IntervalUnit unit);
/// The digits of a second's fraction that a unit needs.
unsigned scaleOf(IntervalUnit unit);
/// A constant such as 'day', 'days' or 'dd'.
IntervalUnit unitArgument(const Call& call, size_t index);

inline constexpr Int64 kNanosecondsPerSecond = 1'000'000'000;

/// `compute` of each value, in a loop that is built for wide vectors too.
template <class Out, class Values, class Compute>
PodVector<Out> mapValues(const Values& values, Compute compute) {
    PodVector<Out> results(values.size());
    vectorized([in = values.data(), out = results.data(), size = values.size(), compute] {
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t i = 0; i < size; ++i) out[i] = static_cast<Out>(compute(in[i]));
    });
    return results;
}

}  // namespace millrace
