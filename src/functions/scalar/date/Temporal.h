#pragma once

#include "functions/scalar/Formula.h"
#include "types/TimeZone.h"

// Date functions do not know the four date and time types. They unpack a value into days or seconds, work on those,
// and pack the result. All of it is formulas, so only what a function uses is computed.

namespace millrace {

inline constexpr Int64 kNanosecondsPerSecond = 1'000'000'000;

/// A Date, Date32, DateTime or DateTime64 as the clocks of one zone show it.
struct Temporal {
    static Temporal of(const Formula& stored, const DataType& type, const TimeZone& zone);
    /// Argument `index` of a call, in the zone that argument `zoneIndex` names if there is one, and else in its own or
    /// the session's. Text is converted to a DateTime64 first.
    static Temporal ofArgument(Call& call, size_t index, size_t zoneIndex);

    /// Whether the type reaches back before 1970.
    bool isWide() const { return type.is(TypeId::Date32) || type.is(TypeId::DateTime64); }
    /// The types of results in the same zone.
    DataType dateTimeType() const { return DataType::dateTime(zoneName); }
    DataType dateTime64Type(unsigned scale) const { return DataType::dateTime64(scale, zoneName); }
    /// `fraction` in nanoseconds.
    Formula nanoseconds() const;

    DataType type;
    const TimeZone* zone;
    /// Empty if the zone is the session's.
    std::string zoneName;

    Formula stored;
    /// Seconds since 1970, rounded down: a UInt32 for a DateTime, and otherwise an Int64. That of a date is its start.
    Formula instant;
    /// These three are Int32s. The fraction is the ticks that `instant` leaves out.
    Formula fraction;
    Formula days;
    Formula secondOfDay;
};

/// Between instants and local times, as TimeZone has them.
Formula localTime(const Formula& instant, const TimeZone& zone);
Formula instantOf(const Formula& local, const TimeZone& zone);
Formula instantOf(const Formula& days, const Formula& secondOfDay, const TimeZone& zone);
Formula startOfDay(const Formula& days, const TimeZone& zone);

/// The values of a date or time type, from `first` to `last`.
struct TemporalRange {
    Int64 first;
    Int64 last;
};
TemporalRange rangeOf(const DataType& type);

// These refuse a result that a date or time `type` cannot hold.

Formula::Refusal outOfRange(const DataType& type);
/// Days or ticks, as they are.
Formula fitted(const Formula& stored, const DataType& type);
/// Int64 arithmetic that does not wrap.
Formula checkedProduct(const Formula& number, Int64 factor, const DataType& type);
Formula checkedSum(const Formula& left, const Formula& right, const DataType& type);
/// An instant as a DateTime or DateTime64, with any ticks that follow it.
Formula ticksOf(const Formula& instant, const std::optional<Formula>& fraction, const DataType& type);

/// The zone name that a call gives as argument `index`, once checked; or nothing.
std::string zoneNameArgument(const Call& call, size_t index);
/// The digits of a second's fraction that a call gives as argument `index`, or else `otherwise`.
unsigned precisionArgument(const Call& call, size_t index, unsigned otherwise = 3);
/// A constant such as 'day', 'days' or 'dd'.
IntervalUnit unitArgument(const Call& call, size_t index);
/// Any number as a signed integer, or an unsigned one of up to 32 bits.
Formula countArgument(Call& call, size_t index);

/// The length of a unit up to Week, were there no changes of the clocks; and that of a longer one.
Int64 nanosecondsIn(IntervalUnit unit);
inline Int64 secondsIn(IntervalUnit unit) { return nanosecondsIn(unit) / kNanosecondsPerSecond; }
Int32 monthsIn(IntervalUnit unit);
/// The digits of a second's fraction that a unit needs.
unsigned scaleOf(IntervalUnit unit);

}  // namespace millrace
