// Functions that move a date or time.

#include "base/Sequence.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/cast/NumberKernels.h"
#include "functions/scalar/containers/Arrays.h"
#include "functions/scalar/date/Fields.h"
#include "functions/scalar/date/Intervals.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

DataType shiftedType(const Temporal& time, IntervalUnit unit) {
    const DataType& type = time.type;
    if (unit < IntervalUnit::Second) return time.dateTime64Type(std::max(type.scale(), scaleOf(unit)));
    if (type.isAnyDate() && unit >= IntervalUnit::Day) return type;
    if (type.is(TypeId::Date32)) return time.dateTime64Type(3);
    return type.is(TypeId::DateTime64) ? time.dateTime64Type(type.scale()) : time.dateTimeType();
}

/// Days and longer units keep the time of day that the clocks show.
Formula shiftCalendar(const Temporal& time, const Formula& count, IntervalUnit unit, Int32 sign) {
    // A count past these limits leaves every type's range, and so does one that stops at them.
    constexpr Int64 kMostDays = 4'000'000;
    constexpr Int64 kMostMonths = kMostDays / 30;
    const auto times = [&](Int64 step, Int64 limit) {
        const auto product = [most = limit / step, factor = static_cast<Int32>(sign * step)](Int64 number) {
            return static_cast<Int32>(std::clamp(number, -most, most)) * factor;
        };
        return count.width() == 1 ? count * (sign * step) : inVectors(product, count);
    };
    Formula days = time.days;
    if (unit < IntervalUnit::Month) {
        const Formula by = times(secondsIn(unit) / kSecondsPerDay, kMostDays);
        days = time.type.is(TypeId::Date) ? inVectors([](UInt16 day, Int32 n) { return day + n; }, time.stored, by)
                                          : days + by;
    } else {
        // A day that the new month does not have becomes its last.
        const Formula month = monthNumberOf(days) + times(monthsIn(unit), kMostMonths);
        const auto daysBefore = [](Int32 day, Int32 last) { return std::min(day, last) - 1; };
        days = firstDayOfMonth(month) + inVectors(daysBefore, dayOfMonthOf(days), lengthOfMonth(month));
    }
    if (time.type.isAnyDate()) return fitted(days, time.type);
    return ticksOf(instantOf(days, time.secondOfDay, *time.zone), time.fraction, time.type);
}

/// Moves a Date or a DateTime by a constant number of days or seconds. Nothing if no value could be moved so far.
std::optional<Formula> shiftByConstant(const Temporal& time, Int128 by) {
    const Int64 last = rangeOf(time.type).last;
    if (by > last || by < -last) return std::nullopt;
    const Formula movable =
        requireWithin(time.stored, {.least = -by, .most = static_cast<UInt128>(last - by)}, outOfRange(time.type));
    if (time.type.is(TypeId::DateTime)) return movable + static_cast<Int32>(by);
    return inVectors([days = static_cast<UInt16>(by)](UInt16 day) -> UInt16 { return day + days; }, movable);
}

/// Keeps to 32 bits, which halves the work.
Formula shiftDateTime(const Temporal& time, const Formula& count, Int32 step) {
    const auto shift = [step, refuse = outOfRange(time.type)](const void* first, const void* second, void* out,
                                                              size_t rows) {
        const bool anyWraps =
            vectorized([step, rows, instants = static_cast<const UInt32*>(first),
                        counts = static_cast<const Int32*>(second), moved = static_cast<UInt32*>(out)] {
                UInt32 wraps = 0;
                for (size_t row = 0; row < rows; ++row) {
                    const UInt32 instant = instants[row];
                    const UInt32 by = counts[row] * step;
                    const UInt32 sum = instant + by;
                    moved[row] = sum;
                    // A sum stays in range if it carries just when `by` is negative. In bits, that vectorises.
                    wraps |= ((instant & by) | ((instant | by) & ~sum)) ^ by;
                }
                return static_cast<Int32>(wraps) < 0;
            });
        if (anyWraps) refuse(Value());
    };
    return Formula(shift, Physical::UInt32, {time.stored, count.as<Int32>()});
}

/// `time` has the type of the result. `constant` is the count, if that is known.
Formula shifted(const Temporal& time, const Formula& count, std::optional<Int64> constant, IntervalUnit unit,
                Int32 sign) {
    const DataType& type = time.type;
    const bool daysAreEven = type.isAnyDate() || time.zone->isFixed();
    if (unit > (daysAreEven ? IntervalUnit::Week : IntervalUnit::Hour)) return shiftCalendar(time, count, unit, sign);
    const Int64 tick = type.isAnyDate() ? nanosecondsIn(IntervalUnit::Day) : powerOfTen<Int64>(9 - type.scale());
    const Int64 step = sign * nanosecondsIn(unit) / tick;
    if (constant && !time.isWide()) {
        if (const std::optional<Formula> moved = shiftByConstant(time, Int128{*constant} * step)) return *moved;
    }
    if (type.isAnyDate()) return shiftCalendar(time, count, unit, sign);
    if (!time.isWide() &&
        IntegerRange::around(INT32_MAX / std::abs(step)).contains(IntegerRange::of(count.physical()))) {
        return shiftDateTime(time, count, static_cast<Int32>(step));
    }
    return fitted(checkedSum(time.stored, checkedProduct(count, step, type), type), type);
}

ExprPtr bindShift(Call& call, IntervalUnit unit, Int32 sign) {
    const Formula count = countArgument(call, 1);
    call.require(0, unit >= IntervalUnit::Second || !call.type(0).isAnyDate(), "a DateTime or DateTime64");
    const DataType type = shiftedType(Temporal::ofArgument(call, 0, 2), unit);
    call.cast(0, type);
    std::optional<Int64> constant;
    if (call.isConstant(1) && !call[1]->value().isNull()) constant = call[1]->value().as<Int64>();
    return shifted(Temporal::ofArgument(call, 0, 2), count, constant, unit, sign)
        .bind(call, type, {.increasing = constant && (type.isAnyDate() || unit < IntervalUnit::Day)});
}

Exprs intervalsArgument(const Call& call, size_t index) {
    const DataType type = call.type(index);
    const bool isEmptyTuple = type.isTuple() && type.children().empty();
    call.require(index, isIntervals(type) || isEmptyTuple, "an interval or a tuple of them");
    return intervalsOf(call, index);
}

ExprPtr bindCombineIntervals(Call& call, bool subtracts) {
    call.require(1, call.type(1).is(TypeId::Interval), "an interval");
    return call.apply("tuple", joinIntervals(call, intervalsArgument(call, 0), {call[1]}, subtracts));
}

/// Reads a time on one zone's clocks as a time on another's.
ExprPtr bindReinterpretZone(Call& call, bool fromUtc) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime or DateTime64");
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    const Formula moved = fromUtc ? localTime(time.instant, *time.zone) : instantOf(time.instant, *time.zone);
    return ticksOf(moved, time.fraction, time.type).bind(call, time.type);
}

ExprPtr bindTimeWithFixedDate(Call& call) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime or DateTime64");
    const Temporal time = Temporal::ofArgument(call, 0, 1);
    const DataType result = time.dateTimeType();
    return fitted(instantOf(time.secondOfDay + kSecondsPerDay, *time.zone), result).bind(call, result);
}

/// The starts of the slots of `size` that the stretch from `start` to `start + duration` touches.
ColumnPtr timeSlots(const KernelInput& input) {
    constexpr UInt64 kMostSlots = 100'000'000;
    const Columns columns = {input.flat(0), input.flat(1), input.flat(2)};
    const auto starts = columns[0]->values<Int64>();
    const auto durations = columns[1]->values<Int64>();
    const auto sizes = columns[2]->values<Int64>();
    PodVector<UInt64> offsets(input.rows + 1);
    PodVector<Int64> firsts(input.rows);
    const std::span ends = std::span(offsets).subspan(1);
    UInt64 total = offsets[0] = 0;
    for (size_t row = 0; Int64& first : firsts) {
        const Int64 size = sizes[row];
        if (size <= 0) fail(ErrorCode::ILLEGAL_COLUMN, "The slots of timeSlots must have a positive size");
        const Int64 early = floorModulo(starts[row], size);
        first = starts[row] - early;
        const UInt64 reach = static_cast<UInt64>(early) + durations[row];
        // Most stretches are short enough to need no division.
        UInt64 count = reach >= static_cast<UInt64>(size) ? 2 : 1;
        if (reach >= static_cast<UInt64>(size) * 2) count = durations[row] < -early ? 0 : (reach / size) + 1;
        if (count > kMostSlots) fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "timeSlots would give too many slots");
        ends[row++] = total += count;
    }
    checkElementCount(total);
    PodVector<Int64> slots(total);
    Int64* const out = slots.data();
    for (UInt64 row = 0, begin = 0; const Int64 first : firsts) {
        // What is written in excess lands in padding, or where the next row will write.
        out[begin] = first;
        out[begin + 1] = first + sizes[row];
        if (ends[row] - begin > 2) fillPadded(out + begin, ends[row] - begin, first, sizes[row]);
        begin = ends[row++];
    }
    return Column::array(std::move(offsets), Column::fixed(std::move(slots)));
}

ExprPtr bindTimeSlots(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isAnyDateTime(), "a DateTime or DateTime64");
    if (call.size() < 3) call.append(makeConstant(TypeId::UInt32, 1800));
    const unsigned scale = std::min(9U, std::max({type.scale(), call.type(1).scale(), call.type(2).scale()}));
    const DataType precise = DataType::dateTime64(scale, type.zoneName());
    call.cast(0, precise);
    for (const size_t index : {1, 2}) {
        call.require(index, call.type(index).isNumber(), "a number of seconds");
        call.cast(index, DataType::decimal(18, scale));
    }
    const ExprPtr slots = call.returns(DataType::array(precise), timeSlots);
    return type.is(TypeId::DateTime) ? castTo(slots, DataType::array(type), call.context()) : slots;
}

void defineShifts(FunctionRegistry& registry) {
    for (UInt8 number = 0; number <= std::to_underlying(IntervalUnit::Year); ++number) {
        const auto unit = static_cast<IntervalUnit>(number);
        for (const Int32 sign : {1, -1}) {
            const std::string_view name =
                registry.keep(fmt::format("{}{}s", sign > 0 ? "add" : "subtract", intervalUnitName(unit)));
            registry.add(
                {name,
                 "time, count[, zone]",
                 sign > 0 ? "The time so many of this unit later." : "The time so many of this unit earlier.",
                 registry.keep(fmt::format("age('{}', toDateTime('2024-05-16'), {}(toDateTime('2024-05-16'), 2)) => {}",
                                           intervalUnitName(unit), name, 2 * sign)),
                 {2, 3},
                 [=](Call& call) { return bindShift(call, unit, sign); }});
        }
    }
}

void define(FunctionRegistry& registry) {
    defineShifts(registry);
    registry.add({"addDate* addTupleOfIntervals",
                  "time, intervals",
                  "Adds an interval, or each of a tuple of them.",
                  "addDate(toDate('2024-01-31'), INTERVAL 1 MONTH) => 2024-02-29",
                  {2},
                  [](Call& call) { return moveByIntervals(call, call[0], intervalsArgument(call, 1), false); }});
    registry.add({"subDate* subtractTupleOfIntervals",
                  "time, intervals",
                  "Subtracts an interval, or each of a tuple of them.",
                  "subDate(toDate('2024-03-01'), INTERVAL 1 DAY) => 2024-02-29",
                  {2},
                  [](Call& call) { return moveByIntervals(call, call[0], intervalsArgument(call, 1), true); }});
    registry.add({"addInterval",
                  "intervals, interval",
                  "Adds an interval to another or to a tuple of them.",
                  "addInterval(INTERVAL 1 DAY, INTERVAL 2 MONTH) => (1,2)",
                  {2},
                  [](Call& call) { return bindCombineIntervals(call, false); }});
    registry.add({"subtractInterval",
                  "intervals, interval",
                  "Subtracts an interval from another or from a tuple of them.",
                  "subtractInterval(INTERVAL 1 DAY, INTERVAL 2 MONTH) => (1,-2)",
                  {2},
                  [](Call& call) { return bindCombineIntervals(call, true); }});
    registry.add({"toUTCTimestamp to_utc_timestamp*",
                  "time, zone",
                  "Takes the zone's offset from a time.",
                  "toUTCTimestamp(toDateTime('2024-05-16 09:00:00', 'UTC'), 'Asia/Tokyo') => 2024-05-16 00:00:00",
                  {2},
                  [](Call& call) { return bindReinterpretZone(call, false); }});
    registry.add({"fromUTCTimestamp from_utc_timestamp*",
                  "time, zone",
                  "Adds the zone's offset to a time.",
                  "fromUTCTimestamp(toDateTime('2024-05-16', 'UTC'), 'Asia/Tokyo') => 2024-05-16 09:00:00",
                  {2},
                  [](Call& call) { return bindReinterpretZone(call, true); }});
    registry.add({"toTimeWithFixedDate",
                  "time[, zone]",
                  "The same time of day on 2 January 1970.",
                  "toTimeWithFixedDate(toDateTime('2024-05-16 10:47:45')) => 1970-01-02 10:47:45",
                  {1, 2},
                  bindTimeWithFixedDate});
    registry.add({"timeSlots",
                  "start, seconds[, size]",
                  "The starts of the slots, of 1800 seconds by default, that a stretch of time touches.",
                  "timeSlots(toDateTime(100, 'UTC'), 60, 120) => ['1970-01-01 00:00:00','1970-01-01 00:02:00']",
                  {2, 3},
                  bindTimeSlots});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
