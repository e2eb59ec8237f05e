// Functions that move a date or time.

#include "functions/scalar/Composition.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

DataType shiftedType(const Temporal& source, IntervalUnit unit) {
    const DataType& type = source.type();
    if (unit < IntervalUnit::Second) return source.dateTime64Type(std::max(type.scale(), scaleOf(unit)));
    if (type.isAnyDate() && unit >= IntervalUnit::Day) return type;
    if (type.is(TypeId::Date32)) return source.dateTime64Type(3);
    return type.is(TypeId::DateTime64) ? source.dateTime64Type(type.scale()) : source.dateTimeType();
}

/// A count past these limits leaves every type's range, and so does one that stops at them.
constexpr Int64 kMostDays = 4'000'000;
constexpr Int64 kMostMonths = kMostDays / 30;

void shiftDays(PodVector<Int32>& days, std::span<const Int64> counts, IntervalUnit unit, Int32 sign) {
    if (unit >= IntervalUnit::Month) {
        const Int32 step = sign * monthsIn(unit);
        const Int64 most = kMostMonths / monthsIn(unit);
        const auto months = mapValues<Int32>(
            counts, [=](Int64 count) { return step * static_cast<Int32>(std::clamp(count, -most, most)); });
        vectorized([by = months.data(), all = std::span(days)] {
#pragma clang loop unroll(disable) interleave(disable)
            for (size_t i = 0; i < all.size(); ++i) all[i] = addMonths(all[i], by[i]);
        });
    } else {
        const Int32 step = unit == IntervalUnit::Week ? 7 * sign : sign;
        for (size_t i = 0; i < days.size(); ++i) {
            days[i] += step * static_cast<Int32>(std::clamp(counts[i], -kMostDays, kMostDays));
        }
    }
}

/// Days and longer units keep the time of day that the clocks show.
ColumnPtr shiftCalendar(const Temporal& source, const Column& column, std::span<const Int64> counts, IntervalUnit unit,
                        Int32 sign) {
    const DataType& type = source.type();
    Temporal::Local local = source.local(column);
    shiftDays(local.days, counts, unit, sign);
    if (type.isAnyDate()) return packDays(std::move(local.days), type);
    return packSeconds(source.instants(local), source.nanoseconds(column), type);
}

ColumnPtr shiftTicks(const Temporal& source, const Column& column, std::span<const Int64> counts, Int64 step) {
    PodVector<Int64> ticks =
        source.type().scale() > 0 ? PodVector<Int64>(column.values<Int64>()) : source.seconds(column);
    for (size_t i = 0; i < ticks.size(); ++i) {
        Int64 change = 0;
        if (__builtin_mul_overflow(counts[i], step, &change) || __builtin_add_overflow(ticks[i], change, &ticks[i])) {
            failOutOfRange(source.type());
        }
    }
    return packTicks(std::move(ticks), source.type());
}

/// Moves Dates or DateTimes, which are Ts, by counts of `step`, in one pass.
template <class T>
ColumnPtr shiftEvenly(const Column& column, std::span<const Int64> counts, Int32 step, const DataType& type) {
    PodVector<T> shifted(column.size());
    const bool fits = vectorized([counts, step, in = column.values<T>().data(), out = shifted.data()] {
        // A count past 33 bits is out of range whatever its product wraps to.
        constexpr UInt64 kFar = UInt64{1} << 32;
        UInt64 excess = 0;
#pragma clang loop unroll(disable) interleave(disable)
        for (size_t i = 0; i < counts.size(); ++i) {
            const auto moved = static_cast<UInt64>(in[i] + (counts[i] * step));
            excess |= (moved >> (8 * sizeof(T))) | ((counts[i] + kFar) >> 33);
            out[i] = static_cast<T>(moved);
        }
        return excess == 0;
    });
    if (!fits) failOutOfRange(type);
    return Column::fixed(std::move(shifted));
}

ExprPtr bindShift(Call& call, IntervalUnit unit, Int32 sign) {
    const DataType countType = call.type(1);
    call.require(1, countType.isNumber() || countType.is(TypeId::Interval), "a number");
    call.require(0, unit >= IntervalUnit::Second || !call.type(0).isAnyDate(), "a DateTime or DateTime64");
    call.cast(1, TypeId::Int64);
    const DataType type = shiftedType(Temporal::ofArgument(call, 0, 2), unit);
    call.cast(0, type);
    const Temporal source = Temporal::ofArgument(call, 0, 2);
    const auto kernel = [=](const KernelInput& input) {
        const ColumnPtr times = input.flat(0);
        const ColumnPtr counts = input.flat(1);
        if (type.is(TypeId::Date) && unit <= IntervalUnit::Week) {
            return shiftEvenly<UInt16>(*times, counts->values<Int64>(), unit == IntervalUnit::Week ? 7 * sign : sign,
                                       type);
        }
        if (type.is(TypeId::DateTime) && unit <= (source.zone().isFixed() ? IntervalUnit::Week : IntervalUnit::Hour)) {
            const auto seconds = static_cast<Int32>(nanosecondsIn(unit) / kNanosecondsPerSecond);
            return shiftEvenly<UInt32>(*times, counts->values<Int64>(), sign * seconds, type);
        }
        if (unit >= IntervalUnit::Day) return shiftCalendar(source, *times, counts->values<Int64>(), unit, sign);
        const Int64 step = nanosecondsIn(unit) / powerOfTen<Int64>(9 - type.scale());
        return shiftTicks(source, *times, counts->values<Int64>(), sign * step);
    };
    return call.returns(type, kernel,
                        {.increasing = call.isConstant(1) && (type.isAnyDate() || unit < IntervalUnit::Day)});
}

/// The elements of a tuple of intervals, or the one interval.
Exprs intervalsIn(const Call& call, size_t index) {
    const DataType type = call.type(index);
    const auto isInterval = [](const DataType& element) { return element.is(TypeId::Interval); };
    call.require(index, type.isTuple() ? std::ranges::all_of(type.children(), isInterval) : isInterval(type),
                 "an interval or a tuple of them");
    return type.isTuple() ? tupleElements(call, call[index]) : Exprs{call[index]};
}

ExprPtr bindApplyIntervals(Call& call, std::string_view verb) {
    ExprPtr time = call[0];
    for (const ExprPtr& interval : intervalsIn(call, 1)) {
        time =
            call.apply(fmt::format("{}{}s", verb, intervalUnitName(interval->type.intervalUnit())), {time, interval});
    }
    return time;
}

ExprPtr bindCombineIntervals(Call& call, bool subtracts) {
    Exprs intervals = intervalsIn(call, 0);
    const DataType type = call.type(1);
    call.require(1, type.is(TypeId::Interval), "an interval");
    const auto countOf = [&](const ExprPtr& interval) { return call.apply("toInt64", {interval}); };
    ExprPtr count = subtracts ? call.apply("negate", {countOf(call[1])}) : countOf(call[1]);
    if (!intervals.empty() && intervals.back()->type.bare() == type) {
        count = call.apply("plus", {countOf(intervals.back()), count});
        intervals.pop_back();
    }
    intervals.push_back(call.apply("to" + type.name(), {count}));
    return call.apply("tuple", std::move(intervals));
}

/// Reads a time on one zone's clocks as a time on another's.
ExprPtr bindReinterpretZone(Call& call, bool fromUtc) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime or DateTime64");
    const Temporal source = Temporal::ofArgument(call, 0, 1);
    return call.returns(source.type(), [=](const KernelInput& input) {
        const ColumnPtr times = input.flat(0);
        PodVector<Int64> seconds = source.seconds(*times);
        for (Int64& time : seconds) time = fromUtc ? source.zone().toLocal(time) : source.zone().toInstant(time);
        return packSeconds(std::move(seconds), source.nanoseconds(*times), source.type());
    });
}

ExprPtr bindTimeWithFixedDate(Call& call) {
    call.require(0, call.type(0).isAnyDateTime(), "a DateTime or DateTime64");
    const Temporal source = Temporal::ofArgument(call, 0, 1);
    return call.returns(source.dateTimeType(), [source](const KernelInput& input) {
        Temporal::Local local = source.local(*input.flat(0));
        std::ranges::fill(local.days, 1);
        return packTicks(source.instants(local), TypeId::DateTime);
    });
}

/// The starts of the slots of `size` that the stretch from `start` to `start + duration` touches.
ColumnPtr timeSlots(const KernelInput& input) {
    constexpr Int64 kMostSlots = 100'000'000;
    const Columns columns = {input.flat(0), input.flat(1), input.flat(2)};
    PodVector<UInt64> offsets(1, 0);
    PodVector<Int64> slots;
    for (size_t row = 0; row < input.rows; ++row) {
        const Int64 start = columns[0]->values<Int64>()[row];
        const Int64 duration = columns[1]->values<Int64>()[row];
        const Int64 size = columns[2]->values<Int64>()[row];
        if (size <= 0) fail(ErrorCode::ILLEGAL_COLUMN, "The slots of timeSlots must have a positive size");
        if (duration / size > kMostSlots) fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "timeSlots would give too many slots");
        for (Int128 slot = Int128{floorDivide(start, size)} * size; slot <= Int128{start} + duration; slot += size) {
            slots.push_back(static_cast<Int64>(slot));
        }
        offsets.push_back(slots.size());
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
                  [](Call& call) { return bindApplyIntervals(call, "add"); }});
    registry.add({"subDate* subtractTupleOfIntervals",
                  "time, intervals",
                  "Subtracts an interval, or each of a tuple of them.",
                  "subDate(toDate('2024-03-01'), INTERVAL 1 DAY) => 2024-02-29",
                  {2},
                  [](Call& call) { return bindApplyIntervals(call, "subtract"); }});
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
