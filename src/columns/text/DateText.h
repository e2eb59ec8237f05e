#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/PodVector.h"
#include "columns/text/TextOptions.h"
#include "types/TimeZone.h"

namespace millrace {

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

struct Instant {
    /// Rounded down, so that the nanoseconds count forwards.
    Int64 seconds = 0;
    UInt32 nanoseconds = 0;

    static Instant fromTicks(Int64 ticks, unsigned scale);
    /// As a value of a DateTime or DateTime64, with any further digits cut. Empty if the type cannot hold it.
    std::optional<Int64> toTicks(const DataType& type) const;
};

/// A date and time as it is read from text.
struct ClockReading {
    CivilDate date;
    Int32 hour = 0;
    Int32 minute = 0;
    Int32 second = 0;
    UInt32 nanoseconds = 0;
    /// Seconds ahead of UTC, where the text says so.
    std::optional<Int32> offset;

    /// Empty if there is no such date or time of day.
    [[gnu::always_inline]] std::optional<Instant> toInstant(const TimeZone& zone) const {
        // A second of 60 is a leap second.
        if (!isValid(date) || hour > 23 || minute > 59 || second > 60) return std::nullopt;
        const Int64 local = (Int64{daysFromCivil(date)} * kSecondsPerDay) + (((hour * 60) + minute) * 60) + second;
        return Instant{.seconds = offset ? local - *offset : zone.toInstant(local), .nanoseconds = nanoseconds};
    }
};

/// Reads text from left to right. What does not match is left unread.
class TextCursor {
public:
    explicit TextCursor(std::string_view text) : rest_(text) {}

    bool atEnd() const { return rest_.empty(); }
    std::string_view rest() const { return rest_; }
    char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
    void advance(size_t count) { rest_.remove_prefix(count); }

    /// One of the characters.
    bool skip(std::string_view choices) {
        if (rest_.empty() || std::ranges::count(choices, rest_.front()) == 0) return false;
        advance(1);
        return true;
    }
    /// In any case.
    bool skipWord(std::string_view word);
    /// The position of one of the names, read in full or else by its first three letters.
    std::optional<Int32> name(std::span<const std::string_view> names);

    size_t digitsAhead() const {
        return std::ranges::find_if(rest_, [](char c) { return c < '0' || c > '9'; }) - rest_.begin();
    }
    /// From `least` to `most` digits, which is at most 9.
    bool number(Int32& value, size_t least, size_t most) {
        size_t count = 0;
        Int32 read = 0;
        for (; count < most && count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9'; ++count) {
            read = (read * 10) + (rest_[count] - '0');
        }
        if (count < least) return false;
        value = read;
        advance(count);
        return true;
    }
    /// All the digits after a point, as nanoseconds.
    UInt32 fraction();
    /// `Z`, or a sign and then `h`, `hh`, `hmm`, `hhmm` or `hh:mm`, as seconds.
    std::optional<Int32> offset();

private:
    std::string_view rest_;
};

/// `2020-01-31`
void writeDate(Int32 day, PodVector<char>& out);

/// `2020-01-31` with any punctuation or none, and perhaps a time of day, which is dropped.
std::optional<Int32> parseDate(std::string_view text);
/// A date as above, and perhaps a time with a fraction and an offset.
std::optional<Instant> parseIsoDateTime(std::string_view text, const TimeZone& zone);
/// Seconds since 1970, with any fraction. A whole number too large for that counts ticks of `scale`.
std::optional<Instant> parseTimestamp(std::string_view text, unsigned scale);
/// Any common spelling. `monthFirst` reads 01/02/2020 as the Americans do.
std::optional<Instant> parseBestEffort(std::string_view text, const TimeZone& zone, bool monthFirst = false);

/// A date that is written out in full, as people and programs do.
struct SpelledDate {
    ClockReading clock;
    /// A time of day or a zone.
    bool hasTime = false;
    size_t fractionDigits = 0;
    /// It can mean two things, as 01/02/2020 does.
    bool ambiguous = false;
    /// What a number above 12 shows, where day and month could stand in either order.
    DateOrder shownOrder = DateOrder::Unknown;
};

/// As parseBestEffort, but only for text that cannot well be anything else: it has a day, a month and a year of four
/// digits, all set apart, and any time has colons.
std::optional<SpelledDate> parseSpelledDate(std::string_view text, bool monthFirst = false);

}  // namespace millrace
