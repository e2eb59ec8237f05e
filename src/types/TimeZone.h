#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/Calendar.h"

namespace millrace {

class DataType;
class Settings;

/// Converts between instants, which are seconds since 1970 in UTC, and local times, which are seconds since 1970 on
/// the zone's clocks. A zone is loaded on first use and lasts as long as the process. Thread-safe.
class TimeZone {
public:
    /// Fails with BAD_ARGUMENTS for a name that is unknown.
    static const TimeZone& named(std::string_view name);
    static const TimeZone& utc();
    /// That of the TZ variable, or else of the machine.
    static const TimeZone& system();
    /// That of `session_timezone`, or else system().
    static const TimeZone& session(const Settings& settings);
    /// The zone that a DateTime or DateTime64 names, or else `otherwise`.
    static const TimeZone& of(const DataType& type, const TimeZone& otherwise);

    const std::string& name() const { return name_; }

    /// Whether the offset has never changed.
    bool isFixed() const { return periods_.size() == 1; }
    /// Whether every offset since 1970 is a multiple of `seconds`, so that instants round as local times do.
    bool isAlignedTo(Int64 seconds) const { return offsetDivisor_ % seconds == 0; }

    /// Seconds ahead of UTC.
    Int32 offsetAt(Int64 instant) const {
        if (isFixed()) return periods_.front().offset;
        const auto slot = static_cast<UInt64>(instant - kTableStart) >> kSlotBits;
        if (slot >= slots_.size()) [[unlikely]] {
            return offsetOutsideTable(instant);
        }
        const Period* period = &periods_[slots_[slot]];
        while (instant >= period->end) ++period;
        return period->offset;
    }
    Int64 toLocal(Int64 instant) const { return instant + offsetAt(instant); }
    /// A local time that happened twice is its first instant. One that was skipped is read by the offset after.
    Int64 toInstant(Int64 local) const { return isFixed() ? local - periods_.front().offset : findInstant(local); }

    /// The local date of an instant, and the first instant of a date.
    Int32 dayOf(Int64 instant) const {
        return static_cast<Int32>(floorDivide<Int64>(toLocal(instant), kSecondsPerDay));
    }
    Int64 startOfDay(Int32 day) const;

private:
    /// Lasts from the end of the one before.
    struct Period {
        Int64 end;
        Int32 offset;
    };

    static constexpr Int64 kTableStart = Int64{kFirstDate32} * kSecondsPerDay;
    static constexpr unsigned kSlotBits = 21;

    /// `source` is what Abseil knows the zone as.
    TimeZone(std::string name, std::string source);
    Int32 offsetOutsideTable(Int64 instant) const;
    Int64 findInstant(Int64 local) const;

    std::string name_;
    std::string source_;
    std::vector<Period> periods_;
    /// The period at the start of each stretch of 24 days, from 1900 to 2300.
    std::vector<UInt16> slots_;
    Int32 offsetDivisor_ = 0;
};

}  // namespace millrace
