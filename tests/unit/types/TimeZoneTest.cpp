#include <random>

#include <absl/time/civil_time.h>
#include <gtest/gtest.h>

#include "base/Error.h"
#include "types/TimeZone.h"

namespace millrace {
namespace {

TEST(Calendar, AgreesWithAbseilOnEveryDay) {
    absl::CivilDay expected(0, 1, 1);
    for (Int32 day = kFirstDay; day <= kLastDay; ++day, ++expected) {
        const CivilDate date = civilFromDays(day);
        const bool agrees =
            date.year == expected.year() && date.month == expected.month() && date.day == expected.day();
        ASSERT_TRUE(agrees && isValid(date) && daysFromCivil(date) == day) << day;
    }
}

TEST(TimeZone, LocalTimesLeadBackToTheirFirstInstant) {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    std::uniform_int_distribution<Int64> instants(Int64{startOfYear(1850)} * kSecondsPerDay,
                                                  Int64{startOfYear(2400)} * kSecondsPerDay);
    for (const char* name : {"UTC", "Europe/London", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"}) {
        const TimeZone& zone = TimeZone::named(name);
        for (int i = 0; i < 50'000; ++i) {
            const Int64 instant = instants(random);
            const Int64 first = zone.toInstant(zone.toLocal(instant));
            ASSERT_TRUE(first <= instant && zone.toLocal(first) == zone.toLocal(instant)) << name << ' ' << instant;
            const Int64 start = zone.startOfDay(zone.dayOf(instant));
            ASSERT_TRUE(start <= instant && zone.dayOf(start) == zone.dayOf(instant)) << name << ' ' << instant;
        }
    }
}

TEST(TimeZone, ANameIsNotAPath) {
    for (const char* name : {"", "Europe", "/UTC", "Europe/../UTC"}) EXPECT_THROW(TimeZone::named(name), Error) << name;
}

}  // namespace
}  // namespace millrace
