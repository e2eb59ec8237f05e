// The present time, and time zones.

#include <absl/time/clock.h>

#include "columns/ColumnOperations.h"
#include "functions/scalar/date/Temporal.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

Int64 ticksAt(Int64 nanoseconds, const DataType& type) { return nanoseconds / powerOfTen<Int64>(9 - type.scale()); }

ExprPtr queryStart(const Call& call, const DataType& type) {
    return makeConstant(type, ticksAt(call.context().startTime, type));
}

ExprPtr chunkStart(const Call& call, const DataType& type) {
    const auto kernel = [type](const KernelInput& input) {
        return constantColumn(type, ticksAt(absl::GetCurrentTimeNanos(), type), input.rows);
    };
    return call.returns(type, kernel, {.deterministic = false});
}

ExprPtr daysAgo(const Call& call, Int32 days) {
    const Int32 today = TimeZone::session(call.settings()).dayOf(call.context().startTime / kNanosecondsPerSecond);
    return makeConstant(TypeId::Date, today - days);
}

DataType dateTimeOf(const Call& call) { return DataType::dateTime(zoneNameArgument(call, 0)); }
DataType dateTime64Of(const Call& call) {
    return DataType::dateTime64(precisionArgument(call, 0), zoneNameArgument(call, 1));
}
ExprPtr nameOf(const TimeZone& zone) { return makeConstant(TypeId::String, zone.name()); }

ExprPtr bindToTimezone(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.isAnyDateTime(), "a DateTime or DateTime64");
    const std::string zone = zoneNameArgument(call, 1);
    call.cast(0, type.is(TypeId::DateTime) ? DataType::dateTime(zone) : DataType::dateTime64(type.scale(), zone));
    return call[0];
}

void define(FunctionRegistry& registry) {
    registry.add({"now* current_timestamp* localtimestamp*",
                  "[zone]",
                  "When the query began.",
                  "toYear(now()) > 2000 => 1",
                  {0, 1},
                  [](Call& call) { return queryStart(call, dateTimeOf(call)); }});
    registry.add({"now64*",
                  "[precision[, zone]]",
                  "When the query began, with a fraction of a second.",
                  "toTypeName(now64(6)) => DateTime64(6)",
                  {0, 2},
                  [](Call& call) { return queryStart(call, dateTime64Of(call)); }});
    registry.add({"UTCTimestamp* UTC_timestamp*",
                  "",
                  "When the query began, in UTC.",
                  "timezoneOf(UTCTimestamp()) => UTC",
                  {0},
                  [](Call& call) { return queryStart(call, DataType::dateTime("UTC")); }});
    registry.add({"nowInBlock",
                  "[zone]",
                  "When each chunk of rows is processed.",
                  "nowInBlock() >= now() => 1",
                  {0, 1},
                  [](Call& call) { return chunkStart(call, dateTimeOf(call)); }});
    registry.add({"nowInBlock64",
                  "[precision[, zone]]",
                  "nowInBlock with a fraction of a second.",
                  "nowInBlock64() >= now64() => 1",
                  {0, 2},
                  [](Call& call) { return chunkStart(call, dateTime64Of(call)); }});
    registry.add({"today* curdate* current_date*",
                  "",
                  "The date when the query began.",
                  "today() = toDate(now()) => 1",
                  {0},
                  [](Call& call) { return daysAgo(call, 0); }});
    registry.add({"yesterday", "", "The day before today().", "today() - yesterday() => 1", {0}, [](Call& call) {
                      return daysAgo(call, 1);
                  }});
    registry.add({"timezone* timeZone",
                  "",
                  "The session's time zone.",
                  "timezone() = timezoneOf(now()) => 1",
                  {0},
                  [](Call& call) { return nameOf(TimeZone::session(call.settings())); }});
    registry.add({"serverTimezone serverTimeZone",
                  "",
                  "The time zone of sessions that set none.",
                  "serverTimezone() = timezone() => 1",
                  {0},
                  [](Call&) { return nameOf(TimeZone::system()); }});
    registry.add({"timezoneOf timeZoneOf",
                  "time",
                  "The time zone of a value's type.",
                  "timezoneOf(now('Asia/Tokyo')) => Asia/Tokyo",
                  {1},
                  [](Call& call) {
                      call.require(0, call.type(0).isAnyDateTime(), "a DateTime or DateTime64");
                      return nameOf(TimeZone::of(call.type(0), TimeZone::session(call.settings())));
                  },
                  Nulls::Handle});
    registry.add({"toTimezone toTimeZone",
                  "time, zone",
                  "The same instant, shown in another zone.",
                  "toTimezone(toDateTime(0), 'Asia/Tokyo') => 1970-01-01 09:00:00",
                  {2},
                  bindToTimezone});
}

const FunctionFamily kFamily("Dates and times", define);

}  // namespace
}  // namespace millrace
